"""Probabilities to events."""

import numpy as np

from radargest.dsp.jit import kernel
from radargest.points import Floats, Ints

SURE = 0.97
"""A gesture this likely fires at once."""
DWELL_S = 0.15
"""One that is only above its threshold must stay there this long, which passing resemblances do not."""
RELEASE = 0.15
"""It must then fall below this to fire again."""
QUIET_S = 0.4
"""No two gestures end closer together than this."""


def new_trigger(gestures: int) -> Floats:
    """For each gesture the time spent above its threshold (-1 once fired), then the time since any event."""
    return np.r_[np.zeros(gestures), np.inf]


@kernel
def fire(probabilities: Floats, steps_s: Floats, thresholds: Floats, state: Floats, fired: Ints) -> int:
    """Run `[step, 1 + gesture]` through the trigger. Fills `fired` with (step, gesture) and gives their number."""
    count = 0
    for step in range(len(probabilities)):
        state[-1] += steps_s[step]
        for gesture in range(len(thresholds)):
            probability = probabilities[step, gesture + 1]
            if state[gesture] < 0:
                state[gesture] = 0 if probability < RELEASE else -1
            elif probability < thresholds[gesture]:
                state[gesture] = 0
            else:
                state[gesture] += steps_s[step] if state[gesture] else steps_s[step] / 2
                if state[-1] >= QUIET_S and (probability >= SURE or state[gesture] >= DWELL_S):
                    state[gesture], state[-1] = -1, 0
                    fired[count, 0], fired[count, 1] = step, gesture
                    count += 1
    return count
