"""Endless training streams, spliced from pieces of takes.

Splicing denies the network its shortcuts: any gesture may follow any other, or everyday motion, or silence, with no
pause between, and a piece may start or stop in mid-stroke.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from radargest.dsp.features import FRAME_FEATURES, MAX_STEP_S, POINT_FEATURES, fill_features, new_memory
from radargest.learning.augment import Variation, vary
from radargest.learning.takes import Take
from radargest.points import RANGE_M, Floats, Ints
from radargest.recognition.model import View

ANSWER_S = 0.55
"""The network must name a gesture for this long after its end. Shortly before and after, it may."""
UNCHANGED = -1
"""The target of steps on which the network should answer as its teacher does."""


@dataclass(frozen=True)
class Source:
    """Takes to draw pieces from, `share` times as often as from a source of share 1."""

    takes: Sequence[Take]
    share: float
    variation: Variation
    close_cut: float = 0.0
    """The share of pieces that are one gesture with little or nothing around it."""
    span_s: tuple[float, float] = (4, 14)
    """The length of the others."""
    pause: float = 0.5
    """The chance of silence after a piece."""
    rehearsal: bool = False
    """Whether a teacher's answers stand in for labels."""
    cut: float = 0.12
    """The share of a stroke that may be missing from its end while it still counts as the gesture."""
    fragments: bool = False
    """Draw only small parts of gestures. Any answer must wait until they stop."""


class Block(NamedTuple):
    """Arrays `[stream, step, ...]`. The network is right if it answers `target` or `tolerated`."""

    of_points: Floats
    of_frames: Floats
    target: Ints
    tolerated: Ints
    under_way: Ints


class _Mark(NamedTuple):
    gesture: int
    start_s: float
    end_s: float
    certain: bool


class _Picker:
    """Draws pieces from a source, so that each gesture and each person counts about equally."""

    def __init__(self, source: Source):
        self.source = source
        self._takes = takes = [take for take in source.takes if len(take.points)]
        self._labels = [(take, label) for take in takes for label in take.labels]
        pairs = Counter((take.person, label.gesture) for take, label in self._labels)
        people = Counter(gesture for _, gesture in pairs)
        weights = [
            pairs[take.person, label.gesture] ** -0.8 / people[label.gesture] ** 0.3 for take, label in self._labels
        ]
        self._label_odds = np.cumsum(weights)
        self._take_odds = np.cumsum([len(take.points) for take in takes])

    def __call__(self, rng: np.random.Generator) -> tuple[Take, float, float]:
        if self._labels and rng.random() < self.source.close_cut:
            take, (_, start_s, end_s) = self._labels[_draw(self._label_odds, rng)]
            if self.source.fragments:
                span_s = rng.uniform(0.2, 0.45) * (end_s - start_s)
                start_s = rng.uniform(start_s, end_s - span_s)
                return take, start_s, start_s + span_s
            before_s, after_s = rng.uniform(-self.source.cut * np.array([0.7, 1]) * (end_s - start_s), 0.3)
            return take, start_s - before_s, end_s + after_s
        take, span_s = self._takes[_draw(self._take_odds, rng)], rng.uniform(*self.source.span_s)
        duration_s = float(take.clock_s[-1])
        start_s = rng.uniform(-0.3 * span_s, max(0.0, duration_s - 0.7 * span_s))
        return take, start_s, start_s + span_s


def _draw(odds: Floats, rng: np.random.Generator) -> int:
    return int(odds.searchsorted(rng.random() * odds[-1], "right"))


