// The list of gestures: switches, probabilities, the sensitivity, and saving those as a model.

import { latest, post } from "./api.js";
import { $, el, onSubmit, setText, toast } from "./dom.js";
import { HISTORY_S, TIME, change, onFrames, recent, state, watch } from "./feed.js";
import { context, line } from "./plot.js";
import { colours } from "./theme.js";

let rows = new Map();

function makeRow(name, performs) {
  const toggle = el("input", { type: "checkbox", role: "switch", "aria-label": `Report ${name}` });
  toggle.onchange = () => post("tuning", { switches: { [name]: toggle.checked } });
  const title = el("button", { className: "name", title: name, onclick: () => change({ guided: name }) }, name);
  const perform = el("button", { className: "perform", "aria-label": `Perform ${name}` }, "▶\ufe0e");
  Object.assign(perform, { hidden: !performs.length, disabled: !performs.includes(name) });
  perform.onclick = () => {
    change({ guided: name });
    post("perform", { gesture: name });
  };
  const [canvas, odds] = [el("canvas", { "aria-hidden": true }), el("span", { className: "odds" })];
  return { toggle, title, canvas, odds, node: el("li", {}, toggle, title, canvas, odds, perform) };
}

function drawRows(all = false) {
  if (state.view === "review") return;
  const now = recent.ticks.at(-1)?.step[TIME];
  const { clientWidth: width, clientHeight: height } = rows.values().next().value.canvas;
  const y = (probability) => height - 1 - probability * (height - 3);
  for (const { name, on, threshold } of state.setup.gestures) {
    const row = rows.get(name);
    const history = recent.ticks.map((tick) => tick.odds.get(name) ?? 0);
    setText(row.odds, (history.at(-1) ?? 0).toFixed(2));
    const flat = history.every((probability) => probability < 0.03);
    if (flat && row.flat && !all) continue;
    row.flat = flat;
    const pen = context(row.canvas, width, height);
    pen.setLineDash([2, 4]);
    line(pen, [[0, y(threshold)], [width, y(threshold)]], colours.quiet);
    pen.setLineDash([]);
    const x = (i) => width * (1 + (recent.ticks[i].step[TIME] - now) / (HISTORY_S / 2));
    const curve = history.map((probability, i) => [x(i), y(probability)]);
    line(pen, [[0, y(0)], ...curve.filter(([x]) => x >= 0), [width + 2, y(0)]], on ? colours.accent : colours.quiet, 1.5);
    Object.assign(pen, { fillStyle: pen.strokeStyle, globalAlpha: 0.3 }).fill();
    pen.globalAlpha = 1;
  }
}

function showSensitivity() {
  const value = $("sensitivity").valueAsNumber;
  $("sensitivity-text").value = value ? `${value > 0 ? "eager" : "strict"} ${Math.abs(value)}` : "as saved";
}

watch(["setup", "device"], ({ setup, device }) => {
  const names = setup.gestures.map((gesture) => gesture.name);
  if (JSON.stringify(names) !== JSON.stringify([...rows.keys()])) {
    rows = new Map(names.map((name) => [name, makeRow(name, device.performs)]));
    $("gestures").replaceChildren(...[...rows.values()].map((row) => row.node));
    $("names").replaceChildren(...names.map((value) => el("option", { value })));
    change({ guided: names[0] });
  }
  for (const { name, on, visible } of setup.gestures) {
    const title = visible ? "" : "This sensor cannot see it";
    Object.assign(rows.get(name).toggle, { checked: on && visible, disabled: !visible, title });
  }
  $("perform-help").hidden = !device.performs.length;
  if (!$("sensitivity").matches(":active")) $("sensitivity").value = setup.sensitivity;
  showSensitivity();
});
watch(["guided"], ({ guided }) => rows.forEach((row, name) => row.title.setAttribute("aria-pressed", name === guided)));
watch(["setup", "theme", "view"], () => drawRows(true));
addEventListener("resize", () => rows.size && drawRows(true));
onFrames(() => drawRows());

const sendSensitivity = latest((sensitivity) => post("tuning", { sensitivity }));
$("sensitivity").oninput = showSensitivity;
$("sensitivity").onchange = () => sendSensitivity($("sensitivity").valueAsNumber);
onSubmit($("save"), async () => {
  toast(`Saved as ${await post("models/save", { name: $("save-name").value })}. Give that to listen as --model.`);
  $("save").reset();
});
