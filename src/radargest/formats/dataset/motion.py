"""The bounds of a stroke, for sets that say only which gesture a recording holds, and perhaps roughly when."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from radargest.points import NEAR_M, RANGE_M, SNR_DB, VELOCITY_M_S, Floats
from radargest.radar import Radar
from radargest.recording import Label

_REACH_M = 1.2
_TRAILS_BY_S = 0.4
_DISTANCE_DB_S = 60
"""Motion counts for this much less with each second between it and the marker."""
_PUSH_DEPTH_DB, _SWIPE_DEPTH_DB = 35, 18
"""How far below its peak a stroke still goes on. A push starts far away, where it is faint."""
_DIP_S = 0.07
_SHORTEST_S = 0.15


class Motion:
    """Measures samples `[frame, rx, chirp, sample]` as `[frame, 2]`: activity in dB, and its velocity in m/s.

    Activity is higher for an echo that is stronger, nearer or faster, and 0 with no echo. One serves one thread.
    """

    def __init__(self, radar: Radar) -> None:
        from radargest.dsp.encoder import PointEncoder  # slow to import, and other datasets do without

        self._encoder = PointEncoder(radar, 1, max_range_m=_REACH_M, near_bias_db=20)

    def __call__(self, samples: NDArray[Any]) -> Floats:
        points = np.nan_to_num(self._encoder(samples)[:, 0])
        gain = (0.3 + np.abs(points[:, VELOCITY_M_S])) / np.maximum(points[:, RANGE_M], NEAR_M)
        activity_db = np.maximum(points[:, SNR_DB] + 20 * np.log10(gain), 1) * (points[:, RANGE_M] > 0)
        return np.column_stack([activity_db, points[:, VELOCITY_M_S]])


def stroke(gesture: str, motion: Floats, period_s: float, marker: tuple[int, int] | None = None) -> Label:
    """The burst of `motion` nearest the `marker`, a first and a last frame, or with no marker the strongest.

    A push must approach, or the hand's way back, which a late marker lies on, would be taken for it.
    """
    times_s = np.arange(len(motion)) * period_s
    activity_db = motion[:, 0] * (motion[:, 1] < 0 if gesture == "push" else 1)
    padded = np.pad(activity_db, 1, "edge")
    activity_db = np.median([padded[:-2], activity_db, padded[2:]], axis=0)
    first_s, last_s = times_s[list(marker or (0, -1))]
    away_s = np.maximum(np.maximum(first_s - _TRAILS_BY_S - times_s, times_s - last_s), 0)
    if not activity_db[away_s < 1].any():
        return Label(gesture, float(first_s), float(last_s))
    peak = np.where(activity_db > 0, activity_db - _DISTANCE_DB_S * away_s, -np.inf).argmax()

    floor_db = max(activity_db[peak] - (_PUSH_DEPTH_DB if gesture == "push" else _SWIPE_DEPTH_DB), 0)
    active_s = times_s[activity_db > floor_db]
    burst = np.cumsum(np.diff(active_s, prepend=0) > period_s + (0 if gesture == "push" else _DIP_S) + 1e-6)
    start_s, end_s = active_s[burst == burst[active_s.searchsorted(times_s[peak])]][[0, -1]].tolist()
    return Label(gesture, max(min(start_s, end_s - _SHORTEST_S), 0), end_s)
