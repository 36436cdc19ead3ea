// One recording's labels. Each change is saved as it is made, and can be undone, after a reload too.

import { get, post } from "./api.js";
import { toast } from "./dom.js";

const UNDO_STEPS = 200;

export const same = (a, b) => Boolean(a && b) && a.gesture === b.gesture && a.start_s === b.start_s && a.end_s === b.end_s;

export class Labels {
  selected = null;
  saving = 0;
  #queue = Promise.resolve();

  constructor(file, all, onChange) {
    Object.assign(this, { file, all, onChange });
    this.history = JSON.parse(sessionStorage.getItem(`history ${file}`)) ?? { undo: [], redo: [] };
  }

  select(label) {
    this.selected = label;
    this.onChange();
  }

  reload() {
    return this.#inTurn(async () => (this.all = (await get("review", { file: this.file })).labels));
  }

  add(label) {
    return this.#edit(() => ({ add: [label] }));
  }

  /** `change` gives the selected label's new fields. It is called once earlier changes are saved. */
  alter(change) {
    return this.#edit((old) => old && { remove: [old], add: [{ ...old, ...change(old) }] });
  }

  remove() {
    return this.#edit((old) => old && { remove: [old] });
  }

  undo = () => this.#reverse("undo", "redo");
  redo = () => this.#reverse("redo", "undo");

  #edit(describe) {
    return this.#inTurn(async () => {
      const edit = describe(this.selected);
      if (edit && (await this.#save(edit, "undo"))) this.history.redo = [];
    });
  }

  #reverse(from, to) {
    return this.#inTurn(async () => {
      const edit = this.history[from].pop();
      if (edit) await this.#save(edit, to);
    });
  }

  /** Puts the opposite edit on a stack, and says whether anything changed. */
  async #save(edit, stack) {
    let done;
    try {
      done = await post("review/labels", { file: this.file, ...edit });
    } catch (error) {
      this.reload().catch(() => {});
      throw error;
    }
    this.all = done.labels;
    if (done.copy) toast(`The table was rewritten with our five columns. It is kept as it was in ${done.copy}.`);
    if (!done.added.length && !done.removed.length) return false;
    this.selected = done.added[0];
    this.history[stack] = [...this.history[stack], { remove: done.added, add: done.removed }].slice(-UNDO_STEPS);
    return true;
  }

  #inTurn(work) {
    this.saving++;
    const result = this.#queue.then(work).finally(() => {
      this.saving--;
      this.selected = this.all.find((label) => same(label, this.selected)) ?? null;
      sessionStorage.setItem(`history ${this.file}`, JSON.stringify(this.history));
      this.onChange();
    });
    this.#queue = result.catch(() => {});
    return result;
  }
}
