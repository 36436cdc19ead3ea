// The large cue for each event, the list of the latest, and the hints.

import { $, el, percent } from "./dom.js";
import { TIME, onFrames, watch } from "./feed.js";

const FRESH_S = 1.5;
const LISTED = 50;
const SYMBOLS = new Map(
  Object.entries({
    push: "⊗", pull: "⊙", swipe_left: "←", swipe_right: "→", swipe_up: "↑", swipe_down: "↓",
    circle_cw: "↻", circle_ccw: "↺", check: "✓", cross: "✕", pinch: "≻", finger_wave: "≈",
  }),
);
let timer;

onFrames((ticks) => {
  for (const { time_s, gesture, confidence } of ticks.flatMap((tick) => tick.events)) {
    const quiet = (text) => el("span", { className: "quiet" }, text);
    $("events").prepend(el("li", {}, quiet(`${time_s.toFixed(1)} s`), el("span", {}, gesture), quiet(percent(confidence))));
    $("events").children[LISTED]?.remove();
    $("cue-symbol").textContent = SYMBOLS.get(gesture) ?? "★";
    $("cue-name").textContent = gesture;
    $("cue-detail").textContent = `${percent(confidence)} sure`;
    if (time_s < ticks.at(-1).step[TIME] - FRESH_S) continue; // it happened while this tab was away
    $("cue").classList.add("fresh");
    clearTimeout(timer);
    timer = setTimeout(() => $("cue").classList.remove("fresh"), 1000 * FRESH_S);
  }
});

// A new connection is sent the last seconds again.
watch(["connected"], ({ connected }) => connected && $("events").replaceChildren());

let shown = "";
watch(["health", "ended", "connected"], ({ health, ended, connected }) => {
  const hints = connected ? (ended ? [ended] : health.hints) : ["The studio does not answer. Is it still running?"];
  if (shown !== (shown = hints.join())) $("hints").replaceChildren(...hints.map((hint) => el("li", {}, hint)));
});
