// Teaching: recording takes, looking them over, and training.

import { get, latest, post } from "./api.js";
import { $, counted, el, onSubmit, percent } from "./dom.js";
import { RANGE, TIME, Z, state, watch } from "./feed.js";
import { Plot } from "./plot.js";
import { drawTrail } from "./radar.js";
import { linkTo } from "./review.js";
import { drawSeries, shade } from "./strips.js";
import { colours } from "./theme.js";

const ENOUGH = 5;
let takes = [];

const record = (gesture, count) => post("takes/record", { gesture, count, acted: $("lesson-acted").value || null });

function takeCard({ file, label, track }, index) {
  const name = `take ${index + 1} of ${label.gesture}`;
  const reach = state.setup.axes.max_range_m;
  const front = new Plot(`The trail of ${name}`, { left: 42, right: 2, top: 6, bottom: 6 });
  const inStroke = (row) => (row[TIME] >= label.start_s && row[TIME] <= label.end_s ? 1 : 0.15);
  front.draw({ equal: true, ys: [-0.2 * reach, 0.2 * reach], yLabel: "front (m)" }, (pen, plot) =>
    drawTrail(pen, plot, track, Z, inStroke),
  );
  const range = new Plot(`Range during ${name}`, { left: 42, right: 2, top: 6, bottom: 6 });
  const xs = [-0.7, label.end_s - label.start_s + 0.7];
  range.draw({ xs, ys: [0, 0.8 * reach], yLabel: "range (m)" }, (pen, plot) => {
    shade(pen, plot, 0, label.end_s - label.start_s);
    drawSeries(pen, plot, track, RANGE, colours.accent, label.start_s);
  });
  const duration = `${(label.end_s - label.start_s).toFixed(2)} s`;
  const link = el("a", { href: linkTo(file), title: "Review it, or mend its label" }, `#${index + 1}, ${duration}`);
  const drop = el("button", { "aria-label": `Drop ${name}`, onclick: () => post("takes/drop", { file }) }, "Drop");
  return el("li", { className: "take" }, front.node, range.node, el("div", { className: "row" }, link, drop));
}

function lessonSection(gesture) {
  const own = takes.filter((take) => take.label.gesture === gesture);
  const advice = own.length < ENOUGH ? `; ${ENOUGH} are best` : "";
  const title = el("h3", {}, gesture, el("small", {}, counted(own.length, "take") + advice));
  const more = el("button", { onclick: () => record(gesture, 1) }, "One more");
  return el("section", {}, el("div", { className: "row" }, title, more), el("ul", {}, ...own.map(takeCard)));
}

const showTakes = latest(async () => {
  takes = await get("takes");
  const sections = [...new Set(takes.map((take) => take.label.gesture))].map(lessonSection);
  const empty = el("p", { className: "quiet" }, "Each take appears here. Drop any that looks unlike the others.");
  $("takes").replaceChildren(...(takes.length ? sections : [empty]));
  showTraining(state);
});

function outlookItem({ gesture, verdict, examples, recognised, too_close_to }) {
  const parts = [el("b", {}, gesture), `: ${verdict}. From ${counted(examples, "take")}`];
  parts.push(recognised === null ? "." : `; ${percent(recognised)} of held-back copies were recognised.`);
  if (too_close_to) parts.push(el("p", { className: "bad" }, `Too close to ${too_close_to}: the two will be confused.`));
  return el("li", {}, ...parts);
}

function showTraining({ training }) {
  const running = ["running", "stopping"].includes(training?.stage);
  $("train-start").disabled = running || !takes.length;
  $("train-stop").hidden = $("train-progress").hidden = !running;
  $("train-progress").value = training?.share ?? 0;
  $("train-status").classList.toggle("bad", training?.stage === "failed");
  $("train-status").textContent = {
    idle: "Adds every gesture above to the model, in a minute or two. The live view keeps going.",
    running: `${training?.title}: ${percent(training?.share)}`,
    stopping: "Stopping…",
    finished: `Saved as ${training?.model} and switched to it. Try it now.`,
    failed: training?.error,
  }[training?.stage ?? "idle"];
  $("outlooks").replaceChildren(...(training?.outlooks ?? []).map(outlookItem));
}

watch(["revision", "view", "theme"], ({ view }) => view === "teach" && showTakes());
watch(["training"], showTraining);
watch(["device"], ({ device }) => {
  $("lesson-acting").hidden = !device.performs.length;
  $("lesson-acted").replaceChildren(...device.performs.map((name) => el("option", { selected: name === "check" }, name)));
});

$("lesson-name").oninput = () => {
  const known = state.device.performs.includes($("lesson-name").value);
  if (($("lesson-acted").disabled = known)) $("lesson-acted").value = $("lesson-name").value;
};
onSubmit($("lesson"), () => record($("lesson-name").value, $("lesson-count").valueAsNumber));
onSubmit($("train"), () => post("training/start", { name: $("train-name").value }));
$("train-stop").onclick = () => post("training/stop");
