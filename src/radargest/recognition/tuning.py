"""A model with other thresholds and another choice of gestures, which its file then keeps."""

import math
from collections.abc import Iterable
from dataclasses import replace

from radargest.errors import RadargestError
from radargest.recognition.model import Model
from radargest.recognition.recognizer import choose_gestures

_LOG_ODDS = 1.5
"""How far full sensitivity moves a threshold: from 0.6 to 0.25, or to 0.87."""


def tuned(model: Model, *, sensitivity: float = 0, gestures: str | Iterable[str] | None = None) -> Model:
    """The model, reporting `gestures` by default. `sensitivity` runs from -1 (strict) over 0 (as it is) to 1 (eager).

    >>> from radargest import load_model
    >>> tuned(load_model(), sensitivity=1).gestures[0].threshold < load_model().gestures[0].threshold
    True
    """
    if not -1 <= sensitivity <= 1:
        raise RadargestError(f"sensitivity is {sensitivity}; give a number from -1 to 1")
    reported, factor = choose_gestures(model, gestures), math.exp(_LOG_ODDS * sensitivity)

    def moved(threshold: float) -> float:
        return threshold / (threshold + (1 - threshold) * factor) if sensitivity else threshold

    changed = (replace(g, reported=g.name in reported, threshold=moved(g.threshold)) for g in model.gestures)
    return replace(model, gestures=tuple(changed))
