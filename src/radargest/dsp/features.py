"""Points to what the network reads, in a form that does not depend on the radar.

Strength enters only as differences, so gain drops out. Directions are compared, on a circle, with where the motion was
a moment ago and with where it has lately been, so a phase offset between antennas and its wrap drop out too.
"""

import math

import numpy as np

from radargest.dsp.clouds import prominence_db
from radargest.dsp.jit import kernel
from radargest.points import RANGE_M, SIN_AZIMUTH, SIN_ELEVATION, SNR_DB, VELOCITY_M_S, Floats, Ints

POINT_FEATURES = 16
FRAME_FEATURES = POINT_FEATURES + 9
IS_RAW = 19
"""The frame feature that is 1 for raw frames and 0 for a point sensor."""

MIN_STEP_S = 0.018
"""Faster radars are thinned to this, which bounds the work and what the network must learn."""
MAX_STEP_S = 0.15
RECENT_S = 0.07


def new_pace(first_step_s: float = MAX_STEP_S) -> Floats:
    """The time of the last step, a checksum of its points, and the longest that the next may be."""
    return np.array([-np.inf, 0.0, first_step_s])


def new_memory() -> Floats:
    """Fading sums of weight, range, strength, and the two directions as phasors: recent, then of late. Then scratch."""
    return np.zeros((5, 7))


@kernel
def pick_steps(points: Floats, times_s: Floats, pace: Floats, picked: Ints, steps_s: Floats) -> int:
    """Choose the frames that the network steps on. Fills their indices and time steps, and gives their number.

    It passes over non-finite frames, frames that come too soon, and a logger's repeats of the frame before.
    """
    count = 0
    for f in range(len(points)):
        checksum = 0.0
        for k in range(points.shape[1]):
            for column in range(5):
                checksum += (column + 1.0) * points[f, k, column]
        step_s = times_s[f] - pace[0]
        repeated = checksum != 0 and checksum == pace[1] and step_s < 0.1
        if abs(checksum) < np.inf and step_s >= MIN_STEP_S and not repeated:
            picked[count], steps_s[count] = f, min(step_s, pace[2])
            pace[0], pace[1], pace[2] = times_s[f], checksum, MAX_STEP_S
            count += 1
    return count


