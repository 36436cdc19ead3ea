"""How large the experiments are."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from radargest.errors import RadargestError
from radargest.learning.windows.training import LARGE, Course
from radargest.recognition.methods import STREAM, WINDOW_METHODS
from radargest.simulation.gestures import GESTURES

EXPERIMENTS = ("accuracy", "points", "groups", "streaming", "series", "costs")


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """The defaults are the papers' own."""

    name: str
    evidence: bool = True
    """Whether it is large enough for any finding to rest on it."""
    gestures: tuple[str, ...] = tuple(GESTURES)
    people: int = 20
    """Half are careful and half untaught."""
    repeats: int = 30
    folds: int | None = None
    """The people are tested in this many groups, or else one at a time."""
    folds_compared: int | None = None
    """Methods and values of K are compared on this many of the folds, or else on all."""
    points: tuple[int, ...] = tuple(range(1, 41))
    points_trials: int = 5
    series_people: int = 8
    series_repeats: int = 38
    series_trials: int = 10
    courses: Mapping[str, Course]
    """For each method that takes part. `stream` keeps its own optimiser, and takes only the number of updates."""
    streaming_factor: int = 1
    """Augmented data takes longer to learn, so the streaming experiment trains this many times as long."""
    retries: int = 0
    seed: int = 0
    experiments: tuple[str, ...] = EXPERIMENTS

    def only(self, names: Iterable[str]) -> "Protocol":
        wanted = set(names)
        if unknown := wanted - set(EXPERIMENTS):
            raise RadargestError(f"there is no experiment {min(unknown)!r}; choose from {', '.join(EXPERIMENTS)}")
        return replace(self, experiments=tuple(name for name in EXPERIMENTS if name in wanted))


def _courses(updates: Mapping[str, int], most: int = Course.batch) -> dict[str, Course]:
    """`most` limits the batch."""
    courses = {method: Course.of(method, count) for method, count in updates.items()}
    return {method: replace(course, batch=min(course.batch, most)) for method, course in courses.items()}


FULL = Protocol(name="full", courses=dict.fromkeys(WINDOW_METHODS, Course()) | {STREAM: Course(20_000)})

DEFAULT = Protocol(
    name="default",
    repeats=10,
    folds=5,
    folds_compared=1,
    points=(1, 5, 15, 25, 40),
    points_trials=3,
    series_repeats=20,
    series_trials=3,
    courses=_courses(
        dict.fromkeys(["cube", *LARGE], 3000)
        | {"shallow3d-lstm-aoa": 6000, "series": 5000, "spectrogram": 5000, STREAM: 6000}
    ),
    streaming_factor=3,
)

QUICK = Protocol(
    name="quick",
    evidence=False,
    people=6,
    repeats=2,
    folds=3,
    folds_compared=1,
    points=(1, 10, 25, 40),
    points_trials=1,
    series_people=4,
    series_repeats=2,
    series_trials=2,
    courses=_courses(
        {"cube": 60, **dict.fromkeys(LARGE, 4), "shallow3d-lstm-aoa": 30, "series": 90, "spectrogram": 90, STREAM: 160},
        8,
    ),
)
