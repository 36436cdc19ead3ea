"""Point clouds as CSV: `time_s,x_m,y_m,z_m,velocity_m_s,snr_db`, a row per point."""

from pathlib import Path

import numpy as np

from radargest.errors import RadargestError
from radargest.formats.clouds import assemble, require_few_empty, upright, with_seen_axes
from radargest.formats.reporting import StrPath, about, tell
from radargest.formats.table import Table
from radargest.formats.timestamps import require_short_gaps
from radargest.points import Floats, Ints
from radargest.radar import PointRadar
from radargest.recording import PointRecording

IN_SESSION = "points.csv"
"""Its name in a folder that `record` wrote."""
COLUMNS = ("time_s", "x_m", "y_m", "z_m", "velocity_m_s", "snr_db")
REQUIRED = ("time_s", "x_m", "y_m", "velocity_m_s")

MIN_FRAME_PERIOD_S = 5e-4
DEFAULT_FRAME_PERIOD_S = 0.1
"""For a file with too few times to show its own."""

_X, _Z, _SNR = 0, 2, 4
_ROWS_PER_WRITE = 2**14


def read(path: Path) -> PointRecording:
    times: list[Floats] = [np.empty(0)]
    clouds = [np.empty((0, 5), np.float32)]
    with path.open(encoding="utf-8-sig") as file, np.errstate(over="ignore"):
        table = Table(file, REQUIRED)
        for block in table.blocks(COLUMNS):
            times.append(block[:, 0].copy())
            clouds.append(block[:, 1:].astype(np.float32))
    row_times_s, cloud = np.concatenate(times), np.concatenate(clouds)
    del times, clouds
    _zero_blanks(cloud)

    row_times_s[~np.isfinite(row_times_s)] = -np.inf  # sorts before every frame
    if (row_times_s[1:] < row_times_s[:-1]).any():
        _check_restarts(path, row_times_s[row_times_s > -np.inf], table.parts)
        order = np.argsort(row_times_s, kind="stable")
        row_times_s, cloud = row_times_s[order], cloud[order]
    starts_frame = row_times_s > np.append(-np.inf, row_times_s[:-1])
    period_s, times_s, frame_of_time = _fill_gaps(row_times_s[starts_frame])
    if period_s >= 1:
        tell(path, "frames are %g s apart, too slow for gestures; is time_s in seconds?", period_s)
    frame = np.append(-1, frame_of_time)[np.cumsum(starts_frame)]

    if "z" in table.columns and "z_m" not in table.columns:
        tell(path, "its column z is ignored, as it names no unit; call it z_m")
    radar = PointRadar(frame_period_s=period_s, has_z="z_m" in table.columns)
    return with_seen_axes(assemble(path, radar, times_s, frame, cloud))


def write_points(path: StrPath, recording: PointRecording) -> None:
    """Writes a point CSV. Empty frames become rows of zeros, and points are turned upright: it holds no mounting."""
    counts = np.diff(recording.offsets)
    row_times_s = np.repeat(recording.times_s, np.maximum(counts, 1))
    cloud = np.zeros((len(row_times_s), 5), np.float32)
    points = recording.cloud[recording.offsets[0] : recording.offsets[-1]]
    cloud[np.repeat(counts > 0, np.maximum(counts, 1))] = upright(points, recording.radar)
    sees_x, sees_z = recording.radar.sees
    if not sees_x:
        cloud[:, _X] = 0
    kept = [index for index, name in enumerate(COLUMNS) if sees_z or name != "z_m"]
    with about(path), Path(path).open("w", encoding="utf-8") as file:
        print(*(COLUMNS[index] for index in kept), sep=",", file=file)
        for start in range(0, len(cloud), _ROWS_PER_WRITE):
            rows = slice(start, start + _ROWS_PER_WRITE)
            # NumPy's text is the shortest that reads back exactly in each array's own precision.
            cells = np.column_stack([row_times_s[rows].astype(str), cloud[rows].astype(str)])
            file.writelines(",".join(row) + "\n" for row in cells[:, kept].tolist())


def _check_restarts(path: Path, times_s: Floats, parts: int) -> None:
    """Rows may come in any order, but a few long stretches over the same times are likely several recordings."""
    falls = np.flatnonzero(times_s[1:] < times_s[:-1] - 1)
    if not 0 < len(falls) < max(parts, len(times_s) / 100):
        return
    firsts_s, lasts_s = np.sort(times_s[np.append(0, falls + 1)]), np.sort(times_s[np.append(falls, -1)])
    if (firsts_s[1:] >= lasts_s[:-1] - 1).all():
        return
    restart = f"its clock goes back from {times_s[falls[0]]:g} to {times_s[falls[0] + 1]:g} s, to times it has had"
    if len(falls) < parts:
        raise RadargestError(f"{restart}, and its header is repeated; keep each recording in a file of its own")
    tell(path, "%s. Rows of one time are one frame, so split the file there if it is several recordings", restart)


def _zero_blanks(cloud: Floats) -> None:
    """Zeroes rows with no point and columns that the sensor never fills. Any other blank spoils its point."""
    no_point = (np.isnan(cloud) | (cloud == 0)).all(axis=1)
    cloud[no_point] = 0
    for column in (cloud[:, _X], cloud[:, _Z], cloud[:, _SNR]):
        if not column[np.isfinite(column)].any():
            column[:] = 0


def _fill_gaps(times_s: Floats) -> tuple[float, Floats, Ints]:
    """From a file's distinct times: the frame period, the times with empty frames added, and where each one went."""
    if len(times_s) < 2:
        return DEFAULT_FRAME_PERIOD_S, times_s, np.arange(len(times_s))
    require_short_gaps(times_s)
    steps_s = np.diff(times_s)
    median_s = np.quantile(steps_s, 0.5, method="lower")
    if median_s < MIN_FRAME_PERIOD_S:
        raise RadargestError(
            f"its times are {median_s:.2g} s apart, past the limit of {1 / MIN_FRAME_PERIOD_S:,.0f} frames/s; "
            "give all points of a frame the same time_s"
        )
    # Averaging the single steps undoes rounding: 0.03, 0.03, 0.04 is 30 frames/s. Twice, as the median is rounded too.
    period_s = float(median_s)
    for _ in range(2):
        period_s = float(f"{steps_s[np.abs(steps_s / period_s - 1) < 0.55].mean():.6g}")

    # A stamp that is merely late shortens the step beside it; a lost frame does not.
    excess = steps_s / period_s - 1
    jitter = np.pad(excess - np.maximum(np.rint(excess), 0), 1)
    empty = np.maximum(np.rint(excess + (jitter[:-2] + jitter[2:]) / 2), 0) * (excess > 0.25)
    require_few_empty(empty.sum())
    frame = np.append(0, np.cumsum(empty + 1)).astype(np.intp)
    return period_s, np.interp(np.arange(frame[-1] + 1), frame, times_s), frame
