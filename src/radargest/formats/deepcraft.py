"""DEEPCRAFT Studio's `.data`: text with a header, then for each frame a line of its time and all its samples."""

import math
import re
from array import array
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from radargest.errors import RadargestError
from radargest.formats import timestamps
from radargest.formats.bgt60_fifo import Shape, by_antenna
from radargest.formats.reporting import about, tell
from radargest.formats.settings import ASSUMED_PRESET, Settings, mismatch, radar_for, resolve_radar
from radargest.points import Ints
from radargest.radar import MAX_FRAME_VALUES, PRESETS, Radar
from radargest.recording import RawRecording

_MAX_LINE_BYTES = 32 * MAX_FRAME_VALUES
_HEADER_WITHIN_LINES = 100
_HEADER = re.compile(rb'(?i)(?:\xef\xbb\xbf)?[#\s"]*time(?:stamp)?(?![a-z])[^,;\t]*([,;\t])([^,;\t]*)')
_PROBED_FRAMES = 4


@dataclass(frozen=True)
class _Samples:
    path: Path
    shape: Shape
    separator: bytes
    leading: int
    """Columns before the samples."""
    rows: Ints
    """`[frame, 2]`: the offset and number of its line."""
    by_antenna_already: bool = False

    def __getitem__(self, frames: slice, /) -> NDArray[Any]:
        values = self.flat(frames)
        return values.reshape(-1, *self.shape) if self.by_antenna_already else by_antenna(values, self.shape)

    def flat(self, frames: slice) -> NDArray[np.float32]:
        rows = self.rows[frames].tolist()
        values = np.empty((len(rows), math.prod(self.shape)), np.float32)
        with about(self.path), self.path.open("rb") as file:
            for (offset, number), frame in zip(rows, values, strict=True):
                file.seek(offset)
                cells = _plain(file.readline(), self.separator).split(b",", self.leading)[-1].decode()
                try:
                    frame[:] = np.loadtxt([cells], np.float32, delimiter=",", comments=None, ndmin=1)
                except ValueError:
                    raise RadargestError(f"line {number} has a sample that is no number; mend or remove it") from None
        return values


def read(path: Path, settings: Settings | None) -> RawRecording:
    """Finds the lines and their times. Their samples are parsed when they are asked for."""
    with path.open("rb", buffering=2**18) as file:
        number, separator, leading = _header(file)
        times_s, rows, width = _index(path, file, number, separator)
    radar = _radar(path, settings, width - leading)
    samples = _Samples(path.absolute(), radar.shape, separator, leading, rows)
    if radar.shape[0] > 1 and _is_by_antenna(samples.flat(slice(0, None, -(-len(rows) // _PROBED_FRAMES))), radar):
        samples = _Samples(path.absolute(), radar.shape, separator, leading, rows, by_antenna_already=True)
    return RawRecording(radar, timestamps.rising(path, times_s, radar.frame_period_s, "mend that line"), samples)


def _plain(line: bytes, separator: bytes) -> bytes:
    """The line with commas, decimal points, and no quotes or blank cells at its end."""
    if separator != b",":
        line = line.replace(b",", b".").replace(separator, b",")
    return line.replace(b'"', b"").rstrip(b", \r\n")


def _header(file: BinaryIO) -> tuple[int, bytes, int]:
    """Its line number, its separator, and how many columns come before the samples."""
    for number in range(1, _HEADER_WITHIN_LINES + 1):
        if match := _HEADER.match(file.readline(_MAX_LINE_BYTES)):
            return number, match[1], 2 if re.search(rb"(?i)duration|length", match[2]) else 1
    raise RadargestError(
        "has no header line that starts with the time; give a .data file of DEEPCRAFT Studio, in UTF-8"
    )


def _index(path: Path, file: BinaryIO, header_line: int, separator: bytes) -> tuple[NDArray[np.float64], Ints, int]:
    """Each frame's time, the offset and number of its line, and the cells of a line."""
    times_s, rows, width, fault = array("d"), array("q"), 0, ""
    for number, line in enumerate(iter(partial(file.readline, _MAX_LINE_BYTES), b""), header_line + 1):
        if len(line) == _MAX_LINE_BYTES:
            raise RadargestError(f"line {number} is past the limit of {MAX_FRAME_VALUES:,} samples in a frame")
        if not (text := _plain(line, separator)) or text.startswith(b"#") or _HEADER.match(line):
            continue
        if fault:  # only the last line may be unfinished
            raise RadargestError(f"{fault}; mend or remove that line")
        cells = text.count(b",") + 1
        width = width or cells
        if cells != width:
            fault = f"line {number} has {cells:,} cells, and the first frame {width:,}"
            continue
        try:
            times_s.append(float(text.partition(b",")[0]))
        except ValueError:
            raise RadargestError(f"line {number} does not start with a time; mend or remove that line") from None
        rows.extend((file.tell() - len(line), number))
    if not times_s:
        raise RadargestError("has no frames below its header; record it again")
    if fault:
        tell(path, "cut short, as %s; using its %d whole frames", fault, len(times_s))
    return np.array(times_s), np.array(rows).reshape(-1, 2), width


def _radar(path: Path, settings: Settings | None, values: int) -> Radar:
    held = f"frames of {max(values, 0):,} values"
    if settings is None:
        if values != math.prod(shape := PRESETS[ASSUMED_PRESET].shape):
            raise RadargestError(
                f"no settings found for its {held}, where the firmware's Gesture preset has {math.prod(shape):,}; "
                "record raw frames with that preset, or give its settings as --radar"
            )
        return radar_for(path, None, shape)
    radar = resolve_radar(settings)
    if values != math.prod(radar.shape) or radar.complex_samples:
        raise mismatch(held, settings, radar, f"{math.prod(radar.shape):,} values")
    return radar


def _is_by_antenna(values: NDArray[np.float32], radar: Radar) -> bool:
    """Whether a Studio graph has reordered `[frame, value]`, which the firmware sends in the FIFO's order.

    In the right reading an antenna's chirps are a few tones, so their matrix has the smaller sum of singular values.
    """
    centred = np.nan_to_num(values, posinf=0, neginf=0).astype(float)
    centred -= centred.mean()
    readings = centred.reshape(-1, *radar.shape), by_antenna(centred, radar.shape)
    as_it_is, reordered = (np.linalg.svdvals(frames[..., :64, :256]).sum() for frames in readings)
    return bool(as_it_is < 0.99 * reordered)
