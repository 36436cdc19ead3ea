"""An actor's tracks as reflecting points: torso, two-link arms, palms and fingers.

A reflector's amplitude is its echo in ADC counts at 1 m on a BGT60TR13C with Infineon's gesture settings.
"""

from typing import NamedTuple, Protocol

import numpy as np

from radargest.points import Floats
from radargest.simulation.actor import Actor, Hand
from radargest.simulation.motion import Wobble, length, log_uniform, unit, waves


class Reflectors(NamedTuple):
    position_m: Floats
    """`[time, reflector, 3]` in the room's axes."""
    amplitude: Floats
    """`[time, reflector]`."""


class Mover(Protocol):
    """Anything that reflects, as a function of time."""

    def __call__(self, times_s: Floats, /) -> Reflectors: ...


def join(parts: list[Reflectors]) -> Reflectors:
    return Reflectors(*(np.concatenate(field, axis=1, dtype=np.float32) for field in zip(*parts, strict=True)))


def upright_figure(position_m: Floats, amplitude: Floats) -> Reflectors:
    """An upright body returns most from the parts level with the sensor. The rest it mirrors away."""
    steepness = position_m[..., 2] / length(position_m)
    return Reflectors(position_m, amplitude * (0.2 + np.exp(-5 * steepness**2)))


# Head, chest twice, belly twice and hips, from the neck: right, ahead, up (m), and amplitude.
_TORSO = np.array(
    [
        [0, 0.08, 0.17, 1.2],
        [0.08, 0.1, -0.1, 2.5],
        [-0.08, 0.1, -0.12, 2.5],
        [0.05, 0.11, -0.3, 2.5],
        [-0.06, 0.1, -0.38, 2],
        [0, 0.08, -0.55, 1.5],
    ],
    np.float32,
)

_ABOUT_RIGHT = np.array([[0, 0, 0], [0, 0, -1], [0, 1, 0]], np.float32)

PALM_REFLECTORS = 3
"""A body's first reflectors are the gesturing palm's, which are strong enough to echo twice."""


class Body:
    """The reflectors of an actor."""

    def __init__(self, actor: Actor, rng: np.random.Generator):
        self._actor = actor
        size = actor.person.size
        self._torso_m = (actor.neck_m + size * _TORSO[:, :3] + rng.normal(0, 0.025, (6, 3))).astype(np.float32)
        self._torso_amplitude = _TORSO[:, 3] * np.float32(rng.lognormal(0.6, 0.5)) * rng.lognormal(0, 0.3, 6)
        self._sway = Wobble(rng, log_uniform(rng, 0.002, 0.012), 0.1, 1.0)
        self._breath = Wobble(rng, np.array([0.2, 1, 0.4]) * rng.uniform(0.001, 0.004), 0.2, 0.35)
        self._follow = rng.uniform(0.01, 0.1)
        self._arms = [_Arm(actor.hand, size, rng, fingers=5), _Arm(actor.other_hand, size, rng, fingers=1)]

    def __call__(self, times_s: Floats) -> Reflectors:
        actor = self._actor
        carried_m = actor.torso_m(times_s) + self._sway(times_s)
        arms = [arm(times_s, carried_m) for arm in self._arms]
        pulled_m = self._follow * (arms[0].position_m[:, 0] - carried_m - actor.hand.rest_m.astype(np.float32))
        torso_m = (carried_m + pulled_m + self._breath(times_s))[:, None] + self._torso_m
        body = join([*arms, upright_figure(torso_m, self._torso_amplitude)])
        return Reflectors(body.position_m, body.amplitude * actor.person.reflectivity)


