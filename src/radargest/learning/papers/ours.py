"""The `stream` method on the same terms as the others: random weights, the same recordings, and nothing else."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch

from radargest.learning.augment import Variation
from radargest.learning.convergence import CHECKS, Check
from radargest.learning.fitting import Schedule, fit
from radargest.learning.network import Network, Widths
from radargest.learning.progress import Item
from radargest.learning.recipes import recipe_of
from radargest.learning.splicing import Source, Splicer
from radargest.learning.takes import Take
from radargest.learning.training import new_gesture, package
from radargest.learning.windows.design import SPANS_S
from radargest.learning.windows.examples import AFTER_S
from radargest.recognition.frontend import Steps
from radargest.recognition.model import Model
from radargest.recognition.stream import Stream

_PLAIN = Variation(aim=0, phase_error=0, thinning=0, fading=0)
_WAIT_S = 0.4


def learn(
    family: str, takes: Sequence[Take], validation: Sequence[Take], updates: int, variation: Variation | None, seed: int
) -> tuple[Model, list[Check]]:
    recipe, labelled, how = recipe_of(family), [take for take in takes if take.labels], variation or _PLAIN
    names = sorted({label.gesture for take in labelled for label in take.labels})
    gestures = [new_gesture(name, labelled, recipe.threshold) for name in names]
    torch.manual_seed(seed)
    network = Network(Widths(*recipe.widths), len(names) + 1)
    schedule = Schedule(updates=updates, rate=0.004, steps=64, decay=0.1)
    sources = [
        Source(labelled, 1, how, close_cut=0.4, span_s=(3, 8), pause=0.4),
        Source([take.busy() for take in takes if not take.labels], 0.5, how, span_s=(1, 6), pause=0.15),
    ]
    truth = [label.gesture for take in validation for label in take.labels]
    accuracies: dict[int, float] = {}

    def model() -> Model:
        return package(network, family, recipe.view, gestures, "the experiment's training people")

    def watch(blocks: Iterable[Item], total: int, title: str, /) -> Iterable[Item]:
        for done, block in enumerate(blocks, 1):
            yield block
            if done * CHECKS // total > (done - 1) * CHECKS // total:
                accuracies[done] = float(np.mean(np.array(guesses(model(), validation)) == truth))

    losses = fit(network, Splicer(sources, names, recipe.view), schedule, seed=seed, progress=watch)
    return model(), [
        Check(
            updates * done // len(losses),
            float(np.mean(losses[before:done])),
            accuracies[done],
            schedule.rate_at((before + done) / 2 / len(losses)) / schedule.rate,
        )
        for before, done in zip([0, *accuracies], accuracies, strict=False)
    ]


def guesses(model: Model, takes: Sequence[Take]) -> list[str]:
    """The likeliest gesture for each label, from the same window that a window method is given, and then silence."""
    said = []
    for take in (take for take in takes if take.labels):
        step_s = float(np.median(take.steps_s))
        stream, waiting = Stream(model, take.sensor, step_s, ()), max(1, round(_WAIT_S / step_s))
        for label in take.labels:
            part = take.part(label.end_s + AFTER_S - SPANS_S[model.family], label.end_s + AFTER_S, [label])
            points = np.pad(part.points.astype(np.float32), [(0, waiting), (0, 0), (0, 0)])
            times_s = np.append(part.steps_s, [step_s] * waiting).cumsum()
            stream.feed(Steps(times_s, times_s, points))
            ending = stream.probabilities[-waiting - round(AFTER_S / step_s) - 1 :, 1:]
            said.append(model.names[ending.sum(axis=0).argmax()])
            stream.flush()
    return said