@kernel
def fill_features(
    points: Floats,
    steps_s: Floats,
    sensor: tuple[bool, bool, bool],
    near_bias_db: float,
    memory_s: float,
    memory: Floats,
    of_points: Floats,
    of_frames: Floats,
) -> None:
    """From points `[step, slot, 5]`, fill `[step, slot, POINT_FEATURES]` and `[step, FRAME_FEATURES]`.

    `sensor` says whether it sees azimuth, sees elevation, and gives raw frames. Empty slots repeat the points that
    there are, so that pooling needs no mask.
    """
    slots = points.shape[1]
    centre, anchors = memory[2], memory[3:]
    for f in range(len(points)):
        frame, row, weights = points[f], of_frames[f], of_points[f, :, 0]
        row[:] = 0
        row[16], row[17], row[18], row[IS_RAW] = steps_s[f] * 20 - 1, sensor[0], sensor[1], sensor[2]
        for scale, time_s in enumerate((RECENT_S, memory_s)):
            fade = math.exp(-steps_s[f] / time_s)
            for i in range(7):
                memory[scale, i] = memory[scale, i] * fade if memory[scale, 0] > 1e-100 or i == 0 else 0
        count, top_db, level_db = 0, -np.inf, -np.inf
        while count < slots and frame[count, RANGE_M] > 0:
            weights[count] = prominence_db(frame[count, RANGE_M], frame[count, SNR_DB], near_bias_db)
            top_db, level_db = max(top_db, weights[count]), max(level_db, frame[count, SNR_DB])
            count += 1
        if not count:
            of_points[f] = 0
            continue

        centre[:] = 0
        velocity_m_s = 0.0
        for k in range(count):
            briskness = 0.2 + min(abs(frame[k, VELOCITY_M_S]), 1.2)  # a hand outruns the body
            weight = np.exp(np.float32((weights[k] - top_db) * 0.2)) * briskness**2
            azimuth, elevation = np.float32(np.pi) * frame[k, SIN_AZIMUTH], np.float32(np.pi) * frame[k, SIN_ELEVATION]
            centre[0] += weight
            centre[1] += weight * frame[k, RANGE_M]
            centre[3] += weight * np.cos(azimuth)
            centre[4] += weight * np.sin(azimuth)
            centre[5] += weight * np.cos(elevation)
            centre[6] += weight * np.sin(elevation)
            velocity_m_s += weight * frame[k, VELOCITY_M_S]
        total = centre[0]
        for i in range(7):
            centre[i] /= total
        centre[2] = level_db

        # Strong frames count for more in the longer memory, so it rests on the hand rather than on the body.
        for scale, weight in enumerate((1.0, math.exp(min(max(level_db, -300), 300) * 0.05))):
            past, trace = memory[scale], 1e-3 * weight  # a trace of the present stands in for a past that has faded
            anchors[scale, 0] = (past[1] + trace * centre[1]) / (past[0] + trace)
            anchors[scale, 1] = (past[2] + trace * centre[2]) / (past[0] + trace)
            anchors[scale, 2] = math.atan2(past[4] + trace * centre[4], past[3] + trace * centre[3]) / np.pi
            anchors[scale, 3] = math.atan2(past[6] + trace * centre[6], past[5] + trace * centre[5]) / np.pi
            for i in range(7):
                past[i] += weight * centre[i]

        for k in range(count):
            range_m, speed, u, w = frame[k, 0], frame[k, 1], frame[k, 2], frame[k, 3]
            _describe(range_m, speed, u, w, frame[k, SNR_DB] - level_db, centre[1], anchors, of_points[f, k])
        for k in range(count, slots):
            for i in range(POINT_FEATURES):
                of_points[f, k, i] = of_points[f, k - count, i]
        u, w = math.atan2(centre[4], centre[3]) / np.pi, math.atan2(centre[6], centre[5]) / np.pi
        _describe(centre[1], velocity_m_s / total, u, w, 0.0, centre[1], anchors, row)
        row[20] = count / slots
        row[21], row[22] = _squash(level_db - anchors[0, 1], 10), _squash(level_db - anchors[1, 1], 15)
        row[23], row[24] = 2 - 2 * math.hypot(centre[3], centre[4]), 2 - 2 * math.hypot(centre[5], centre[6])


@kernel
def _describe(
    range_m: float,
    velocity_m_s: float,
    u: float,
    w: float,
    down_db: float,
    centre_m: float,
    anchors: Floats,
    out: Floats,
) -> None:
    lately_u, lately_w = wrap_sine(u - anchors[1, 2]), wrap_sine(w - anchors[1, 3])
    out[0] = 1
    out[1] = _squash(range_m - 0.4, 0.5)
    out[2] = _squash(velocity_m_s, 1.5)
    out[3] = _squash(velocity_m_s, 0.2) / 2
    out[4] = _squash(down_db, 15)
    out[5] = 1.5 * u
    out[6] = 1.5 * w
    out[7] = _squash(wrap_sine(u - anchors[0, 2]), 0.3)
    out[8] = _squash(wrap_sine(w - anchors[0, 3]), 0.3)
    out[9] = _squash(range_m - anchors[0, 0], 0.15)
    out[10] = 2 * lately_u
    out[11] = 2 * lately_w
    out[12] = _squash(range_m - anchors[1, 0], 0.3)
    out[13] = _squash(range_m * lately_u, 0.25)
    out[14] = _squash(range_m * lately_w, 0.25)
    out[15] = _squash(range_m - centre_m, 0.15)


@kernel
def _squash(value: float, knee: float) -> float:
    """Linear near 0, 1 at the knee and never past 2, so that no outlier swamps the network."""
    return 2 * value / (abs(value) + knee)


@kernel
def wrap_sine(sine: float) -> float:
    """Antennas half a wavelength apart cannot tell sines that differ by 2."""
    return float(sine - 2 * np.floor(sine / 2 + 0.5))
