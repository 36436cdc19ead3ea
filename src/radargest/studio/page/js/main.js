// The header, and which view is shown.

import { get, latest, post } from "./api.js";
import "./cue.js";
import { $, el, isTyping, toast } from "./dom.js";
import { change, connect, state, watch } from "./feed.js";
import "./gestures.js";
import "./live.js";
import "./teach.js";

const VIEWS = ["live", "teach", "review"];

function route() {
  const [name, file] = location.hash.slice(1).split("/");
  const view = VIEWS.includes(name) ? name : "live";
  for (const other of VIEWS) $(other).hidden = other !== view;
  $("side").hidden = view === "review";
  document.body.dataset.view = view;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  change({ view, file: file ? decodeURIComponent(file) : state.file });
}

const showModels = latest(async () => {
  const models = await get("models");
  $("model").replaceChildren(...models.map(({ name, title }) => el("option", { value: name, title: name }, title)));
  $("model").value = state.setup.model;
});

watch(["setup", "revision"], showModels);
$("model").onchange = () => post("models/use", { name: $("model").value }).finally(showModels);

watch(["health", "connected"], ({ connected, device, health }) => {
  const facts = `${device.name} · ${health.frames_per_s} frames/s · ${health.dropped} dropped`;
  $("health").textContent = connected ? facts : "Reconnecting…";
  $("health").classList.toggle("running", connected && health.frames_per_s > 0);
});

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  toast(event.reason.message, "error");
});
addEventListener("keydown", (event) => {
  const view = VIEWS[Number(event.key) - 1];
  if (view && !isTyping(event) && !(event.ctrlKey || event.metaKey || event.altKey)) location.hash = view;
});
addEventListener("hashchange", route);
route();
connect();
