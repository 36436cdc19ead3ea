"""Raw frames to time series, with no FFT: Stadelmayer et al. 2021.

One dot product with a complex sinc filter makes each chirp a single complex number. Its phase from chirp to chirp is
the motion in range, and from antenna to antenna the direction.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radargest.dsp.jit import inlined_kernel, kernel
from radargest.dsp.rows import FEATURES, PEAK_RANGE_M, PEAK_SNR_DB, RowEncoder
from radargest.dsp.spectrum import antenna_pairs, phases_to_sines
from radargest.errors import RadargestError
from radargest.points import Floats, Ints
from radargest.radar import Radar

ALL_RANGES = (0.0, math.inf)
MAX_MAGNITUDE = 6e4
"""Fits float16, in which features are cached."""

# atan(x) / x on [0, 1] as a polynomial in x^2, highest power first, to 2e-5 rad.
_ATAN = (0.0208351, -0.0851330, 0.1801410, -0.3302995, 0.9998660)


def sinc_filter(samples: int, centre: float, bandwidth: float) -> NDArray[np.complex128]:
    """w[m] b sinc(b m) exp(j 2 pi fc m), with m centred on the chirp and w a Hann window. In cycles per sample."""
    m = np.arange(samples) - samples // 2
    window = np.cos(np.pi * m / samples) ** 2
    return np.asarray(window * bandwidth * np.sinc(bandwidth * m) * np.exp(2j * np.pi * centre * m))


def passband(radar: Radar, field_of_view_m: tuple[float, float] = ALL_RANGES) -> tuple[float, float]:
    """The centre and bandwidth that pass the ranges between near and far. All ranges give the paper's values:

    >>> from radargest import PRESETS
    >>> passband(PRESETS["stadelmayer2021"])
    (0.25, 0.5)
    """
    near_m, far_m = field_of_view_m
    if not 0 <= near_m < min(far_m, radar.max_range_m):
        raise RadargestError(
            f"the field of view cannot be {near_m:g} to {far_m:g} m; give near, then far, "
            f"within this radar's 0 to {radar.max_range_m:.2f} m"
        )
    low, high = (min(m, radar.max_range_m) / (radar.range_bin_m * radar.samples) for m in field_of_view_m)
    return (low + high) / 2, high - low


class SeriesEncoder(RowEncoder):
    """Gives `[..., 4, chirp]`: velocity in m/s, the sines of azimuth and elevation, and magnitude over noise.

    `accumulate` makes the paper's series of these. Frames must come in order: the velocity at a frame's first chirp is
    interpolated across the gap from the frame before. There is no absolute range, so a row's peak is said to be at 1 m.
    """

    def __init__(self, radar: Radar, *, field_of_view_m: tuple[float, float] = ALL_RANGES):
        rx, chirps, samples = radar.shape
        if chirps < 3 or samples < 8:
            raise RadargestError(f"a time series needs 3 chirps of 8 samples or more, not {chirps} of {samples}")
        # Noise is read from the farthest ranges, in what changes too fast from chirp to chirp to be motion.
        farthest = (1 if radar.complex_samples else 0.5) - 2 / samples
        filters = [sinc_filter(samples, *band).conj() for band in (passband(radar, field_of_view_m), (farthest, 1e-3))]
        signal, quiet = ((h - h.mean()) / np.linalg.norm(h - h.mean()) for h in filters)  # removes the fast-time mean
        weights = np.array([signal.conj(), 1j * signal.conj(), quiet.conj()], np.complex64)
        antennas = np.zeros((rx, 2))
        antennas[:, 0], antennas[:, 1] = radar.antenna_signs or 1, radar.antenna_delays_s or 0
        antennas[:, 1] /= radar.chirp_period_s
        # One array, since each argument adds to the cost of a call: see `_series`.
        constants = np.r_[phases_to_sines(radar).ravel(), radar.max_speed_m_s / np.pi, np.nan, antennas.ravel()]
        super().__init__(
            radar,
            (4, chirps),
            _complex_series if radar.complex_samples else _series,
            weights.view(np.float32) if radar.complex_samples else weights.real.copy(),
            antenna_pairs(radar),
            constants,
            np.zeros((3 * rx + 9, chirps), np.float32),
        )


def accumulate(features: Floats, chirp_period_s: float) -> Floats:
    """`[..., frame, 4, chirp]` to the paper's `[..., 4, frame x chirp]`.

    They are relative range in metres, accumulated azimuth and elevation, whose slope is the sine, and magnitude.
    """
    series = np.array(np.moveaxis(features, -2, -3), np.float32, order="C").reshape(*features.shape[:-3], 4, -1)
    series[..., 0, :] *= chirp_period_s
    series[..., :3, :] = series[..., :3, :].cumsum(axis=-1)
    return series


_PER_RADIAN, _LAST_VELOCITY, _ANTENNAS = 6, 7, 8


def _complex_series(frames: NDArray[np.complex64], *rest: Any) -> None:
    """A complex chirp is a real one of twice the length."""
    _series(frames.view(np.float32), *rest)


@inlined_kernel
def _angle(y: np.float32, x: np.float32) -> np.float32:
    """atan2 with no call in it, so that a loop over it vectorises."""
    ratio = min(abs(x), abs(y)) / (max(abs(x), abs(y)) + np.float32(1e-36))
    square = ratio * ratio
    angle = np.float32(_ATAN[0]) * square + np.float32(_ATAN[1])
    angle = angle * square + np.float32(_ATAN[2])
    angle = angle * square + np.float32(_ATAN[3])
    angle = (angle * square + np.float32(_ATAN[4])) * ratio
    angle = np.float32(np.pi / 2) - angle if abs(y) > abs(x) else angle
    angle = np.float32(np.pi) - angle if x < 0 else angle
    return np.float32(-angle if y < 0 else angle)


@kernel
def _series(frames: NDArray[Any], rows: Floats, weights: Floats, pairs: Ints, constants: Floats, work: Floats) -> None:
    """`constants`: `phases_to_sines`, m/s per radian, the last velocity, and each antenna's sign and delay in chirps.

    `work` rows: each antenna's real, imaginary and noise output; then the real parts of the products along the two
    baselines and from chirp to chirp; their imaginary parts; and their phases.
    """
    _, antennas, chirps, width = frames.shape
    re, im, phase, count = 3 * antennas, 3 * antennas + 3, 3 * antennas + 6, np.uint64(chirps)
    zero, one = np.uint64(0), np.uint64(1)
    for f in range(len(frames)):
        row = rows[f]
        magnitude = row[FEATURES + 3 * chirps :]
        magnitude[:] = 0
        work[re:phase] = 0
        noise, level = np.float32(0), np.float32(0)
        for rx in range(antennas):
            x, y, quiet = work[3 * rx], work[3 * rx + 1], work[3 * rx + 2]
            mean_x, mean_y = np.float32(0), np.float32(0)
            for c in range(count):
                a, b, q = np.float32(0), np.float32(0), np.float32(0)
                for s in range(np.uint64(width)):
                    value = np.float32(frames[f, rx, c, s])
                    a, b, q = a + value * weights[0, s], b + value * weights[1, s], q + value * weights[2, s]
                x[c], y[c], quiet[c] = a, b, q
                mean_x, mean_y = mean_x + a, mean_y + b
            mean_x, mean_y = mean_x / np.float32(chirps), mean_y / np.float32(chirps)
            level += abs(mean_x) + abs(mean_y) + abs(np.float32(frames[f, rx, 0, 0]))
            sign = np.float32(constants[_ANTENNAS + 2 * rx])
            for c in range(count):
                x[c], y[c] = sign * (x[c] - mean_x), sign * (y[c] - mean_y)
                magnitude[c] += np.sqrt(x[c] * x[c] + y[c] * y[c])
            for c in range(one, count - one):
                noise += abs(quiet[c - one] + quiet[c + one] - quiet[c] - quiet[c])
            for c in range(one, count):
                work[re + 2, c] += x[c] * x[c - one] + y[c] * y[c - one]
                work[im + 2, c] += y[c] * x[c - one] - x[c] * y[c - one]

        for n in range(len(pairs)):
            baseline, i, j = pairs[n, 0], 3 * pairs[n, 1], 3 * pairs[n, 2]
            turn = -constants[4 + baseline]  # boresight
            lag = constants[_ANTENNAS + 1 + 2 * pairs[n, 1]] - constants[_ANTENNAS + 1 + 2 * pairs[n, 2]]
            if lag:
                turn -= lag * math.atan2(work[im + 2].sum(), work[re + 2].sum())
            cos, sin = np.float32(math.cos(turn) if turn else 1), np.float32(math.sin(turn) if turn else 0)
            for c in range(count):
                a = work[i, c] * work[j, c] + work[i + 1, c] * work[j + 1, c]
                b = work[i + 1, c] * work[j, c] - work[i, c] * work[j + 1, c]
                work[re + baseline, c] += a * cos - b * sin
                work[im + baseline, c] += a * sin + b * cos
        for k in range(3):
            for c in range(count):
                work[phase + k, c] = _angle(work[im + k, c], work[re + k, c])

        # The 1.56 makes noise alone come out near 1. The floor is what float32 can resolve in these samples.
        scale = np.float32(1) / (noise / np.float32(1.56 * (chirps - 2)) + level * np.float32(1e-6) + np.float32(1e-30))
        per_radian, total = np.float32(constants[_PER_RADIAN]), np.float32(0)
        velocity = row[FEATURES:]
        for c in range(count):
            velocity[c] = per_radian * work[phase + 2, c]
            total += magnitude[c]
            magnitude[c] = min(magnitude[c] * scale, np.float32(MAX_MAGNITUDE))
        for axis in range(2):
            sines = row[FEATURES + (1 + axis) * chirps :]
            a, b = np.float32(constants[2 * axis]), np.float32(constants[2 * axis + 1])
            for c in range(count):
                sines[c] = min(np.float32(1), max(np.float32(-1), a * work[phase, c] + b * work[phase + 1, c]))
        if not total + noise + level < np.inf:
            row[:] = np.nan
            continue
        before = constants[_LAST_VELOCITY]
        velocity[zero] = velocity[one] if np.isnan(before) else (before + velocity[one]) / 2
        constants[_LAST_VELOCITY] = velocity[count - one]
        row[PEAK_RANGE_M], row[PEAK_SNR_DB] = 1, 20 * math.log10(max(total * scale / chirps, 1e-3))
