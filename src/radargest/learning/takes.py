"""Recordings encoded for training, and the cache that holds them on disk."""

import hashlib
import io
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from numpy.typing import NDArray

from radargest.dsp.features import new_pace, pick_steps
from radargest.learning.progress import Progress
from radargest.points import Floats
from radargest.recognition.frontend import all_points
from radargest.recognition.model import View, write_whole
from radargest.recording import Label, RawRecording, Recording


@dataclass(frozen=True, eq=False)
class Take:
    """The frames of one recording that the network steps on. Labels are on the clock of `steps_s.cumsum()`."""

    points: Floats
    """float16 `[step, slot, 5]`."""
    steps_s: Floats
    sees: tuple[bool, bool]
    raw: bool
    person: str
    labels: tuple[Label, ...]


def encode(recording: Recording, labels: Iterable[Label], person: str, view: View) -> Take:
    points, times_s = all_points(recording, view), np.array(recording.times_s, float)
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
