// Range, velocity and angles over time.

import { AZIMUTH, ELEVATION, RANGE, TIME, VELOCITY, WEIGHT } from "./feed.js";
import { Plot, line, write } from "./plot.js";
import { colours } from "./theme.js";

const STRONG = 0.17;

export class Strips {
  #plots = ["Range", "Velocity", "Angles"].map(
    (name, i) => new Plot(`${name} over time`, { left: 52, right: 10, top: 6, bottom: i === 2 ? 36 : 6 }),
  );

  constructor(host) {
    host.append(...this.#plots.map((plot) => plot.node));
  }

  /** `xs` are the limits of time, counted from `zero`. With `named`, events carry their names. */
  draw({ axes, track, xs, xLabel, zero = 0, events = [], labels = [], named = false }) {
    const speed = Math.min(axes.max_speed_m_s, 2.5);
    const angles = [[AZIMUTH, colours.accent, "azimuth"], [ELEVATION, colours.second, "elevation"]];
    const panels = [
      [{ ys: [0, axes.max_range_m], yLabel: "range (m)" }, [[RANGE, colours.accent]]],
      [{ ys: [-speed, speed], yLabel: "velocity (m/s)" }, [[VELOCITY, colours.accent]]],
      [{ ys: [-70, 70], yLabel: "angle (°)", xLabel }, angles.filter((_, i) => axes.sees[i])],
    ];
    panels.forEach(([limits, series], index) =>
      this.#plots[index].draw({ xs, ...limits }, (pen, plot) => {
        for (const label of labels) shade(pen, plot, label.start_s - zero, label.end_s - zero);
        for (const event of events) {
          const x = plot.x(event.time_s - zero);
          line(pen, [[x, plot.top], [x, plot.top + plot.height]], event.wrong ? colours.bad : colours.quiet);
          if (named && !index) write(pen, event.gesture, x - 5, plot.top + 9, "right", colours.text);
        }
        series.forEach(([column, colour, name], i) => {
          drawSeries(pen, plot, track, column, colour, zero);
          if (name) write(pen, `● ${name}`, plot.left + 6 + 68 * i, plot.top + 9, "left", colour);
        });
      }),
    );
  }
}

export function shade(pen, plot, start, end) {
  Object.assign(pen, { fillStyle: colours.label, globalAlpha: 0.14 });
  pen.fillRect(plot.x(start), plot.top, plot.x(end) - plot.x(start), plot.height);
  pen.globalAlpha = 1;
}

/** A line where a hand moves, and faint dots for weaker echoes, such as a body at rest. */
export function drawSeries(pen, plot, track, column, colour, zero) {
  Object.assign(pen, { fillStyle: colours.quiet, globalAlpha: 0.35, strokeStyle: colour, lineWidth: 2 });
  pen.beginPath();
  let last = -Infinity;
  for (const row of track) {
    const [x, y] = [plot.x(row[TIME] - zero), plot.y(row[column])];
    if (row[WEIGHT] >= STRONG) {
      if (row[TIME] - last > 0.25) pen.moveTo(x - 0.1, y);
      pen.lineTo(x, y);
      last = row[TIME];
    } else if (row[RANGE]) {
      pen.fillRect(x - 0.75, y - 0.75, 1.5, 1.5);
    }
  }
  pen.globalAlpha = 1;
  pen.stroke();
}
