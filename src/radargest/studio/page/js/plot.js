// A plot: labelled axes on one canvas, drawn when they change, under another for the data.

import { el } from "./dom.js";
import { state } from "./feed.js";
import { colours } from "./theme.js";

/** A cleared context that draws in CSS pixels, as sharp as the screen allows. */
export function context(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  const scale = Math.min(devicePixelRatio, 2);
  const size = { width: Math.round(width * scale), height: Math.round(height * scale) };
  if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
  const pen = canvas.getContext("2d");
  pen.setTransform(scale, 0, 0, scale, 0, 0);
  pen.clearRect(0, 0, width, height);
  pen.lineCap = pen.lineJoin = "round";
  return pen;
}

export function line(pen, points, colour, width = 1) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.stroke();
}

export function dot(pen, [x, y], radius, colour) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

export function write(pen, text, x, y, textAlign = "center", fillStyle = colours.quiet) {
  Object.assign(pen, { textAlign, fillStyle, textBaseline: "middle", font: colours.font });
  pen.fillText(text, x, y);
}

export function writeUpwards(pen, text, x, y) {
  pen.save();
  pen.translate(x, y);
  pen.rotate(-Math.PI / 2);
  write(pen, text, 0, 0);
  pen.restore();
}

/** Round values between the limits, and their texts. */
function ticks(limits, most) {
  const [low, high] = [Math.min(...limits), Math.max(...limits)];
  const least = (high - low) / Math.max(most, 2);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
  const first = Math.ceil(low / step - 1e-6);
  const values = Array.from({ length: Math.floor(high / step + 1e-6) - first + 1 }, (_, i) => (first + i) * step);
  return values.map((value) => [value, String(+value.toFixed(3)).replace("-", "−")]);
}

export class Plot {
  #under = el("canvas");
  #over = el("canvas");
  #size = [0, 0];
  #drawnAxes = "";
  #last = null;

  constructor(description, margins = {}) {
    this.margins = { left: 46, right: 6, top: 8, bottom: 36, ...margins };
    this.node = el("div", { className: "plot", role: "img", "aria-label": description }, this.#under, this.#over);
    new ResizeObserver(([{ contentRect }]) => {
      this.#size = [contentRect.width, contentRect.height];
      if (this.#last) this.draw(...this.#last);
    }).observe(this.node);
  }

  x = (value) => this.left + ((value - this.xs[0]) / (this.xs[1] - this.xs[0])) * this.width;
  y = (value) => this.top + ((this.ys[1] - value) / (this.ys[1] - this.ys[0])) * this.height;

  /**
   * `axes` has the limits `xs` (left, right) and `ys` (bottom, top), `xLabel` and `yLabel`. With `equal`, x is given
   * the scale of y, around 0. `paint` draws the data, and `decorate` whatever changes only with the axes.
   */
  draw(axes, paint, decorate) {
    this.#last = [axes, paint, decorate];
    const { left, right, top, bottom } = this.margins;
    const [width, height] = [this.#size[0] - left - right, this.#size[1] - top - bottom];
    if (width <= 0 || height <= 0) return;
    Object.assign(this, { left, top, width, height, xs: axes.xs, ys: axes.ys });
    if (axes.equal) this.xs = [-0.5, 0.5].map((side) => (side * Math.abs(axes.ys[1] - axes.ys[0]) * width) / height);

    const key = JSON.stringify([axes, this.#size, state.theme, devicePixelRatio]);
    if (key !== this.#drawnAxes) {
      const under = context(this.#under, ...this.#size);
      this.#drawAxes(under, axes);
      decorate?.(under, this);
      this.#drawnAxes = key;
    }
    const pen = context(this.#over, ...this.#size);
    pen.save();
    pen.beginPath();
    pen.rect(left, top, width, height);
    pen.clip();
    paint(pen, this);
    pen.restore();
  }

  #drawAxes(pen, { xLabel, yLabel }) {
    const { left, top, width, height } = this;
    pen.fillStyle = colours.well;
    pen.fillRect(left, top, width, height);
    const digits = Math.abs(this.xs[1]).toFixed(1).length;
    for (const [value, text] of ticks(this.xs, Math.min(12, width / (14 + 8 * digits)))) {
      const x = Math.round(this.x(value)) + 0.5;
      line(pen, [[x, top], [x, top + height]], colours.line);
      if (xLabel) write(pen, text, x, top + height + 11);
    }
    for (const [value, text] of ticks(this.ys, height / 22)) {
      const y = Math.round(this.y(value)) + 0.5;
      line(pen, [[left, y], [left + width, y]], colours.line);
      write(pen, text, left - 5, y, "right");
    }
    if (xLabel) write(pen, xLabel, left + width / 2, top + height + this.margins.bottom - 9);
    writeUpwards(pen, yLabel, 8, top + height / 2);
  }
}
