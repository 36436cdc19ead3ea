"""What the page draws of a frame: its range-Doppler map, and where the hand is."""

import base64
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radargest.capture.strokes import follow_points
from radargest.dsp.maps import RangeDoppler
from radargest.points import Floats, to_cloud
from radargest.radar import PointRadar, Radar
from radargest.recognition.frontend import all_steps
from radargest.recognition.model import View
from radargest.recording import RawRecording, Recording

Json = dict[str, Any]

TOP_DB = 50
"""The strength at the bright end of the colour map."""
TIME_S, RANGE_M, VELOCITY_M_S, AZIMUTH_DEG, ELEVATION_DEG, X_M, Y_M, Z_M, WEIGHT = range(9)
"""The columns of a track. Weight runs from 0 for a body at rest to 1 for a hand in mid-stroke."""
_WEIGHT_DB = (15, 55)


class Scope:
    """One instance serves one thread."""

    def __init__(self, radar: Radar | PointRadar, view: View):
        self._view, self._raw, self._map = view, isinstance(radar, Radar), RangeDoppler(radar, view.max_range_m)
        ranges_m, velocities_m_s = self._map.ranges_m, self._map.velocities_m_s
        self.axes: Json = {
            "shape": [len(ranges_m), len(velocities_m_s)],
            "max_range_m": float(ranges_m[-1]),
            "max_speed_m_s": float(velocities_m_s[-1]),
            "top_db": TOP_DB,
            "sees": radar.sees,
            "frame_period_s": radar.frame_period_s,
        }

    def image(self, frame: NDArray[Any]) -> str:
        """Bytes `[range, velocity]` from 0 to `TOP_DB`, in Base64."""
        return base64.b64encode(np.clip(self._map(frame) * (255 / TOP_DB), 0, 255).astype(np.uint8).data).decode()

    def track(self, times_s: Floats, points: Floats) -> list[list[float]]:
        """A row for each step of `[step, slot, 5]`. Its range is 0 where nothing moves."""
        trail = follow_points(times_s, points, self._view)
        sines = np.angle(trail.directions) / np.pi
        xyz_m = to_cloud(np.column_stack([trail.range_m, trail.velocity_m_s, sines, trail.activity_db]))[:, :3]
        # A point sensor's strength has no known reference, but it has already left out what is weak.
        weight = np.interp(trail.activity_db, _WEIGHT_DB, (0, 1)) if self._raw else trail.range_m > 0
        columns = [times_s, trail.range_m, trail.velocity_m_s, np.degrees(np.arcsin(sines)), xyz_m, weight]
        rows: list[list[float]] = np.column_stack(columns).round(3).tolist()
        return rows

    def track_of(self, recording: Recording, start_s: float, end_s: float) -> list[list[float]]:
        times_s, _, points = all_steps(
            excerpt(recording, *recording.times_s.searchsorted([start_s, end_s])), self._view
        )
        return self.track(times_s, points)


def excerpt(recording: Recording, first: int, stop: int) -> Recording:
    times_s = recording.times_s[first:stop]
    if isinstance(recording, RawRecording):
        return replace(recording, times_s=times_s, samples=recording.samples[first:stop])
    return replace(recording, times_s=times_s, offsets=recording.offsets[first : stop + 1])
