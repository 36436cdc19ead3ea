"""Recordings encoded for training, and the cache that holds them on disk."""

import hashlib
import io
import itertools
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from numpy.typing import NDArray

from radargest.dsp.features import new_pace, pick_steps
from radargest.files import write_whole
from radargest.learning.progress import Progress
from radargest.points import RANGE_M, Floats
from radargest.recognition.frontend import all_steps
from radargest.recognition.model import View
from radargest.recording import Label, RawRecording, Recording


@dataclass(frozen=True, eq=False)
class Take:
    """The frames of one recording that the network steps on. Labels are on the clock of `clock_s`."""

    points: Floats
    """float16 `[step, slot, 5]`."""
    steps_s: Floats
    sees: tuple[bool, bool]
    raw: bool
    person: str
    labels: tuple[Label, ...]

    @property
    def sensor(self) -> tuple[bool, bool, bool]:
        return *self.sees, self.raw

    @cached_property
    def clock_s(self) -> Floats:
        return self.steps_s.cumsum(dtype=float)

    def examples(self, margin_s: float = 3) -> list["Take"]:
        """A take for each label, reaching at most halfway to its neighbours."""
        labels = sorted(self.labels, key=lambda label: label.start_s)
        middles_s = [-np.inf, *((a.end_s + b.start_s) / 2 for a, b in itertools.pairwise(labels)), np.inf]
        return [
            self.part(
                np.clip(before_s, label.start_s - margin_s, label.start_s),
                np.clip(after_s, label.end_s, label.end_s + margin_s),
                [label],
            )
            for label, before_s, after_s in zip(labels, middles_s, middles_s[1:], strict=False)
        ]

    def part(self, from_s: float, to_s: float, labels: Iterable[Label] | None = None) -> "Take":
        """The steps between two times, on a clock of their own, with `labels` or else those that they touch."""
        span = slice(self.clock_s.searchsorted(from_s), self.clock_s.searchsorted(to_s, "right"))
        zero_s = float(self.clock_s[span.start - 1]) if span.start else 0.0
        labels = labels or [label for label in self.labels if label.end_s > from_s and label.start_s < to_s]
        moved = tuple(Label(name, start_s - zero_s, end_s - zero_s) for name, start_s, end_s in labels)
        return replace(self, points=self.points[span], steps_s=self.steps_s[span], labels=moved)

    def seen(self, label: Label) -> int:
        """How many steps of a label hold any point."""
        span = slice(self.clock_s.searchsorted(label.start_s), self.clock_s.searchsorted(label.end_s, "right"))
        return int(np.count_nonzero(self.points[span, 0, RANGE_M]))

    def busy(self) -> "Take":
        """An unlabelled take with its silences cut to half a second, since they teach little."""
        last_s = np.maximum.accumulate(np.where(self.points[:, 0, RANGE_M] > 0, self.clock_s, 0))
        kept = self.clock_s - last_s < 0.5
        return replace(self, points=self.points[kept], steps_s=self.steps_s[kept])


def encode(recording: Recording, labels: Iterable[Label], person: str, view: View) -> Take:
    times_s, _, points = all_steps(recording, view)
    picked, steps_s = np.empty(len(points), np.int64), np.empty(len(points), np.float32)
    count = pick_steps(points, times_s, new_pace(), picked, steps_s)
    picked, steps_s = picked[:count], steps_s[:count]
    steps_s[:1] = np.median(steps_s) if count else 0
    clock_s = steps_s.cumsum(dtype=float)
    moved = [Label(name, *np.interp(ends_s, times_s[picked], clock_s).tolist()) for name, *ends_s in labels if count]
    raw = isinstance(recording, RawRecording)
    return Take(points[picked].astype(np.float16), steps_s, recording.radar.sees, raw, person, tuple(moved))


def pack(takes: Sequence[Take]) -> dict[str, NDArray[Any]]:
    """Takes as plain arrays."""
    facts = [(len(take.points), take.sees, take.raw, take.person, take.labels) for take in takes]
    return {
        "points": np.concatenate([take.points for take in takes]),
        "steps_s": np.concatenate([take.steps_s for take in takes]),
        "facts": np.frombuffer(json.dumps(facts).encode(), np.uint8),
    }


def unpack(arrays: Mapping[str, NDArray[Any]]) -> list[Take]:
    takes, start = [], 0
    points, steps_s = np.asarray(arrays["points"]), arrays["steps_s"]
    for count, (azimuth, elevation), raw, person, labels in json.loads(arrays["facts"].tobytes()):
        span, start = slice(start, start + count), start + count
        takes.append(
            Take(points[span], steps_s[span], (azimuth, elevation), raw, person, tuple(Label(*x) for x in labels))
        )
    return takes


def to_npz(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


Job = tuple[str, Callable[[], list[Take]]]
"""What identifies some takes, and how to make them."""


def cached(jobs: Sequence[Job], folder: Path, progress: Progress, title: str, *, threads: bool = False) -> list[Take]:
    """Run the jobs that `folder` does not hold yet, on all cores, and map every job's takes from there."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / hashlib.sha256(key.encode()).hexdigest()[:24] for key, _ in jobs]
    missing = [
        (make, path) for (_, make), path in zip(jobs, paths, strict=True) if not path.with_suffix(".npz").exists()
    ]
    parallel = joblib.Parallel(-1 if len(missing) > 2 else 1, "threading" if threads else "loky", "generator_unordered")
    for _ in progress(parallel(joblib.delayed(_store)(*job) for job in missing), len(missing), title):
        pass
    return [
        take
        for path in paths
        for take in unpack({**np.load(path.with_suffix(".npz")), "points": np.load(path.with_suffix(".npy"), "r")})
    ]


def _store(make: Callable[[], list[Take]], path: Path) -> None:
    arrays = pack(make())
    np.save(path.with_suffix(".npy"), arrays.pop("points"))
    write_whole(path.with_suffix(".npz"), to_npz(arrays))  # last, so that it marks a finished job
