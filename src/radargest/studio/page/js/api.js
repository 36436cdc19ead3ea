// Requests to the studio. A refusal is thrown with the server's own words, and main.js shows any that is not caught.

async function request(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("The studio does not answer, so that was not done. Is it still running?");
  });
  if (response.ok) return response.json();
  throw new Error(response.status === 400 ? (await response.json()).error : await response.text());
}

export const get = (path, query = {}) => request(`${path}?${new URLSearchParams(query)}`);

export const post = (path, body = {}) =>
  request(path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });

/** Runs `work` one call at a time. Of the calls made meanwhile, only the last is run, so none can fall behind. */
export function latest(work) {
  let busy = false;
  let waiting = null;
  return async function call(...values) {
    waiting = values;
    if (busy) return;
    [busy, waiting] = [true, null];
    try {
      await work(...values);
    } finally {
      busy = false;
      if (waiting) call(...waiting);
    }
  };
}
