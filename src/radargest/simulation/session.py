"""Whole scenes: a person who gestures and gets on with life, in a room, in front of a radar."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from radargest.errors import RadargestError
from radargest.radar import PRESETS, Radar
from radargest.recording import Label, RawRecording
from radargest.simulation.actor import Actor
from radargest.simulation.body import Body, Mover
from radargest.simulation.echo import Echo
from radargest.simulation.everyday import ACTIVITIES, HAND_ACTIVITIES, rest
from radargest.simulation.gestures import GESTURES, Gesture, require_known
from radargest.simulation.people import Person, facing_axes, random_person
from radargest.simulation.performance import perform
from radargest.simulation.room import Fan, Walker


@dataclass(frozen=True)
class Session:
    """A simulated recording, rendered as it is read, with what was really done."""

    recording: RawRecording
    labels: tuple[Label, ...]
    person: Person


def simulate(
    gestures: Sequence[str] = (),
    *,
    radar: Radar | str = "infineon-gesture",
    person: Person | None = None,
    seed: int | Sequence[int] = 0,
    duration_s: float = 0,
    everyday: float = 0.35,
    known: Mapping[str, Gesture] = GESTURES,
) -> Session:
    """Perform `gestures` in order, then carry on with everyday motion until `duration_s`.

    `everyday` is the chance of an everyday activity before each gesture; at 0 nothing else moves in the room either.
    A seed and a person give the same movements on every radar. `known` defines the gestures.

    >>> simulate(["push"]).labels[0].gesture
    'push'
    """
    if isinstance(radar, str) and radar not in PRESETS:
        raise RadargestError(f"there is no preset {radar!r}; choose from {', '.join(PRESETS)}, or give a Radar")
    radar = PRESETS[radar] if isinstance(radar, str) else radar
    gestures = [gestures] if isinstance(gestures, str) else gestures
    require_known(gestures, known)
    rng = np.random.default_rng(seed)
    actor = Actor(person or random_person(rng, radar=radar), rng)
    hand, labels = actor.hand, list[Label]()
    hand.now_s = rng.uniform(0.2, 1)
    for name, following in zip(gestures, [*gestures[1:], None], strict=False):
        stayed = bool(labels) and np.linalg.norm(hand.position_m.goal - hand.rest_m) > 0.15
        while rng.random() < everyday * (0.3 if stayed else 1):
            ACTIVITIES[rng.integers(len(ACTIVITIES))](actor, hand)
        again = name == following and known[name].manner != "place"
        in_a_hurry = (
            stayed and labels[-1].gesture == name and hand.now_s < labels[-1].end_s + 0.4 and rng.random() < 0.6
        )
        start_s = hand.now_s + rng.uniform(0.3, 0.6) if in_a_hurry and known[name].manner == "sweep" else None
        labels.append(
            perform(
                actor,
                name,
                start_s=start_s,
                known=known,
                stay=following is not None and rng.random() < (0.7 if again else 0.12),
            )
        )
        hand.now_s += rng.uniform(0, 0.15) if again else rng.exponential(0.45)
    while hand.now_s < duration_s:
        (ACTIVITIES[rng.integers(len(ACTIVITIES))] if everyday else rest)(actor, hand)
    end_s = max(duration_s, hand.now_s + 0.7 if labels else 0)
    return Session(render(actor, radar, end_s, busy=everyday > 0), tuple(labels), actor.person)


def render(actor: Actor, radar: Radar, duration_s: float, *, busy: bool = False) -> RawRecording:
    """What `radar` records of an actor. A `busy` room may hold other movers, and the idle hand may be at work."""
    rng, idle = actor.rng, actor.other_hand
    movers: list[Mover] = [Body(actor, rng)]
    if busy:
        while idle.now_s < duration_s and actor.person.restlessness > 0.5:
            HAND_ACTIVITIES[rng.integers(len(HAND_ACTIVITIES))](actor, idle)
            idle.now_s += rng.exponential(12 * (1.1 - actor.person.restlessness))
        behind_m = -actor.neck_m[1]
        if rng.random() < 0.3:
            movers.append(Walker(rng, duration_s, near_m=behind_m + 0.35, far_m=behind_m + 1.2))
        if rng.random() < 0.15:
            movers.append(Fan(rng))
    times_s = np.arange(max(1, round(duration_s / radar.frame_period_s))) * radar.frame_period_s
    return RawRecording(radar, times_s, Echo(radar, times_s, movers, actor.board_axes, rng))


def simulate_walkers(
    duration_s: float, *, radar: Radar, seed: int | Sequence[int], near_m: float = 0.5, far_m: float = 1.5
) -> RawRecording:
    """A room with no performer, where one or two people walk about between `near_m` and `far_m` from the sensor."""
    rng = np.random.default_rng(seed)
    movers = [Walker(rng, duration_s, near_m=near_m, far_m=far_m, longest_stop_s=2) for _ in range(rng.integers(1, 3))]
    times_s = np.arange(round(duration_s / radar.frame_period_s)) * radar.frame_period_s
    return RawRecording(radar, times_s, Echo(radar, times_s, movers, facing_axes(rng.uniform(-0.1, 0.4)), rng))
