"""The two layouts of a point, which is what every radar's output becomes.

A *cloud* is what point sensors and files hold: `[point, 5]` of x_m, y_m, z_m, velocity_m_s, snr_db.

*Points* are what models see: `[..., slot, 5]` in the columns below, best first. A range of 0 marks an empty slot.
Directions are sines (x / range and z / range) because those are linear in the phases that a radar measures.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

RANGE_M, VELOCITY_M_S, SIN_AZIMUTH, SIN_ELEVATION, SNR_DB = range(5)

MIN_RANGE_M = 0.05
"""Anything nearer is the transmitter's leakage."""
NEAR_M = 0.15
"""Where points are favoured for being near, any nearer than this count as equally near."""

MAX_RANGE_M = 30.0
MAX_SPEED_M_S = 50.0
"""No indoor radar measures a point beyond either of these, so such a point is corrupt."""


def possible(cloud: Floats) -> Bools:
    """Which rows of a cloud `[point, 5]` a radar could have measured."""
    with np.errstate(over="ignore"):
        near = np.einsum("pa,pa->p", cloud[:, :3], cloud[:, :3]) <= MAX_RANGE_M**2
    mask: Bools = near & (np.abs(cloud[:, 3]) <= MAX_SPEED_M_S) & np.isfinite(cloud[:, 4])
    return mask


def to_cloud(points: Floats) -> Floats:
    """Points `[..., 5]` in the cloud layout. Directions past the horizon are drawn back onto it."""
    range_m, sines = points[..., RANGE_M], points[..., [SIN_AZIMUTH, SIN_ELEVATION]]
    length = np.linalg.norm(sines, axis=-1)
    x, z = np.moveaxis(sines / np.maximum(length, 1)[..., None], -1, 0)
    y = np.sqrt(np.maximum(1 - length**2, 0))
    return np.stack([x * range_m, y * range_m, z * range_m, points[..., VELOCITY_M_S], points[..., SNR_DB]], axis=-1)
