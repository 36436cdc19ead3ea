// Editing labels: by dragging in their lane, by keys, and in the form.

import { $, clamp, el, onSubmit } from "./dom.js";
import { same } from "./labels.js";

const NEW_LABEL_S = 0.5;
const NUDGE_S = 0.05;
const DRAG_PIXELS = 3;
const rounded = (time) => Math.round(1000 * time) / 1000;

export class Editor {
  #nodes = new Map();
  #dragging = false;
  #filled = null;

  /** `player` has the `labels`, the `time`, the `window` in view, and the recording's `facts`. */
  constructor(player) {
    this.player = player;
    $("label-lane").onpointerdown = (event) => event.button === 0 && this.#drag(event);
    $("label-add").onclick = () => this.addAtPlayhead();
    $("label-delete").onclick = () => this.labels.remove();
    $("undo").onclick = () => this.labels.undo();
    $("redo").onclick = () => this.labels.redo();
    onSubmit($("label"), () => this.labels.alter(() => ({ gesture: $("label-gesture").value })));
    for (const [id, end] of [["label-start", "start_s"], ["label-end", "end_s"]]) {
      $(id).onchange = ({ target: { value } }) => value && this.labels.alter(() => ({ [end]: Number(value) }));
    }
  }

  get labels() {
    return this.player.labels;
  }

  addAtPlayhead() {
    this.#add({ start_s: rounded(this.player.time), end_s: rounded(this.player.time + NEW_LABEL_S) });
  }

  draw() {
    const { all, selected, history, saving } = this.labels;
    $("undo").disabled = !history.undo.length;
    $("redo").disabled = !history.redo.length;
    for (const part of ["delete", "rename", "start", "end"]) $(`label-${part}`).disabled = !selected;
    $("label-status").textContent = saving ? "saving…" : history.undo.length ? "saved" : "";
    if (selected && selected.gesture !== this.#filled?.gesture) $("label-gesture").value = selected.gesture;
    for (const [id, end] of [["label-start", "start_s"], ["label-end", "end_s"]]) {
      if (document.activeElement !== $(id)) $(id).value = selected?.[end] ?? "";
    }
    this.#filled = selected;
    if (this.#dragging) return;

    const [start, end] = this.player.window;
    const shown = all.filter((label) => label.end_s >= start && label.start_s <= end);
    const hadFocus = $("label-lane").contains(document.activeElement);
    this.#nodes = new Map(shown.map((label) => [this.#node(label), label]));
    $("label-lane").replaceChildren(...this.#nodes.keys());
    if (hadFocus) $("label-lane").querySelector("[aria-pressed=true]")?.focus({ preventScroll: true });
  }

  #add(span) {
    if ($("label").reportValidity()) this.labels.add({ gesture: $("label-gesture").value, ...span });
  }

  #node(label) {
    const title = `${label.gesture}, ${label.start_s.toFixed(2)} to ${label.end_s.toFixed(2)} s`;
    const ends = ["start_s", "end_s"].map((end) => el("i", { "data-end": end }));
    const pressed = same(label, this.labels.selected);
    const node = el("button", { className: "label", title, "aria-pressed": pressed }, label.gesture, ...ends);
    node.onclick = () => this.labels.select(label);
    node.onkeydown = (event) => {
      const shift = { ArrowLeft: -NUDGE_S, ArrowRight: NUDGE_S }[event.key];
      if (!shift) return;
      event.preventDefault();
      event.stopPropagation();
      if (!this.labels.saving) this.labels.selected = label;
      this.labels.alter((old) => this.#moved(old, shift, event.shiftKey ? "end_s" : null));
    };
    this.#place(node, label);
    return node;
  }

  #place(node, { start_s, end_s }) {
    const [left, right] = [start_s, end_s].map((time) => 100 * this.player.share(time));
    Object.assign(node.style, { left: `${left}%`, width: `${right - left}%` });
  }

  /** One end moved, or both, and kept within the recording. */
  #moved({ start_s, end_s }, shift, end) {
    const [first, last] = [Math.min(start_s, this.player.facts.start_s), Math.max(end_s, this.player.facts.end_s)];
    const least = end === "end_s" ? start_s - end_s : first - start_s;
    shift = clamp(shift, least, end === "start_s" ? end_s - start_s : last - end_s);
    return {
      start_s: end === "end_s" ? start_s : rounded(start_s + shift),
      end_s: end === "start_s" ? end_s : rounded(end_s + shift),
    };
  }

  #drag(down) {
    const lane = $("label-lane");
    const label = this.#nodes.get(down.target.closest(".label"));
    const node = down.target.closest(".label") ?? el("button", { className: "label" });
    const from = this.player.timeAt(down);
    let span = null;
    this.#dragging = true;
    lane.setPointerCapture(down.pointerId);
    lane.onpointermove = (move) => {
      if (!span && Math.abs(move.clientX - down.clientX) < DRAG_PIXELS) return;
      const to = this.player.timeAt(move);
      if (label) span = this.#moved(label, to - from, down.target.dataset.end);
      else span = { start_s: rounded(Math.min(from, to)), end_s: rounded(Math.max(from, to)) };
      if (!node.isConnected) lane.append(node);
      this.#place(node, span);
    };
    lane.onpointerup = lane.onpointercancel = (up) => {
      lane.onpointermove = lane.onpointerup = lane.onpointercancel = null;
      this.#dragging = false;
      this.labels.selected = label ?? null;
      this.#filled = null;
      if (!span || up.type === "pointercancel") this.draw();
      else if (label) this.labels.alter(() => span);
      else if ($("label").reportValidity()) this.#add(span);
      else this.draw();
    };
  }
}
