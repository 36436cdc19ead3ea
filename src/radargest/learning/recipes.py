"""The settings of the two families of model: `hand`, near the sensor, and `arm`, across a room."""

from dataclasses import dataclass

from radargest.errors import RadargestError
from radargest.learning import curriculum
from radargest.learning.augment import Variation
from radargest.learning.curriculum import Lesson
from radargest.recognition.model import View
from radargest.simulation.gestures import ARM_GESTURES, GESTURES


@dataclass(frozen=True, kw_only=True)
class Recipe:
    view: View
    widths: tuple[int, int, int, int]
    """Of the network: per point, per frame, of its memory, and of the layer after that."""
    updates: int
    """To train from random weights."""
    threshold: float
    variation: Variation
    """What stands in for the people that a real dataset lacks."""
    everyday: Lesson
    """Simulated motion that is no gesture, which real datasets hardly hold."""
    life: Lesson
    """Simulated motion of every kind, on which teaching must leave a model's answers as they were."""
    lived: frozenset[str]
    """The gestures in `life`. A dataset that has them all learns from these likenesses too."""


RECIPES = {
    "hand": Recipe(
        view=View(slots=16, max_range_m=1.3, near_bias_db=20.0, memory_s=0.6),
        widths=(32, 40, 80, 32),  # a memory that is a multiple of 16 trains a quarter faster
        updates=48_000,
        threshold=0.5,
        variation=Variation(
            tempo=0.17, size=0.17, stretch=0.13, distance=0.17, aim=0.12, jitter_m=0.03, wander=0.05, thinning=0.6
        ),
        everyday=curriculum.hand_everyday,
        life=curriculum.hand_life,
        lived=frozenset(GESTURES),
    ),
    "arm": Recipe(
        view=View(slots=32, max_range_m=4.5, near_bias_db=0.0, memory_s=1.5),
        widths=(48, 64, 112, 48),
        updates=12_000,
        threshold=0.5,
        variation=Variation(
            tempo=0.25,
            size=0.12,
            stretch=0.1,
            distance=0.15,
            aim=0.07,
            phase_error=0,
            jitter_m=0.06,
            wander=0.02,
            thinning=0.6,
            fading=0.55,
        ),
        everyday=curriculum.room_everyday,
        life=curriculum.room_life,
        lived=frozenset(ARM_GESTURES),
    ),
}


def recipe_of(family: str) -> Recipe:
    if family not in RECIPES:
        raise RadargestError(f"cannot train a {family!r} model from scratch; choose from {', '.join(RECIPES)}")
    return RECIPES[family]
