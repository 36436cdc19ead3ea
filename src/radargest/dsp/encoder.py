"""Raw frames to points: Sun et al. 2020, section III, after clutter removal."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radargest.dsp.jit import kernel
from radargest.dsp.spectrum import Plan, as_frames, direction, pair_products, plan_spectrum, transform
from radargest.points import RANGE_M, SIN_AZIMUTH, SIN_ELEVATION, SNR_DB, VELOCITY_M_S, Floats, Ints
from radargest.radar import Radar


class PointEncoder:
    """Finds the `count` strongest moving range-Doppler cells of each frame, within `max_range_m`.

    Calling it on samples `[..., rx, chirp, sample]` gives points `[..., count, 5]` (see `radargest.points`), strongest
    first. Cells that noise could explain leave their slots empty, unless `keep_noise`. A frame with a non-finite sample
    gives NaN. Axes whose length is no power of two are padded with zeros. One encoder serves one thread.

    `near_bias_db` ranks a cell that much lower for each tenfold in range: a hand is nearer than its owner, if not
    always stronger.
    """

    def __init__(
        self,
        radar: Radar,
        count: int = 25,
        *,
        max_range_m: float = math.inf,
        near_bias_db: float = 0,
        keep_noise: bool = False,
    ):
        self.radar, self.count, self._shape = radar, count, radar.shape
        self._spectrum = plan_spectrum(radar, max_range_m, near_bias_db, keep_noise)
        self._plan = tuple(self._spectrum), np.zeros(count, np.int64)

    def __call__(self, samples: NDArray[Any]) -> Floats:
        leading = samples.shape[:-3]
        points = np.empty((math.prod(leading), self.count, 5), np.float32)
        self.fill(samples, points)
        return points.reshape(*leading, self.count, 5)

    def fill(self, samples: NDArray[Any], points: Floats) -> int:
        """Encode into float32 `[frame, count, 5]`, and give the number of non-finite frames."""
        return _encode(as_frames(samples, self._shape, self.radar.complex_samples, len(points)), points, *self._plan)

    @property
    def cells(self) -> Floats:
        """`[2, cell]`: range_m and velocity_m_s of every cell that it chooses from."""
        cells = self._spectrum.cells
        return cells[:2, cells[3] > 0]

    def strengths_db(self, frame: NDArray[Any]) -> Floats:
        """`[cell]`: how far each of `cells` is above one frame's median cell. All 0 for a non-finite frame."""
        self(frame)
        _, _, sign, weight = self._spectrum.cells
        levels_db = 20 * np.log10(np.nan_to_num(self._spectrum.magnitude, posinf=0) + 1e-30)
        strengths_db: Floats = levels_db[weight > 0] - np.median(levels_db[sign != 0])
        return strengths_db


@kernel
def _encode(frames: NDArray[Any], points: Floats, fields: tuple[Any, ...], best: Ints) -> int:
    plan = Plan(*fields)
    cells, magnitude, to_sines = plan.cells, plan.magnitude, plan.to_sines
    skipped = 0
    for f in range(len(frames)):
        noise = transform(frames[f], plan)
        if np.isnan(noise):
            points[f] = np.nan
            skipped += 1
            continue

        points[f] = 0
        for k in range(_strongest(magnitude, cells[3], np.float32(plan.min_snr * noise), best)):
            cell = best[k]
            first, second = pair_products(plan.spectra, cell, plan.pairs, plan.corrections)
            points[f, k, RANGE_M] = cells[0, cell]
            points[f, k, VELOCITY_M_S] = cells[1, cell]
            points[f, k, SIN_AZIMUTH], points[f, k, SIN_ELEVATION] = direction(first, second, cells[2, cell], to_sines)
            points[f, k, SNR_DB] = 20 * math.log10(magnitude[cell] / noise)
    return skipped


@kernel
def _strongest(magnitude: Floats, weight: Floats, threshold: np.float32, best: Ints) -> int:
    """Put the cells above the threshold in `best`, by insertion in order of weighted magnitude. Gives their number."""
    found, weakest = 0, np.float32(0)
    for cell in range(len(weight)):
        value = magnitude[cell] * weight[cell]
        if magnitude[cell] > threshold and value > weakest:
            found = min(found + 1, len(best))
            k = found - 1
            while k and magnitude[best[k - 1]] * weight[best[k - 1]] < value:
                best[k] = best[k - 1]
                k -= 1
            best[k] = cell
            if found == len(best):
                weakest = magnitude[best[found - 1]] * weight[best[found - 1]]
    return found
