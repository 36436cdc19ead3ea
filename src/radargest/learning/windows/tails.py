"""The activity detector's tails beside the labels, and fitting its settings to them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from radargest.dsp.activity import ActivityDetector, DetectorSettings, weighted_magnitude
from radargest.dsp.rows import FEATURES
from radargest.learning.scoring import GRACE_S
from radargest.learning.takes import Take
from radargest.points import Bools, Floats, Ints
from radargest.recognition.methods import Window
from radargest.recognition.windows import closing_steps

_EARLY = 0.25
"""A tail may come this share of a stroke before its end."""
_STRAY = 0.15
"""What a trigger that ends no gesture costs, beside a gesture missed. The classifier may yet reject it."""
_LATE = 0.5
"""What a tail costs for each window's length that it comes after the stroke, which then slides out of view."""


class Tails(NamedTuple):
    """All in steps of a `Timeline`."""

    steps: Ints
    of_labels: Ints
    """Each label's first tail that comes at its end and is reported in time to count, or -1."""
    split: Bools
    """Whether each label has a tail in mid-stroke."""


class Timeline:
    """Takes end to end, with enough silence between them for a stream to end and start afresh."""

    def __init__(self, takes: Sequence[Take], window: Window):
        self.takes, self._window = takes, window
        gap = np.zeros((closing_steps(window.step_s) + window.frames, FEATURES))
        self._peaks = np.concatenate([part for take in takes for part in (take.points[:, 0, :FEATURES], gap)]).T
        self._firsts = np.cumsum([0, *(len(take.points) + len(gap) for take in takes)])
        self.names = [label.gesture for take in takes for label in take.labels]
        spans = [
            first + np.array(label[1:]) / window.step_s - 1
            for take, first in zip(takes, self._firsts, strict=False)
            for label in take.labels
        ]
        self.starts, self.ends = np.rint(spans).astype(int).reshape(-1, 2).T
        self._weighted: dict[float, Floats] = {}

    def __len__(self) -> int:
        return int(self._firsts[-1])

    def locate(self, step: int) -> tuple[Take, int]:
        """The take of a step, and the step within it, which is past its end in the silence that follows."""
        index = int(np.clip(self._firsts.searchsorted(step, "right") - 1, 0, len(self.takes) - 1))
        return self.takes[index], step - int(self._firsts[index])

    def weighted(self, range_power: float) -> Floats:
        if range_power not in self._weighted:
            self._weighted[range_power] = weighted_magnitude(self._peaks[0], self._peaks[1], range_power)
        return self._weighted[range_power]

    def tails(self, settings: DetectorSettings) -> Tails:
        steps = ActivityDetector(settings).follow(self.weighted(settings.range_power)) - settings.short_frames
        margin, padded = _EARLY * (self.ends - self.starts), np.append(steps, np.iinfo(int).max)
        first = padded[steps.searchsorted(self.ends - margin)]
        in_time = first <= self.ends + int(GRACE_S / self._window.step_s) - settings.short_frames
        split = padded[steps.searchsorted(self.starts + margin)] < self.ends - margin
        return Tails(steps, np.where(in_time, first, -1), split)

    def fit_detector(self) -> DetectorSettings:
        """The settings that end the most gestures promptly, with the fewest other triggers, by coordinate descent."""

        def frames(*times_s: float) -> list[int]:
            return sorted({max(1, round(time_s / self._window.step_s)) for time_s in times_s})

        def with_floor(settings: DetectorSettings, share: float) -> DetectorSettings:
            """Gamma 1 is searched as a share of a faint gesture's activity, so that it follows the other settings."""
            sums = np.append(0, self.weighted(settings.range_power).cumsum())
            activity = sums[self.ends + 1] - sums[np.maximum(self.ends + 1 - settings.long_frames, 0)]
            return replace(settings, min_activity=max(float(share * np.quantile(activity, 0.2)), 1e-3))

        def settled(values: dict[str, Any]) -> DetectorSettings:
            return with_floor(DetectorSettings(**values), values["min_activity"])

        def merit(values: dict[str, Any]) -> float:
            steps, found, _ = self.tails(settled(values))
            late = np.maximum(found - self.ends, 0).sum() / self._window.frames
            caught = len(np.unique(found[found >= 0]))
            return float(caught - _STRAY * (len(steps) - caught) - _LATE * late)

        choices: dict[str, list[Any]] = {
            "max_ratio": [0.15, 0.25, 0.35, 0.5, 0.65, 0.8],
            "min_activity": [0.05, 0.15, 0.3, 0.5, 0.75, 1.0],
            "long_frames": frames(0.2, 0.3, 0.45, 0.7, 1.0),
            "short_frames": frames(0.035, 0.07, 0.14, 0.2, 0.35),
            "range_power": [0.0, 0.5, 1.0, 1.5, 2.0],
            "smoothing": [0.15, 0.3, 0.5, 0.7, 1.0],
        }
        best = {name: values[len(values) // 2] for name, values in choices.items()}
        for name, values in [*choices.items()] * 3:
            best = max([best, *(best | {name: value} for value in values)], key=merit)
        return settled(best)
