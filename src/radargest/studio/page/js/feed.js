// The studio's state and its latest frames, kept up to date over a WebSocket.

export const HISTORY_S = 10;
/** The columns of a track's rows. */
export const [TIME, RANGE, VELOCITY, AZIMUTH, ELEVATION, X, Y, Z, WEIGHT] = Array(9).keys();

export const state = { connected: false };
export const recent = { ticks: [], image: null };

const watchers = [];
const frameWatchers = [];

/** Calls `action` whenever one of these parts of the state changes. */
export const watch = (keys, action) => watchers.push([keys, action]);
/** Calls `action` with the new ticks, at most once for each frame of the screen. */
export const onFrames = (action) => frameWatchers.push(action);

export function change(changes) {
  Object.assign(state, changes);
  for (const [keys, action] of watchers) {
    if (state.setup && keys.some((key) => key in changes)) action(state);
  }
}

export function connect() {
  const socket = new WebSocket(new URL("api/feed", location.href).href.replace("http", "ws"));
  const inbox = [];
  const ask = () => socket.readyState === WebSocket.OPEN && socket.send("");

  // A hidden tab gets no animation frames, so it asks for nothing.
  function draw() {
    const messages = inbox.splice(0);
    if (socket.readyState !== WebSocket.OPEN) return;
    try {
      const ticks = messages.flatMap((message) => message.ticks);
      for (const tick of ticks) tick.odds = new Map(tick.odds);
      const now = ticks.at(-1)?.step[TIME];
      if (ticks.length) recent.ticks = [...recent.ticks, ...ticks].filter((tick) => tick.step[TIME] > now - HISTORY_S);
      recent.image = messages.at(-1).image;
      change(Object.assign(state.connected ? {} : { connected: true }, ...messages.map((message) => message.state)));
      if (ticks.length) for (const action of frameWatchers) action(ticks);
    } finally {
      messages.forEach(ask);
    }
  }

  socket.onopen = () => {
    recent.ticks = [];
    ask();
    ask(); // two on their way, so that a slow network costs no frames
  };
  socket.onmessage = ({ data }) => inbox.push(JSON.parse(data)) === 1 && requestAnimationFrame(draw);
  socket.onclose = () => {
    change({ connected: false });
    setTimeout(connect, 1000);
  };
}
