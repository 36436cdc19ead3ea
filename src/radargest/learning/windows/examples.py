"""Windows to learn from: gestures, and the random motions that set off the detector, at 3 to 1."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from radargest.dsp.activity import DetectorSettings
from radargest.dsp.pictures import BINS
from radargest.learning.augment import Variation, vary
from radargest.learning.scoring import GRACE_S
from radargest.learning.takes import Take
from radargest.learning.windows.design import Design
from radargest.learning.windows.tails import Timeline
from radargest.points import SIN_AZIMUTH, SNR_DB, VELOCITY_M_S, Floats, Ints
from radargest.recognition.methods import Encoding

RANDOM_MOTIONS = 0.25
AFTER_S = 0.15
"""A perfectly detected gesture's window ends this long after its stroke. In training, up to twice as long."""


def shared_part(how: Variation) -> Variation:
    """What every encoding can undergo alike: another tempo, and a shift of the directions."""
    return Variation(tempo=how.tempo, aim=how.aim, phase_error=how.phase_error, raw_phase_error=0, thinning=0, fading=0)


def cut(take: Take, last: int, frames: int, tempo: float = 1) -> Floats:
    """The rows `[frame, width]` that end at step `last`. Before and after the take is silence."""
    steps = last - np.rint(np.arange(frames)[::-1] * tempo).astype(int)
    inside = (steps >= 0) & (steps < len(take.points))
    rows = np.zeros((frames, take.points.shape[-1]), take.points.dtype)
    rows[inside] = take.points[steps[inside], 0]
    return rows


def precut(timeline: Timeline, design: Design, labels: slice = slice(None)) -> Floats:
    """The rows `[label, frame, width]` of perfectly detected gestures."""
    lasts = timeline.ends[labels] + round(AFTER_S / design.window.step_s)
    return np.array([cut(*timeline.locate(last), design.window.frames) for last in lasts])


class Examples:
    """Draws batches for a network whose class i + 1 is `names[i]`, with each gesture equally likely."""

    def __init__(
        self,
        timeline: Timeline,
        design: Design,
        names: Sequence[str],
        detector: DetectorSettings,
        variation: Variation | None,
    ):
        self._timeline, self._design = timeline, design
        # These networks see angles as they are, so phases that wrap anywhere leave them guessing a swipe's direction.
        self._variation = variation and replace(variation, raw_phase_error=0)
        self._classes = np.array([names.index(name) + 1 for name in timeline.names])
        self._odds = 1 / np.bincount(self._classes)[self._classes]
        self._odds /= self._odds.sum()
        tails, self._tails, _ = timeline.tails(detector)
        self._after = round(2 * AFTER_S / design.window.step_s)

        # Any tail is a random motion, unless its window could pass for that of a gesture.
        ends = np.zeros(len(timeline), bool)
        during = ends.copy()
        for start, end, tail in zip(timeline.starts, timeline.ends, self._tails, strict=True):
            ends[max(0, end - (end - start) // 4) : max(end + self._after, tail) + 3] = True
            during[max(0, start) : end + round(GRACE_S / design.window.step_s)] = True
        self._strays, self._quiet = tails[~ends[tails]], np.flatnonzero(~during)

    def batch(self, count: int, rng: np.random.Generator) -> tuple[Floats, Ints]:
        """The network's inputs, and their classes."""
        labels = rng.choice(len(self._odds), count, p=self._odds)
        jitter, chance = rng.integers(-1, 2, count), rng.random((2, count))
        lasts = self._timeline.ends[labels] + rng.integers(self._after + 1, size=count)
        lasts = np.where((self._tails[labels] >= 0) & (chance[0] < 0.5), self._tails[labels] + jitter, lasts)
        motions = rng.choice(self._quiet, count)
        if len(self._strays):
            motions = np.where(chance[0] < 0.85, rng.choice(self._strays, count) + jitter, motions)
        negative = chance[1] < RANDOM_MOTIONS
        windows = np.array([self._window(last, rng) for last in np.where(negative, motions, lasts).tolist()])
        return self._design.inputs(windows), np.where(negative, 0, self._classes[labels])

    def _window(self, last: int, rng: np.random.Generator) -> Floats:
        design, how, (take, last) = self._design, self._variation, self._timeline.locate(last)
        tempo = math.exp(how.tempo * rng.standard_normal()) if how else 1
        window = design.features(cut(take, last, design.window.frames, tempo))
        if how and design.encoding == "points":
            vary(window, how, tempo, take.raw, take.sees, rng)
        elif how:
            # What becomes of one point at 1 m/s straight ahead is the change to make.
            probe = np.array([[[1, 1, 0, 0, 0]]], np.float32)
            vary(probe, shared_part(how), tempo, take.raw, take.sees, rng)
            change(design.encoding, window, float(probe[0, 0, VELOCITY_M_S]), probe[0, 0, SIN_AZIMUTH:SNR_DB])
        return window


def change(encoding: Encoding, window: Floats, speed: float, shifts: Floats) -> None:
    """Scale the velocities of features `[frame, ...]` and shift their two direction sines, in place."""
    if encoding == "series":
        window[:, 0] *= speed
        window[:, 1:3] = _wrap(window[:, 1:3] + shifts[:, None]) * (window[:, 3:] > 0)
        return
    doppler = np.rint((np.arange(BINS) - BINS // 2) / speed + BINS // 2).astype(int).clip(0, BINS - 1)
    if encoding == "spectrograms":
        window[:, 1] = window[:, 1, doppler]
        for axis, shift in enumerate(shifts, 2):
            window[:, axis] = np.roll(window[:, axis], round(shift * BINS / 2), axis=-1)
    else:
        window[:] = window.take(doppler, axis=-1)
        window[:, 1:] = _wrap(window[:, 1:] + shifts[:, None, None]) * (window[:, :1] > 0)


def _wrap(sines: Floats) -> Floats:
    return np.asarray(sines - 2 * np.rint(sines / 2))
