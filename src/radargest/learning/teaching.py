"""Adding gestures to a model from a few examples.

The whole network is tuned on varied copies of the examples, while on simulated life it must keep answering as it did.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from radargest.errors import RadargestError, notice
from radargest.formats.dataset import Clip
from radargest.learning.augment import Variation, vary
from radargest.learning.fitting import Schedule, fit
from radargest.learning.mistakes import events_in
from radargest.learning.network import Network
from radargest.learning.recipes import Recipe, recipe_of
from radargest.learning.scoring import GRACE_S
from radargest.learning.splicing import Source, Splicer
from radargest.learning.takes import Take, unpack
from radargest.learning.training import Run, encode_clips, new_gesture, package, rows_from
from radargest.recognition.model import Model

UPDATES = 1600
KEPT_EXAMPLES = 20
"""Of each gesture, stored in the model so that later teaching does not wear it away."""
_COPIES = 20


@dataclass(frozen=True)
class Outlook:
    """How a taught gesture is likely to fare."""

    gesture: str
    examples: int
    recognised: float | None
    """The share of varied copies that were recognised, of examples held back until then. None with under three."""
    too_close_to: str | None

    @property
    def verdict(self) -> str:
        if self.recognised is None:
            return "unknown: give five examples"
        if self.recognised >= 0.8 and not self.too_close_to:
            return "reliable"
        return "usable; more examples would help" if self.recognised >= 0.5 else "unreliable: give more, and more alike"


def teach(clips: Sequence[Clip], base: Model, run: Run) -> tuple[Model, list[Outlook]]:
    """The base with the clips' gestures added and reported. One that it already has is adapted to this performer."""
    base.require_stream("teach")
    recipe, rng, arrays = recipe_of(base.family), np.random.default_rng(run.seed), base.unpack()
    takes = encode_clips(clips, base.view, run)
    examples: dict[str, list[Take]] = {}
    for example in (example for take in takes for example in take.examples()):
        if example.seen(example.labels[0]) >= 2:
            examples.setdefault(example.labels[0].gesture, []).append(replace(example, person=""))
    if empty := sum(len(take.labels) for take in takes) - sum(map(len, examples.values())):
        notice("left out %d examples in which nothing moves", empty)
    if not examples:
        raise RadargestError("nothing moves during any label; check that the labels are on the recordings' clock")
    earlier = unpack(arrays) if "facts" in arrays else []
    every = [example for group in examples.values() for example in group]
    gestures = [replace(gesture, reported=gesture.reported or gesture.name in examples) for gesture in base.gestures]
    gestures += [new_gesture(name, every, recipe.threshold) for name in examples if name not in base.names]
    names = [gesture.name for gesture in gestures]

    torch.manual_seed(run.seed)
    updates = run.updates or UPDATES
    teacher, network = Network.from_weights(arrays), Network.from_weights(arrays, rows_from(base, names))
    life = run.simulated(recipe.life, max(10, updates // 5), base.view)
    background = [take.busy() for take in takes if not take.labels]

    def tune(shown: list[Take], share: float, rate: float, seed: int) -> Model:
        splicer = Splicer(_sources(earlier + shown, background, life, recipe), names, base.view)
        schedule = Schedule(updates=max(1, round(share * updates)), rate=rate, streams=24, steps=96, decay=0)
        fit(network, splicer, schedule, seed=seed, progress=run.progress, teacher=teacher)
        kept = earlier + [example for group in examples.values() for example in group[:KEPT_EXAMPLES]]
        return package(
            network, base.family, base.view, gestures, f"{base.trained_on}; {len(every)} examples taught", kept
        )

    held_back = {name: group[-max(1, len(group) // 5) :] if len(group) > 2 else [] for name, group in examples.items()}
    shown = [example for name, group in examples.items() for example in group if example not in held_back[name]]
    draft = tune(shown, 0.45, 0.001, run.seed)
    outlooks = [_outlook(name, group, held_back[name], base, draft, recipe, rng) for name, group in examples.items()]
    for outlook in outlooks:
        if outlook.too_close_to:
            notice("%s is too close to %s, and the two will be confused", outlook.gesture, outlook.too_close_to)
    return tune(every, 0.55, 0.001, run.seed + 1), outlooks


def _sources(examples: list[Take], background: list[Take], life: list[Take], recipe: Recipe) -> list[Source]:
    sensors = {example.sensor for example in examples}
    alike = [take for take in life if take.sensor in sensors]
    plain = Variation(size=0.1, distance=0.1)
    return [
        Source(examples, 1, recipe.variation, close_cut=0.6, span_s=(3, 8), pause=0.7),
        Source(background, 0.15, recipe.variation, span_s=(1, 6)),
        Source(life, 0.5, plain, close_cut=0.3, cut=0.4, rehearsal=True),
        # Were the examples all that came from this sensor, its look alone would tell them from everything else.
        Source(alike, 0.7, plain, close_cut=0.7, cut=0.4, pause=0.85, rehearsal=True),
        Source(examples, 0.3, recipe.variation, close_cut=1, pause=1, rehearsal=True, fragments=True),
    ]


def _outlook(
    name: str,
    examples: list[Take],
    held_back: list[Take],
    base: Model,
    draft: Model,
    recipe: Recipe,
    rng: np.random.Generator,
) -> Outlook:
    copies = []
    for index in range(_COPIES if held_back else 0):
        example = held_back[index % len(held_back)]
        points = example.points.astype(np.float32)
        vary(points, recipe.variation, 1, example.raw, example.sees, rng)
        copies.append(replace(example, points=points))
    answers = [_answers(draft, copy) for copy in copies]
    # A gesture is too close if the base already takes it for another, or if the draft cannot tell it from one.
    rivals = [_usual(group, name) for group in ([_answers(base, example) for example in examples], answers)]
    recognised = sum(answer == [name] for answer in answers) / len(answers) if answers else None
    return Outlook(name, len(examples), recognised, rivals[0] or rivals[1])


def _answers(model: Model, example: Take) -> list[str]:
    _, start_s, end_s = example.labels[0]
    return [event.gesture for event in events_in(example, model) if start_s <= event.time_s <= end_s + GRACE_S]


def _usual(answers: list[list[str]], besides: str) -> str | None:
    """The other gesture that most of these were taken for."""
    counts = Counter(answer[0] for answer in answers if len(answer) == 1 and answer[0] != besides)
    return next((name for name, count in counts.items() if count > len(answers) / 2), None)
