"""The gestures, declared. Add one to `GESTURES` and it can be simulated, trained and drawn."""

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from radargest.errors import RadargestError

Span = tuple[float, float]
Leg = tuple[tuple[float, float, float], ...]


@dataclass(frozen=True)
class Gesture:
    """A stroke of the hand.

    `legs` are smooth paths, with a brief stop between them. Their waypoints are (right, up, away from the sensor) as
    the performer sees them, in units of `size_m`, around the spot where this person gestures. `duration_s` covers all
    the legs. `manner` says how the hand gets there and away:

    - "sweep": passes the sensor, flat or on an arc, often without stopping at either end;
    - "thrust": sets off from wherever it is, and may hold at the end;
    - "place": is first put in front of the sensor.
    """

    legs: tuple[Leg, ...]
    size_m: Span
    duration_s: Span
    manner: Literal["sweep", "thrust", "place"]
    fingers: Literal["open", "point", "pinch", "wave"] = "open"
    both_hands: bool = False
    """Whether the other hand mirrors the stroke."""

    @property
    def needs(self) -> tuple[bool, bool]:
        """Whether a sensor must see azimuth, and elevation, to tell this gesture."""
        right, up, _ = zip(*(point for leg in self.legs for point in leg), strict=True)
        return max(right) > min(right), max(up) > min(up)


def _swipe(right: float, up: float) -> Gesture:
    return Gesture((((-right / 2, -up / 2, 0), (right / 2, up / 2, 0)),), (0.2, 0.65), (0.3, 0.8), "sweep")


def _circle(turn: int) -> Gesture:
    angles = (turn * math.tau * step / 8 for step in range(9))
    path = tuple((-math.sin(angle) / 2, -math.cos(angle) / 2, 0.0) for angle in angles)
    return Gesture((path,), (0.12, 0.3), (0.7, 1.25), "place", "point")


_STILL: tuple[Leg, ...] = (((0, 0, 0), (0, 0, 0)),)

GESTURES = {
    "push": Gesture((((0, 0, 1), (0, 0, 0)),), (0.12, 0.65), (0.28, 0.8), "thrust"),
    "pull": Gesture((((0, 0, 0), (0, 0, 1)),), (0.18, 0.55), (0.28, 0.65), "place"),
    "swipe_left": _swipe(-1, 0),
    "swipe_right": _swipe(1, 0),
    "swipe_up": _swipe(0, 1),
    "swipe_down": _swipe(0, -1),
    "circle_cw": _circle(1),
    "circle_ccw": _circle(-1),
    "check": Gesture(
        (((-0.5, 0.1, 0), (-0.15, -0.4, 0)), ((-0.15, -0.4, 0), (0.55, 0.55, 0))),
        (0.15, 0.3),
        (0.55, 0.95),
        "place",
        "point",
    ),
    "cross": Gesture(
        (
            ((-0.5, 0.5, 0), (0.5, -0.5, 0)),
            ((0.5, -0.5, 0), (0.55, 0, 0.15), (0.5, 0.5, 0)),
            ((0.5, 0.5, 0), (-0.5, -0.5, 0)),
        ),
        (0.12, 0.26),
        (0.85, 1.3),
        "place",
        "point",
    ),
    "pinch": Gesture(_STILL, (0.1, 0.1), (0.35, 0.7), "place", "pinch"),
    "finger_wave": Gesture(_STILL, (0.1, 0.1), (0.7, 1.2), "place", "wave"),
}

DEFAULT_GESTURES = ("push", "swipe_left", "swipe_right", "swipe_up", "swipe_down")

_RAISE: Leg = ((0, -0.6, 0.45), (0, -0.4, 0.12), (0, 0, 0), (0, 0.4, 0.12), (0, 0.6, 0.45))
_DOWN_AND_UP: tuple[Leg, ...] = (((0, 0.2, 0.2), (0, -0.8, 0)), ((0, -0.8, 0), (0, 0.2, 0.2)))
_IN_AND_OUT: tuple[Leg, ...] = (((0.7, 0, 0.4), (-0.2, 0, 0.3)), ((-0.2, 0, 0.3), (0.7, 0, 0.4)))
_ZIGZAG = (-0.5, 0.5, 0), (0.5, 0.5, 0), (-0.5, -0.5, 0), (0.5, -0.5, 0)

ARM_GESTURES = {
    "up": Gesture((_RAISE,), (0.6, 0.8), (0.7, 1.5), "place"),
    "down": Gesture((_RAISE[::-1],), (0.6, 0.8), (0.7, 1.5), "place"),
    "push": replace(GESTURES["push"], size_m=(0.4, 0.6), duration_s=(0.5, 1.2), manner="place"),
    "pull": replace(GESTURES["pull"], size_m=(0.4, 0.6), duration_s=(0.5, 1.2)),
    "circle": replace(_circle(1), size_m=(0.5, 0.8), duration_s=(1.3, 2.3)),
    "z": Gesture(tuple(itertools.pairwise(_ZIGZAG)), (0.4, 0.6), (1.3, 2.3), "place", "point"),
    "clap": Gesture(_IN_AND_OUT * 2, (0.2, 0.3), (1.2, 2.2), "place", both_hands=True),
    "knock": Gesture(_DOWN_AND_UP * 2, (0.15, 0.3), (1.0, 2.0), "place", "point"),
    "yawn": Gesture((((0.1, -1.1, 0.9), (0, -0.5, 0.5), (-0.25, 0.3, 0.9)),), (0.4, 0.55), (0.7, 1.4), "place"),
    "lift": Gesture((_RAISE,), (0.6, 0.8), (0.8, 1.6), "place", both_hands=True),
}
"""Likenesses of the mHomeGes classes, after its descriptions. The `arm` model itself learnt from real people."""


def require_known(names: Iterable[str], known: Mapping[str, Gesture] = GESTURES) -> None:
    if unknown := sorted(set(names) - set(known)):
        raise RadargestError(f"cannot simulate {unknown[0]!r}; choose from {', '.join(known)}")