class _Arm:
    def __init__(self, hand: Hand, size: float, rng: np.random.Generator, fingers: int):
        self._hand, self._size = hand, size
        self._tremor = Wobble(rng, rng.uniform(0.0001, 0.0005), 3, 9)
        self._drift = Wobble(rng, rng.uniform(0.001, 0.006), 0.3, 1.5)
        self._elbow_out = np.array([hand.side * rng.uniform(0.1, 1), -0.1, -0.1], np.float32)
        self._wave_hz = rng.uniform(2, 4)
        self._wave_lag = rng.uniform(0, 0.25) * np.arange(fingers)
        self._gloss = rng.uniform(0.3, 2.5)

        # Places in the hand, in metres along the fingers, across them and out of the palm.
        palm = np.array([[0, 0, 0], [0.03, 0.025, 0], [-0.035, -0.02, 0.005]])[: 3 if fingers > 1 else 1]
        tips = np.array([[0.1, 0.025, 0], [0.02, 0.065, 0.02], [0.11, 0.005, 0], [0.1, -0.015, 0], [0.08, -0.035, 0]])
        places = np.vstack([palm, tips[:fingers]])
        self._places_m = (size * places + rng.normal(0, 0.005, places.shape)).astype(np.float32)
        self._palms = len(palm)
        # How each tip moves for a unit of curl, pinch and wave. The index finger and the thumb come first.
        curl = [[0, 0, 0], [0, -0.03, 0.01], *[[-0.08, 0, 0.03]] * 3]
        pinch = [[-0.04, 0.01, 0.055], [0.035, -0.025, 0.03], *[[-0.008, 0, 0.012]] * 3]
        wave = [[-0.008, 0, 0.025], [0, 0, 0.005], *[[-0.008, 0, 0.025]] * 3]
        self._flex_m = size * np.array([curl, pinch, wave], np.float32)[:, :fingers]
        levels = np.r_[np.full(len(palm), 0.95 / len(palm) ** 0.5), np.full(fingers, 0.27)]
        self._hand_amplitude = (levels * rng.lognormal(0, 0.3, len(levels))).astype(np.float32)

        count = 4 if fingers > 1 else 2
        self._along = [((np.arange(n) + rng.random(n)) / n).astype(np.float32)[:, None] for n in (count, count // 2)]
        self._limb_amplitude = 0.25 * rng.lognormal(0, 0.5)

    def __call__(self, times_s: Floats, carried_m: Floats) -> Reflectors:
        hand, link_m = self._hand, 0.32 * self._size
        palm_m = hand.position_m(times_s) + self._tremor(times_s) + self._drift(times_s)
        shoulder_m = (hand.shoulder_m + 0.12 * (palm_m - hand.rest_m)).astype(np.float32)
        span_m = length(palm_m - shoulder_m)[:, None]
        line = (palm_m - shoulder_m) / np.sqrt(span_m**2 + 0.003)
        # Past full reach the shoulder comes along. The soft limit keeps the elbow's speed finite.
        span_m = span_m / (1 + (span_m / (1.95 * link_m)) ** 8) ** 0.125
        palm_m += carried_m
        shoulder_m = palm_m - span_m * line
        # The elbow points down when the arm is held out, back when it hangs, and always somewhat to its own side.
        outward = line @ _ABOUT_RIGHT + self._elbow_out - line * (line @ self._elbow_out)[:, None]
        outward[:, 2] -= 5 * np.exp(-((span_m[:, 0] / 0.18) ** 2))  # and down when the hand is by the shoulder
        outward /= np.sqrt(length(outward) ** 2 + 0.1)[:, None]
        elbow_m = shoulder_m + span_m / 2 * line + np.sqrt(link_m**2 - span_m**2 / 4) * outward

        along = unit(unit(palm_m - elbow_m) + hand.bend(times_s))
        facing = hand.palm(times_s)
        facing = unit(facing - 0.9 * along * np.einsum("ti,ti->t", facing, along)[:, None])
        axes = np.stack([along, hand.side * np.cross(facing, along), facing], axis=1)
        curl, pinch, wave = hand.fingers(times_s).T[:, :, None, None]
        wave = wave * waves(times_s[:, None] * self._wave_hz + self._wave_lag)[..., None]
        places_m = np.tile(self._places_m, (len(times_s), 1, 1))
        places_m[:, self._palms :] += curl * self._flex_m[0] + pinch * self._flex_m[1] + wave * self._flex_m[2]

        # Skin is nearly a mirror at these wavelengths: flat parts flash when they face the sensor.
        squareness = np.einsum("ti,ti->t", facing, unit(palm_m)) ** 2
        flash = 1 + self._gloss * squareness[:, None] ** 3 * (1 - 0.6 * curl[:, 0])
        parts = [Reflectors(palm_m[:, None] + places_m @ axes, self._hand_amplitude * flash)]
        wrist_m = palm_m - 0.06 * along
        for near_m, far_m, shares in (wrist_m, elbow_m, self._along[0]), (elbow_m, shoulder_m, self._along[1]):
            position_m = near_m[:, None] + shares * (far_m - near_m)[:, None]
            end_on = np.einsum("tsi,ti->ts", unit(position_m), unit(far_m - near_m))
            parts.append(Reflectors(position_m, self._limb_amplitude * (1 + 3 * np.exp(-8 * end_on**2))))
        return join(parts)
