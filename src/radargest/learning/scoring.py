"""How well a stream of events matches its labels.

An event is right if it has a label's gesture and falls between its start and `GRACE_S` after its end, one event per
label. Every other event is false.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from radargest.errors import RadargestError
from radargest.recording import Event, Label

GRACE_S = 1.0
NONE = "none"
"""The confusion matrix's row for events with no label, and its column for labels with no event."""

_ROUNDING_S = 1e-6  # frame * period misses a window's edge by this little, even on a Unix clock


class Trial(NamedTuple):
    """One recording: who is in it, how long it lasts, what was done and what was recognised."""

    person: str
    duration_s: float
    labels: Sequence[Label]
    events: Sequence[Event]


@dataclass(frozen=True)
class Counts:
    """Right events, false events and missed labels. A ratio with nothing to divide by is 0."""

    right: int
    false: int
    missed: int

    @property
    def labels(self) -> int:
        return self.right + self.missed

    @property
    def events(self) -> int:
        return self.right + self.false

    @property
    def precision(self) -> float:
        return self.right / max(self.events, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.labels, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.labels + self.events, 1)

    def to_dict(self) -> dict[str, Any]:
        names = ("precision", "recall", "f1", "labels", "events", "right", "false", "missed")
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True)
class Score(Counts):
    """Counts over all trials, and their breakdown.

    `confusion[done][recognised]` has every scored gesture, then `NONE`, on both axes. Delays run from the end of the
    stroke to a right event, so they can be negative; they are None without one.
    """

    per_gesture: dict[str, Counts]
    per_person: dict[str, Counts]
    confusion: dict[str, dict[str, int]]
    hours: float
    delay_median_s: float | None
    delay_p90_s: float | None

    @property
    def false_per_hour(self) -> float | None:
        return self.false / self.hours if self.hours else None

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON: what is undefined is None, never NaN."""
        return super().to_dict() | {
            "per_gesture": {name: counts.to_dict() for name, counts in self.per_gesture.items()},
            "per_person": {name: counts.to_dict() for name, counts in self.per_person.items()},
            "confusion": self.confusion,
            "false_events": {"count": self.false, "hours": self.hours, "per_hour": self.false_per_hour},
            "delay_s": {"median": self.delay_median_s, "p90": self.delay_p90_s},
        }


Pair = tuple[Label | None, Event | None]


def score(trials: Iterable[Trial], gestures: Sequence[str]) -> Score:
    """Scores `gestures` alone: other labels and events are left out, so an event during such a label is false.

    >>> score([Trial("ada", 60.0, [Label("push", 1.0, 1.5)], [Event(1.6, "push", 0.9)])], ["push"]).f1
    1.0
    """
    if NONE in gestures:
        raise RadargestError(f"a gesture named {NONE!r} cannot be scored; leave background unlabelled, or rename it")
    outcomes: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    delays_s, duration_s = [], 0.0
    for trial in trials:
        duration_s += float(trial.duration_s)
        own = outcomes[trial.person]
        for label, event in pair_up(trial, gestures):
            own[label.gesture if label else NONE, event.gesture if event else NONE] += 1
            if label and event and label.gesture == event.gesture:
                delays_s.append(event.time_s - label.end_s)
    total = sum(outcomes.values(), Counter[tuple[str, str]]())
    names = [*gestures, NONE]
    median_s, p90_s = np.percentile(delays_s, [50, 90]).tolist() if delays_s else (None, None)
    return Score(
        **vars(_count(total, gestures)),
        per_gesture={name: _count(total, [name]) for name in gestures},
        per_person={person: _count(own, gestures) for person, own in sorted(outcomes.items())},
        confusion={done: {said: total[done, said] for said in names} for done in names},
        hours=duration_s / 3600,
        delay_median_s=median_s,
        delay_p90_s=p90_s,
    )


def pair_up(trial: Trial, gestures: Sequence[str]) -> Iterator[Pair]:
    """Every label and event of `gestures` once: the right pairs, then confusions, misses and lone false events."""
    missed, false = [], []
    for name in dict.fromkeys(gestures):
        labels = [label for label in trial.labels if label.gesture == name]
        for label, event in _match(labels, [event for event in trial.events if event.gesture == name]):
            if label and event:
                yield label, event
            elif label:
                missed.append(label)
            elif event:
                false.append(event)
    yield from _match(missed, false)


def _match(labels: Sequence[Label], events: Sequence[Event]) -> Iterator[Pair]:
    """Gives each event the open label that closes first, which makes the most pairs. Names are not compared."""
    waiting = sorted(labels, key=lambda label: label.start_s, reverse=True)
    opened: list[tuple[float, Label]] = []
    for event in sorted(events):
        while waiting and waiting[-1].start_s - _ROUNDING_S <= event.time_s:
            label = waiting.pop()
            heapq.heappush(opened, (label.end_s + GRACE_S + _ROUNDING_S, label))
        while opened and opened[0][0] < event.time_s:
            yield heapq.heappop(opened)[1], None
        yield heapq.heappop(opened)[1] if opened else None, event
    yield from ((label, None) for label in waiting + [label for _, label in opened])


def _count(outcomes: Counter[tuple[str, str]], gestures: Sequence[str]) -> Counts:
    cells = outcomes.items()
    return Counts(
        right=sum(count for (done, said), count in cells if done == said and done in gestures),
        false=sum(count for (done, said), count in cells if done != said and said in gestures),
        missed=sum(count for (done, said), count in cells if done != said and done in gestures),
    )
