"""One training and its test. Its result is kept on disk, so that it is never done twice."""

import json
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from radargest.errors import RadargestError
from radargest.files import write_whole
from radargest.formats.dataset.clip import digest
from radargest.learning.augment import Variation
from radargest.learning.papers import ours, streaming
from radargest.learning.papers.data import Data
from radargest.learning.recipes import recipe_of
from radargest.learning.takes import Take
from radargest.learning.training import Run, encode_clips
from radargest.learning.windows.design import POINTS, Design, design
from radargest.learning.windows.examples import precut
from radargest.learning.windows.tails import Timeline
from radargest.learning.windows.training import Course, learn
from radargest.recognition.methods import STREAM
from radargest.recognition.model import Model
from radargest.recognition.windows import Classifier

FORMAT_VERSION = 1
Result = dict[str, Any]
_VALIDATION = 8
"""One in this many of the training people's recordings is kept back, to watch the training and set the threshold."""


@dataclass(frozen=True)
class Job:
    data: Data = field(repr=False)
    method: str
    course: Course
    tested: tuple[int, ...]
    seed: int
    points: int = POINTS
    angles: bool = True
    variation: Variation | None = None
    streamed: bool = False
    """Whether the test is on whole recordings, as well as on pre-cut gestures."""

    @property
    def design(self) -> Design:
        return design(self.method, self.data.family, self.data.radar, points=self.points, angles=self.angles)

    def longer(self) -> "Job":
        return replace(self, course=replace(self.course, updates=2 * self.course.updates))

    def path(self, folder: Path) -> Path:
        return folder / "runs" / f"{self.method}-{digest(FORMAT_VERSION, self.data.fingerprint, self)[:16]}.json"

    def takes(self, run: Run) -> list[Take]:
        """Of all the data's clips, so that every fold shares one cache."""
        if self.method == STREAM:
            return encode_clips(self.data.clips, recipe_of(self.data.family).view, run)
        return self.design.takes(self.data.clips, run)


def perform(job: Job, folder: Path) -> None:
    """Train and test, in any process that sees `folder`."""
    if not (folder / "runs").is_dir():
        raise RadargestError(f"{folder}: a worker cannot see this folder; put --out on a file system that all share")
    start_s, data, run = time.perf_counter(), job.data, Run(folder=folder / "cache", seed=job.seed)
    takes, others = job.takes(run), sorted(set(range(len(data.clips))) - set(job.tested))
    kept_back = _kept_back(takes, others)
    training, validation, tested = (
        [takes[index] for index in indices] for indices in (sorted({*others} - {*kept_back}), kept_back, job.tested)
    )
    if job.method == STREAM:
        model, checks = ours.learn(data.family, training, validation, job.course.updates, job.variation, job.seed)
        said = ours.guesses(model, tested)
    else:
        model, checks = learn(job.design, training, job.course, job.variation, run, validation=validation)
        said = _guesses(model, job.design, tested)
    done = [(take.person, label.gesture) for take in tested for label in take.labels]
    outcomes = Counter((*truth, guess) for truth, guess in zip(done, said, strict=True))
    result: Result = {
        "seed": job.seed,
        "classes": len(model.names),
        "checks": checks,
        "outcomes": [[*outcome, count] for outcome, count in outcomes.items()],
    }
    if job.streamed:
        model = streaming.with_best_threshold(model, [data.clips[index] for index in kept_back])
        result["stream"] = streaming.test(model, [data.clips[index] for index in job.tested], tested, data.groups)
        model.save(job.path(folder).with_suffix(".rgm"))
    write_whole(job.path(folder), json.dumps(result | {"seconds": time.perf_counter() - start_s}).encode())


def _kept_back(takes: Sequence[Take], indices: Sequence[int]) -> list[int]:
    """The same for every method and trial, and never a gesture's last recording."""
    labelled, idle = ([index for index in indices if bool(takes[index].labels) is has] for has in (True, False))
    left = Counter(label.gesture for index in labelled for label in takes[index].labels)
    chosen: list[int] = []
    for index in np.random.default_rng(0).permutation(labelled).tolist():
        own = Counter(label.gesture for label in takes[index].labels)
        if len(chosen) * _VALIDATION < len(labelled) and all(left[name] > count for name, count in own.items()):
            chosen.append(index)
            left -= own
    if not chosen:
        raise RadargestError("no recording can be spared for validation; record each gesture with more people")
    return sorted(chosen + idle[_VALIDATION - 1 :: _VALIDATION])


def _guesses(model: Model, plan: Design, takes: Sequence[Take]) -> list[str]:
    """The likeliest gesture for each label, were it perfectly detected."""
    timeline, classify = Timeline(takes, plan.window), Classifier(model)
    windows = (precut(timeline, plan, slice(index, index + 1)) for index in range(len(timeline.names)))
    return [model.names[classify(rows)[0, 1:].argmax()] for rows in windows]
