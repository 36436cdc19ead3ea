"""Where the hand is, and when its stroke begins and ends, found without a model that knows the gesture."""

from typing import NamedTuple

import numpy as np

from radargest.points import NEAR_M, RANGE_M, SIN_AZIMUTH, SNR_DB, VELOCITY_M_S, Bools, Floats
from radargest.recognition.frontend import all_steps
from radargest.recognition.model import View
from radargest.recording import Label, Recording

HAND_VIEW = View(slots=16, max_range_m=1.3, near_bias_db=20.0, memory_s=0.6)
SILENCE_DB = -40.0
"""The activity of a frame with no points."""
_RADIAL = {"push": -1, "pull": 1}
_SHORTEST_S = 0.15
_SMOOTHING_S = 0.07
_DIP_DB, _HUMP_DB, _STROKE_DB = 4, 17, 13
"""The least dip that parts two humps, and how far below the top a hump, and a stroke, still count."""


class Trail(NamedTuple):
    """The most prominent mover, `[step]` by step."""

    times_s: Floats
    activity_db: Floats
    """Higher for an echo that is stronger, nearer or faster."""
    velocity_m_s: Floats
    directions: Floats
    """`[step, 2]`: azimuth and elevation as phasors, exp(j pi sine), which may wrap and still be averaged."""
    range_m: Floats


def follow(recording: Recording, view: View) -> Trail:
    times_s, _, points = all_steps(recording, view)
    return follow_points(times_s, points, view)


def follow_points(times_s: Floats, points: Floats, view: View) -> Trail:
    """From `[step]` and `[step, slot, 5]`."""
    points = np.nan_to_num(points.astype(float))
    range_m, velocity_m_s = points[..., RANGE_M], points[..., VELOCITY_M_S]
    gain = (0.2 + np.minimum(np.abs(velocity_m_s), 1.2)) / np.maximum(range_m, NEAR_M) ** (view.near_bias_db / 20)
    level_db = np.where(range_m > 0, points[..., SNR_DB] + 20 * np.log10(gain), SILENCE_DB)
    activity_db = level_db.max(axis=1)
    weights = 10 ** ((level_db - activity_db[:, None]) / 10)
    weights /= weights.sum(axis=1, keepdims=True)
    directions = np.einsum("ts,tsa->ta", weights, np.exp(1j * np.pi * points[..., SIN_AZIMUTH:SNR_DB]))
    return Trail(
        times_s, activity_db, (weights * velocity_m_s).sum(axis=1), directions, (weights * range_m).sum(axis=1)
    )


def find_stroke(trail: Trail, moving: Bools, gesture: str) -> Label:
    """The stroke among the `moving` steps, of which there must be some, less the hand's approach and return.

    A push or a pull is the longest way travelled in its direction. For any other gesture, activity comes in humps,
    since the hand slows down where it turns, and the outer ones are its way there and back.
    """
    first, last = np.flatnonzero(moving)[[0, -1]]
    times_s, activity_db, velocity_m_s = (values[max(first - 3, 0) : last + 4] for values in trail[:3])
    nearness = np.exp(-0.5 * ((times_s - times_s[:, None]) / _SMOOTHING_S) ** 2)
    nearness /= nearness.sum(axis=1, keepdims=True)
    activity_db = nearness @ np.maximum(activity_db - activity_db.max(), -30)
    activity_db -= activity_db.max()
    headway = velocity_m_s * 10 ** (activity_db / 20)

    if direction := _RADIAL.get(gesture):
        going = direction * (nearness @ velocity_m_s) > 0.1
        run = np.cumsum(~going)
        longest = (run == np.bincount(run, going * direction * headway).argmax()) & going
        steps = np.flatnonzero(longest if longest.any() else activity_db > -_STROKE_DB)
    else:
        from scipy.signal import find_peaks  # slow to import

        humps = np.split(np.arange(len(times_s)), find_peaks(-activity_db, prominence=_DIP_DB)[0])
        humps = [hump for hump in humps if activity_db[hump].max() > -_HUMP_DB]
        if len(humps) > 2:
            humps = humps[1:-1]
        else:
            for end, sign in (0, -1), (-1, 1):
                if len(humps) > 1 and sign * headway[humps[end]].sum() > 0.1 * np.abs(headway[humps[end]]).sum():
                    del humps[end]
        steps = np.concatenate(humps)
        steps = steps[activity_db[steps] > activity_db[steps].max() - _STROKE_DB]
    start_s, end_s = times_s[steps[[0, -1]]].tolist()
    margin_s = max(0.0, _SHORTEST_S - (end_s - start_s)) / 2
    return Label(gesture, round(start_s - margin_s, 3), round(end_s + margin_s, 3))
