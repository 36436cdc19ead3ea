"""Adding gestures to a model from a few examples.

A branch beside the frozen network learns varied copies of the examples, while on simulated life it must add nothing.
Teaching a taught model grows a fresh branch from all examples so far, so it neither swells nor wears away.
"""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from radargest.errors import RadargestError, notice
from radargest.formats.dataset import Clip
from radargest.learning.augment import Variation, vary
from radargest.learning.branch import Branched
from radargest.learning.fitting import Schedule, fit
from radargest.learning.mistakes import events_in
from radargest.learning.network import Network
from radargest.learning.recipes import Recipe, recipe_of
from radargest.learning.scoring import GRACE_S
from radargest.learning.splicing import Source, Splicer
from radargest.learning.takes import Take, pack, unpack
from radargest.learning.training import Run, encode_clips, new_gesture, package
from radargest.recognition.model import Model
from radargest.recognition.recognizer import choose_gestures

UPDATES = 1600
KEPT_EXAMPLES = 20
"""Of each gesture, stored in the model for later teaching."""
_COPIES = 20
_AGAIN = Variation(size=0.08, stretch=0.06, distance=0.08, phase_error=0, jitter_m=0.01, wander=0.02, fading=0)
"""How one person's repeats differ."""
_LIVES = 160
_TRUNK = "trunk/"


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
        return "usable; more examples would help" if self.recognised >= 0.5 else "doubtful: add a few more examples"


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
    trunk = {name.removeprefix(_TRUNK): value for name, value in arrays.items() if name.startswith(_TRUNK)} or arrays
    network = Branched(Network.from_weights(trunk), len(names) + 1)
    kept = pack(earlier + [example for group in examples.values() for example in group[:KEPT_EXAMPLES]])
    kept |= {_TRUNK + name: value for name, value in trunk.items()}
    updates = run.updates or UPDATES
    life = run.simulated(recipe.life, min(max(10, updates // 5), _LIVES), base.view)
    background = [take.busy() for take in takes if not take.labels]

    def tune(shown: list[Take], share: float, rate: float) -> Model:
        splicer = Splicer(_sources(earlier + shown, background, life, recipe), names, base.view)
        schedule = Schedule(updates=math.ceil(updates * share), rate=rate, steps=64)
        fit(network, splicer, schedule, seed=run.seed, progress=run.progress)
        origin = f"{base.trained_on}; {len(every)} examples taught"
        return package(network.merged(), base.family, base.view, gestures, origin, kept)

    held_back = {name: group[-max(1, len(group) // 5) :] if len(group) > 2 else [] for name, group in examples.items()}
    draft = tune([one for name, group in examples.items() for one in group if one not in held_back[name]], 0.6, 0.008)
    outlooks = [
        _outlook(name, len(group), _copies(held_back[name], rng), draft, _twin(name, group, base, life))
        for name, group in examples.items()
    ]
    for outlook in outlooks:
        if outlook.too_close_to:
            notice("%s is too close to %s, and the two will be confused", outlook.gesture, outlook.too_close_to)
    return tune(every, 0.4, 0.005), outlooks


def _sources(examples: list[Take], background: list[Take], life: list[Take], recipe: Recipe) -> list[Source]:
    sensors = {example.sensor for example in examples}
    alike = [take for take in life if take.sensor in sensors]
    plain = Variation(size=0.1, distance=0.1)
    return [
        Source(examples, 2, recipe.variation, close_cut=0.6, span_s=(3, 8), pause=0.7),
        Source(background, 0.15, recipe.variation, span_s=(1, 6)),
        Source(life, 0.35, plain, close_cut=0.3, cut=0.4, span_s=(2, 5), rehearsal=True),
        # Were the examples all that came from this sensor, its look alone would tell them from everything else.
        Source(alike, 0.7, plain, close_cut=0.7, cut=0.4, span_s=(2, 5), pause=0.85, rehearsal=True),
        Source(examples, 1, recipe.variation, close_cut=1, pause=1, rehearsal=True, fragments=True),
    ]


def _copies(examples: list[Take], rng: np.random.Generator) -> list[Take]:
    copies = []
    for example in itertools.islice(itertools.cycle(examples), _COPIES):
        points = example.points.astype(np.float32)
        vary(points, _AGAIN, 1, example.raw, example.sees, rng)
        copies.append(replace(example, points=points))
    return copies


def _outlook(name: str, examples: int, unseen: list[Take], draft: Model, twin: str | None) -> Outlook:
    answers = [_answers(draft, copy) for copy in unseen]
    reported = choose_gestures(draft, None)
    right = sum([said for said in answer if said in reported] == [name] for answer in answers)
    recognised = right / len(answers) if answers else None
    return Outlook(name, examples, recognised, twin or _usual(answers, name))


def _twin(name: str, examples: list[Take], base: Model, life: list[Take]) -> str | None:
    """The gesture that the base takes these for, unless they are so much longer that they only contain it."""
    rival = _usual([_answers(base, example) for example in examples], name)
    own_s, rival_s = (
        [label.end_s - label.start_s for take in takes for label in take.labels if label.gesture == gesture]
        for takes, gesture in ((examples, name), (life, rival))
    )
    return None if rival_s and np.median(own_s) > 2.5 * np.median(rival_s) else rival


def _answers(model: Model, example: Take) -> list[str]:
    _, start_s, end_s = example.labels[0]
    return [event.gesture for event in events_in(example, model) if start_s <= event.time_s <= end_s + GRACE_S]


def _usual(answers: list[list[str]], besides: str) -> str | None:
    """The other gesture that most of these were taken for."""
    counts = Counter(answer[0] for answer in answers if len(answer) == 1 and answer[0] != besides)
    return next((name for name, count in counts.items() if count > len(answers) / 2), None)
