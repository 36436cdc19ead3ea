"""Physical changes to a stretch of points: another body, place, tempo or sensor."""

import math
from dataclasses import dataclass

import numpy as np

from radargest.dsp.features import wrap_sine
from radargest.dsp.jit import kernel
from radargest.points import RANGE_M, SIN_AZIMUTH, SIN_ELEVATION, SNR_DB, VELOCITY_M_S, Floats


@dataclass(frozen=True, kw_only=True)
class Variation:
    """How far to go. Spreads are standard deviations, of the logarithm where they scale something."""

    tempo: float = 0.0
    size: float = 0.0
    stretch: float = 0.0
    """Size along each axis on its own, and shear between them."""
    distance: float = 0.0
    aim: float = 0.05
    """Shift of the direction sines."""
    phase_error: float = 0.05
    """The chance of any shift at all, from an uncalibrated array."""
    raw_phase_error: float = 0.3
    """The same for raw takes, whose angles are phases."""
    jitter_m: float = 0.0
    wander: float = 0.0
    """Slow bending of the path, as a share of the range."""
    thinning: float = 0.2
    """The largest share of points to lose."""
    fading: float = 0.15
    """The chance that weak reflectors fade out, as they do for a smaller person or a duller sensor."""


def vary(
    points: Floats, how: Variation, tempo: float, raw: bool, sees: tuple[bool, bool], rng: np.random.Generator
) -> None:
    """Change float32 `[step, slot, 5]` in place."""
    normal, chance = rng.standard_normal(14), rng.random(7)
    shape = math.exp(how.size * normal[0]) * (np.eye(3) + how.stretch * normal[1:10].reshape(3, 3) * _SHEAR)
    aim = how.aim * normal[10:12]
    aim += np.where(chance[:2] < (how.raw_phase_error if raw else how.phase_error), 2 * chance[2:4] - 1, 0)
    strengths_db = points[points[..., RANGE_M] > 0, SNR_DB] if chance[4] < how.fading else ()
    weakest_db = (
        np.sort(strengths_db)[int(0.85 * chance[4] / how.fading * len(strengths_db))] if len(strengths_db) else -np.inf
    )
    loss = how.thinning * max(0.0, 2 * chance[5] - 1)
    phases = np.arange(len(points))[:, None] * rng.uniform(0.1, 0.6, 3) + rng.uniform(0, 7, 3)
    _vary(
        points,
        shape,
        math.exp(how.distance * normal[12]),
        aim,
        np.sin(phases) * (how.wander * rng.standard_normal(3)),
        tempo * math.exp(0.06 * normal[13]),
        how.jitter_m * chance[6],
        float(weakest_db),
        loss,
        sees,
        rng.random((*points.shape[:2], 5), np.float32),
    )


_SHEAR = np.array([[1, 0.5, 0.5], [0.5, 1, 0.6], [0.5, 0.6, 1]])


@kernel
def _vary(
    points: Floats,
    shape: Floats,
    distance: float,
    aim: Floats,
    wander: Floats,
    speed: float,
    jitter_m: float,
    weakest_db: float,
    loss: float,
    sees: tuple[bool, bool],
    noise: Floats,
) -> None:
    """Reshape the motion about its centre, in metres along and across the line of sight, then move that centre."""
    centre_m, centre_u, centre_w, total = 0.0, 0.0, 0.0, 1e-9
    for f in range(len(points)):
        best = points[f, 0]
        centre_m, centre_u, centre_w = centre_m + best[0], centre_u + best[2], centre_w + best[3]
        total += best[0] > 0
    centre_m, centre_u, centre_w = centre_m / total, centre_u / total, centre_w / total
    for f in range(len(points)):
        frame, kept = points[f], 0
        for k in range(len(frame)):
            range_m, velocity_m_s, snr_db, dice = (
                frame[k, RANGE_M],
                frame[k, VELOCITY_M_S],
                frame[k, SNR_DB],
                noise[f, k],
            )
            if range_m == 0:
                break
            if dice[4] < loss or snr_db < weakest_db:
                continue
            along = range_m - centre_m + centre_m * wander[f, 0] + jitter_m * (dice[0] - 0.5)
            right = range_m * (frame[k, SIN_AZIMUTH] - centre_u + wander[f, 1]) + 3 * jitter_m * (dice[1] - 0.5)
            up = range_m * (frame[k, SIN_ELEVATION] - centre_w + wander[f, 2]) + 3 * jitter_m * (dice[2] - 0.5)
            moved_m = max(0.05, centre_m * distance + shape[0, 0] * along + shape[0, 1] * right + shape[0, 2] * up)
            u = centre_u + aim[0] + (shape[1, 0] * along + shape[1, 1] * right + shape[1, 2] * up) / moved_m
            w = centre_w + aim[1] + (shape[2, 0] * along + shape[2, 1] * right + shape[2, 2] * up) / moved_m
            frame[kept, RANGE_M], frame[kept, VELOCITY_M_S] = moved_m, velocity_m_s * speed * shape[0, 0]
            frame[kept, SIN_AZIMUTH] = wrap_sine(u) * sees[0]
            frame[kept, SIN_ELEVATION] = wrap_sine(w) * sees[1]
            frame[kept, SNR_DB] = snr_db + 3 * (dice[3] - 0.5) * (snr_db != 0)
            kept += 1
        frame[kept:] = 0
