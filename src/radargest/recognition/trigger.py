"""Probabilities to events.

A gesture gathers evidence for as long as it is above its threshold, the faster the further above (a CUSUM test). So a
clear one fires within a frame or two, a doubtful one must hold, and a passing resemblance does not fire.
"""

import math

import numpy as np

from radargest.dsp.jit import kernel
from radargest.points import Floats, Ints

EVIDENCE_S = 0.3
"""Log-odds above the threshold's, summed over time, at which a gesture fires."""
RELEASE = 0.15
"""Nothing more fires until its probability, and that of any gesture that takes over from it, is below this."""
QUIET_S = 0.4
"""No two gestures end closer together than this."""


def new_trigger(gestures: int) -> Floats:
    """Each gesture's evidence (-1 while it is held), then the time since any event."""
    return np.append(np.zeros(gestures), np.inf)


@kernel
def fire(probabilities: Floats, steps_s: Floats, thresholds: Floats, state: Floats, fired: Ints) -> int:
    """Run `[step, 1 + gesture]` through the trigger. Fills `fired` with (step, gesture) and gives their number."""
    count = 0
    for step in range(len(probabilities)):
        state[-1] += steps_s[step]
        held = False
        for gesture in range(len(thresholds)):
            held |= state[gesture] < 0 and probabilities[step, gesture + 1] >= RELEASE
        for gesture in range(len(thresholds)):
            probability, threshold = probabilities[step, gesture + 1], thresholds[gesture]
            if probability < RELEASE:
                state[gesture] = 0
            elif held:  # a second opinion of the same motion, such as the hand's return
                state[gesture] = -1
            else:
                odds = probability * (1 - threshold) / (threshold * max(1 - probability, 1e-6))
                state[gesture] = max(0, state[gesture] + steps_s[step] * math.log(odds))
                if state[gesture] >= EVIDENCE_S and odds >= 1 and state[-1] >= QUIET_S:
                    state[gesture], state[-1] = -1, 0
                    fired[count, 0], fired[count, 1] = step, gesture
                    count += 1
    return count
