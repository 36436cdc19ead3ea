"""Redraws the manual's pictures: python docs/figures.py [PATH OF THE REAL PUSH]"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle
from scipy.interpolate import CubicSpline

import radargest
from radargest import display
from radargest.simulation.gestures import ARM_GESTURES, GESTURES
from radargest.simulation.people import random_person

IMAGES = Path(__file__).with_name("images")
SEED = 16
"""A simulated person and board with echoes as strong as the real ones."""
FINGERS = {"pinch": "finger and thumb\nclose and open", "wave": "fingers\nripple"}


def draw_person(axes, from_side):
    """In metres from the neck. From behind, the performer's right is on the right."""
    style = {"color": "0.82", "zorder": 0}
    half_m = 0.1 if from_side else 0.2
    axes.add_patch(Circle((0, 0.17), 0.1, **style))
    axes.add_patch(Rectangle((-half_m, -0.75), 2 * half_m, 0.78, **style))


def draw_path(axes, paths, numbered):
    for number, path in enumerate(paths, 1):
        if np.ptp(path, axis=0).max() < 0.02:
            axes.plot(*path[0], "o", color="crimson", ms=4)
            continue
        axes.plot(*path.T, color="crimson", lw=1.5)
        axes.annotate("", path[-1], path[-4], arrowprops={"arrowstyle": "-|>", "color": "crimson", "shrinkB": 0})
        if numbered and len(paths) in (2, 3):
            axes.annotate(number, path[0], xytext=(-8, 2), textcoords="offset points", fontsize=7)


def draw_gestures(gestures, sensor_m, note, name):
    """Each gesture at its largest, from behind the performer and from their right."""
    columns = (len(gestures) + 1) // 2
    figure = Figure(figsize=(2.1 * columns, 8.4), layout="constrained")
    cells = np.concatenate([half.T for half in np.split(figure.subplots(4, columns), 2)])
    for (behind, side), (title, gesture) in zip(cells, gestures.items(), strict=True):
        along = np.linspace(0, 1, 40)
        legs = [CubicSpline(np.linspace(0, 1, len(leg)), leg)(along) * gesture.size_m[1] for leg in gesture.legs]
        draw_path(behind, [leg[:, :2] + [0.15, -0.1] for leg in legs], True)
        if gesture.both_hands:
            draw_path(behind, [(leg[:, :2] + [0.15, -0.1]) * [-1, 1] for leg in legs], False)
        draw_path(side, [np.c_[0.72 - leg[:, 2], leg[:, 1] - 0.1] for leg in legs], False)
        side.add_patch(Rectangle((sensor_m, -0.16), 0.03, 0.12, color="tab:blue"))
        side.text(sensor_m + 0.03, -0.22, note, ha="right", va="top", fontsize=7, color="tab:blue")
        behind.set_title(title, fontweight="bold")
        behind.text(0, -0.5, FINGERS.get(gesture.fingers, ""), ha="center", fontsize=8)
        for axes, view, left_m in (behind, "from behind", -0.7), (side, "from the side", -0.2):
            draw_person(axes, axes is side)
            axes.set(xlim=(left_m, left_m + 1.4), ylim=(-0.75, 0.55), aspect="equal")
            axes.text(0.98, 0.02, view, transform=axes.transAxes, ha="right", fontsize=7, color="0.4")
            axes.set_axis_off()
    figure.savefig(IMAGES / name, dpi=80)


def compare_pushes(path):
    person = random_person(np.random.default_rng(SEED), stance="standing", distance_m=0.13, careful=True)
    person = replace(person, holding=0.85, pace=0.8)
    simulated = radargest.simulate(["push"], person=person, everyday=0, seed=SEED).recording
    pushes = {"Real push (Infineon's dataset)": radargest.read(path), "Simulated push": simulated}
    titled = {title: (recording, radargest.detect(recording)) for title, recording in pushes.items()}
    display.timeline(titled, radargest.load_model().view).savefig(IMAGES / "push.png", dpi=80)


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    draw_gestures(GESTURES, 0.95, "sensor", "hand-gestures.png")
    draw_gestures(ARM_GESTURES, 1.15, "sensor, 1.2 to\n3 m from you", "arm-gestures.png")
    if sys.argv[1:]:
        compare_pushes(sys.argv[1])
