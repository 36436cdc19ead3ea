// One moment as the radar sees it: the range-Doppler map, and the hand's trail from the front and from above.

import { el } from "./dom.js";
import { TIME, WEIGHT, X, Y, Z } from "./feed.js";
import { Plot, dot, line, write, writeUpwards } from "./plot.js";
import { COLOUR_MAP, colours } from "./theme.js";

const TRAIL_S = 2;
const FAINT = 0.17;

export class RadarView {
  #map = new Plot("Range-Doppler map", { right: 50 });
  #front = new Plot("The hand's trail from the front");
  #above = new Plot("The hand's trail from above");
  #cells = el("canvas");

  constructor(host) {
    const card = (title, note, plot) =>
      el("section", { className: "card" }, el("h2", {}, `${title} `, el("small", {}, note)), plot.node);
    host.append(
      card("Range-Doppler", "what moves", this.#map),
      card("Front", "as you face it", this.#front),
      card("Above", "sensor at the top", this.#above),
    );
  }

  drawMap(axes, image) {
    const [rows, columns] = axes.shape;
    const levels = atob(image ?? "");
    if (levels.length !== rows * columns) return; // the model has just changed, and with it the map's size
    const pixels = new ImageData(columns, rows);
    for (let i = 0; i < levels.length; i++) {
      const flipped = (rows - 1 - Math.floor(i / columns)) * columns + (i % columns);
      pixels.data.set(COLOUR_MAP[levels.charCodeAt(i)], 4 * flipped);
    }
    if (this.#cells.width !== columns || this.#cells.height !== rows) {
      Object.assign(this.#cells, { width: columns, height: rows });
    }
    this.#cells.getContext("2d").putImageData(pixels, 0, 0);
    const xs = [-axes.max_speed_m_s, axes.max_speed_m_s];
    this.#map.draw(
      { xs, ys: [0, axes.max_range_m], xLabel: "velocity (m/s), + is away", yLabel: "range (m)" },
      // The limits are the centres of the outer cells.
      (pen, p) => pen.drawImage(this.#cells, 0.5, 0.5, columns - 1, rows - 1, p.left, p.top, p.width, p.height),
      (pen, plot) => colourBar(pen, plot, axes.top_db),
    );
  }

  drawTrails(axes, track, now) {
    const rows = track.filter((row) => row[TIME] > now - TRAIL_S && row[TIME] <= now + 0.001);
    const freshness = (row) => 1 - ((now - row[TIME]) / TRAIL_S) ** 2;
    const [half, xLabel] = [0.25 * axes.max_range_m, "to your right (m)"];
    this.#front.draw(
      { equal: true, ys: [-half, half], xLabel, yLabel: axes.sees[1] ? "up (m)" : "up: not measured" },
      (pen, plot) => drawTrail(pen, plot, rows, Z, freshness),
      sensorMark,
    );
    this.#above.draw(
      { equal: true, ys: [0.7 * axes.max_range_m, -0.04], xLabel, yLabel: "towards you (m)" },
      (pen, plot) => drawTrail(pen, plot, rows, Y, freshness),
      sensorMark,
    );
  }
}

/** The performer's right is the sensor's -x. Each place is averaged with its neighbours, as near angles jitter. */
export function drawTrail(pen, plot, track, column, freshness) {
  const rows = track.filter((row) => row[WEIGHT] > FAINT);
  const joined = (a, b) => a && b && Math.abs(a[TIME] - b[TIME]) < 0.25;
  const places = rows.map((row, i) => {
    const near = [rows[i - 1], row, row, rows[i + 1]].filter((other) => joined(row, other));
    const mean = (axis) => near.reduce((sum, other) => sum + other[axis], 0) / near.length;
    return [plot.x(-mean(X)), plot.y(mean(column))];
  });
  const scale = Math.min(1, plot.height / 150);
  rows.forEach((row, i) => {
    const presence = row[WEIGHT] * freshness(row);
    pen.globalAlpha = Math.min(1, 1.5 * presence ** 1.5);
    if (joined(row, rows[i - 1])) line(pen, [places[i - 1], places[i]], colours.accent, 2.5 * scale);
    dot(pen, places[i], (i === rows.length - 1 ? 7 : 1.5 + 2 * presence) * scale, colours.accent);
  });
}

function sensorMark(pen, plot) {
  pen.fillStyle = colours.quiet;
  pen.fillRect(plot.x(0) - 6, plot.y(0) - 4, 12, 8);
}

function colourBar(pen, { left, top, width, height }, topDb) {
  const gradient = pen.createLinearGradient(0, top + height, 0, top);
  COLOUR_MAP.forEach((colour, level) => gradient.addColorStop(level / 255, `rgb(${colour.slice(0, 3)})`));
  pen.fillStyle = gradient;
  pen.fillRect(left + width + 7, top, 8, height);
  for (let db = 0; db <= topDb; db += 10) write(pen, db, left + width + 19, top + height * (1 - db / topDb), "left");
  writeUpwards(pen, "strength (dB)", left + width + 43, top + height / 2);
}
