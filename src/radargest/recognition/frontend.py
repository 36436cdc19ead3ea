"""Any recording as the points that a model sees."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from radargest.dsp.clouds import select_points
from radargest.dsp.encoder import PointEncoder
from radargest.dsp.features import MIN_STEP_S
from radargest.dsp.spectrum import require_shape
from radargest.errors import RadargestError
from radargest.points import Floats, Ints
from radargest.radar import PointRadar, Radar
from radargest.recognition.model import View
from radargest.recording import RawRecording, Recording

_BLOCK = 1024
_SHORT_BURST_S = 0.02


class Steps(NamedTuple):
    """Points `[step, slot, 5]`, when they were measured, and the time of the frame that each step belongs to."""

    times_s: Floats
    frame_times_s: Floats
    points: Floats


class BurstEncoder:
    """Encodes raw frames as a model wants them, cutting a long burst of chirps into several short ones.

    In a burst of 60 ms a hand smears over many Doppler bins while a breathing chest stands out, and such radars give
    few frames. Short bursts look like any other radar's, and come several times as often.
    """

    def __init__(self, radar: Radar, view: View):
        chirps = max(16, 2 ** math.floor(math.log2(_SHORT_BURST_S / radar.chirp_period_s)))
        parts = 1 + max(0, math.floor((radar.chirps - chirps) * radar.chirp_period_s / (1.02 * MIN_STEP_S)))
        chirps = chirps if parts > 1 else radar.chirps
        firsts = np.linspace(0, radar.chirps - chirps, parts).round().astype(int)
        self._shape = radar.shape
        self._chirps = [slice(first, first + chirps) for first in firsts]
        self.offsets_s: Floats = (firsts - firsts.mean()) * radar.chirp_period_s
        """When each part is, from the frame's time."""
        self.encoder = PointEncoder(
            replace(radar, chirps=chirps), view.slots, max_range_m=view.max_range_m, near_bias_db=view.near_bias_db
        )

    def __call__(self, times_s: Floats, samples: NDArray[Any]) -> Steps:
        """From `[frame]` and `[frame, rx, chirp, sample]`."""
        require_shape(samples, self._shape, len(times_s))
        points = np.stack([self.encoder(samples[..., chirps, :]) for chirps in self._chirps], axis=-3)
        return Steps(
            np.add.outer(times_s, self.offsets_s).ravel(),
            np.repeat(times_s, len(self._chirps)),
            points.reshape(-1, *points.shape[-2:]),
        )


def step_blocks(recording: Recording, view: View) -> Iterator[Steps]:
    """A recording, a block at a time."""
    if isinstance(recording, RawRecording):
        yield from itertools.starmap(BurstEncoder(recording.radar, view), recording.blocks())
        return
    for start in range(0, len(recording), _BLOCK):
        times_s = np.array(recording.times_s[start : start + _BLOCK], float)
        offsets = recording.offsets[start : start + _BLOCK + 1]
        yield Steps(times_s, times_s, cloud_points(recording.cloud, offsets, recording.radar, view))


def all_steps(recording: Recording, view: View) -> Steps:
    nothing = Steps(np.empty(0), np.empty(0), np.empty((0, view.slots, 5), np.float32))
    return Steps(*map(np.concatenate, zip(nothing, *step_blocks(recording, view), strict=True)))


def cloud_points(cloud: Floats, offsets: Ints, radar: PointRadar, view: View) -> Floats:
    return select_points(
        cloud, offsets, radar, view.slots, max_range_m=view.max_range_m, near_bias_db=view.near_bias_db
    )


def require_resolving(radar: Radar | PointRadar) -> None:
    """Refuse settings under which a gesture cannot be told from other motion."""
    # A short cloud file with empty frames shows a longer period than its radar had.
    faults = [
        (
            radar.frame_period_s > (0.15 if isinstance(radar, Radar) else 0.35),
            f"it gives {1 / radar.frame_period_s:.2g} frames/s (set 10 or more)",
        )
    ]
    if isinstance(radar, Radar):
        faults += [
            (radar.range_bin_m > 0.2, f"its range cells are {radar.range_bin_m:.2f} m (sweep 1 GHz or more)"),
            (radar.max_range_m < 0.2, f"it sees only to {radar.max_range_m:.2f} m (take more samples)"),
            (radar.chirps < 8, f"it has {radar.chirps} chirps a frame (set 16 or more)"),
            (radar.max_speed_m_s < 0.8, f"speeds alias from {radar.max_speed_m_s:.2f} m/s (shorten the chirp period)"),
            (
                radar.velocity_bin_m_s > 1.2,
                f"its speed cells are {radar.velocity_bin_m_s:.1f} m/s (lengthen the burst)",
            ),
        ]
    if reasons := [reason for fault, reason in faults if fault]:
        raise RadargestError(f"this radar cannot resolve a gesture: {'; '.join(reasons)}")
