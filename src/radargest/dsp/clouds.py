"""A point sensor's clouds to the points that models see."""

import math

import numpy as np

from radargest.dsp.jit import allocating_kernel, kernel
from radargest.points import MAX_SPEED_M_S, MIN_RANGE_M, NEAR_M, SIN_AZIMUTH, SNR_DB, Floats, Ints
from radargest.radar import PointRadar


def select_points(
    cloud: Floats, offsets: Ints, radar: PointRadar, count: int, *, max_range_m: float, near_bias_db: float
) -> Floats:
    """The `count` most prominent points of each frame, upright: `[frame, count, 5]`.

    Frame i is `cloud[offsets[i] : offsets[i + 1]]`. Impossible points are passed over.
    """
    points = np.zeros((len(offsets) - 1, count, 5), np.float32)
    (xx, xz), (zx, zz) = radar.mounting.matrix
    upright = (xx * radar.has_x, xz * radar.has_z, zx * radar.has_x, zz * radar.has_z)
    cloud, offsets = np.ascontiguousarray(cloud, np.float32), np.ascontiguousarray(offsets, np.int64)
    _select(cloud, offsets, upright, float(max_range_m), float(near_bias_db), points)
    if any(radar.mounting.boresight):
        sines, ahead = points[..., SIN_AZIMUTH:SNR_DB], np.reshape(upright, (2, 2)) @ radar.mounting.boresight
        sines[:] = np.clip(sines - ahead, -1, 1) * (points[..., :1] > 0)
    return points


@kernel
def prominence_db(range_m: float, snr_db: float, near_bias_db: float) -> float:
    """Strength, less `near_bias_db` for each tenfold in range."""
    return snr_db - near_bias_db * math.log(np.float32(max(range_m, NEAR_M))) / math.log(10)


@allocating_kernel
def _select(
    cloud: Floats, offsets: Ints, upright: tuple[float, ...], max_range_m: float, near_bias_db: float, points: Floats
) -> None:
    count = points.shape[1]
    scores = np.empty(count)
    for f in range(len(points)):
        found = 0
        for i in range(offsets[f], offsets[f + 1]):
            x, y, z, velocity_m_s, snr_db = cloud[i, 0], cloud[i, 1], cloud[i, 2], cloud[i, 3], cloud[i, 4]
            range_m = np.sqrt(x * x + y * y + z * z)
            if not (MIN_RANGE_M <= range_m <= max_range_m and abs(velocity_m_s) <= MAX_SPEED_M_S and abs(snr_db) < 1e4):
                continue
            score = prominence_db(range_m, snr_db, near_bias_db)
            if found == count and score <= scores[count - 1]:
                continue
            found = min(found + 1, count)
            k = found - 1
            while k and scores[k - 1] < score:
                scores[k] = scores[k - 1]
                for column in range(5):
                    points[f, k, column] = points[f, k - 1, column]
                k -= 1
            scores[k] = score
            azimuth, elevation = upright[0] * x + upright[1] * z, upright[2] * x + upright[3] * z
            row = (range_m, velocity_m_s, np.float32(azimuth / range_m), np.float32(elevation / range_m), snr_db)
            for column, value in enumerate(row):
                points[f, k, column] = value