class Splicer:
    """Makes blocks of streams for a network whose class i + 1 is `names[i]`. Other labels are background."""

    def __init__(self, sources: Sequence[Source], names: Sequence[str], view: View):
        self._pickers = [_Picker(source) for source in sources if any(len(take.points) for take in source.takes)]
        self._odds = np.cumsum([picker.source.share for picker in self._pickers])
        self._classes = {name: index + 1 for index, name in enumerate(names)}
        self._view = view

    def block(self, streams: int, steps: int, rng: np.random.Generator) -> Block:
        block = Block(
            np.empty((streams, steps, self._view.slots, POINT_FEATURES), np.float32),
            np.empty((streams, steps, FRAME_FEATURES), np.float32),
            *np.zeros((3, streams, steps), np.int64),
        )
        for stream in range(streams):
            self._fill(Block(*(array[stream] for array in block)), rng)
        return block

    def _fill(self, stream: Block, rng: np.random.Generator) -> None:
        view, memory, times_s = self._view, new_memory(), np.empty(len(stream.target))
        marks: list[_Mark] = []
        filled, now_s = 0, 0.0
        while filled < len(times_s):
            picker = self._pickers[_draw(self._odds, rng)]
            take, start_s, end_s = picker(rng)
            points, steps_s, new_marks = self._piece(picker.source, take, start_s, end_s, rng)
            span = slice(filled, min(filled + len(points), len(times_s)))
            count = span.stop - filled
            fill_features(
                points[:count],
                steps_s,
                take.sensor,
                view.near_bias_db,
                view.memory_s,
                memory,
                stream.of_points[span],
                stream.of_frames[span],
            )
            times_s[span] = now_s + steps_s[:count].cumsum()
            stream.target[span] = UNCHANGED if picker.source.rehearsal else 0
            if picker.source.fragments:  # while it moves, a part may yet become the whole
                moving = np.flatnonzero(points[:count, 0, RANGE_M])
                stream.target[filled : filled + moving.max(initial=-1) + 1] = 0
            marks += [mark._replace(start_s=now_s + mark.start_s, end_s=now_s + mark.end_s) for mark in new_marks]
            filled, now_s = span.stop, now_s + float(steps_s.sum())
        _write_targets(stream, times_s, marks)

    def _piece(
        self, source: Source, take: Take, start_s: float, end_s: float, rng: np.random.Generator
    ) -> tuple[Floats, Floats, list[_Mark]]:
        """Points and time steps of a varied piece and any silence after it, and its gestures from its own start."""
        clock_s = take.clock_s
        first = min(int(clock_s.searchsorted(start_s)), len(clock_s) - 1)
        stop = max(int(clock_s.searchsorted(end_s, "right")), first + 1)
        tempo = math.exp(source.variation.tempo * rng.standard_normal())
        index = np.minimum(np.arange(first, stop, tempo).astype(np.intp), stop - 1)
        times_s = take.steps_s[index].cumsum()
        if rng.random() < 0.15:  # dropped frames
            arrived = rng.random(len(index)) > rng.uniform(0, 4) * min(0.07, 0.003 / take.steps_s[first])
            arrived[0] = True
            index, times_s = index[arrived], times_s[arrived]
        step_s = take.steps_s[rng.integers(len(clock_s))]
        silent = round(rng.uniform(0.2, 1.2) / step_s) if rng.random() < source.pause else 0
        points = np.zeros((len(index) + silent, *take.points.shape[1:]), np.float32)
        steps_s = np.full(len(points), step_s, np.float32)
        points[: len(index)] = take.points[index]
        steps_s[0], steps_s[1 : len(index)] = times_s[0], np.minimum(times_s[1:] - times_s[:-1], MAX_STEP_S)
        vary(points[: len(index)], source.variation, tempo, take.raw, take.sees, rng)

        marks = []
        from_s, to_s, shown_s = (
            clock_s[first] - step_s / 2,
            clock_s[stop - 1] + step_s / 2,
            steps_s[: len(index)].cumsum(),
        )
        for name, begin_s, finish_s in () if source.rehearsal else take.labels:
            if finish_s < from_s or begin_s > to_s or name not in self._classes:
                continue
            cut_before, cut_after = (
                cut_s / (finish_s - begin_s + 1e-6) for cut_s in (from_s - begin_s, finish_s - to_s)
            )
            ends_s = np.interp([begin_s, finish_s], clock_s[index], shown_s)
            seen = np.count_nonzero(points[slice(*shown_s.searchsorted(ends_s + np.array([0, 1e-3]))), 0, RANGE_M])
            if cut_before < 0.7 and cut_after < 0.7:
                certain = bool(max(cut_before, cut_after) < source.cut + 0.05 and seen >= 2)
                marks.append(_Mark(self._classes[name], ends_s[0], ends_s[1], certain))
        return points, steps_s, marks


def _write_targets(stream: Block, times_s: Floats, marks: list[_Mark]) -> None:
    for gesture, start_s, end_s, certain in marks:
        span_s = end_s - start_s
        moments_s = [
            start_s,
            start_s + 0.15 * span_s,
            end_s - 0.35 * span_s,
            end_s,
            end_s + ANSWER_S,
            end_s + ANSWER_S + 0.25,
        ]
        start, begun, early, end, late, over = times_s.searchsorted(moments_s)
        stream.tolerated[begun:early] = stream.target[begun:early] = 0  # or a repeat would merge with the one before
        stream.under_way[start:end] = gesture
        stream.tolerated[early:over] = gesture
        stream.target[early:over] = 0
        if certain:
            stream.target[end:late] = gesture
    np.copyto(stream.tolerated, stream.target, where=stream.tolerated == 0)
