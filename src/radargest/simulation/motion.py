"""Human movement as a sum of minimum-jerk moves. Where moves overlap they blend, as a person's do."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from radargest.points import Floats

STEP_S = 0.005

Curve = Callable[[Floats], Floats]
"""From progress `[n, 1]`, 0 to 1, to position `[n, axes]`."""


class Track:
    """A vector over time. Add moves in any order, then call it."""

    def __init__(self, start: ArrayLike):
        self._start = np.array(start, float, ndmin=1)
        self.goal = self._start
        """Where the moves so far lead."""
        self._moves: list[tuple[int, Floats]] = []
        self._grid: Floats | None = None

    def follow(self, curve: Curve, start_s: float, duration_s: float, skew: float = 1.0) -> None:
        """Add the displacement along `curve`. A `skew` above 1 puts the peak of speed late."""
        steps = max(2, round(duration_s / STEP_S))
        t = (np.arange(steps + 1)[:, None] / steps) ** skew
        path = curve(t**3 * (10 - 15 * t + 6 * t**2))
        self._moves.append((max(0, round(start_s / STEP_S)), path[1:] - path[:-1]))
        self.goal = self.goal + path[-1] - path[0]
        self._grid = None

    def move(self, goal: ArrayLike, start_s: float, duration_s: float, detour: ArrayLike = 0, skew: float = 1) -> None:
        """Go to `goal`, passing `detour` away from the middle of the straight way."""
        way, bow = np.asarray(goal) - self.goal, 4 * np.asarray(detour)
        self.follow(lambda s: s * (way + (1 - s) * bow), start_s, duration_s, skew)

    def __call__(self, times_s: Floats) -> Floats:
        """Values `[time, axes]`."""
        if self._grid is None:
            length = max((first + len(steps) for first, steps in self._moves), default=0) + 2
            grid = np.zeros((length, len(self._start)))
            for first, steps in self._moves:
                grid[first + 1 : first + 1 + len(steps)] += steps
            self._grid = (self._start + grid.cumsum(axis=0)).astype(np.float32)
        place = np.clip(times_s / STEP_S, 0, len(self._grid) - 1.001)
        index = place.astype(np.intp)
        before, after = self._grid.take(index, axis=0), self._grid.take(index + 1, axis=0)
        values: Floats = before + (after - before) * (place - index).astype(np.float32)[:, None]
        return values


class Wobble:
    """Small endless motion in three axes, such as sway or tremor: a few sinusoids between two frequencies."""

    def __init__(self, rng: np.random.Generator, size_m: ArrayLike, low_hz: float, high_hz: float):
        self._rates_hz = rng.uniform(low_hz, high_hz, 4)
        self._phases = rng.random(4)
        self._mix_m = (rng.normal(0, 0.7, (4, 3)) * np.asarray(size_m)).astype(np.float32)

    def __call__(self, times_s: Floats) -> Floats:
        offsets_m: Floats = waves(times_s[:, None] * self._rates_hz + self._phases) @ self._mix_m
        return offsets_m


def waves(turns: Floats) -> Floats:
    """The sine of a number of turns, at the speed of float32 and without its loss of precision late in a session."""
    sines: Floats = np.sin((turns - np.floor(turns)).astype(np.float32) * np.float32(2 * np.pi))
    return sines


def unit(vectors: Floats) -> Floats:
    """Vectors `[..., 3]` scaled to length 1."""
    scaled: Floats = vectors / (length(vectors)[..., None] + np.float32(1e-9))
    return scaled


def length(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return lengths


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())
