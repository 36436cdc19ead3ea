"""Turns a gesture's definition into one person's movement: approach, stroke, hold and return."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import CubicSpline

from radargest.points import Floats
from radargest.recording import Label
from radargest.simulation.actor import Actor
from radargest.simulation.gestures import GESTURES, Gesture
from radargest.simulation.motion import length, unit
from radargest.simulation.people import facing_axes


@dataclass(frozen=True)
class _Take:
    """One performance, laid out in the room."""

    legs_m: list[Floats]
    spot_m: Floats
    axes: Floats
    duration_s: float
    flick: float


def perform(
    actor: Actor,
    name: str,
    *,
    stay: bool = False,
    start_s: float | None = None,
    known: Mapping[str, Gesture] = GESTURES,
) -> Label:
    """Do a gesture from wherever the hand is. With `stay` the hand does not go back to rest.

    `start_s` fixes when the stroke begins, however much the approach must hurry.
    """
    gesture, hand = known[name], actor.hand
    take, free_s = _lay_out(actor, gesture), hand.now_s
    _approach(actor, gesture, take, start_s)
    label = Label(name, hand.now_s, hand.now_s + take.duration_s)
    _stroke(actor, gesture, take)
    _leave(actor, gesture, take, stay)
    hand.now_s = max(hand.now_s, label.end_s)
    if gesture.both_hands:
        twin = copy.copy(actor)
        twin.hand = actor.other_hand
        twin.hand.now_s = free_s
        mirrored = replace(take, legs_m=[leg * [-1, 1, 1] + [2 * actor.neck_m[0], 0, 0] for leg in take.legs_m])
        _approach(twin, gesture, mirrored, label.start_s)
        _stroke(twin, gesture, mirrored)
        _leave(twin, gesture, mirrored, stay=False)
    return label


def _lay_out(actor: Actor, gesture: Gesture) -> _Take:
    person, rng, hand = actor.person, actor.rng, actor.hand
    error = 0.3 + 0.7 * person.sloppiness
    # People gesture partly in the sensor's plane and partly in their own upright or level one.
    own_pitch_rad = np.pi / 2 * (person.pitch_rad > 0.7)
    pitch_rad = (
        person.pitch_rad + rng.uniform(0, 0.6) * (own_pitch_rad - person.pitch_rad) + rng.normal(0, 0.17 * error)
    )
    axes = facing_axes(pitch_rad, rng.normal(0, 0.25 * error), actor.slant_rad + rng.normal(0, 0.14 * error))
    distance_m = float(length(actor.spot_m))
    leeway_m = min(distance_m, 0.6)
    spot_m = actor.spot_m * np.exp(rng.normal(0, 0.18 * error * leeway_m / distance_m))
    spot_m = spot_m + actor.scatter(error * (0.008 + 0.07 * leeway_m))

    share = actor.vary(person.amplitude)
    size_m = gesture.size_m[0] + share * (gesture.size_m[1] - gesture.size_m[0])
    quickness = 0.7 * actor.vary(person.pace) + 0.3 * (1 - share)
    duration_s = gesture.duration_s[1] + quickness * (gesture.duration_s[0] - gesture.duration_s[1])
    if gesture.manner != "place":  # now and then hurried, or drawn out
        duration_s *= rng.choice([1, 0.6, 1.5], p=(1 - 0.2 * error, 0.1 * error, 0.1 * error))
    flick = actor.vary(person.flick) if gesture.manner == "sweep" else 0.3
    legs = [np.array(leg, float) for leg in gesture.legs]
    if np.ptp(np.concatenate(legs)[:, 2]) > 0.5:
        room_m = (hand.shoulder_m - spot_m) @ axes[2] - 0.1 if person.stance != "over" else 1.05 - distance_m
        size_m = min(size_m, max(room_m, 0.2))
        if rng.random() < 0.35:  # past the sensor rather than at it, as one does to avoid hitting it
            aside = np.array([rng.normal(0, 0.17), rng.normal(0, 0.05), 0])
            spot_m = spot_m + aside @ axes
            legs[0] -= legs[0][:, 2:] * aside * rng.random() / size_m
        legs[0] = np.array([legs[0][0], legs[0].mean(axis=0) + rng.normal(0, 0.06 * error, 3), legs[0][-1]])
    else:
        size_m *= (0.8 + 0.6 * min(distance_m, 1)) * (1 - 0.4 * flick)

    if gesture.manner == "sweep":
        start, end = legs[0]
        along = np.linspace(0, 1, 5)[:, None]
        middle = 0.5 + np.clip(rng.normal(0, 0.2 * error), -0.35, 0.35)
        depth = min(actor.vary(person.arc, -0.05, 0.9), 0.3 / size_m)
        bulge = (2 * (along - 0.5)) ** 2 * np.array([*rng.normal(0, 0.12 * error, 2), depth])
        legs = [start + (end - start) * (along + 0.5 - middle) + bulge]
        if abs(end[0]) and person.stance != "over":
            legs[0][:, 1] -= rng.uniform(0, 0.3) * (2 * (along[:, 0] - 0.5)) ** 2  # a forearm swings about its elbow
    elif np.allclose(legs[0][0], legs[0][-1]) and len(legs[0]) > 2:
        legs = [np.roll(legs[0][:-1], rng.integers(len(legs[0]) - 1), axis=0)]  # a loop may begin anywhere
        legs = [np.vstack([legs[0], legs[0][:1]])]
    warp = np.eye(3) + rng.normal(0, 0.08 * error, (3, 3))
    legs_m = [spot_m + size_m * leg @ warp @ axes for leg in legs]

    here_m = hand.position_m.goal
    ahead_m = (here_m - spot_m) @ axes[2]
    if gesture.manner == "thrust" and ahead_m > max(0.15, 0.55 * length(here_m - spot_m)) and rng.random() < 0.5:
        lift_m = (spot_m - here_m) + ahead_m * axes[2]  # straight from where it is, lining up on the way
        legs_m = [np.array([here_m, (here_m + spot_m) / 2 + rng.uniform(0, 0.35) * lift_m, spot_m])]
        duration_s *= 0.8 + 0.7 * float(length(here_m - spot_m))
    clearance_m = min(float((leg @ actor.sensor_axes[2]).min()) for leg in legs_m)
    legs_m = [leg + max(0, 0.07 - clearance_m) * actor.sensor_axes[2] for leg in legs_m]
    return _Take(legs_m, spot_m, axes, duration_s, flick)


def _detour(actor: Actor, take: _Take, start_m: Floats, end_m: Floats) -> Floats:
    """Between gestures the hand keeps back from the sensor, the more so if it has to cross in front of it."""
    first, last = (take.axes[:2] @ (point - take.spot_m) for point in (start_m, end_m))
    crossing = min(1.0, max(0.0, float(-first @ last)) ** 0.5 / 0.1)
    back = unit(actor.hand.shoulder_m - [0, 0, 0.2] - take.spot_m + 0.1 * take.axes[2])
    gone_m = max(0.0, float(((start_m + end_m) / 2 - take.spot_m) @ back))
    size_m = max(0.0, crossing * actor.rng.uniform(0.12, 0.4) - gone_m) + actor.rng.uniform(0, 0.06)
    detour_m: Floats = size_m * back + actor.scatter(0.02)
    return detour_m


def _travel_s(actor: Actor, way_m: float, fluency: float) -> float:
    """Getting there and back is at the easy pace of a reach, and brisk only when it flows with the stroke."""
    ease = min(1.0, max(0.0, 2.5 - 3 * fluency))
    return (0.3 + 0.6 * way_m + ease * (0.1 + 0.45 * way_m)) * actor.vary(actor.person.pace, 1.3, 0.75)


def _approach(actor: Actor, gesture: Gesture, take: _Take, start_s: float | None) -> None:
    person, rng, hand = actor.person, actor.rng, actor.hand
    here_m, goal_m = hand.position_m.goal, take.legs_m[0][0]
    way_m = float(length(goal_m - here_m))
    fluency = actor.vary(person.fluency)
    duration_s = _travel_s(actor, way_m, fluency if gesture.manner == "sweep" else 0)
    detour_m = _detour(actor, take, here_m, goal_m)
    wait_s = (0.6 - fluency) * 0.7 if fluency < 0.6 else (0.6 - fluency) * 1.3 * min(duration_s, take.duration_s)
    if gesture.manner == "place":
        # The hand is brought in with care, and from the side or from below rather than head-on.
        duration_s += 0.15
        closing_m = max(0.0, float((here_m - goal_m) @ take.axes[2]))
        aside = unit(np.array([hand.side * rng.uniform(0, 1), -rng.uniform(0.3, 1), 0]) @ take.axes)
        detour_m = closing_m * (rng.uniform(0.25, 0.45) * aside - rng.uniform(0.1, 0.25) * take.axes[2])
        wait_s = max(wait_s, 0) + rng.uniform(0.05, 0.35)
    if way_m < 0.01:
        duration_s, wait_s, detour_m = 0.1, 0.0, 0 * detour_m
    if start_s is not None:
        duration_s = min(duration_s, max(0.2, start_s - hand.now_s - min(wait_s, 0)))
        hand.now_s = max(hand.now_s, start_s - duration_s - wait_s)

    heading = unit(take.legs_m[-1][-1] - goal_m)
    palm, bend = -take.axes[2], rng.uniform(0.3, 2) * take.axes[1]
    if gesture.manner == "sweep":
        edge_on = actor.vary(person.edge_on)
        palm, bend = (1 - edge_on) * palm + edge_on * heading, (1 - edge_on) * bend - 1.5 * take.flick * heading
    curl = float(gesture.fingers in ("point", "pinch") and rng.random() < 0.6)
    hand.pose(unit(palm + actor.scatter(0.2)), bend, curl, max(duration_s, 0.3))
    hand.position_m.move(goal_m, hand.now_s, duration_s, detour_m, rng.uniform(0.8, 1.1))
    hand.now_s = hand.now_s + duration_s + wait_s if start_s is None else start_s


def _stroke(actor: Actor, gesture: Gesture, take: _Take) -> None:
    rng, hand = actor.rng, actor.hand
    start_s, duration_s = hand.now_s, take.duration_s
    shares = np.array([length(np.diff(leg, axis=0)).sum() + 0.05 for leg in take.legs_m]) ** 0.5
    pause_s = actor.vary(actor.person.fluency, 0.1, -0.06) * duration_s
    legs_s = shares / shares.sum() * (duration_s - pause_s * (len(shares) - 1))
    for leg_m, leg_s in zip(take.legs_m, legs_s, strict=True):
        spline = CubicSpline(np.linspace(0, 1, len(leg_m)), leg_m)
        hand.position_m.follow(lambda s, spline=spline: spline(s[:, 0]), hand.now_s, leg_s, rng.uniform(0.8, 1.35))  # type: ignore[misc]
        hand.now_s += leg_s + pause_s
    hand.now_s = start_s + duration_s

    heading = unit(take.legs_m[-1][-1] - take.legs_m[0][0])
    if gesture.manner == "sweep":
        hand.bend.move(hand.bend.goal + 3 * take.flick * heading, start_s, duration_s)
    elif gesture.fingers == "pinch":
        hand.fingers.move(hand.fingers.goal, start_s, duration_s, [0, rng.uniform(0.75, 1.15), 0])
    elif gesture.fingers == "wave":
        waving = np.array([0, 0, rng.uniform(0.7, 1.2)])
        hand.fingers.move(hand.fingers.goal + waving, start_s, 0.15)
        hand.fingers.move(hand.fingers.goal - waving, hand.now_s - 0.15, 0.15)


def _leave(actor: Actor, gesture: Gesture, take: _Take, stay: bool) -> None:
    person, rng, hand = actor.person, actor.rng, actor.hand
    here_m, goal_m = hand.position_m.goal, hand.rest_m + actor.scatter(0.03)
    fluency = actor.vary(person.fluency)
    wait_s = (0.5 - fluency) * 0.6 if fluency < 0.5 else (0.5 - fluency) * 0.9 * min(take.duration_s, 0.6)
    if gesture.manner == "place":
        wait_s, fluency = max(wait_s, 0) + rng.uniform(0.05, 0.3), 0
    elif gesture.manner == "thrust":
        holding = actor.vary(person.holding)
        wait_s, fluency = max(-0.08, 1.4 * holding - 0.65), 1 - holding
        if stay or rng.random() < 0.4:  # back the way it came
            hand.now_s += wait_s
            hand.go(
                take.legs_m[0][0] + actor.scatter(0.02),
                take.duration_s * (rng.uniform(0.85, 1.3) + holding),
                overlap=0.25,
            )
            here_m, wait_s, fluency = hand.position_m.goal, 0, 0
    if stay:
        hand.now_s += max(wait_s, 0)
        return
    hand.now_s += wait_s
    if wait_s > 0.1 and person.stance != "over" and rng.random() < (0.6 if gesture.manner == "thrust" else 0.25):
        here_m = _sink(actor, take)
    duration_s = _travel_s(actor, float(length(goal_m - here_m)), fluency) * rng.uniform(1, 1.25)
    hand.pose(hand.relaxed, 0, 0, duration_s)
    hand.go(goal_m, duration_s, _detour(actor, take, here_m, goal_m), overlap=0.2)


def _sink(actor: Actor, take: _Take) -> Floats:
    """A hand that was held out droops from the wrist, and drops before it draws back. Gives where to."""
    rng, hand = actor.rng, actor.hand
    duration_s = rng.uniform(0.6, 1.3)
    way_m = np.array([rng.normal(0, 0.03), -rng.uniform(0.08, 0.25), rng.uniform(0, 0.12)]) @ take.axes
    hand.pose(hand.relaxed, 0, 0, duration_s * rng.uniform(0.5, 1))
    hand.go(hand.position_m.goal + way_m, duration_s, overlap=0.5)
    return hand.position_m.goal
