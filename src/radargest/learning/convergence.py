"""Whether a training went on long enough for its result to speak for the method."""

from collections.abc import Sequence
from typing import NamedTuple

CHECKS = 15
"""A training is looked at this many times, or more if it is long."""
PLATEAU = 0.02
_FEWEST = 5


class Check(NamedTuple):
    update: int
    loss: float
    """The mean since the check before."""
    accuracy: float
    """On pre-cut gestures that were kept out of training."""
    rate: float
    """The learning rate, as a share of its peak."""


def converged(checks: Sequence[Check], gestures: int) -> bool:
    """Whether accuracy had left chance and stopped rising before the rate fell, after which any run looks flat.

    Of the checks at half the peak rate or more, the last third must add under `PLATEAU` to the best before them.
    """
    accuracies = [check.accuracy for check in checks if check.rate >= 0.5]
    if len(accuracies) < _FEWEST:
        return False
    before = max(accuracies[: -round(len(accuracies) / 3)])
    chance = 1 / gestures
    return max(accuracies) - before < PLATEAU and before >= chance + (1 - chance) / 3
