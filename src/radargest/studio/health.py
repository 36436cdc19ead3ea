"""How well frames are coming, and what the user could do better."""

import time
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radargest.devices import Sensor
from radargest.studio.scope import RANGE_M, TIME_S, VELOCITY_M_S, WEIGHT, Json

TOO_FAR = "Too far: bring your hand within 0.5 m."
TOO_CLOSE = "Too close: keep your hand 0.15 m away."
CLIPPING = "Clipping: move back, or lower the gain."
_FAR_M, _CLOSE_M = 0.6, 0.1
_SHOWN_S = 4.0
_RATE_S = 2.0
_PAUSE_S = 0.5
_MOVING = 0.1
_BRISK_M_S, _LEAST_STEPS = 0.45, 4
"""A motion is a gesture, and not breathing or swaying, if this fast for this long."""
_FULL_SCALE = {np.dtype(np.uint16): (0, 4095), np.dtype(np.int16): (-32768, 32767)}
"""A BGT60's 12-bit codes, and 16-bit samples. Scaled samples do not tell where their limits were."""


class Health:
    """One thread gives it frames, and any may ask for a report."""

    def __init__(self, sensor: Sensor):
        self._sensor, self._arrivals_s = sensor, deque[float](maxlen=2000)
        self._dropped_at_start: int | None = None
        self._motion: list[Sequence[float]] = []
        self._seen_s = dict.fromkeys([TOO_FAR, TOO_CLOSE, CLIPPING], -np.inf)
        self._reported: tuple[float, Json] = -np.inf, {}

    def add(self, samples: NDArray[Any], step: Sequence[float], for_hands: bool) -> None:
        """`step` is the frame's row of a track."""
        self._arrivals_s.append(now_s := time.monotonic())
        if self._dropped_at_start is None:  # the first frame may have waited for the compiler
            self._dropped_at_start = self._sensor.dropped
        if (limits := _FULL_SCALE.get(samples.dtype)) and (samples.min() == limits[0] or samples.max() == limits[1]):
            self._seen_s[CLIPPING] = now_s
        # A gesture starts far and comes near, so a motion is judged once it is over.
        if self._motion and step[TIME_S] > self._ends_by():
            nearest_m = float(np.percentile([row[RANGE_M] for row in self._motion], 10))
            if for_hands and sum(abs(row[VELOCITY_M_S]) > _BRISK_M_S for row in self._motion) >= _LEAST_STEPS:
                self._seen_s[TOO_FAR] = now_s if nearest_m > _FAR_M else -np.inf
                self._seen_s[TOO_CLOSE] = now_s if nearest_m < _CLOSE_M else -np.inf
            self._motion = []
        if step[WEIGHT] > _MOVING:
            self._motion.append(step)

    def _ends_by(self) -> float:
        return min(self._motion[-1][TIME_S] + _PAUSE_S, self._motion[0][TIME_S] + _SHOWN_S)

    def report(self) -> Json:
        """It changes twice a second at most, which is as fast as anyone reads."""
        if (now_s := time.monotonic()) > self._reported[0] + 0.5:
            self._reported = now_s, self._measure(now_s)
        return self._reported[1]

    def _measure(self, now_s: float) -> Json:
        sensor = self._sensor
        recent_s = [arrival_s for arrival_s in self._arrivals_s.copy() if arrival_s > now_s - _RATE_S]
        hints = [f"No frames: {sensor.trouble}. Trying again."] if sensor.trouble else []
        hints += [] if self._arrivals_s or hints else ["Waiting for the first frame. The first start takes longest."]
        hints += [hint for hint, seen_s in self._seen_s.items() if now_s < seen_s + _SHOWN_S]
        for axis, seen in zip(("azimuth", "elevation"), sensor.radar.sees, strict=True):
            hints += [] if seen else [f"This sensor has no {axis}, so gestures that need it are off."]
        if sensor.is_board and not sensor.calibrated and any(sensor.radar.sees):
            hints.append("Not calibrated: left and right depend on how the board is mounted.")
        span_s = recent_s[-1] - recent_s[0] if recent_s else 0
        return {
            "frames_per_s": round((len(recent_s) - 1) / span_s) if span_s else 0,
            "dropped": sensor.lost + sensor.dropped - (self._dropped_at_start or 0),
            "hints": hints,
        }
