"""What else moves in a room: passers-by, someone in the background, a fan."""

import numpy as np

from radargest.points import Floats
from radargest.simulation.body import Reflectors, upright_figure
from radargest.simulation.motion import Track, Wobble, unit, waves

# Right, ahead and above the floor (m); swing with each stride (m); amplitude.
_FIGURE = np.array(
    [
        [0, 0, 1.62, 0, 1.2],
        [0.08, 0.08, 1.35, -0.01, 2.2],
        [-0.08, -0.06, 1.3, 0.01, 2.2],
        [0.05, -0.06, 1.1, 0, 2.2],
        [-0.05, 0.08, 0.95, 0, 2],
        [0.22, 0, 1.15, -0.08, 0.8],
        [0.25, 0.05, 0.85, -0.22, 0.6],
        [-0.22, 0, 1.15, 0.08, 0.8],
        [-0.25, 0.05, 0.85, 0.22, 0.6],
        [0.1, 0, 0.6, 0.14, 1.2],
        [0.1, 0, 0.2, 0.3, 0.8],
        [-0.1, 0, 0.6, -0.14, 1.2],
        [-0.1, 0, 0.2, -0.3, 0.8],
    ],
    np.float32,
)


class Walker:
    """Someone who walks about on the performer's side of the sensor, between `near_m` and `far_m` from it.

    Some walks cross the whole view, some stop in it, and between them the walker stands and shifts about.
    """

    def __init__(
        self, rng: np.random.Generator, duration_s: float, *, near_m: float, far_m: float, longest_stop_s: float = 6
    ):
        def place() -> Floats:
            return np.array([rng.uniform(-1, 1) * (1 + far_m / 2), -rng.uniform(near_m, far_m), 0])

        self._position_m, self._heading, self._stride = Track(place()), Track([1, 0, 0]), Track([0, 0])
        now_s = rng.uniform(0, longest_stop_s / 2)
        while now_s < duration_s:
            goal_m = place()
            way_m = goal_m - self._position_m.goal
            distance_m = float(np.linalg.norm(way_m))
            walk_s = 0.8 + distance_m / rng.uniform(0.4, 1.1)
            self._heading.move(unit(way_m), now_s - 0.3, 0.8, rng.normal(0, 0.3, 3) * [1, 1, 0])
            self._position_m.move(goal_m, now_s, walk_s, [0, -rng.uniform(0, 0.2), 0])
            self._stride.move([self._stride.goal[0] + distance_m / rng.uniform(1, 1.4), 0], now_s, walk_s, [0, 0])
            self._stride.move(self._stride.goal, now_s, walk_s, [0, 1])
            now_s += walk_s + rng.uniform(-0.4, longest_stop_s)
        self._figure = _FIGURE * np.float32(rng.uniform(0.88, 1.12))
        self._figure[:, :3] += rng.normal(0, 0.03, (len(_FIGURE), 3))
        self._figure[:, 2] -= rng.uniform(0.7, 1.4)  # the sensor's height
        self._figure[:, 4] *= rng.lognormal(0, 0.4, len(_FIGURE))
        self._sway = Wobble(rng, rng.uniform(0.003, 0.03), 0.1, 0.8)

    def __call__(self, times_s: Floats) -> Reflectors:
        right, ahead, up, swing, amplitude = self._figure.T
        strides, vigour = self._stride(times_s).T[..., None]
        heading = unit(self._heading(times_s))
        forward_m = ahead + swing * vigour * waves(strides)
        position_m = np.stack(
            [
                forward_m * heading[:, :1] + right * heading[:, 1:2],
                forward_m * heading[:, 1:2] - right * heading[:, :1],
                up + 0.02 * vigour * waves(2 * strides),
            ],
            axis=-1,
        )
        position_m += (self._position_m(times_s) + self._sway(times_s))[:, None]
        return upright_figure(position_m, amplitude)


class Fan:
    """Three blades, somewhere in view but not where the hand goes."""

    def __init__(self, rng: np.random.Generator):
        self._hub_m = np.array(
            [rng.choice([-1, 1]) * rng.uniform(0.45, 1), -rng.uniform(0.3, 1.2), rng.uniform(0, 0.8)]
        )
        self._plane_m = rng.uniform(0.04, 0.15) * np.linalg.qr(rng.normal(size=(3, 3)))[0][:2]
        self._rate_hz = rng.uniform(2, 18)
        self._amplitude = rng.uniform(0.1, 0.8)

    def __call__(self, times_s: Floats) -> Reflectors:
        turns = times_s[:, None, None] * self._rate_hz + np.arange(3)[:, None] / 3 + np.array([0, 0.25])
        return Reflectors(self._hub_m + waves(turns) @ self._plane_m, np.full((len(times_s), 3), self._amplitude))
