"""Filip Markovic's hand gestures on a TI AWR1642 (github.com/f12markovic/mmwave-gesture-recognition).

A folder per class and a CSV per gesture, from a sensor that faces up and has no elevation.
"""

import re

import numpy as np

from radargest.formats.clouds import assemble_counted, decibels
from radargest.formats.dataset.clip import Imported
from radargest.formats.dataset.counted import read_counted
from radargest.radar import PointRadar
from radargest.recording import Label

PATH = re.compile(r"/(?P<name>(?P<gesture>[^/]+)/sample_(?P<number>\d+)\.csv)$")
PERSON = "ti-hand"

_RADAR = PointRadar(frame_period_s=0.055, has_z=False)  # 10 frames/s, logged about twice each
_DOPPLER_STEP_M_S = 0.294
_GESTURES = {"swipe_down": "push", "swipe_up": "pull"}
_COLUMNS = ("frame", "x", "y", "doppler_idx", "peak_value", "xyz_q_format")


def parse(path: re.Match[str], text: str) -> Imported | None:
    """None for a file with no points."""
    # An empty frame is written one cell short; as zeros it keeps the file on the table's fast path.
    columns = read_counted(text.replace("None, None, None, None, None", "0,0,0,0,0,0"), _COLUMNS)
    counter, x, y, doppler, peak, q_format = columns[:, np.argsort(columns[0], kind="stable")]
    if not len(counter):
        return None
    with np.errstate(all="ignore"):  # corrupt values become impossible points
        x, y, doppler = (np.stack([x, y, doppler]) + 2**15) % 2**16 - 2**15  # signed, but printed as unsigned
        unit_m = 2.0**-q_format
        # Its x grows to the performer's right, and ours to the sensor's.
        cloud = np.column_stack([-x * unit_m, y * unit_m, 0 * x, doppler * _DOPPLER_STEP_M_S, decibels(peak)])
    recording = assemble_counted(path.string, _RADAR, counter, cloud, range(int(counter[0]), int(counter[-1]) + 1))
    seen_s = recording.times_s[np.diff(recording.offsets) > 0].tolist()
    if not seen_s:
        return None
    label = Label(_GESTURES.get(path["gesture"], path["gesture"]), seen_s[0], seen_s[-1])
    return Imported(PERSON, (label,), recording, "test" if int(path["number"]) % 2 else "train")
