"""Any recording as the points that a model sees."""

from collections.abc import Iterator

import numpy as np

from radargest.dsp.clouds import select_points
from radargest.dsp.encoder import PointEncoder
from radargest.errors import RadargestError
from radargest.points import Floats
from radargest.radar import PointRadar, Radar
from radargest.recognition.model import View
from radargest.recording import RawRecording, Recording

_BLOCK = 1024


def point_blocks(recording: Recording, view: View) -> Iterator[tuple[Floats, Floats]]:
    """Times `[frame]` and points `[frame, slot, 5]`, a block at a time."""
    if isinstance(recording, RawRecording):
        encoder = PointEncoder(recording.radar, view.slots, max_range_m=view.max_range_m)
        for times_s, samples in recording.blocks():
            yield times_s, encoder(samples)
        return
    for start in range(0, len(recording), _BLOCK):
        offsets = recording.offsets[start : start + _BLOCK + 1]
        yield recording.times_s[start : start + _BLOCK], cloud_points(recording.cloud, offsets, recording.radar, view)


def all_points(recording: Recording, view: View) -> Floats:
    """Points `[frame, slot, 5]` of a whole recording."""
    return np.concatenate([np.empty((0, view.slots, 5), np.float32), *(p for _, p in point_blocks(recording, view))])


def cloud_points(cloud: Floats, offsets: Floats, radar: PointRadar, view: View) -> Floats:
    return select_points(
        cloud, offsets, radar, view.slots, max_range_m=view.max_range_m, near_bias_db=view.near_bias_db
    )


def require_resolving(radar: Radar | PointRadar) -> None:
    """Refuse settings under which a gesture cannot be told from other motion."""
    # A short cloud file with empty frames shows a longer period than its radar had.
    faults = [
        (
            radar.frame_period_s > (0.15 if isinstance(radar, Radar) else 0.35),
            f"it gives {1 / radar.frame_period_s:.2g} frames/s (10 or more are needed)",
        )
    ]
    if isinstance(radar, Radar):
        faults += [
            (radar.range_bin_m > 0.2, f"its range cells are {radar.range_bin_m:.2f} m (sweep 1 GHz or more)"),
            (radar.max_range_m < 0.2, f"it sees only to {radar.max_range_m:.2f} m (take more samples)"),
            (radar.chirps < 8, f"it has {radar.chirps} chirps a frame (16 or more are needed)"),
            (radar.max_speed_m_s < 0.8, f"speeds alias from {radar.max_speed_m_s:.2f} m/s (shorten the chirp period)"),
            (
                radar.velocity_bin_m_s > 1.2,
                f"its speed cells are {radar.velocity_bin_m_s:.1f} m/s (lengthen the burst)",
            ),
        ]
    if reasons := [reason for fault, reason in faults if fault]:
        raise RadargestError(f"this radar cannot resolve a gesture: {'; '.join(reasons)}")
