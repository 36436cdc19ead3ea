"""Training a window method from random weights."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from radargest.dsp.activity import DetectorSettings
from radargest.errors import notice
from radargest.formats.dataset import Clip
from radargest.formats.dataset.clip import digest
from radargest.learning.augment import Variation
from radargest.learning.convergence import CHECKS, Check
from radargest.learning.fitting import choose_device, restore, save
from radargest.learning.recipes import recipe_of
from radargest.learning.takes import Take, to_npz
from radargest.learning.training import Run, new_gesture
from radargest.learning.windows.design import Design, design, usual_radar
from radargest.learning.windows.examples import Examples, precut
from radargest.learning.windows.graph import to_onnx
from radargest.learning.windows.networks import Standardise, build
from radargest.learning.windows.tails import Timeline
from radargest.recognition.model import GestureInfo, Model

LARGE = ("cnn2d-lstm", "cnn3d-lstm", "cnn3d-lstm-aoa")
_PIECE = 2**20
"""A batch goes through the network in pieces of about this many input values, which bounds the memory."""


@dataclass(frozen=True)
class Course:
    """Adam, at a rate that falls tenfold after each share of the updates in `drops`. The defaults are Sun's."""

    updates: int = 15_000
    batch: int = 128
    rate: float = 1e-4
    drops: tuple[float, ...] = (5 / 15, 8 / 15, 11 / 15)

    @classmethod
    def of(cls, method: str, updates: int | None) -> "Course":
        """Sun's course spends two thirds of its time hardly moving, so a shorter one is faster and drops later."""
        if updates is None or updates >= cls.updates:
            return cls(updates or cls.updates)
        return cls(updates, 16 if "lstm" in method else 32, 3e-4 if method in LARGE else 1e-3, (0.8, 0.95))

    def rate_at(self, update: int) -> float:
        return self.rate * 0.1 ** sum(update >= round(share * self.updates) for share in self.drops)


def train(
    clips: Sequence[Clip], method: str, family: str, run: Run, field_of_view_m: tuple[float, float] | None = None
) -> Model:
    """A model of the clips' gestures. `family` says whether they are of a hand nearby or of an arm across a room."""
    plan = design(method, family, usual_radar(clips), field_of_view_m=field_of_view_m)
    course, takes = Course.of(method, run.updates), plan.takes(clips, run)
    if run.updates is None:
        notice("Sun's 15,000 updates can take hours on a processor; --updates 3000 is a short course")
    checkpoint = (
        run.folder / f"checkpoint-{digest(plan, course, run.seed, [(c.fingerprint, c.labels) for c in clips])}.npz"
    )
    if checkpoint.exists():
        notice("resuming from %s", checkpoint)
    return learn(plan, takes, course, recipe_of(family).variation, run, checkpoint=checkpoint)[0]


def learn(
    plan: Design,
    takes: Sequence[Take],
    course: Course,
    variation: Variation | None,
    run: Run,
    *,
    validation: Sequence[Take] = (),
    checkpoint: Path | None = None,
) -> tuple[Model, list[Check]]:
    """Fit the detector, and then the network to its tails. Gives the model, and how the training went."""
    timeline = Timeline(takes, plan.window)
    names, detector = sorted(set(timeline.names)), timeline.fit_detector()
    examples = Examples(timeline, plan, names, detector, variation)
    torch.manual_seed(run.seed)
    network = build(plan.method, plan.shape, len(names) + 1)
    scaling = network[0]
    assert isinstance(scaling, Standardise)
    scaling.calibrate(torch.from_numpy(examples.batch(64, np.random.default_rng(run.seed))[0]))

    device, halved = choose_device()
    network.to(device)
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    history = restore(checkpoint, network, [optimiser]) if checkpoint and checkpoint.exists() else []
    checks = [Check(int(update), *map(float, rest)) for update, *rest in history]
    stops = np.linspace(0, course.updates, min(course.updates, max(CHECKS, course.updates // 150)) + 1).astype(int)
    held = Timeline(validation, plan.window) if validation else None
    piece = max(1, _PIECE * (1 if device.type == "cpu" else 8) // math.prod(plan.shape))

    def logits(inputs: torch.Tensor) -> torch.Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=halved):
            return torch.as_tensor(network(inputs.to(device))).float()

    def accuracy(held: Timeline) -> float:
        parts = (precut(held, plan, slice(first, first + piece)) for first in range(0, len(held.names), piece))
        with torch.no_grad():
            said = torch.cat([logits(torch.from_numpy(plan.inputs(plan.features(rows)))) for rows in parts])
        return float(np.mean(np.array(names)[said[:, 1:].argmax(1).tolist()] == held.names))

    def step(update: int) -> torch.Tensor:
        batch = examples.batch(course.batch, np.random.default_rng([run.seed, update]))
        inputs, classes = (torch.from_numpy(array).to(device) for array in batch)
        total = torch.zeros((), device=device)
        for part, wanted in zip(inputs.split(piece), classes.split(piece), strict=True):  # type: ignore[no-untyped-call]
            loss = functional.cross_entropy(logits(part), wanted, reduction="sum") / course.batch
            loss.backward()  # type: ignore[no-untyped-call]
            total += loss.detach()
        optimiser.param_groups[0]["lr"] = course.rate_at(update)
        optimiser.step()
        optimiser.zero_grad()
        return total

    left = range(len(checks), len(stops) - 1)
    for number in run.progress(left, len(left), "Training"):
        updates = range(stops[number], stops[number + 1])
        torch.manual_seed(run.seed + updates.start)  # so that a resumed run drops out the same units
        network.train()
        loss = torch.stack([step(update) for update in updates]).mean().item()
        network.eval()
        rate = course.rate_at(updates.start) / course.rate
        checks.append(Check(updates.stop, loss, accuracy(held) if held else math.nan, rate))
        if checkpoint:
            save(checkpoint, network, [optimiser], checks)

    labelled = [take for take in takes if take.labels]
    origin = (
        f"{len(timeline.names):,} gestures by {len({take.person for take in labelled})} people, from random weights"
    )
    # The likeliest class always reaches this threshold, so it is the papers' rule.
    gestures = (new_gesture(name, labelled, 1 / (len(names) + 1)) for name in names)
    return package(network.cpu(), plan, gestures, detector, origin), checks


def package(
    network: nn.Sequential, plan: Design, gestures: Iterable[GestureInfo], detector: DetectorSettings, trained_on: str
) -> Model:
    gestures = tuple(gestures)
    return Model(
        family=plan.family,
        view=plan.view,
        gestures=gestures,
        parameters=sum(weight.numel() for weight in network.parameters()),
        trained_on=trained_on,
        network=to_onnx(network, plan.shape, len(gestures) + 1),
        arrays=to_npz({}),
        method=plan.method,
        window=replace(plan.window, detector=asdict(detector)),
    )
