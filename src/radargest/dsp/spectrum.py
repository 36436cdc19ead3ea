"""A frame's range-Doppler spectrum after clutter removal, and the direction of a cell: Sun et al. 2020, section III.

A frame is small enough that a library FFT spends its time on overhead, so the transforms here work on strips of eight
columns, in cache, fused with the steps around them. They leave the cells in an order of their own, which `Plan.cells`
describes.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from radargest.dsp.jit import inlined_kernel, kernel
from radargest.dsp.lanes import LANES, aligned_zeros, conjugate, load, store, transpose
from radargest.errors import RadargestError
from radargest.points import MIN_RANGE_M, NEAR_M, Floats, Ints
from radargest.radar import Radar

_NATIVE: dict[bool, set[np.dtype[Any]]] = {False: {np.dtype("f4"), np.dtype("u2")}, True: {np.dtype("c8")}}
"""What the kernels take as it is, for real and for complex samples."""
Phasors = NDArray[np.complex64]


class Plan(NamedTuple):
    """What the kernels need to know of a radar, and their memory.

    Pass it to a kernel as a plain tuple, which Numba recognises faster.
    """

    windows: Floats
    """`[2, position]`: over chirps and over samples."""
    turns: Phasors
    """A full turn clockwise, in as many steps as the longer transform has."""
    order: Ints
    """Where the transform over chirps leaves each Doppler bin."""
    cells: Floats
    pairs: Ints
    corrections: NDArray[np.complex128] | None
    to_sines: Floats
    min_snr: float
    """Noise could explain a cell that stands less than this far above it."""
    chirps: NDArray[Any]
    """One antenna's windowed chirps, padded to whole rows, and then their mean."""
    strip: Phasors
    """`[Doppler, lane]`"""
    spectra: Phasors
    """`[rx, cell]`"""
    magnitude: Floats
    """`[cell]`, summed over the antennas."""


def plan_spectrum(radar: Radar, max_range_m: float, near_bias_db: float = 0, keep_noise: bool = False) -> Plan:
    rx, chirps, samples = radar.shape
    dopplers, ranges = padded_lengths(radar)
    longer, per_row = max(dopplers, ranges), LANES if radar.complex_samples else 2 * LANES
    columns = dopplers - 1 if radar.complex_samples else dopplers // 2
    bins = np.arange(1, 1 + LANES * math.ceil(columns / LANES)).reshape(-1, LANES)
    cells, pairs = _cells(radar, np.where(bins <= columns, bins, 0), max_range_m, near_bias_db), antenna_pairs(radar)
    return Plan(
        np.array([_window(chirps, longer), _window(samples, longer)], np.float32),
        np.exp(-2j * np.pi * np.arange(longer) / longer).astype(np.complex64),
        _bit_reversed(dopplers),
        cells,
        pairs,
        _corrections(radar, pairs, np.fft.fftfreq(dopplers)[bins % dopplers]),
        phases_to_sines(radar),
        # Summing antennas narrows the spread of noise, so more of them allow a lower threshold.
        0.0 if keep_noise else (1 + 3 / math.sqrt(rx)) * (1 + 0.5 / rx),
        # An odd number of rows, or a strip would fall on few sets of the cache.
        aligned_zeros(
            (chirps + 1, (math.ceil(samples / per_row) | 1) * per_row), "c8" if radar.complex_samples else "f4"
        ),
        aligned_zeros((dopplers, LANES), np.complex64),
        aligned_zeros((rx, cells.shape[1]), np.complex64),
        aligned_zeros(cells.shape[1:], np.float32),
    )


def padded_lengths(radar: Radar) -> tuple[int, int]:
    """Of the transforms over chirps and over samples."""
    return max(2, 1 << (radar.chirps - 1).bit_length()), max(2, 1 << (radar.samples - 1).bit_length())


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


def _window(length: int, padded: int) -> Floats:
    """A periodic Hann window that sums to 1."""
    window = np.zeros(padded)
    window[:length] = np.hanning(length + 1)[:-1] if length > 2 else 1
    return np.asarray(window / window.sum())


