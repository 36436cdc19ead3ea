// Scrubbing and playing a recording. It asks only for the frame at the playhead and the track in view.

import { get, latest } from "./api.js";
import { $, clamp, el, percent } from "./dom.js";
import { Editor } from "./editor.js";
import { Labels } from "./labels.js";
import { context } from "./plot.js";
import { RadarView } from "./radar.js";
import { Strips } from "./strips.js";
import { colours } from "./theme.js";

const SPANS_S = [3, 6, 15, 30, 60, 120];
const LEAD_S = 2; // of track before the window, for the trails

export class Player {
  #radar = new RadarView($("review-radar"));
  #strips = new Strips($("review-strips"));
  #zoom = 2;
  #playing = null;
  editor = new Editor(this);

  constructor() {
    $("play").onclick = () => this.play(!this.playing);
    $("zoom-in").onclick = () => this.zoom(-1);
    $("zoom-out").onclick = () => this.zoom(1);
    $("scrub").oninput = () => this.seek($("scrub").valueAsNumber);
    const strips = $("review-strips");
    strips.onpointerdown = (event) => {
      strips.setPointerCapture(event.pointerId);
      this.seek(this.timeAt(event));
    };
    strips.onpointermove = (event) => strips.hasPointerCapture(event.pointerId) && this.seek(this.timeAt(event));
    new ResizeObserver(() => this.file && this.#drawOverview()).observe($("overview"));
  }

  open(file, facts) {
    this.play(false);
    const labels = new Labels(file, facts.labels, () => this.draw());
    Object.assign(this, { file, facts, labels, track: [], events: [], mistakes: [], window: null });
    Object.assign($("scrub"), { min: facts.start_s, max: facts.end_s });
    this.seek(Number(sessionStorage.getItem(`time ${file}`) ?? facts.start_s));
  }

  mark({ events, mistakes }) {
    const wrong = new Set(mistakes.filter(({ said }) => said !== "none").map(({ time_s }) => time_s));
    Object.assign(this, { mistakes, events: events.map((event) => ({ ...event, wrong: wrong.has(event.time_s) })) });
    this.draw();
  }

  /** How far across the window a time is. */
  share = (time) => (time - this.window[0]) / (this.window[1] - this.window[0]);

  timeAt({ clientX }) {
    const { left, width } = $("label-lane").getBoundingClientRect();
    return this.window[0] + clamp((clientX - left) / width, 0, 1) * (this.window[1] - this.window[0]);
  }

  seek(time) {
    const { start_s, end_s, axes } = this.facts;
    this.time = time = clamp(time, start_s, end_s);
    if (!this.window || time < this.window[0] || time > this.window[1] + 1e-6) {
      const span = clamp(end_s - start_s, axes.frame_period_s, SPANS_S[this.#zoom]);
      const start = Math.max(start_s, Math.min(time - span * (this.playing ? 0.05 : 0.5), end_s - span));
      this.window = [start, start + span];
      this.#fetchTrack();
      this.draw();
    }
    $("scrub").value = time;
    $("clock").value = `${time.toFixed(2)} s`;
    $("playhead").style.left = `${100 * this.share(time)}%`;
    sessionStorage.setItem(`time ${this.file}`, time);
    this.#radar.drawTrails(axes, this.track, time);
    this.#fetchImage();
  }

  zoom(steps) {
    this.#zoom = clamp(this.#zoom + steps, 0, SPANS_S.length - 1);
    this.window = null;
    this.seek(this.time);
  }

  get playing() {
    return this.#playing !== null;
  }

  play(on) {
    cancelAnimationFrame(this.#playing);
    this.#playing = null;
    $("play").textContent = on ? "Pause" : "Play";
    if (!on) return;
    if (this.time >= this.facts.end_s) this.seek(this.facts.start_s);
    let last = performance.now();
    const step = () => {
      const now = performance.now();
      this.#playing = requestAnimationFrame(step);
      this.seek(this.time + Math.min(now - last, 250) / 1000);
      last = now;
      if (this.time >= this.facts.end_s) this.play(false);
    };
    step();
  }

  draw() {
    const { facts: { axes }, track, window: xs } = this;
    const events = this.events.filter(({ time_s }) => time_s >= xs[0] && time_s <= xs[1]);
    const labels = this.labels.all.filter(({ start_s, end_s }) => end_s >= xs[0] && start_s <= xs[1]);
    this.#strips.draw({ axes, track, xs, xLabel: "time (s)", events, labels });
    $("event-lane").replaceChildren(...events.map((event, i) => this.#eventNode(event, events[i + 1])));
    this.editor.draw();
    this.#drawOverview();
  }

  #eventNode({ time_s, gesture, confidence, wrong }, next) {
    const title = `${gesture} at ${time_s.toFixed(2)} s, ${percent(confidence)} sure`;
    const properties = { className: wrong ? "event bad" : "event", title, onclick: () => this.seek(time_s) };
    const node = el("button", properties, wrong ? `✕ ${gesture}` : gesture);
    const [left, right] = [time_s, next?.time_s ?? this.window[1]].map((time) => 100 * this.share(time));
    Object.assign(node.style, { left: `calc(${left}% - 1px)`, maxWidth: `${right - left}%` });
    return node;
  }

  /** The whole recording: the window, labels above, and events and mistakes below. */
  #drawOverview() {
    const canvas = $("overview").firstElementChild;
    const { clientWidth: width, clientHeight: height } = canvas;
    const pen = context(canvas, width, height);
    const x = (time) => (width * (time - this.facts.start_s)) / (this.facts.end_s - this.facts.start_s);
    const bar = (start, end, top, tall, fillStyle) =>
      Object.assign(pen, { fillStyle }).fillRect(x(start), top, Math.max(2, x(end) - x(start)), tall);
    bar(...this.window, 0, height, colours.line);
    for (const { start_s, end_s } of this.labels.all) bar(start_s, end_s, 4, 7, colours.label);
    for (const { time_s } of this.events) bar(time_s, time_s, 14, 8, colours.accent);
    for (const { time_s } of this.mistakes) bar(time_s, time_s, 12, 12, colours.bad);
  }

  #fetchImage = latest(async () => {
    const { file, facts, time } = this;
    const { image } = await get("review/image", { file, time_s: time });
    if (file === this.file) this.#radar.drawMap(facts.axes, image);
  });

  #fetchTrack = latest(async () => {
    const { file, window: [start, end] } = this;
    const track = await get("review/track", { file, start_s: start - LEAD_S, end_s: end + 0.001 });
    if (file !== this.file) return;
    this.track = track;
    this.draw();
    this.#radar.drawTrails(this.facts.axes, track, this.time);
  });
}
