"""The hand activity detector of Sun et al. 2020, section IV: it finds where a motion ends."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from radargest.dsp.jit import kernel
from radargest.errors import RadargestError
from radargest.points import RANGE_M, SNR_DB, Floats, Ints

MAX_FRAMES = 10_000


@dataclass(frozen=True, kw_only=True)
class DetectorSettings:
    """The paper's parameters, to which it gives no values. `train --method` fits them to a dataset.

    >>> DetectorSettings(short_frames=2).long_frames
    12
    """

    smoothing: float = 0.5
    """Alpha, of the moving average."""
    range_power: float = 1.0
    """Beta: how much of the path loss is made up for."""
    short_frames: int = 4
    """L1. This window looks ahead, so a tail is reported this many frames late."""
    long_frames: int = 12
    """L2."""
    min_activity: float = 60.0
    """Gamma 1: the least sum of range-weighted magnitude over the long window."""
    max_ratio: float = 0.4
    """Gamma 2: the most that the short window's mean may be of the long one's."""

    def __post_init__(self) -> None:
        lengths = self.short_frames, self.long_frames
        if not all(isinstance(frames, int) and 1 <= frames <= MAX_FRAMES for frames in lengths):
            raise RadargestError(f"the detector's windows must be whole numbers of 1 to {MAX_FRAMES} frames")
        if not (0 < self.smoothing <= 1 and 0 < self.max_ratio < 1 and self.min_activity > 0):
            raise RadargestError("the detector needs 0 < smoothing <= 1, 0 < max_ratio < 1 and min_activity > 0")
        if not 0 <= self.range_power <= 4:
            raise RadargestError("the detector's range_power must be from 0, for no weighting by range, to 4")


def strongest(points: Floats) -> tuple[Floats, Floats]:
    """The range_m and snr_db of the strongest of each frame's points `[..., slot, 5]`. An empty frame has range 0."""
    best = np.where(points[..., RANGE_M] > 0, points[..., SNR_DB], -np.inf).argmax(axis=-1)
    point = np.take_along_axis(points, best[..., None, None], axis=-2)[..., 0, :]
    return point[..., RANGE_M], point[..., SNR_DB]


def weighted_magnitude(range_m: ArrayLike, snr_db: ArrayLike, range_power: float) -> Floats:
    """Equation 10, in multiples of the noise. It is 0 for an empty or non-finite frame."""
    range_m, snr_db = np.atleast_1d(np.asarray(range_m, float), np.asarray(snr_db, float))
    if range_m.ndim != 1 or range_m.shape != snr_db.shape:
        raise RadargestError(f"give a range and a strength for each frame, not {range_m.shape} and {snr_db.shape}")
    out = np.empty(len(range_m))
    _weigh(np.ascontiguousarray(range_m), np.ascontiguousarray(snr_db), float(range_power), out)
    return out


class ActivityDetector:
    """Follows a stream, with constant work per frame, and triggers once at the end of each motion.

    It is silent after a trigger until activity rises again. A stream is taken to begin with silence.

    >>> detector = ActivityDetector()
    >>> snr_db = [0] * 20 + [40] * 15 + [0] * 20  # frames 20 to 34 hold a motion
    >>> detector.feed([0.3] * 55, snr_db) - detector.settings.short_frames
    array([34])
    """

    def __init__(self, settings: DetectorSettings | None = None):
        self.settings = settings = settings or DetectorSettings()
        self._rule = float(settings.smoothing), float(settings.min_activity), float(settings.max_ratio)
        self._past = np.zeros((2, settings.short_frames + settings.long_frames))
        self._state = np.zeros(6)

    def push(self, range_m: float, snr_db: float) -> bool:
        """Take a frame's strongest echo, and say whether a motion ended `settings.short_frames` frames ago."""
        return bool(len(self.feed(range_m, snr_db)))

    def feed(self, range_m: ArrayLike, snr_db: ArrayLike) -> Ints:
        """`push` for `[frame]`. Gives the indices of the frames that trigger."""
        return self.follow(weighted_magnitude(range_m, snr_db, self.settings.range_power))

    def follow(self, magnitudes: Floats) -> Ints:
        """`feed`, given `weighted_magnitude`."""
        fired = np.empty(len(magnitudes), np.int64)
        return fired[: _follow(magnitudes, self.settings.short_frames, *self._rule, self._past, self._state, fired)]


@kernel
def _weigh(range_m: Floats, snr_db: Floats, power: float, out: Floats) -> None:
    for f in range(len(out)):
        seen = 0 < range_m[f] < np.inf and snr_db[f] < np.inf
        out[f] = 10 ** (min(snr_db[f], 200) / 20) * range_m[f] ** power if seen else 0


@kernel
def _follow(
    magnitudes: Floats,
    short: int,
    smoothing: float,
    min_activity: float,
    max_ratio: float,
    past: Floats,
    state: Floats,
    fired: Ints,
) -> int:
    """`past` is a ring of x and of M, over both windows. The three sums run along with it."""
    size, count = past.shape[1], 0
    at, spent, average, activity, short_sum, long_sum = int(state[0]), state[1], state[2], state[3], state[4], state[5]
    for f in range(len(magnitudes)):
        average = (1 - smoothing) * average + smoothing * magnitudes[f]  # equation 9
        average = average if average > 1e-100 else 0.0  # subnormal numbers are slow
        middle = at - short + (size if at < short else 0)
        activity += past[0, middle] - past[0, at]
        long_sum += past[1, middle] - past[1, at]  # equation 11
        short_sum += average - past[1, middle]
        past[0, at], past[1, at] = magnitudes[f], average
        at += 1
        if at == size:  # summing afresh once a turn keeps rounding from building up
            at, activity = 0, past[0, : size - short].sum()
            long_sum, short_sum = past[1, : size - short].sum(), past[1, size - short :].sum()
        ahead, behind = short_sum / short, long_sum / (size - short)
        if spent:
            spent = 0.0 if ahead > behind else 1.0
        elif activity >= min_activity and ahead <= max_ratio * behind:  # equation 12
            fired[count], spent = f, 1.0
            count += 1
    state[0], state[1], state[2], state[3], state[4], state[5] = at, spent, average, activity, short_sum, long_sum
    return count
