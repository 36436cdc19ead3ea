"""How well `record --gestures` finds strokes, and `calibrate` a mounting, with careful simulated people."""

import math
from collections import Counter
from dataclasses import replace

import common
import numpy as np

from radargest import PRESETS, Mounting
from radargest.capture.calibration import calibrate
from radargest.capture.prompts import Missed, Prompter
from radargest.devices import Sensor
from radargest.devices.sim import Simulated
from radargest.simulation.gestures import GESTURES
from radargest.simulation.people import random_person

FIRST_SEED = 200  # the thresholds were chosen on lower ones


def prompter(seed, mounting):
    rng, radar = np.random.default_rng(seed), replace(PRESETS["infineon-gesture"], mounting=mounting)
    person = random_person(rng, careful=True, distance_m=rng.uniform(0.2, 0.4))
    return Prompter(Sensor(Simulated(radar, seed, math.inf, person), None), lambda cue: None)


errors_s = []
for seed in range(FIRST_SEED, FIRST_SEED + 16):
    asker = prompter(seed, Mounting())
    errors_s += [np.subtract(asker.ask(name).label[1:], asker.sensor.performer.labels[-1][1:]) for name in GESTURES]
for name, (median_s, most_s) in zip(("start", "end"), np.percentile(np.abs(errors_s), [50, 90], axis=0).T, strict=True):
    common.report(
        f"error in a stroke's {name}, {len(errors_s)} takes", f"median {median_s:.2f} s, 90 % within {most_s:.2f} s"
    )

outcomes = Counter(right=0, wrong=0, refused=0)
for seed in range(FIRST_SEED, FIRST_SEED + 64):
    mounting = Mounting(90 * (seed % 4), seed % 8 > 3)
    try:
        outcomes["right" if calibrate(prompter(seed, mounting)).matrix == mounting.matrix else "wrong"] += 1
    except Missed:
        outcomes["refused"] += 1
common.report("calibrations", ", ".join(f"{count} {name}" for name, count in outcomes.items()), "none wrong")
