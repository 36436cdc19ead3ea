"""From rows of points to frames, for every format that stores clouds."""

from dataclasses import replace

import numpy as np

from radargest.errors import RadargestError
from radargest.formats.reporting import StrPath, tell
from radargest.points import MAX_RANGE_M, MAX_SPEED_M_S, Floats, Ints, possible, to_cloud
from radargest.radar import PointRadar
from radargest.recording import PointRecording

MAX_POINTS_PER_FRAME = 100_000
MAX_EMPTY_FRAMES = 5_000_000


def assemble(source: StrPath, radar: PointRadar, times_s: Floats, frame: Ints, cloud: Floats) -> PointRecording:
    """Puts each row of `cloud` `[row, 5]` into its `frame` `[row]`, a rising index into `times_s`.

    A row of zeros only marks its frame. A row of frame -1 has no time, and is dropped like an impossible point.
    """
    is_point = cloud.any(axis=1)
    keep = is_point & possible(cloud) & (frame >= 0)
    counts = np.bincount(frame[keep], minlength=len(times_s))
    if counts.max(initial=0) > MAX_POINTS_PER_FRAME:
        raise RadargestError(
            f"the frame at {times_s[counts.argmax()]} s has {counts.max():,} points, past the limit of "
            f"{MAX_POINTS_PER_FRAME:,}; check that each frame has its own time"
        )
    if dropped := int(is_point.sum() - keep.sum()):
        reason = f"incomplete, not finite, or beyond {MAX_RANGE_M:g} m or {MAX_SPEED_M_S:g} m/s"
        reason += "; are they in metres and m/s?" * (2 * dropped > int(is_point.sum()))
        tell(source, "dropped %d of %d points as impossible: %s", dropped, is_point.sum(), reason)
    offsets = np.concatenate([[0], np.cumsum(counts)])
    kept = cloud.compress(keep, axis=0).astype(np.float32, copy=False)
    return PointRecording(radar, times_s, offsets, kept, dropped)


def assemble_counted(source: StrPath, radar: PointRadar, counter: Floats, cloud: Floats, span: range) -> PointRecording:
    """The frames numbered `span`, where each row has a frame `counter` that never falls, and frame 0 is at 0 s."""
    require_few_empty(span.stop - span.start - len(counter))
    rows = slice(*np.searchsorted(counter, [span.start, span.stop]))
    times_s = np.arange(span.start, span.stop) * radar.frame_period_s
    return assemble(source, radar, times_s, (counter[rows] - span.start).astype(np.intp), cloud[rows])


def with_seen_axes(recording: PointRecording) -> PointRecording:
    """An axis that is zero in every point is one that the sensor cannot see."""
    if not len(recording.cloud):
        return recording
    has_x, has_z = (bool(recording.cloud[:, column].any()) for column in (0, 2))
    return replace(recording, radar=replace(recording.radar, has_x=has_x, has_z=has_z))


def upright(cloud: Floats, radar: PointRadar) -> Floats:
    """A cloud `[point, 5]` with the radar's mounting applied, for formats that hold none."""
    turn = np.transpose(radar.mounting.matrix)
    if not any(radar.mounting.boresight):  # values then stay exact
        turned = np.array(cloud, np.float32)
        turned[:, [0, 2]] = turned[:, [0, 2]] @ turn
        return turned
    range_m = np.linalg.norm(cloud[:, :3], axis=1, keepdims=True)
    sines = (cloud[:, [0, 2]] / np.maximum(range_m, 1e-9) - radar.mounting.boresight) * (radar.has_x, radar.has_z)
    return to_cloud(np.hstack([range_m, cloud[:, 3:4], np.clip(sines @ turn, -1, 1), cloud[:, 4:]])).astype(np.float32)


def require_few_empty(frames: float) -> None:
    if frames > MAX_EMPTY_FRAMES:
        raise RadargestError(
            f"its gaps come to {frames:,.0f} empty frames, past the limit of {MAX_EMPTY_FRAMES:,}; "
            "split the file at the longest gaps"
        )


def decibels(magnitude: Floats) -> Floats:
    """`snr_db` from a sensor's linear counts, which may be 0."""
    snr_db: Floats = 20 * np.log10(np.maximum(magnitude, 1))
    return snr_db
