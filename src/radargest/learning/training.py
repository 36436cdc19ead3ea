"""Training a model: on simulation alone, or on a dataset."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from numpy.typing import NDArray

from radargest.errors import RadargestError, notice
from radargest.formats.dataset import Clip
from radargest.formats.dataset.clip import digest
from radargest.formats.reporting import about
from radargest.learning import curriculum
from radargest.learning.augment import Variation
from radargest.learning.fitting import Schedule, fit
from radargest.learning.mistakes import look_alikes
from radargest.learning.network import Network, Widths, to_onnx
from radargest.learning.progress import Progress, quietly
from radargest.learning.recipes import RECIPES, recipe_of
from radargest.learning.scoring import NONE
from radargest.learning.splicing import Source, Splicer
from radargest.learning.takes import Take, cached, encode, to_npz
from radargest.recognition.frontend import require_resolving
from radargest.recognition.model import GestureInfo, Model, View
from radargest.recording import Label, Recording
from radargest.simulation.gestures import DEFAULT_GESTURES, GESTURES

Encoder = Callable[[Recording, Sequence[Label], str], Take]
MAX_GESTURES = 200
_ROUNDS = 0, 0.4, 0.7, 1
"""Shares of the hand model's training. After each round, the next is shown more of what this one got wrong."""
# Without these, long training learns fine points of the simulator that real hands do not share.
_RAW = Variation(tempo=0.1, size=0.08, stretch=0.06, distance=0.08, aim=0.06, jitter_m=0.01, wander=0.02, thinning=0.3)
_CLOUD = Variation(
    tempo=0.2, size=0.15, stretch=0.12, distance=0.15, aim=0.08, jitter_m=0.02, wander=0.04, thinning=0.4
)
_CLOUD_LEAN = 1.2
"""On real clouds nearly every error is silence."""


@dataclass(frozen=True, kw_only=True)
class Run:
    """How to go about training. `folder` holds encoded features and the checkpoint, so a repeated run resumes."""

    folder: Path
    seed: int = 0
    updates: int | None = None
    progress: Progress = quietly

    def simulated(self, lesson: curriculum.Lesson, count: int, view: View) -> list[Take]:
        return cached(curriculum.jobs(lesson, count, self.seed, view), self.folder, self.progress, "Simulating")

    def fit(self, network: Network, splicer: Splicer, schedule: Schedule, *identity: object) -> None:
        checkpoint = self.folder / f"checkpoint-{digest(schedule, self.seed, *identity)}.npz"
        if checkpoint.exists():
            notice("resuming from %s", checkpoint)
        fit(network, splicer, schedule, seed=self.seed, progress=self.progress, checkpoint=checkpoint)


