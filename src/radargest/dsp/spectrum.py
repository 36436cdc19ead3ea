"""A frame's range-Doppler spectrum after clutter removal, and the direction of a cell: Sun et al. 2020, section III.

A frame is small enough that a library FFT spends its time on overhead, so the transforms here work on many columns at
once, in cache, fused with the steps around them.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from radargest.dsp.jit import inlined_kernel, kernel
from radargest.errors import RadargestError
from radargest.points import MIN_RANGE_M, NEAR_M, Floats, Ints
from radargest.radar import Radar

_NATIVE: dict[bool, set[np.dtype[Any]]] = {False: {np.dtype("f4"), np.dtype("u2")}, True: {np.dtype("c8")}}
"""What the kernels take as it is, for real and for complex samples."""


class Plan(NamedTuple):
    """What the kernels need to know of a radar."""

    slow: Floats
    fast: Floats
    cells: Floats
    pairs: Ints
    corrections: NDArray[np.complex128] | None
    to_sines: Floats
    min_snr: float
    """Noise could explain a cell that stands less than this far above it."""
    work: Floats
    """Rows: each antenna's real and imaginary spectrum, four of scratch, and the summed magnitude."""


def plan_spectrum(radar: Radar, max_range_m: float, near_bias_db: float = 0, keep_noise: bool = False) -> Plan:
    rx, chirps, samples = radar.shape
    dopplers, ranges = (max(2, 1 << (n - 1).bit_length()) for n in (chirps, samples))
    cells, pairs = _cells(radar, ranges, dopplers, max_range_m, near_bias_db), antenna_pairs(radar)
    return Plan(
        _plan_axis(chirps, dopplers),
        _plan_axis(samples, ranges),
        cells,
        pairs,
        _corrections(radar, pairs, dopplers, cells.shape[1] // ranges),
        phases_to_sines(radar),
        # Summing antennas narrows the spread of noise, so more of them allow a lower threshold.
        0.0 if keep_noise else (1 + 3 / math.sqrt(rx)) * (1 + 0.5 / rx),
        np.zeros((2 * rx + 5, dopplers * ranges), np.float32),
    )


def antenna_pairs(radar: Radar) -> Ints:
    """`[pair, 3]`: its baseline, and its two antennas."""
    pairs = [(i, a, b) for i, baseline in enumerate(radar.baselines) for a, b in baseline.pairs]
    return np.array(pairs, np.int64).reshape(-1, 3)


def as_frames(samples: NDArray[Any], shape: tuple[int, int, int], is_complex: bool, count: int) -> NDArray[Any]:
    """Samples as the kernels take them: `[count, rx, chirp, sample]`."""
    single = count == 1 and samples.shape == shape  # a live frame, for which these checks cost as much as the work
    if not single:
        require_shape(samples, shape, count)
    if samples.dtype not in _NATIVE[is_complex]:
        if samples.dtype.kind not in ("c" if is_complex else "fiu"):
            raise RadargestError(f"this radar gives {'complex' if is_complex else 'real'} samples, not {samples.dtype}")
        with np.errstate(over="ignore"):
            samples = samples.astype(np.complex64 if is_complex else np.float32, order="C")
    samples = np.ascontiguousarray(samples)
    frames = samples[None] if single else samples.reshape(count, *shape)
    # Always read-only, so that memory maps and fresh arrays share one compiled kernel. A keyword would be slower.
    frames.setflags(False)  # type: ignore[call-arg]
    return frames


def require_shape(samples: NDArray[Any], shape: tuple[int, int, int], frames: int) -> None:
    if samples.shape[-3:] != shape or samples.size != frames * shape[0] * shape[1] * shape[2]:
        raise RadargestError(
            f"samples of shape {list(samples.shape)} do not fit this radar's frames of {list(shape)} "
            "[rx, chirps, samples]; give the settings that they were recorded with"
        )


def _plan_axis(length: int, padded: int) -> Floats:
    """`[3, padded]`: a periodic Hann window that sums to 1, and the cosines and sines of the transform."""
    window = np.zeros(padded)
    window[:length] = np.hanning(length + 1)[:-1] if length > 2 else 1
    turn = 2 * np.pi * np.arange(padded) / padded
    return np.array([window / window.sum(), np.cos(turn), -np.sin(turn)], np.float32)


def _cells(radar: Radar, ranges: int, dopplers: int, max_range_m: float, near_bias_db: float) -> Floats:
    """`[4, cell]` over a `[range, Doppler]` spectrum: range_m, velocity_m_s, sign of phase, and weight in the ranking.

    Doppler bin 0 is empty after clutter removal and is left out. Real samples give a symmetric spectrum, so only the
    positive Doppler bins are computed: their negative ranges are the conjugates of the missing half.
    """
    columns = np.arange(1, dopplers if radar.complex_samples else dopplers // 2 + 1)
    p, q = np.meshgrid(np.arange(ranges), columns, indexing="ij")
    mirrored = (p > ranges // 2) & (not radar.complex_samples)
    repeated = (mirrored & (q == dopplers // 2)) | ((p == ranges // 2) & (not radar.complex_samples))
    sign = np.where(mirrored, -1, 1)
    range_m = (sign * p % ranges) * radar.range_bin_m * radar.samples / ranges
    velocity_m_s = ((sign * q + dopplers // 2) % dopplers * 2 / dopplers - 1) * radar.max_speed_m_s
    candidate = (range_m >= MIN_RANGE_M) & (range_m <= max_range_m) & ~repeated
    weight = candidate * np.maximum(range_m, NEAR_M) ** (-near_bias_db / 20)
    return np.array([range_m, velocity_m_s, sign, weight], np.float32).reshape(4, -1)


def _corrections(radar: Radar, pairs: Ints, dopplers: int, columns: int) -> NDArray[np.complex128] | None:
    """`[Doppler column, pair]`: undoes the antennas' signs, and the phase a target gathers between their chirps.

    With None the kernel is compiled without this step.
    """
    if not radar.antenna_delays_s and not radar.antenna_signs:
        return None
    turns_per_chirp = np.fft.fftfreq(dopplers)[1 : columns + 1, None]
    delays_s = np.array(radar.antenna_delays_s or [0] * len(radar.antennas_m))
    factors = np.exp(-2j * np.pi * turns_per_chirp * delays_s / radar.chirp_period_s) * (radar.antenna_signs or 1)
    _, a, b = pairs.T
    return np.ascontiguousarray(factors[:, a] * factors[:, b].conj())


def phases_to_sines(radar: Radar) -> Floats:
    """The 2 x 2 matrix from the baselines' phase differences to upright sines. The farther antenna leads in phase.

    A third row holds the differences at boresight.
    """
    offsets_m = np.zeros((2, 2))
    for row, baseline in zip(offsets_m, radar.baselines, strict=False):
        row[:] = baseline.offset_m
    to_phases = -2 * np.pi / radar.wavelength_m * offsets_m
    to_sines = np.diag(radar.sees) @ np.array(radar.mounting.matrix) @ np.linalg.pinv(to_phases)
    return np.array([*to_sines, np.angle(np.exp(1j * to_phases @ radar.mounting.boresight))], np.float32)


@kernel
def wrap_phase(phase: float) -> float:
    return phase - math.copysign(math.tau, phase) if abs(phase) > math.pi else phase


@inlined_kernel
def transform(frame: NDArray[Any], slow: Floats, fast: Floats, size: int, work: Floats) -> float:
    """Fill `work` with the `size` cells of `[rx, chirp, sample]`. Gives their noise, or NaN for a non-finite frame."""
    magnitude = work[-1]
    magnitude[:size] = 0
    level = np.float32(0)
    for rx in range(len(frame)):
        real, imag = work[2 * rx], work[2 * rx + 1]
        level += _spectrum(frame[rx], slow, fast, size // fast.shape[1], real, imag, work)
        for i in range(size):
            magnitude[i] += np.sqrt(real[i] * real[i] + imag[i] * imag[i])  # equation 5

    # The harmonic mean ignores the few strong cells. Its floor is what float32 can resolve in these samples.
    floor = level * np.float32(1e-6) + np.float32(1e-30)
    total, loudness = np.float32(0), np.float32(0)
    for i in range(size):
        total += np.float32(1) / max(magnitude[i], floor)
        loudness += magnitude[i]
    noise = size / total
    return float(noise) if noise + loudness < np.inf else math.nan


@inlined_kernel
def pair_products(
    work: Floats, cell: int, pairs: Ints, corrections: NDArray[np.complex128] | None
) -> tuple[complex, complex]:
    """For each baseline, the sum over its pairs of one antenna's value times the other's conjugate."""
    first, second = 0j, 0j
    for n in range(len(pairs)):
        a, b = 2 * pairs[n, 1], 2 * pairs[n, 2]
        product = complex(work[a, cell], work[a + 1, cell]) * complex(work[b, cell], -work[b + 1, cell])
        if corrections is not None:
            product *= corrections[cell % len(corrections), n]
        if pairs[n, 0] == 0:
            first += product
        else:
            second += product
    return first, second


@inlined_kernel
def direction(first: complex, second: complex, sign: float, to_sines: Floats) -> tuple[float, float]:
    """The upright sines of azimuth and elevation: equations 6 and 7."""
    phase_1 = wrap_phase(sign * math.atan2(first.imag, first.real) - to_sines[2, 0])
    phase_2 = wrap_phase(sign * math.atan2(second.imag, second.real) - to_sines[2, 1])
    return (
        min(1, max(-1, to_sines[0, 0] * phase_1 + to_sines[0, 1] * phase_2)),
        min(1, max(-1, to_sines[1, 0] * phase_1 + to_sines[1, 1] * phase_2)),
    )


@kernel
def _spectrum(
    chirps: NDArray[Any], slow: Floats, fast: Floats, columns: int, real: Floats, imag: Floats, work: Floats
) -> np.float32:
    """Equation 3 for one antenna's `[chirp, sample]`, into `[range, Doppler]`. Gives the static signal's level."""
    count, samples = chirps.shape
    dopplers, ranges = slow.shape[1], fast.shape[1]
    re, im, spare_re, spare_im = work[-5], work[-4], work[-3], work[-2]

    # What all chirps share is clutter. Weighting its estimate by the window empties Doppler bin 0 exactly.
    spare_re[:samples] = 0
    spare_im[:samples] = 0
    for c in range(count):
        weight = slow[0, c]
        for s in range(samples):
            spare_re[s] += weight * np.float32(chirps[c, s].real)
            spare_im[s] += weight * np.float32(chirps[c, s].imag)
    level = np.float32(0)
    for s in range(samples):
        level += fast[0, s] * (abs(spare_re[s]) + abs(spare_im[s]))
    # Real samples are transformed two at a time: the second half of a chirp stands in as the first's imaginary part.
    paired = not np.iscomplexobj(chirps)
    width = (samples + 1) // 2 if paired else samples
    for c in range(count):
        weight, row, half = slow[0, c], np.uint64(c * width), np.uint64(width)
        for s in range(half):
            re[row + s] = (np.float32(chirps[c, s].real) - spare_re[s]) * weight * fast[0, s]
        if paired:
            im[(c + 1) * width - 1] = 0
            for s in range(np.uint64(samples - width)):
                im[row + s] = (np.float32(chirps[c, half + s].real) - spare_re[half + s]) * weight * fast[0, half + s]
        else:
            for s in range(half):
                im[row + s] = (np.float32(chirps[c, s].imag) - spare_im[s]) * weight * fast[0, s]
    re[count * width : dopplers * width] = 0
    im[count * width : dopplers * width] = 0

    _fft_columns(re, im, spare_re, spare_im, slow, width)
    if _odd_passes(dopplers):
        re, im, spare_re, spare_im = spare_re, spare_im, re, im
    if _odd_passes(ranges):  # start where the passes will end in the output
        real, imag, spare_re, spare_im = spare_re, spare_im, real, imag
    for q in range(columns):
        for s in range(width):
            source, target = np.uint64((q + 1) * width + s), np.uint64(s * columns + q)
            x, y = re[source], im[source]
            if paired:  # the two part by their symmetry
                opposite, later = np.uint64((dopplers - 1 - q) * width + s), target + np.uint64(width * columns)
                u, v, mean = re[opposite], im[opposite], np.float32(0.5)
                real[later], imag[later] = mean * (y + v), mean * (u - x)
                x, y = mean * (x + u), mean * (y - v)
            real[target], imag[target] = x, y
    real[samples * columns : ranges * columns] = 0
    imag[samples * columns : ranges * columns] = 0
    _fft_columns(real, imag, spare_re, spare_im, fast, columns)
    return level


@kernel
def _odd_passes(length: int) -> bool:
    return bool(length & 0xAAAAAAAA)


@kernel
def _fft_columns(re: Floats, im: Floats, out_re: Floats, out_im: Floats, plan: Floats, width: int) -> None:
    """Stockham FFT down the columns of a flat `[length, width]`. Each pass writes to the other pair of buffers.

    The inner loops are contiguous and double in length each pass, which suits vector units. They vectorise only when
    kept apart, and only with unsigned indices.
    """
    half, step = plan.shape[1] // 2, 1
    middle = np.uint64(half * width)
    while half:
        run = np.uint64(step * width)
        for p in range(half):
            cos, sin = plan[1, p * step], plan[2, p * step]
            a = np.uint64(p) * run
            b, sums, differences = a + middle, a + a, a + a + run
            for j in range(run):
                out_re[sums + j], out_im[sums + j] = re[a + j] + re[b + j], im[a + j] + im[b + j]
            for j in range(run):
                x, y = re[a + j] - re[b + j], im[a + j] - im[b + j]
                out_re[differences + j], out_im[differences + j] = x * cos - y * sin, x * sin + y * cos
        re, im, out_re, out_im = out_re, out_im, re, im
        half, step = half // 2, step * 2
