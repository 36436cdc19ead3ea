// The review view: choosing a recording, keeping it up to date, and the keys.

import { get, latest } from "./api.js";
import { $, counted, el, isTyping } from "./dom.js";
import { state, watch } from "./feed.js";
import { Player } from "./player.js";
import { showScore, showWaiting } from "./scores.js";

export const linkTo = (file) => `#review/${encodeURIComponent(file)}`;

const player = new Player();
const isOpen = () => state.view === "review" && !$("reviewing").hidden;

const list = latest(async () => {
  const { folder, files, more } = await get("recordings");
  const names = new Set([...files, state.file].filter(Boolean));
  $("recording").replaceChildren(
    el("option", { value: "", disabled: true }, names.size ? "Choose…" : "None found"),
    ...[...names].map((value) => el("option", { value }, value)),
  );
  $("recording").value = state.file ?? "";
  if (state.file) return;
  const advice = more ? "There are more; start the studio in their folder." : "Record one under Live, or copy one in.";
  $("recording-facts").textContent = `${counted(files.length, "recording")} in ${folder}. ${advice}`;
});

const rescore = latest(async () => {
  const { file } = player;
  try {
    const result = await get("review/score", { file });
    if (file !== player.file) return;
    player.mark(result);
    showScore(result, (time) => player.seek(time));
  } catch (error) {
    showWaiting(error.message);
  }
});

let openedAs;

const open = latest(async () => {
  const { file, setup } = state;
  const wanted = JSON.stringify([file, setup]);
  if (!file || wanted !== openedAs) {
    $("reviewing").hidden = true;
    openedAs = null;
    if (!file) return;
    try {
      const facts = await get("review", { file });
      const duration = (facts.end_s - facts.start_s + facts.axes.frame_period_s).toFixed(1);
      $("recording-facts").textContent = `${counted(facts.frames, "frame")}, ${duration} s`;
      $("label-gesture").value ||= setup.gestures[0].name;
      $("reviewing").hidden = false;
      showWaiting("Recognising…");
      player.open(file, facts);
      openedAs = wanted;
    } catch (error) {
      $("recording-facts").replaceChildren(el("span", { className: "bad" }, error.message));
      return;
    }
  } else {
    await player.labels.reload();
  }
  rescore();
});

watch(["view"], ({ view }) => (view === "review" ? list() : player.play(false)));
watch(["recorder"], ({ view, recorder }) => view === "review" && !recorder?.running && list());
watch(["view", "revision", "setup"], ({ view }) => view === "review" && open());
watch(["theme"], () => isOpen() && player.zoom(0));
$("recording").onchange = () => (location.hash = linkTo($("recording").value));

addEventListener("keydown", (event) => {
  if (!isOpen() || isTyping(event) || event.altKey) return;
  const { labels, mistakes, time, facts } = player;
  const step = event.shiftKey ? 1 : facts.axes.frame_period_s;
  const toMistake = (mistake) => mistake && player.seek(mistake.time_s);
  const withControl = { z: event.shiftKey ? labels.redo : labels.undo, y: labels.redo };
  const alone = {
    " ": event.target.matches("button") ? null : () => player.play(!player.playing),
    arrowleft: () => player.seek(time - step),
    arrowright: () => player.seek(time + step),
    "+": () => player.zoom(-1),
    "-": () => player.zoom(1),
    a: () => player.editor.addAtPlayhead(),
    delete: () => labels.remove(),
    backspace: () => labels.remove(),
    n: () => toMistake(mistakes.find(({ time_s }) => time_s > time)),
    p: () => toMistake(mistakes.findLast(({ time_s }) => time_s < time)),
  };
  const action = (event.ctrlKey || event.metaKey ? withControl : alone)[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
});
