"""Raw frames to pictures: Stadelmayer's spectrograms, and the range-Doppler images of Sun's baselines."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radargest.dsp.jit import kernel
from radargest.dsp.rows import FEATURES, PEAK_RANGE_M, PEAK_SNR_DB, RowEncoder
from radargest.dsp.spectrum import Phasors, Plan, direction, padded_lengths, pair_products, plan_spectrum, transform
from radargest.points import Floats, Ints
from radargest.radar import Radar

BINS = 32
"""Along each axis. A radar with more cells pools them, and one with fewer leaves bins empty. Bin 16 is at rest."""
BEAM_SINES = np.linspace(-1, 1, BINS, endpoint=False)


class SpectrogramEncoder(RowEncoder):
    """Gives `[..., 4, BINS]`: a column of the range, Doppler, azimuth and elevation spectrograms.

    Range and Doppler are the spectrum's marginals, in dB above noise. The angles are beams formed on the strongest
    cell and swept over `BEAM_SINES`, which peak at that cell's dB. An axis that the radar cannot see is 0.
    """

    shape = (4, BINS)

    def __init__(self, radar: Radar, *, max_range_m: float = math.inf):
        plan = plan_spectrum(radar, max_range_m)
        bins = _bins(radar, plan)
        shares = np.array([1 / np.bincount(axis, minlength=BINS + 1).clip(1) for axis in bins], np.float32)
        own = bins, shares, np.zeros_like(shares), _steering(radar, plan)
        super().__init__(radar, self.shape, _spectrograms, tuple(plan), *own)


class RangeDopplerEncoder(RowEncoder):
    """Gives `[..., 3, range bin, Doppler bin]`: dB above noise, and the sines of azimuth and elevation.

    Cells that noise could explain are 0 in all three.
    """

    shape = (3, BINS, BINS)

    def __init__(self, radar: Radar, *, max_range_m: float = math.inf):
        plan = plan_spectrum(radar, max_range_m)
        super().__init__(radar, self.shape, _images, tuple(plan), _bins(radar, plan))


def _bins(radar: Radar, plan: Plan) -> Ints:
    """`[2, cell]`: each cell's range and Doppler bin, or `BINS` for one that is out of view."""
    range_m, velocity_m_s, _, weight = plan.cells
    dopplers, ranges = padded_lengths(radar)
    along = np.rint(range_m / radar.range_bin_m * ranges / radar.samples).astype(int)
    across = np.rint(velocity_m_s / radar.max_speed_m_s * dopplers / 2).astype(int)
    reach = max(BINS, along[weight > 0].max(initial=0) + 1)
    bins = along * BINS // reach, across * BINS // max(BINS, dopplers) + BINS // 2
    return np.where(weight > 0, bins, BINS).astype(np.uint8)


def _steering(radar: Radar, plan: Plan) -> Phasors:
    """`[axis, baseline, beam]`: for each upright axis, the phases that the baseline along it would show. Else 0."""
    per_sine = np.linalg.pinv(plan.to_sines[:2])
    steering = np.zeros((2, 2, BINS), np.complex64)
    for axis in np.flatnonzero(radar.sees):
        baseline = np.abs(per_sine[:, axis]).argmax()
        steering[axis, baseline] = np.exp(-1j * (per_sine[baseline, axis] * BEAM_SINES + plan.to_sines[2, baseline]))
    return steering


@kernel
def _peak(magnitude: Floats, cells: Floats, noise: float, row: Floats) -> int:
    best, top = 0, np.float32(0)
    for cell in range(cells.shape[1]):
        value = magnitude[cell] * cells[3, cell]
        if value > top:
            best, top = cell, value
    if top > noise:
        row[PEAK_RANGE_M], row[PEAK_SNR_DB] = cells[0, best], 20 * math.log10(top / noise)
    return best


@kernel
def _spectrograms(
    frames: NDArray[Any],
    rows: Floats,
    fields: tuple[Any, ...],
    bins: Ints,
    shares: Floats,
    sums: Floats,
    steering: Phasors,
) -> None:
    plan = Plan(*fields)
    cells, magnitude, pairs, spectra = plan.cells, plan.magnitude, plan.pairs, plan.spectra
    for f in range(len(frames)):
        row, noise = rows[f], transform(frames[f], plan)
        if np.isnan(noise):
            row[:] = np.nan
            continue
        row[:] = 0
        sums[:] = 0
        for cell in range(cells.shape[1]):
            sums[0, bins[0, cell]] += magnitude[cell]
            sums[1, bins[1, cell]] += magnitude[cell]
        for axis in range(2):
            for i in range(BINS):
                row[FEATURES + axis * BINS + i] = 20 * math.log10(max(sums[axis, i] * shares[axis, i] / noise, 1))

        # |a + b x steering|^2 is the two antennas' power, plus twice the real part of their steered product.
        peak = _peak(magnitude, cells, noise, row)
        for baseline, product in enumerate(pair_products(spectra, peak, pairs, plan.corrections)):
            power, signed = 1e-60, complex(product.real, cells[2, peak] * product.imag)
            for n in range(len(pairs)):
                for a in range(1, 3 if pairs[n, 0] == baseline else 1):
                    power += abs(spectra[pairs[n, a], peak]) ** 2
            for axis in range(2):
                for i in range(BINS if steering[axis, baseline, 0] != 0 else 0):
                    beam = 0.5 + (signed * steering[axis, baseline, i]).real / power
                    row[FEATURES + (2 + axis) * BINS + i] = row[PEAK_SNR_DB] * math.sqrt(max(beam, 0))


@kernel
def _images(frames: NDArray[Any], rows: Floats, fields: tuple[Any, ...], bins: Ints) -> None:
    plan = Plan(*fields)
    cells, magnitude, to_sines = plan.cells, plan.magnitude, plan.to_sines
    for f in range(len(frames)):
        row, noise = rows[f], transform(frames[f], plan)
        if np.isnan(noise):
            row[:] = np.nan
            continue
        row[:] = 0
        _peak(magnitude, cells, noise, row)
        for cell in range(cells.shape[1]):
            if magnitude[cell] * cells[3, cell] > plan.min_snr * noise:
                pixel = FEATURES + np.int64(bins[0, cell]) * BINS + np.int64(bins[1, cell])
                snr_db = 20 * math.log10(magnitude[cell] / noise)
                if snr_db > row[pixel]:
                    first, second = pair_products(plan.spectra, cell, plan.pairs, plan.corrections)
                    row[pixel] = snr_db
                    row[pixel + BINS**2], row[pixel + 2 * BINS**2] = direction(first, second, cells[2, cell], to_sines)
