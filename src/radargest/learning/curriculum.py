"""The simulated takes that models learn from: a new person, room and sensor in each."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from radargest.learning.takes import Job, Take, encode
from radargest.radar import PRESETS, Radar
from radargest.recognition.model import View
from radargest.recording import Label, Recording
from radargest.simulation.gestures import ARM_GESTURES, DEFAULT_GESTURES, GESTURES
from radargest.simulation.people import random_person
from radargest.simulation.sensors import as_point_sensor, random_radar, without
from radargest.simulation.session import simulate, simulate_walkers

TRAINING = 7
"""The first word of every training seed. Seeds that users and benchmarks give never start with it, being one word."""


Lesson = Callable[[np.random.Generator, View], Take]
_BATCH = 50


def jobs(lesson: Lesson, count: int, seed: int, view: View) -> list[Job]:
    """`count` takes of a lesson, in batches."""
    batches = [range(first, min(first + _BATCH, count)) for first in range(0, count, _BATCH)]
    return [
        (repr((lesson.__name__, seed, batch, view)), partial(_batch, lesson, seed, batch, view)) for batch in batches
    ]


def _batch(lesson: Lesson, seed: int, numbers: range, view: View) -> list[Take]:
    return [lesson(np.random.default_rng([TRAINING, seed, number]), view) for number in numbers]


def hand_life(rng: np.random.Generator, view: View) -> Take:
    """Mostly gestures, amid everyday motion."""
    return _hand_take(rng, view, rng.random() < 0.75)


def hand_everyday(rng: np.random.Generator, view: View) -> Take:
    return _hand_take(rng, view, False)


def _hand_take(rng: np.random.Generator, view: View, gesturing: bool) -> Take:
    sensor = rng.choice(["raw", "cfar", "tracker"], p=(0.62, 0.3, 0.08))
    person = random_person(rng)
    if rng.random() < (0.15 if sensor == "cfar" else 0.6):
        radar = PRESETS[
            rng.choice(["infineon-gesture", "sun2020", "stadelmayer2021", "dreamhat"], p=(0.55, 0.15, 0.1, 0.2))
        ]
    else:
        radar = random_radar(rng, reach_m=min(person.distance_m + rng.uniform(0.1, 0.6), 1.2), fastest_hz=55)
    person = replace(person, distance_m=min(person.distance_m, 0.75 * radar.max_range_m))
    if sensor == "cfar" and rng.random() < 0.5:
        radar = replace(radar, frame_period_s=max(rng.uniform(0.05, 0.11), radar.frame_period_s))
    if sensor == "raw" and rng.random() < 0.08:
        radar = (without(radar, 1), without(radar, 1), without(radar, 0), without(without(radar, 0), 0))[
            rng.integers(4)
        ]
    has_z = sensor == "raw" or rng.random() < (0.5 if sensor == "cfar" else 0.8)

    session_seed = rng.integers(2**32, size=3).tolist()
    recording: Recording
    labels: tuple[Label, ...]
    if not gesturing and rng.random() < 0.12:
        recording, labels = simulate_walkers(25, radar=radar, seed=session_seed, near_m=0.35, far_m=1.2), ()
    else:
        names = _script(rng, (radar.sees[0], radar.sees[1] and has_z)) if gesturing else []
        everyday = rng.choice([0, 0.15, 0.4]) if names else 1
        session = simulate(
            names, radar=radar, person=person, seed=session_seed, duration_s=0 if names else 35, everyday=everyday
        )
        recording, labels = session.recording, session.labels
    if sensor != "raw":
        recording = as_point_sensor(recording, rng, has_z=has_z, tracker=sensor == "tracker")
    return encode(recording, labels, "", view)


def _script(rng: np.random.Generator, sees: tuple[bool, bool]) -> list[str]:
    """People seldom make gestures that their sensor cannot tell, and often repeat one."""
    odds = np.array([2.0 if name in DEFAULT_GESTURES else 1.0 for name in GESTURES])
    odds[0] *= 1.3  # pushes come in the most styles
    odds *= [1 if all(np.less_equal(gesture.needs, sees)) else 0.15 for gesture in GESTURES.values()]
    names = rng.choice(list(GESTURES), 9, p=odds / odds.sum())
    return [str(name) for name in names for _ in range(rng.choice([1, 2, 3], p=(0.82, 0.12, 0.06)))]


def room_radar(rng: np.random.Generator) -> Radar:
    """Settings like those of TI's demo firmware for a room."""
    return replace(
        PRESETS["infineon-gesture"],
        bandwidth_hz=rng.uniform(2.5e9, 4e9),
        samples=128,
        chirps=16,
        chirp_period_s=rng.uniform(350e-6, 550e-6),
        frame_period_s=0.1,
        complex_samples=True,
    )


def room_walkers(seed: int | list[int], duration_s: float) -> Recording:
    """People walking about a room, as a point sensor reports them."""
    rng = np.random.default_rng(seed)
    near_m = rng.uniform(0.6, 2.2)
    raw = simulate_walkers(
        duration_s,
        radar=room_radar(rng),
        seed=int(rng.integers(2**32)),
        near_m=near_m,
        far_m=near_m + rng.uniform(0.5, 2),
    )
    return as_point_sensor(raw, rng)


def room_everyday(rng: np.random.Generator, view: View) -> Take:
    return encode(room_walkers(int(rng.integers(2**32, 2**62)), 30), (), "", view)


def room_life(rng: np.random.Generator, view: View) -> Take:
    """Walkers, or someone across the room making arm gestures."""
    if rng.random() < 0.25:
        return room_everyday(rng, view)
    person = replace(random_person(rng, stance="standing", distance_m=rng.uniform(0.7, 2.5)), pitch_rad=0, side=1)
    names, seed = rng.choice(list(ARM_GESTURES), 14).tolist(), rng.integers(2**32, size=3).tolist()
    session = simulate(names, radar=room_radar(rng), person=person, seed=seed, known=ARM_GESTURES)
    return encode(as_point_sensor(session.recording, rng), session.labels, "", view)
