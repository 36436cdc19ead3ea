// A hand that goes through a gesture, as its performer sees it, with the sensor behind.

import { get } from "./api.js";
import { clamp } from "./dom.js";
import { state } from "./feed.js";
import { context, dot, line } from "./plot.js";
import { colours } from "./theme.js";

const REST_S = 0.5;
const STEPS = 24;
const still = matchMedia("(prefers-reduced-motion: reduce)");
const guides = new Map(Object.entries(await get("guides")).map(([key, all]) => [key, new Map(Object.entries(all))]));

export const guideTo = (gesture) => guides.get(state.setup.family)?.get(gesture);

/** Points along a Catmull-Rom spline through the waypoints. */
function smooth(leg) {
  return Array.from({ length: STEPS + 1 }, (_, step) => {
    const along = (step / STEPS) * (leg.length - 1);
    const t = along % 1;
    const [a, b, c, d] = [-1, 0, 1, 2].map((offset) => leg[clamp(Math.floor(along) + offset, 0, leg.length - 1)]);
    return b.map((_, i) => {
      const [square, cube] = [2 * a[i] - 5 * b[i] + 4 * c[i] - d[i], 3 * (b[i] - c[i]) + d[i] - a[i]];
      return b[i] + 0.5 * t * (c[i] - a[i] + t * (square + t * cube));
    });
  });
}

/** Draws the moment of the animation that is due. */
export function drawGuide(canvas, guide) {
  canvas.hidden = !guide;
  if (!guide) return;
  const [width, height] = [150, 110];
  const pen = context(canvas, width, height);
  const duration = 1.3 * guide.duration_s[1];
  const elapsed = (performance.now() / 1000) % (duration + 2 * REST_S);
  const progress = still.matches ? 1 : clamp((elapsed - REST_S) / duration, 0, 1);
  const path = guide.legs.flatMap(smooth);
  const reached = Math.round(((1 - Math.cos(Math.PI * progress)) / 2) * (path.length - 1));

  pen.fillStyle = colours.quiet;
  pen.fillRect(width / 2 - 7, height / 2 - 11, 14, 10);
  for (const side of guide.both_hands ? [1, -1] : [1]) {
    const place = ([right, up, away]) => [width / 2 + side * (62 * right + 22 * away), height / 2 - 6 - 56 * up + 12 * away];
    line(pen, path.map(place), colours.line, 3);
    line(pen, path.slice(0, reached + 1).map(place), colours.second, 3);
    pen.save();
    pen.translate(...place(path[reached]));
    const size = (["pinch", "wave"].includes(guide.fingers) ? 1.7 : 0.9) + 0.9 * path[reached][2];
    pen.scale(side * size, size);
    drawHand(pen, guide.fingers, progress);
    pen.restore();
  }
}

/** The back of a right hand. */
function drawHand(pen, fingers, progress) {
  const closed = fingers === "pinch" ? Math.sin((Math.PI * progress) / 2) : 0;
  if (fingers === "point") pen.translate(6, 15);
  [15, 17, 15, 11].forEach((length, i) => {
    if (fingers === "wave") length *= 1 - 0.5 * Math.sin(Math.PI * progress) * Math.sin(9 * progress - 0.8 * i) ** 2;
    if (fingers === "point" && i) length = 4;
    const [x, bend] = [-5.4 + 3.9 * i, i ? 0 : closed];
    const tip = [1.2 * x - 8 * bend, -length + 11 * bend];
    line(pen, [[x, 4], [1.1 * x - 3 * bend, -0.55 * length], tip], colours.accent, 3.5);
  });
  line(pen, [[-3, 10], fingers === "point" ? [-8, 3] : [-13.5, 3 - 5 * closed]], colours.accent, 4);
  line(pen, [[1, 10], [1.5, 15]], colours.accent, 9);
  dot(pen, [0.4, 5], 7.8, colours.accent);
}
