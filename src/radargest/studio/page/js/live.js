// The live view.

import { post } from "./api.js";
import { $, el } from "./dom.js";
import { HISTORY_S, TIME, onFrames, recent, state, watch } from "./feed.js";
import { drawGuide, guideTo } from "./guide.js";
import { isOver } from "./prompt.js";
import { RadarView } from "./radar.js";
import { linkTo } from "./review.js";
import { Strips } from "./strips.js";

const radar = new RadarView($("live-radar"));
const strips = new Strips($("live-strips"));

function draw() {
  if (state.view !== "live") return;
  const { axes } = state.setup;
  const track = recent.ticks.map((tick) => tick.step);
  const events = recent.ticks.flatMap((tick) => tick.events);
  const now = track.at(-1)?.[TIME] ?? 0;
  radar.drawMap(axes, recent.image);
  radar.drawTrails(axes, track, now);
  strips.draw({ axes, track, events, named: true, zero: now, xs: [-HISTORY_S, 0], xLabel: "time from now (s)" });
  drawGuide($("guide-canvas"), guideTo(state.guided));
}

onFrames(draw);
watch(["view", "theme"], draw);

watch(["guided"], ({ guided }) => {
  $("guide-name").textContent = guided;
  $("guide-advice").textContent = guideTo(guided)?.advice ?? "This one was taught: do it as in its takes.";
});

watch(["prompt", "device", "ended"], ({ prompt, device, ended }) => {
  $("calibrate").disabled = $("lesson-start").disabled = !isOver(prompt) || !device.prompts || Boolean(ended);
});
$("calibrate").onclick = () => post("calibrate");

watch(["recorder"], ({ recorder }) => {
  $("record").textContent = recorder?.running ? "■ Stop" : "Record";
  $("record").classList.toggle("running", Boolean(recorder?.running));
  let status = "Keep what it sees, to label and score.";
  if (recorder?.running) status = `Recording: ${recorder.seconds} s`;
  else if (recorder) status = recorder.error ?? el("a", { href: linkTo(recorder.file) }, `Review these ${recorder.seconds} s`);
  $("record-status").replaceChildren(status);
});
$("record").onclick = () => post(state.recorder?.running ? "recorder/stop" : "recorder/start");
