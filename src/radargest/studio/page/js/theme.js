// Light and dark, and their colours for the canvases.

import { $ } from "./dom.js";
import { change } from "./feed.js";

export const colours = {};
const system = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (system.matches ? "dark" : "light");

function apply() {
  const theme = (document.documentElement.dataset.theme = localStorage.theme ?? systemTheme());
  const style = getComputedStyle(document.documentElement);
  for (const name of ["card", "well", "line", "text", "quiet", "accent", "second", "label", "bad"]) {
    colours[name] = style.getPropertyValue(`--${name}`);
  }
  colours.font = `11px ${style.fontFamily}`;
  change({ theme });
}

$("theme").onclick = () => {
  localStorage.theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  if (localStorage.theme === systemTheme()) delete localStorage.theme;
  apply();
};
system.onchange = apply;
apply();

// Matplotlib's magma at each eighth. Its lightness rises evenly, so equal steps in dB look equal.
const MAGMA = [
  [0, 0, 4], [29, 17, 71], [81, 18, 124], [131, 38, 129], [183, 55, 121],
  [231, 82, 99], [252, 137, 97], [254, 196, 136], [252, 253, 191],
];

/** Red, green, blue and alpha for each level from 0 to 255. */
export const COLOUR_MAP = Array.from({ length: 256 }, (_, level) => {
  const [low, share] = [level >> 5, (level % 32) / 32];
  return [...MAGMA[low].map((value, i) => Math.round(value + share * (MAGMA[low + 1][i] - value))), 255];
});
