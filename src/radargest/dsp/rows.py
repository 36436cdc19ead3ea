"""What the encoders of the window methods share: each makes a frame into one row of numbers."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radargest.dsp.spectrum import as_frames
from radargest.points import Floats
from radargest.radar import Radar

PEAK_RANGE_M, PEAK_SNR_DB, FEATURES = range(3)
"""A row starts with the frame's strongest echo, for the activity detector. The features follow, flattened."""
_FLOAT32 = np.dtype(np.float32)


class RowEncoder:
    """Calling it on samples `[..., rx, chirp, sample]` gives features `[..., *shape]`.

    Strength is measured against the frame's own noise, so gain drops out. A frame with a non-finite sample gives NaN.
    One encoder serves one thread.
    """

    def __init__(self, radar: Radar, shape: tuple[int, ...], kernel: Callable[..., None], *plan: object):
        """`kernel` takes frames, the rows to fill, and `plan`."""
        self.shape, self._kernel, self._plan = shape, kernel, plan
        self._frame, self._complex, self._width = radar.shape, radar.complex_samples, FEATURES + math.prod(shape)

    def __call__(self, samples: NDArray[Any]) -> Floats:
        if samples.ndim == 3:
            return self.rows(samples)[0, FEATURES:].reshape(self.shape)
        return self.rows(samples)[:, FEATURES:].reshape(samples.shape[:-3] + self.shape)

    def rows(self, samples: NDArray[Any]) -> Floats:
        """`[frame, FEATURES + size]`, with the leading axes flattened."""
        count = 1 if samples.ndim == 3 else math.prod(samples.shape[:-3])
        rows = np.empty((count, self._width), _FLOAT32)
        self._kernel(as_frames(samples, self._frame, self._complex, count), rows, *self._plan)
        return rows
