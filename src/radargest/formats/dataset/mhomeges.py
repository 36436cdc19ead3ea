"""mHomeGes, by Liu et al.: arm gestures on a TI IWR1443 (github.com/GestureMan/mHomeGes-dataset).

A file repeats one gesture with pauses between, and has no marks; `repetitions` finds them.
"""

import re

import numpy as np

from radargest.formats.clouds import assemble_counted, decibels
from radargest.formats.dataset.clip import Imported
from radargest.formats.dataset.counted import read_counted
from radargest.points import Floats, Ints
from radargest.radar import PointRadar
from radargest.recording import Label

PATH = re.compile(
    r"/(?:(?P<split>train|test)(?:\.[^/]+)?/(?:\./)?)?"
    r"(?P<name>(?:longGes_[^/]+/[^/]+|(?P<daily>dailyRandom))/point_(?P<person>\d+)_(?:[^/]*_)?(?P<word>[^/_]+)\.csv)$"
)
GESTURES = ("circle", "clap", "down", "knock", "lift", "pull", "push", "up", "yawn", "z")

_RADAR = PointRadar(frame_period_s=0.1)
_TYPOS = {"circle]": "circle", "circcle": "circle"}
_COLUMNS = ("frame", "x", "y", "z", "doppler", "intensity")
_MAX_PAUSE_FRAMES = 10


def parse(path: re.Match[str], text: str) -> Imported | None:
    """None for a file whose repetitions cannot be told apart."""
    counter, *position_and_velocity, intensity = read_counted(text, _COLUMNS)
    if not len(counter):
        return None
    cloud = np.column_stack([*position_and_velocity, decibels(intensity)])
    steps = np.diff(counter, prepend=counter[0])
    if path["daily"]:
        counter = counter[0] + np.cumsum(np.where(steps < 0, 1, steps))  # carry on where the counter restarts
        labels, span = [], range(int(counter[0]), int(counter[-1]) + 1)
    else:
        gesture = _TYPOS.get(path["word"], path["word"])
        if gesture not in GESTURES or (steps < 0).any() or not len(bounds := repetitions(counter)):
            return None
        labels = [Label(gesture, *times_s) for times_s in (bounds * _RADAR.frame_period_s).tolist()]
        # Unlabelled motion lies outside; any burst of it is more than a pause away.
        span = range(max(bounds[0, 0] - _MAX_PAUSE_FRAMES, 0), bounds[-1, 1] + _MAX_PAUSE_FRAMES + 1)
    recording = assemble_counted(path.string, _RADAR, counter, cloud, span)
    return Imported(path["person"], tuple(labels), recording, path["split"])


def repetitions(counter: Floats) -> Ints:
    """The first and last frame of each repetition, `[repetition, 2]`, from each point's frame number `[point]`.

    Empty if the file is too irregular to trust.
    """
    none = np.empty((0, 2), np.int64)
    frames, counts = np.unique(counter.astype(np.int64), return_counts=True)
    active, counts = frames[counts >= 3], counts[counts >= 3]
    if not len(active):
        return none
    pauses = np.flatnonzero(np.diff(active) > _MAX_PAUSE_FRAMES)
    first, last = active[np.append(0, pauses + 1)], active[np.append(pauses, -1)]
    points, lengths = np.add.reduceat(counts, np.append(0, pauses + 1)), last - first + 1

    # The outermost bursts may be the performer taking or leaving their place.
    bursts = np.flatnonzero((lengths > 1) & (points >= 15))[1:-1]
    if not len(bursts):
        return none
    usual_points, longest = np.median(points[bursts]), min(50, 2 * np.median(lengths[bursts]) + 5)
    kept = bursts[((points >= usual_points / 4) & (points <= 3 * usual_points) & (lengths <= longest))[bursts]]
    starts, stops = np.searchsorted(counter, [first[kept], last[kept] + 1])
    if len(kept) < 5 or (stops - starts).sum() < 0.75 * (stops[-1] - starts[0]):
        return none
    return np.column_stack([first[kept], last[kept]])
