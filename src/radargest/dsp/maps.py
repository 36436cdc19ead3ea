"""A frame as a range-Doppler map, for people to look at."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from radargest.dsp.encoder import PointEncoder
from radargest.points import Floats, possible
from radargest.radar import PointRadar, Radar

_CLOUD_BINS = 32
_CLOUD_SPEED_M_S = 4.0
_CLOUD_LEAST_DB = 15.0
"""Some sensors give no strength, and their points must still show."""


class RangeDoppler:
    """Calling it on a frame gives dB `[range, velocity]`, with bins centred on `ranges_m` and `velocities_m_s`.

    Raw frames show the cells that the encoder chooses from, against noise: what stands still is 0. A cloud's points
    are put in their bins. One instance serves one thread.
    """

    def __init__(self, radar: Radar | PointRadar, max_range_m: float):
        self._encoder = PointEncoder(radar, 1, max_range_m=max_range_m) if isinstance(radar, Radar) else None
        if self._encoder:
            range_m, velocity_m_s = self._cells = self._encoder.cells
            max_range_m, max_speed_m_s = float(range_m.max()), self._encoder.radar.max_speed_m_s
            self._steps = float(np.diff(np.unique(range_m), prepend=0).min()), float(np.abs(velocity_m_s).min())
        else:
            max_speed_m_s = _CLOUD_SPEED_M_S
            self._steps = max_range_m / _CLOUD_BINS, 2 * max_speed_m_s / _CLOUD_BINS
        half = round(max_speed_m_s / self._steps[1])
        self.ranges_m = np.arange(round(max_range_m / self._steps[0]) + 1) * self._steps[0]
        self.velocities_m_s = np.arange(-half, half + 1) * self._steps[1]

    def __call__(self, frame: NDArray[Any]) -> Floats:
        if self._encoder:
            (range_m, velocity_m_s), strength_db = self._cells, self._encoder.strengths_db(frame)
        else:
            cloud = frame[possible(frame)]
            range_m, velocity_m_s = np.linalg.norm(cloud[:, :3], axis=1), cloud[:, 3]
            strength_db = np.maximum(cloud[:, 4], _CLOUD_LEAST_DB)
        image = np.zeros((len(self.ranges_m), len(self.velocities_m_s)), np.float32)
        rows = np.rint(range_m / self._steps[0]).astype(int)
        columns = np.rint(velocity_m_s / self._steps[1]).astype(int) + image.shape[1] // 2
        shown = (rows < image.shape[0]) & (columns >= 0) & (columns < image.shape[1])
        np.maximum.at(image, (rows[shown], columns[shown]), strength_db[shown])
        return image
