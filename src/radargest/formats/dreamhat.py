"""The `.bin` of a DreamHAT+: for each frame a header, then the BGT60's FIFO bytes. It holds no settings or times."""

import re
from array import array
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from radargest.errors import RadargestError
from radargest.formats import timestamps
from radargest.formats.bgt60_fifo import Shape, frame_bytes, unpack_frames
from radargest.formats.kinds import DREAMHAT_HEADER as HEADER
from radargest.formats.reporting import about, tell
from radargest.formats.settings import Settings, mismatch, name_of, resolve_radar
from radargest.points import Ints
from radargest.radar import PRESETS
from radargest.recording import RawRecording

_SEARCH_BYTES = 2**16


@dataclass(frozen=True)
class _Samples:
    path: Path
    shape: Shape
    offsets: Ints

    def __getitem__(self, frames: slice, /) -> NDArray[np.uint16]:
        offsets = self.offsets[frames].tolist()
        packed = np.empty((len(offsets), frame_bytes(self.shape)), np.uint8)
        with about(self.path), self.path.open("rb") as file:
            for offset, frame in zip(offsets, packed, strict=True):
                file.seek(offset)
                if file.readinto(frame.data) < len(frame):
                    raise RadargestError("became shorter while it was being read; open it again")
        return unpack_frames(packed, self.shape)


def read(path: Path, settings: Settings | None) -> RawRecording:
    size = path.stat().st_size
    with path.open("rb", buffering=0) as file:
        _, _, payload = HEADER.unpack(file.read(HEADER.size).ljust(HEADER.size, b"\0"))
        held = f"frames of {payload:,} bytes"
        if settings is None:
            fitting = [name for name, r in PRESETS.items() if frame_bytes(r.shape) == payload and not r.complex_samples]
            raise RadargestError(
                f"no settings found for its {held}; give the settings .json that it was recorded with as --radar"
                + (f", or {fitting[0]} if they are that preset's" if fitting else "")
            )
        radar = resolve_radar(settings)
        if payload != frame_bytes(radar.shape) or radar.complex_samples:
            raise mismatch(held, settings, radar, f"{frame_bytes(radar.shape):,} bytes")
        offsets, numbers = _index(file, size, payload)
    if not len(offsets):
        raise RadargestError(f"has no whole frame of {HEADER.size + payload:,} bytes in its {size:,}; record it again")
    if unused := size - len(offsets) * (HEADER.size + payload):
        tell(path, "cut short or damaged; using its %d whole frames, and not %d other bytes", len(offsets), unused)
    times_s = timestamps.counted(path, numbers, radar.frame_period_s)
    return RawRecording(radar, times_s, _Samples(path.absolute(), radar.shape, offsets))


def read_bare(path: Path, settings: Settings) -> RawRecording:
    """Frames with no headers, as older drivers write them. Only the size can vouch for the settings."""
    radar, size = resolve_radar(settings), path.stat().st_size
    payload = frame_bytes(radar.shape)
    if not size or size % payload or radar.complex_samples:
        raise RadargestError(
            f"has no DreamHAT headers, and its {size:,} bytes are no real frames of {payload:,} bytes as "
            f"{name_of(settings)} has them; give its own settings as --radar, which for a DCA1000 capture is the .cfg"
        )
    tell(path, "has no headers, so taken as a BGT60's FIFO bytes; for a DCA1000 capture give its .cfg as --radar")
    offsets = np.arange(0, size, payload)
    samples = _Samples(path.absolute(), radar.shape, offsets)
    return RawRecording(radar, np.arange(len(offsets)) * radar.frame_period_s, samples)


def _index(file: BinaryIO, size: int, payload: int) -> tuple[Ints, Ints]:
    """Where the samples of each whole frame start, and its number. A frame is whole if a header or the end follows."""
    header = re.compile(b"\0{4}.{4}" + re.escape(payload.to_bytes(4, "little")), re.DOTALL)
    offsets, numbers, at = array("q"), array("q"), 0
    file.seek(0)
    this = file.read(HEADER.size)
    while (end := at + HEADER.size + payload) <= size:
        file.seek(end)
        following = file.read(HEADER.size)
        in_step = header.match(following)
        # The end may be the start of a header, or the zeros that a power cut leaves.
        if whole := in_step or not any(following if len(following) == HEADER.size else following[:4]):
            offsets.append(at + HEADER.size)
            numbers.append(HEADER.unpack(this)[1])
        at, this = (end, following) if in_step else _search(file, header, end if whole else at + 1, size)
    return np.array(offsets), np.array(numbers)


def _search(file: BinaryIO, header: re.Pattern[bytes], start: int, size: int) -> tuple[int, bytes]:
    """The next header and its place, or the file's end."""
    for at in range(start, size, _SEARCH_BYTES):
        file.seek(at)
        if match := header.search(file.read(_SEARCH_BYTES + HEADER.size)):
            return at + match.start(), match[0]
    return size, b""
