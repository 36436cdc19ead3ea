"""What people do near a sensor when they are not gesturing. Each activity starts from wherever the hand is."""

from collections.abc import Callable

import numpy as np

from radargest.points import Floats
from radargest.simulation.actor import Actor, Hand
from radargest.simulation.motion import length, unit


def _at(actor: Actor, hand: Hand, out_m: float, ahead_m: float, up_m: float) -> Floats:
    """A place measured from the neck; `out_m` is towards this hand's own side."""
    place_m: Floats = actor.neck_m + actor.person.size * np.array([hand.side * out_m, ahead_m, up_m])
    return place_m


def _travel(actor: Actor, hand: Hand, goal_m: Floats) -> None:
    goal_m = actor.clear_of_sensor(goal_m)
    here_m = hand.position_m.goal
    duration_s = (0.45 + 0.9 * float(length(goal_m - here_m))) * actor.rng.uniform(0.8, 1.5)
    middle_m = (here_m + goal_m) / 2
    hand.pose(unit(hand.relaxed + actor.scatter(0.6)), actor.scatter(0.3), actor.rng.random(), duration_s)
    hand.go(goal_m, duration_s, actor.clear_of_sensor(middle_m + actor.scatter(0.03)) - middle_m, overlap=0.1)


def _jiggle(actor: Actor, hand: Hand, size_m: Floats, step_s: float, duration_s: float) -> None:
    centre_m = hand.position_m.goal
    for _ in range(max(1, round(duration_s / step_s))):
        goal_m = centre_m + size_m * actor.rng.uniform(-1, 1, 3)
        hand.go(goal_m, step_s * actor.rng.uniform(0.9, 1.5), overlap=0.2)


def rest(actor: Actor, hand: Hand) -> None:
    _travel(actor, hand, hand.rest_m + actor.scatter(0.04))
    hand.now_s += actor.rng.uniform(0, 2.5)


def fidget(actor: Actor, hand: Hand) -> None:
    _travel(actor, hand, hand.rest_m + actor.scatter(0.07))
    _jiggle(actor, hand, np.abs(actor.scatter(0.04)), actor.rng.uniform(0.25, 0.8), actor.rng.uniform(0.5, 2.5))


def reach(actor: Actor, hand: Hand) -> None:
    """For something on the desk or a shelf, and often on to put it elsewhere."""
    rng = actor.rng
    for _ in range(rng.integers(1, 3)):
        _travel(actor, hand, _at(actor, hand, rng.uniform(0, 0.6), rng.uniform(0.25, 0.65), rng.uniform(-0.55, -0.2)))
        _jiggle(actor, hand, np.full(3, 0.012), 0.3, rng.uniform(0.2, 1))
    _travel(actor, hand, hand.rest_m)


def type_keys(actor: Actor, hand: Hand) -> None:
    rng = actor.rng
    _travel(actor, hand, _at(actor, hand, rng.uniform(0.05, 0.3), rng.uniform(0.25, 0.4), rng.uniform(-0.45, -0.3)))
    hand.fingers.move([0, 0, rng.uniform(0.15, 0.4)], hand.now_s, 0.2)
    _jiggle(actor, hand, np.array([0.02, 0.015, 0.008]), rng.uniform(0.15, 0.3), rng.uniform(1, 4))
    hand.fingers.move([0, 0, 0], hand.now_s, 0.2)


def drink(actor: Actor, hand: Hand) -> None:
    rng = actor.rng
    cup_m = _at(actor, hand, rng.uniform(0.15, 0.45), rng.uniform(0.25, 0.5), rng.uniform(-0.5, -0.3))
    for goal_m, wait_s in (cup_m, 0.4), (_at(actor, hand, 0.03, 0.16, 0.08), 1.5), (cup_m, 0.3):
        _travel(actor, hand, goal_m)
        hand.now_s += wait_s * rng.uniform(0.3, 1.3)


def talk(actor: Actor, hand: Hand) -> None:
    rng = actor.rng
    _travel(actor, hand, _at(actor, hand, rng.uniform(0.1, 0.3), rng.uniform(0.15, 0.3), rng.uniform(-0.35, -0.12)))
    hand.bend.move(hand.bend.goal, hand.now_s, 1.0, actor.scatter(0.5))
    _jiggle(actor, hand, rng.uniform(0.02, 0.08) * np.array([1, 0.6, 1]), rng.uniform(0.25, 0.55), rng.uniform(1, 4))


def scratch(actor: Actor, hand: Hand) -> None:
    """The head, the face or the other arm."""
    rng = actor.rng
    _travel(
        actor, hand, _at(actor, hand, *((0.1, 0.03, 0.25), (0.03, 0.13, 0.12), (-0.18, 0.1, -0.2))[rng.integers(3)])
    )
    _jiggle(actor, hand, np.abs(actor.scatter(0.02)), rng.uniform(0.1, 0.2), rng.uniform(0.3, 1.5))
    _travel(actor, hand, hand.rest_m)


def _move_body(actor: Actor, hand: Hand, route: list[tuple[Floats, float]]) -> None:
    _travel(actor, hand, hand.rest_m)
    for goal_m, duration_s in route:
        actor.torso_m.move(goal_m, hand.now_s, duration_s, actor.scatter(0.04) * min(1, float(length(goal_m)) * 5))
        hand.now_s += duration_s * actor.rng.uniform(0.8, 1.3)


def lean(actor: Actor, hand: Hand) -> None:
    rng = actor.rng
    away_m = np.array([rng.normal(0, 0.1), rng.uniform(-0.25, 0.2), rng.normal(0, 0.03)])
    _move_body(actor, hand, [(away_m, rng.uniform(0.6, 1.5)), (actor.scatter(0.015), rng.uniform(0.6, 1.5))])


def leave_and_sit(actor: Actor, hand: Hand) -> None:
    """Get up, walk off, come back and sit down."""
    rng = actor.rng
    up_m = np.array([0, rng.uniform(-0.15, 0.15), 0 if actor.person.stance == "standing" else rng.uniform(0.3, 0.45)])
    off_m = up_m + np.array([rng.uniform(-1.5, 1.5), -rng.uniform(0.1, 1.2), 0])
    walk_s = (0.7 + float(length(off_m - up_m))) * rng.uniform(0.8, 1.3)
    walk = [(off_m, walk_s), (up_m, walk_s)] if rng.random() < 0.6 else []
    _move_body(actor, hand, [(up_m, rng.uniform(0.8, 1.4)), *walk, (actor.scatter(0.015), rng.uniform(0.7, 1.4))])


Activity = Callable[[Actor, Hand], None]

HAND_ACTIVITIES: tuple[Activity, ...] = (rest, rest, fidget, reach, reach, type_keys, drink, talk, scratch)
"""These suit either hand, so the idle one can go on with them during a gesture."""

ACTIVITIES: tuple[Activity, ...] = (*HAND_ACTIVITIES, lean, leave_and_sit)
