// A recording's score, and its mistakes.

import { $, counted, el, percent } from "./dom.js";

const LISTED = 500;
const quiet = (text) => el("p", { className: "quiet" }, text);

export function showWaiting(text) {
  $("score").replaceChildren(quiet(text));
  $("mistakes").replaceChildren();
}

function describe({ done, said }) {
  if (said === "none") return `${done} was missed`;
  return done === "none" ? `false ${said}` : `${done} taken for ${said}`;
}

export function showScore({ score, mistakes, unscored }, seek) {
  const figure = (name, share, total) => el("div", {}, el("dt", {}, name), el("dd", {}, total ? percent(share) : "–"));
  const row = (tag, ...cells) => el("tr", {}, ...cells.map((cell) => el(tag, {}, String(cell))));
  const rows = Object.entries(score.per_gesture).map(([name, c]) => row("td", name, c.right, c.missed, c.false));
  const notes = [`${counted(score.labels, "label")} and ${counted(score.events, "event")}.`];
  if (score.delay_s.median !== null) notes.push(`Median delay ${Math.round(1000 * score.delay_s.median)} ms.`);
  if (unscored.length) notes.push(`Not scored, as switched off or unknown: ${unscored.join(", ")}.`);
  $("score").replaceChildren(
    el(
      "dl",
      {},
      figure("Precision", score.precision, score.events),
      figure("Recall", score.recall, score.labels),
      figure("F1", score.f1, score.labels),
    ),
    el("table", {}, row("th", "gesture", "right", "missed", "false"), ...rows),
    quiet(notes.join(" ")),
  );

  const items = mistakes.slice(0, LISTED).map((mistake) => {
    const time = el("span", { className: "bad" }, `${mistake.time_s.toFixed(2)} s`);
    return el("li", {}, el("button", { onclick: () => seek(mistake.time_s) }, time, describe(mistake)));
  });
  if (mistakes.length > LISTED) items.push(el("li", {}, quiet(`And ${mistakes.length - LISTED} more.`)));
  $("mistakes").replaceChildren(...(items.length ? items : [el("li", {}, quiet("None."))]));
}