def train_hand(run: Run) -> Model:
    """The bundled `hand` model, from random weights and simulation alone."""
    recipe = RECIPES["hand"]
    updates = run.updates or recipe.updates
    takes = run.simulated(curriculum.hand_life, max(10, updates // 5), recipe.view)
    sources = [
        Source([take for take in takes if take.raw], 0.55, _RAW, close_cut=0.15, cut=0.42),
        # Recordings from point sensors are often clips, started and stopped by the motion itself.
        Source([take for take in takes if not take.raw], 1.3, _CLOUD, close_cut=0.87, cut=0.42, pause=0.85),
    ]
    gestures = [GestureInfo(name, name in DEFAULT_GESTURES, *g.needs, recipe.threshold) for name, g in GESTURES.items()]
    torch.manual_seed(run.seed)
    network = Network(Widths(*recipe.widths), len(gestures) + 1)
    hours = sum(float(take.steps_s.sum()) for take in takes) / 3600
    hard: list[Take] = []
    for first, last in itertools.pairwise(_ROUNDS):
        splicer = Splicer([*sources, Source(hard, 0.12, _RAW, span_s=(8, 8))], list(GESTURES), recipe.view)
        count = math.ceil(updates * (last - first))
        run.fit(network, splicer, Schedule(updates=count, rate=0.004, stretch=(first, last), cloud_lean=_CLOUD_LEAN))
        model = package(network, "hand", recipe.view, gestures, f"{len(takes):,} simulated people, {hours:.0f} hours")
        if last < 1:
            hard += look_alikes(sources[0].takes, model, run.progress)
    return model


def train(clips: Sequence[Clip], base: Model | str, run: Run) -> Model:
    """A model of the clips' gestures. It starts from a `base` model, or from random weights given a family's name."""
    if isinstance(base, Model):
        base.require_stream("training from a model")
    family = base if isinstance(base, str) else base.family
    recipe = recipe_of(family)
    view = recipe.view if isinstance(base, str) else base.view
    takes = encode_clips(clips, view, run)
    labelled = [take for take in takes if take.labels]
    names = sorted({label.gesture for take in labelled for label in take.labels})
    count = sum(len(take.labels) for take in labelled)

    torch.manual_seed(run.seed)
    if isinstance(base, str):
        gestures = [new_gesture(name, labelled, recipe.threshold) for name in names]
        network = Network(Widths(*recipe.widths), len(names) + 1)
        schedule = Schedule(updates=run.updates or recipe.updates, rate=0.004, steps=64, decay=0.1)
    else:
        known = dict(zip(base.names, base.gestures, strict=True))
        gestures = [
            replace(known.get(name) or new_gesture(name, labelled, recipe.threshold), reported=True) for name in names
        ]
        network = Network.from_weights(base.unpack(), rows_from(base, names))
        schedule = Schedule(updates=run.updates or min(1500 + count, 20_000), rate=0.001, steps=64)

    lesson = recipe.life if recipe.lived <= set(names) else recipe.everyday
    simulated = run.simulated(lesson, max(10, min(schedule.updates // 15, 1000)), view)
    sources = [
        Source(labelled, 1, recipe.variation, close_cut=0.8, span_s=(3, 8), pause=0.4),
        Source([take.busy() for take in takes if not take.labels], 0.5, recipe.variation, span_s=(1, 6), pause=0.15),
        Source(simulated, 0.15, recipe.variation, span_s=(2, 8), pause=0.3),
    ]
    start = base if isinstance(base, str) else digest(base.network)
    run.fit(network, Splicer(sources, names, view), schedule, start, [(c.fingerprint, c.labels) for c in clips])
    people = len({take.person for take in labelled})
    origin = "random weights" if isinstance(base, str) else f"a model of {base.trained_on}"
    return package(network, family, view, gestures, f"{count:,} gestures by {people} people, from {origin}")


def encode_clips(clips: Sequence[Clip], view: View, run: Run, encoder: Encoder | None = None) -> list[Take]:
    """A take for each clip, once it is clear that they can be learnt from. An `encoder` is known by its `repr`."""
    names = {label.gesture for clip in clips for label in clip.labels}
    if not 0 < len(names) <= MAX_GESTURES:
        raise RadargestError(f"the dataset labels {len(names)} gestures; labels.csv must name 1 to {MAX_GESTURES}")
    if reserved := names & {NONE, "all"}:
        raise RadargestError(f"a gesture cannot be named {min(reserved)!r}; rename it, or leave background unlabelled")
    size = max(1, min(200, len(clips) // 16))
    groups = [clips[first : first + size] for first in range(0, len(clips), size)]
    key, make = encoder or view, partial(_encode, encoder=encoder or partial(encode, view=view))
    jobs = [(digest(key, [(c.fingerprint, c.person, c.labels) for c in g]), partial(make, g)) for g in groups]
    takes = cached(jobs, run.folder, run.progress, "Encoding", threads=True)
    if unseen := names - {label.gesture for take in takes for label in take.labels if take.seen(label) >= 2}:
        raise RadargestError(
            f"nothing moves within {view.max_range_m} m during any label of {', '.join(sorted(unseen))}; check that "
            "the labels are on the recordings' clock, and use --model arm for gestures across a room"
        )
    return takes


def _encode(clips: Sequence[Clip], encoder: Encoder) -> list[Take]:
    takes = []
    for clip in clips:
        recording = clip.load()
        with about(clip.name):
            require_resolving(recording.radar)
            takes.append(encoder(recording, clip.labels, clip.person))
    return takes


def new_gesture(name: str, takes: Sequence[Take], threshold: float) -> GestureInfo:
    """It is taken to need each axis that all its examples had."""
    sees = [take.sees for take in takes if any(label.gesture == name for label in take.labels)]
    azimuth, elevation = (all(axis) for axis in zip(*sees, strict=True))
    return GestureInfo(name, True, azimuth, elevation, threshold)


def rows_from(base: Model, names: Sequence[str]) -> list[int | None]:
    """For background and each of `names`, the base's class of that name."""
    return [0, *(base.names.index(name) + 1 if name in base.names else None for name in names)]


def package(
    network: Network,
    family: str,
    view: View,
    gestures: Sequence[GestureInfo],
    trained_on: str,
    kept: Mapping[str, NDArray[Any]] | None = None,
) -> Model:
    return Model(
        family=family,
        view=view,
        gestures=tuple(gestures),
        parameters=sum(weight.numel() for weight in network.parameters()),
        trained_on=trained_on,
        network=to_onnx(network, view.slots).SerializeToString(),
        arrays=to_npz(network.weights() | dict(kept or {})),
    )
