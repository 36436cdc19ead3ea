"""Any recording as the rows that a window method sees, and windows of rows as its network's input."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radargest.dsp.activity import strongest
from radargest.dsp.encoder import PointEncoder
from radargest.dsp.pictures import RangeDopplerEncoder, SpectrogramEncoder
from radargest.dsp.rows import FEATURES, RowEncoder
from radargest.dsp.series import ALL_RANGES, SeriesEncoder, accumulate
from radargest.dsp.spectrum import require_shape
from radargest.errors import RadargestError
from radargest.points import RANGE_M, SIN_AZIMUTH, SNR_DB, VELOCITY_M_S, Floats
from radargest.radar import PointRadar, Radar
from radargest.recognition.frontend import cloud_points, step_blocks
from radargest.recognition.methods import Encoding, Window
from radargest.recognition.model import View
from radargest.recording import RawRecording, Recording

_TOLERANCE = 0.05


def waveform(encoding: Encoding, radar: Radar | PointRadar) -> dict[str, float]:
    """The settings that a network of this encoding is tied to."""
    if encoding == "points":
        return {}
    if not isinstance(radar, Radar):
        raise RadargestError(f"{encoding} are made from raw frames, and this sensor gives points; use cube or stream")
    return {name: getattr(radar, name) for name in ("chirps", "samples", "max_range_m", "max_speed_m_s")}


class Rows:
    """Encodes one sensor's frames, in order, as `[frame, FEATURES + size]` (see `radargest.dsp.rows`)."""

    def __init__(self, encoding: Encoding, radar: Radar | PointRadar, view: View, window: Window):
        wanted = window.waveform
        for name, value in waveform(encoding, radar).items():
            if not math.isclose(value, wanted.get(name, 0), rel_tol=0 if isinstance(value, int) else _TOLERANCE):
                raise RadargestError(
                    f"a model of {encoding} runs on one waveform, whose {name} is {wanted.get(name, 0):.3g}, and this "
                    f"radar's is {value:.3g}; train on these settings alone, or use cube or stream"
                )
        self._radar, self._view = radar, view
        self._encoder: PointEncoder | RowEncoder | None
        if not isinstance(radar, Radar):
            self._encoder = None
        elif encoding == "points":
            self._encoder = PointEncoder(radar, view.slots, max_range_m=view.max_range_m, keep_noise=True)
        elif encoding == "series":
            self._encoder = SeriesEncoder(radar, field_of_view_m=window.field_of_view_m or ALL_RANGES)
        else:
            kind = SpectrogramEncoder if encoding == "spectrograms" else RangeDopplerEncoder
            self._encoder = kind(radar, max_range_m=view.max_range_m)
        self.width = FEATURES + math.prod(feature_shape(encoding, view, window))

    def of_frame(self, data: NDArray[Any]) -> Floats:
        """Of raw samples `[rx, chirp, sample]`, or a cloud `[point, 5]`."""
        if isinstance(self._radar, PointRadar):
            return _of_points(cloud_points(data, np.array([0, len(data)]), self._radar, self._view))
        require_shape(data, self._radar.shape, 1)
        return self._of_samples(data)

    def of_recording(self, recording: Recording) -> Iterator[tuple[Floats, Floats]]:
        """Times and rows, a block at a time."""
        if isinstance(recording, RawRecording):
            return ((times_s, self._of_samples(samples)) for times_s, samples in recording.blocks())
        return ((times_s, _of_points(points)) for times_s, _, points in step_blocks(recording, self._view))

    def _of_samples(self, samples: NDArray[Any]) -> Floats:
        assert self._encoder is not None
        if isinstance(self._encoder, RowEncoder):
            return self._encoder.rows(samples)
        return _of_points(self._encoder(samples).reshape(-1, self._view.slots, 5))


def _of_points(points: Floats) -> Floats:
    return np.column_stack([*strongest(points), points.reshape(len(points), -1)])


def feature_shape(encoding: Encoding, view: View, window: Window) -> tuple[int, ...]:
    """Of one frame."""
    return {
        "points": (view.slots, 5),
        "series": (4, int(window.waveform.get("chirps", 0))),
        "spectrograms": SpectrogramEncoder.shape,
        "images": RangeDopplerEncoder.shape,
    }[encoding]


def features(encoding: Encoding, rows: Floats, view: View, window: Window) -> Floats:
    """A float32 copy of rows `[..., frame, width]`, as `[..., frame, *feature_shape]`. Spare points are left out."""
    shape = feature_shape(encoding, view, window)
    return rows[..., FEATURES : FEATURES + math.prod(shape)].astype(np.float32).reshape(*rows.shape[:-1], *shape)


def network_input(encoding: Encoding, windows: Floats, angles: bool) -> Floats:
    """From features `[window, frame, ...]` to `[window, channel, time, ...]`."""
    if encoding == "points":  # the feature cube, equation 8
        channels = np.moveaxis(windows, -1, 1)
        directions = np.arcsin(channels[:, SIN_AZIMUTH:SNR_DB].clip(-1, 1))[:, : 2 * angles]
        return np.concatenate([channels[:, [RANGE_M, VELOCITY_M_S]], directions, channels[:, SNR_DB:]], axis=1)
    if encoding == "series":
        series = accumulate(windows, 1)  # the network scales each channel, so the unit does not matter
        series[:, 3] = np.log1p(series[:, 3])
        # The slopes add no information, but beside the sums they are too small for a convolution to find soon.
        return np.concatenate([series, np.diff(series[:, :3], prepend=np.float32(0))], axis=1)
    return np.ascontiguousarray(np.moveaxis(windows, 2, 1)[:, : None if angles else 1])