def _bit_reversed(length: int) -> Ints:
    return np.arange(length).reshape([2] * (length.bit_length() - 1)).T.flatten()


def _cells(radar: Radar, bins: Ints, max_range_m: float, near_bias_db: float) -> Floats:
    """`[4, cell]` over `[strip, range, lane]`: range_m, velocity_m_s, sign of phase, and weight in the ranking.

    `bins` are the Doppler bins, `[strip, lane]`. Bin 0 is empty after clutter removal, and marks a cell that only fills
    its strip, whose sign is 0. Real samples give a symmetric spectrum, so only the positive Doppler bins are computed:
    their negative ranges are the conjugates of the missing half.
    """
    dopplers, ranges = padded_lengths(radar)
    rows = np.pad(_bit_reversed(ranges), (0, max(0, 2 * LANES - ranges)))  # a strip is filled 16 rows at a time
    p, q = np.broadcast_arrays(rows[:, None], bins[:, None] * (np.arange(len(rows)) < ranges)[:, None])
    mirrored = (p > ranges // 2) & (not radar.complex_samples)
    repeated = (mirrored & (q == dopplers // 2)) | ((p == ranges // 2) & (not radar.complex_samples))
    sign = np.where(mirrored, -1, 1) * (q > 0)
    range_m = (sign * p % ranges) * radar.range_bin_m * radar.samples / ranges
    velocity_m_s = ((sign * q + dopplers // 2) % dopplers * 2 / dopplers - 1) * radar.max_speed_m_s
    candidate = (range_m >= MIN_RANGE_M) & (range_m <= max_range_m) & ~repeated
    weight = candidate * np.maximum(range_m, NEAR_M) ** (-near_bias_db / 20)
    return np.array([range_m, velocity_m_s, sign, weight], np.float32).reshape(4, -1)


def _corrections(radar: Radar, pairs: Ints, turns_per_chirp: Floats) -> NDArray[np.complex128] | None:
    """`[strip, lane, pair]`: undoes the antennas' signs, and the phase a target gathers between their chirps.

    With None the kernel is compiled without this step.
    """
    if not radar.antenna_delays_s and not radar.antenna_signs:
        return None
    delays = np.array(radar.antenna_delays_s or [0] * len(radar.antennas_m)) / radar.chirp_period_s
    factors = np.exp(-2j * np.pi * turns_per_chirp[..., None] * delays) * (radar.antenna_signs or 1)
    _, a, b = pairs.T
    return np.ascontiguousarray(factors[..., a] * factors[..., b].conj())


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
def transform(frame: NDArray[Any], plan: Plan) -> float:
    """Fill the plan's spectra and magnitude from `[rx, chirp, sample]`. Gives the noise, or NaN if it is not finite."""
    magnitude, signs = plan.magnitude, plan.cells[2]
    magnitude[:] = 0
    level = np.float32(0)
    for rx in range(len(frame)):
        spectrum = plan.spectra[rx]
        level += _spectrum(frame[rx], plan.windows, plan.turns, plan.order, plan.chirps, plan.strip, spectrum)
        for i in range(len(magnitude)):
            real, imag = spectrum[i].real, spectrum[i].imag
            magnitude[i] += np.sqrt(real * real + imag * imag)  # equation 5

    # The harmonic mean ignores the few strong cells. Its floor is what float32 can resolve in these samples.
    floor = level * np.float32(1e-6) + np.float32(1e-30)
    count, total, loudness = np.float32(0), np.float32(0), np.float32(0)
    for i in range(len(magnitude)):
        count += abs(signs[i])
        total += abs(signs[i]) / max(magnitude[i], floor)
        loudness += magnitude[i]
    noise = float(count) / total
    return float(noise) if noise + loudness < np.inf else math.nan


@kernel
def pair_products(
    spectra: Phasors, cell: int, pairs: Ints, corrections: NDArray[np.complex128] | None
) -> tuple[complex, complex]:
    """For each baseline, the sum over its pairs of one antenna's value times the other's conjugate."""
    first, second = 0j, 0j
    for n in range(len(pairs)):
        product = np.complex128(spectra[pairs[n, 1], cell]) * spectra[pairs[n, 2], cell].conjugate()
        if corrections is not None:
            product *= corrections[cell * len(corrections) // spectra.shape[1], cell % LANES, n]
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
    samples: NDArray[Any],
    windows: Floats,
    turns: Phasors,
    order: Ints,
    chirps: NDArray[Any],
    strip: Phasors,
    spectrum: Phasors,
) -> np.float32:
    """Equation 3 for one antenna's `[chirp, sample]`. Gives the static signal's level."""
    count, length = samples.shape
    dopplers, ranges, half, zero = len(order), 2, np.float32(0.5), np.float32(0)
    while ranges < length:
        ranges *= 2
    for c in range(count):
        for s in range(length):
            chirps[c, s] = chirps.dtype.type(samples[c, s]) * windows[1, s]

    # Real samples are transformed two at a time, as the parts of a complex number, and then parted by their symmetry.
    step = 1 if np.iscomplexobj(samples) else 2
    width, height = chirps.shape[1] // (step * LANES), max(ranges, 2 * LANES)
    strips = len(spectrum) // (height * LANES)
    for first in range(0, height, step * LANES):
        column = first // (step * LANES)
        if first >= length:
            for j in range(strips):
                spectrum[(j * height + first) * LANES : (j * height + first + step * LANES) * LANES] = 0
            continue
        # What all chirps share is clutter. Weighting its estimate by the window empties Doppler bin 0 exactly.
        mean = load(chirps, column) * windows[0, 0]
        for c in range(1, count):
            mean = mean + load(chirps, c * width + column) * windows[0, c]
        store(chirps, count * width + column, mean)
        for c in range(count):
            store(strip, c, (load(chirps, c * width + column) - mean) * windows[0, c])
        for c in range(count, dopplers):
            store(strip, c, mean * zero)
        _fft(strip, 0, dopplers, turns)
        for j in range(strips):
            for lane in range(LANES):
                q, row = j * LANES + lane + 1, j * height + first + step * lane
                both = load(strip, order[q & (dopplers - 1)])
                if step == 2:
                    opposite = conjugate(load(strip, order[-q & (dopplers - 1)]))
                    store(spectrum, row + 1, (both - opposite) * np.complex64(-0.5j))
                    both = (both + opposite) * half
                store(spectrum, row, both)
            for parity in range(step):
                transpose(spectrum, j * height + first + parity, step)
    for j in range(strips):
        _fft(spectrum, j * height, ranges, turns)

    level = zero
    for s in range(length):
        level += abs(chirps[count, s].real) + abs(chirps[count, s].imag)
    return level


@kernel
def _fft(rows: Phasors, first: int, length: int, turns: Phasors) -> None:
    """Transform each lane down `length` rows, in place, into bit-reversed order: radix 4, decimation in frequency."""
    span, stop, pace = length, first + length, len(turns) // length
    while span >= 4:
        quarter = span // 4
        for k in range(quarter):
            once, twice, thrice = turns[k * pace], turns[2 * k * pace], turns[3 * k * pace]
            i = first + k
            while i < stop:
                a, b = load(rows, i), load(rows, i + quarter)
                c, d = load(rows, i + 2 * quarter), load(rows, i + 3 * quarter)
                turned = (b - d) * np.complex64(-1j)
                store(rows, i, (a + c) + (b + d))
                store(rows, i + quarter, ((a + c) - (b + d)) * twice)
                store(rows, i + 2 * quarter, ((a - c) + turned) * once)
                store(rows, i + 3 * quarter, ((a - c) - turned) * thrice)
                i += span
        span, pace = quarter, 4 * pace
    if span == 2:
        for i in range(first, stop, 2):
            a, b = load(rows, i), load(rows, i + 1)
            store(rows, i, a + b)
            store(rows, i + 1, a - b)
