"""Who performs: build, place and habits."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from radargest.points import Floats
from radargest.radar import Radar
from radargest.simulation.motion import log_uniform

Stance = Literal["standing", "seated", "over"]
STANCES: tuple[Stance, ...] = ("standing", "seated", "over")


@dataclass(frozen=True, kw_only=True)
class Person:
    """One simulated performer. Habits run from 0 to 1, and each performance varies around them."""

    stance: Stance
    """"over" is beside a sensor that faces up."""
    pitch_rad: float
    """Of the sensor: 0 faces the performer, a quarter turn faces up."""
    distance_m: float
    """From the sensor to where the hand gestures."""
    size: float
    side: int
    """+1 gestures with the right hand, -1 with the left."""
    reflectivity: float
    sloppiness: float
    pace: float
    amplitude: float
    arc: float
    """Swipes flat, or in a deep V from the body and back."""
    fluency: float
    """Stops between approach, stroke and return, or runs them together."""
    flick: float
    """Swipes from the shoulder, or from the wrist."""
    edge_on: float
    """Swipes with the palm to the sensor, or with the edge of the hand."""
    holding: float
    """Returns at once from a push, or holds it."""
    restlessness: float


def random_person(
    rng: np.random.Generator,
    *,
    stance: Stance | None = None,
    distance_m: float | None = None,
    careful: bool | None = None,
    radar: Radar | None = None,
) -> Person:
    """A new person; what is not given is drawn. They keep well within the range of `radar`."""
    stance = stance or STANCES[rng.choice(3, p=(0.45, 0.25, 0.3))]
    pitch_deg = {"standing": (-10, 25), "seated": (0, 60), "over": (70, 95)}[stance]
    usual_m = {"standing": (0.12, 0.45), "seated": (0.1, 0.4), "over": (0.1, 0.65)}[stance]
    careful = rng.random() < 0.5 if careful is None else careful
    pace, amplitude, arc, fluency, flick, edge_on, holding, restlessness = rng.random(8).tolist()
    distance_m = distance_m or (log_uniform(rng, *usual_m) if rng.random() < 0.8 else rng.uniform(0.3, 1.0))
    return Person(
        stance=stance,
        pitch_rad=float(np.radians(rng.uniform(*pitch_deg))),
        distance_m=min(distance_m, 0.75 * radar.max_range_m) if radar else distance_m,
        size=rng.uniform(0.85, 1.15),
        side=1 if rng.random() < 0.7 else -1,
        reflectivity=log_uniform(rng, 0.6, 1.6),
        sloppiness=rng.uniform(0.1, 0.4) if careful else rng.uniform(0.4, 1.0),
        pace=pace,
        amplitude=amplitude,
        arc=arc ** {"standing": 0.6, "seated": 1.5, "over": 3}[stance],
        fluency=fluency**0.6,
        flick=flick**2,
        edge_on=edge_on,
        holding=holding,
        restlessness=restlessness,
    )


def facing_axes(pitch_rad: float, yaw_rad: float = 0, roll_rad: float = 0) -> Floats:
    """Rows: the performer's right, the sensor's up, and its boresight, in the room's axes."""
    (cos_p, cos_y, cos_r), (sin_p, sin_y, sin_r) = (f([pitch_rad, yaw_rad, roll_rad]) for f in (np.cos, np.sin))
    level = np.array([[1, 0, 0], [0, sin_p, cos_p], [0, -cos_p, sin_p]])
    yaw = np.array([[cos_y, 0, sin_y], [0, 1, 0], [-sin_y, 0, cos_y]])
    roll = np.array([[cos_r, sin_r, 0], [-sin_r, cos_r, 0], [0, 0, 1]])
    axes: Floats = roll @ yaw @ level
    return axes
