// The countdown of a take or a calibration, above every view.

import { post } from "./api.js";
import { $, el } from "./dom.js";
import { onFrames, state, watch } from "./feed.js";
import { drawGuide, guideTo } from "./guide.js";

export const isOver = (prompt) => !prompt || ["finished", "failed"].includes(prompt.stage);

function words({ job, stage, gesture, seconds, reason }) {
  const calibrating = job === "calibration";
  const how = calibrating ? "Swipe across the middle of the board, 0.2 to 0.4 m from it." : "Do it once.";
  return {
    ready: [gesture ? `${gesture} in ${seconds}` : "Get ready", reason ? `Once more: ${reason}.` : "Rest your hand."],
    go: [`${gesture} now!`, `${how} Then lower your hand and keep still.`],
    done: ["Got it", ""],
    again: ["Not taken", reason],
    finished: [calibrating ? "Calibrated" : "Done", reason],
    failed: ["That did not work", reason],
  }[stage];
}

const animate = ({ prompt }) => drawGuide($("prompt-guide"), !isOver(prompt) && guideTo(prompt.gesture));

watch(["prompt"], ({ prompt }) => {
  $("prompt").hidden = !prompt;
  if (!prompt) return;
  $("prompt").dataset.stage = prompt.stage;
  [$("prompt-title").textContent, $("prompt-text").textContent] = words(prompt);
  $("prompt-dismiss").textContent = isOver(prompt) ? "Close" : "Stop";
  const marks = (i) => (i === prompt.step ? { "aria-current": "step" } : { className: i < prompt.step ? "done" : "" });
  $("prompt-steps").replaceChildren(...prompt.steps.map((step, i) => el("li", marks(i), step)));
  animate(state);
});
onFrames(() => state.prompt && animate(state));

$("prompt-dismiss").onclick = () => post("prompt/dismiss");
addEventListener("keydown", (event) => event.key === "Escape" && state.prompt && post("prompt/dismiss"));
