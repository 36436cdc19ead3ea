"""Raw samples of TI's radars as a DCA1000 captures them: 16-bit words with no header, which the `.cfg` explains."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radargest.errors import RadargestError
from radargest.formats import dca1000_checks, ti_boards
from radargest.formats.dca1000_stream import Joined, Unwrapped, open_stream
from radargest.formats.reporting import StrPath, about, tell
from radargest.formats.ti_cfg import TiConfig
from radargest.points import Ints
from radargest.recording import RawRecording

_PROBED_FRAMES = 4


@dataclass(frozen=True)
class _Layout:
    sensor: ti_boards.Sensor
    bits: int
    q_first: bool

    @property
    def chirp_bytes(self) -> int:
        """Of all receivers. Four lanes carry four, used or not."""
        radar, _, receivers, lanes = self.sensor
        return (4 if lanes == 4 else len(receivers)) * radar.samples * (4 if radar.complex_samples else 2)

    @property
    def frame_bytes(self) -> int:
        return self.chirp_bytes * self.sensor.chirps.loops * len(self.sensor.chirps.tx_masks)

    def decode(self, data: NDArray[np.uint8]) -> NDArray[Any]:
        """Whole frames as float32 or complex64 `[frame, channel, loop, sample]`."""
        radar, chirps, receivers, lanes = self.sensor
        words = data.view("<i2")
        if self.bits < 16:
            words = np.where(words >= 2 ** (self.bits - 1), words - 2**self.bits, words)
        frames, slots, parts = len(data) // self.frame_bytes, len(chirps.tx_masks), 1 + radar.complex_samples
        out = np.empty((frames, slots, len(receivers), radar.chirps, radar.samples, parts), np.float32)
        in_time = out.transpose(0, 3, 1, 2, 4, 5)[..., :: -1 if self.q_first else 1]
        leading = in_time.shape[:3]
        for part in range(parts):
            if lanes == 4:
                for row, rx in enumerate(receivers):
                    in_time[..., row, :, part] = words.reshape(*leading, radar.samples, parts, 4)[..., part, rx]
            else:  # two lanes carry complex samples in twos: I, I, Q, Q
                grouped = words.reshape(*leading, len(receivers), radar.samples // parts, parts, parts)
                for second in range(parts):
                    in_time[..., second::parts, part] = grouped[..., part, second]
        return (out.view(np.complex64) if radar.complex_samples else out).reshape(frames, *radar.shape)


@dataclass(frozen=True)
class _Samples:
    path: Path
    stream: Joined | Unwrapped
    layout: _Layout
    whole: Ints

    def __getitem__(self, frames: slice, /) -> NDArray[Any]:
        numbers, size = self.whole[frames], self.layout.frame_bytes
        runs = np.split(numbers, np.flatnonzero(np.diff(numbers) != 1) + 1)
        with about(self.path):
            data = [self.stream.read(int(run[0]) * size, len(run) * size) for run in runs if len(run)]
        return self.layout.decode(data[0] if len(data) == 1 else np.concatenate([np.empty(0, np.uint8), *data]))


def read(path: Path, config: TiConfig, source: StrPath) -> RawRecording:
    """`config` is the file at `source`."""
    with about(source):
        layout = _layout(config, ti_boards.describe(config, source))
    radar, stream = layout.sensor.radar, open_stream(path)
    sizes = (
        f"{stream.size:,} bytes ({stream.size / layout.chirp_bytes:,.1f} chirps), where a frame of {source} has "
        f"{layout.frame_bytes:,} bytes ({layout.frame_bytes // layout.chirp_bytes} chirps of {radar.samples} samples)"
    )
    if not len(whole := stream.whole_frames(layout.frame_bytes)):
        raise RadargestError(f"has no whole frame in {sizes}; capture it again, or give its own .cfg as --radar")

    samples = _Samples(path, stream, layout, whole)
    if found := _other_chirp_length(samples):
        raise RadargestError(
            f"its chirps have {found} samples, not {radar.samples}: it has {sizes}; give its own .cfg as --radar"
        )
    if radar.complex_samples and dca1000_checks.is_mirrored(samples[:: -(-len(whole) // _PROBED_FRAMES)]):
        samples = replace(samples, layout=replace(layout, q_first=not layout.q_first))
        tell(
            path,
            "its echoes show %s stored first, against adcbufCfg in %s; read that way",
            "QI"[layout.q_first],
            source,
        )

    if stream.size % layout.frame_bytes or stream.size < config.frames * layout.frame_bytes:
        tell(path, "cut short, with %s; using its %d whole frames", sizes, len(whole))
    if lost := stream.size // layout.frame_bytes - len(whole):
        tell(path, "left out %d frames that lack some of their packets", lost)
    return RawRecording(radar, whole * radar.frame_period_s, samples)


def _layout(config: TiConfig, sensor: ti_boards.Sensor) -> _Layout:
    adc, buffer, lvds = config.require("adcCfg"), config.find("adcbufCfg"), config.find("lvdsStreamCfg")
    # Streaming that is off here was turned on elsewhere, or there would be no file.
    if lvds and (lvds.values(3)[-3] or lvds.values()[-2] > 1 or lvds.values()[-1]):
        raise RadargestError("streams more than samples; capture with lvdsStreamCfg -1 0 1 0")
    if buffer and (buffer.values(4)[-2] == 0) != (sensor.lanes == 4):
        raise RadargestError("adcbufCfg must interleave channels on an xWR14xx, and on no other chip; check the board")
    if sensor.lanes == 2 and (len(sensor.receivers) == 3 or sensor.radar.samples % 2):
        raise RadargestError("two lanes carry 1, 2 or 4 receivers and an even number of samples; capture with those")
    bits = 12 + 2 * adc.whole("the depth", adc.values(2)[0], 0, 2)
    return _Layout(sensor, bits, q_first=buffer is not None and buffer.values()[-3] != 0)


def _other_chirp_length(samples: _Samples) -> int | None:
    """From the file's first frames, as any later start depends on the length."""
    radar, chirps, receivers, lanes = samples.layout.sensor
    count = min(1 + dca1000_checks.PROBE_SAMPLES // (radar.chirps * radar.samples), 8)
    frames = samples[: np.count_nonzero(samples.whole[:count] < count)]
    in_time = frames.reshape(-1, len(chirps.tx_masks), len(receivers), *radar.shape[1:]).transpose(0, 3, 1, 2, 4)
    in_lane = in_time[..., :1, :] if lanes == 4 else in_time
    return dca1000_checks.other_chirp_length(in_lane.ravel(), radar.samples, in_lane.shape[-2])
