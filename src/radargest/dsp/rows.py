"""What the encoders of the window methods share: each makes a frame into one row of numbers."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radargest.points import Floats

PEAK_RANGE_M, PEAK_SNR_DB, FEATURES = range(3)
"""A row starts with the frame's strongest echo, for the activity detector. The features follow, flattened."""


class RowEncoder(ABC):
    """Calling it on samples `[..., rx, chirp, sample]` gives features `[..., *shape]`.

    Strength is measured against the frame's own noise, so gain drops out. A frame with a non-finite sample gives NaN.
    One encoder serves one thread.
    """

    shape: tuple[int, ...]

    def __call__(self, samples: NDArray[Any]) -> Floats:
        return self.rows(samples)[:, FEATURES:].reshape(*samples.shape[:-3], *self.shape)

    def rows(self, samples: NDArray[Any]) -> Floats:
        rows = np.empty((math.prod(samples.shape[:-3]), FEATURES + math.prod(self.shape)), np.float32)
        self.fill(samples, rows)
        return rows

    @abstractmethod
    def fill(self, samples: NDArray[Any], rows: Floats) -> None:
        """Encode into float32 `[frame, FEATURES + size]`."""
