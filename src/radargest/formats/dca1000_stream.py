"""The bytes of a DCA1000 capture: split over numbered files, and in older ones still wrapped as network packets."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from radargest.errors import RadargestError
from radargest.formats.clouds import require_few_empty
from radargest.formats.reporting import tell
from radargest.points import Ints

Bytes = NDArray[np.uint8]

_PART = re.compile(r"(?i)(.*_raw_)(0|[1-9]\d{0,5})(\.bin)")
_PAYLOAD = 1456
_HEADER = np.dtype([("sequence", "<u4"), ("length", "<u4"), ("sent", "<u4"), ("sent_high", "<u2")])
_PACKET = _HEADER.itemsize + _PAYLOAD
_FIRST_HEADER = np.array((1, _PAYLOAD, 0, 0), _HEADER).tobytes()
_PACKETS_PER_READ = 2048


def parts(file: Path) -> list[Path]:
    """All of `<prefix>_Raw_0.bin`, `<prefix>_Raw_1.bin` and so on, given any of them."""
    if not (match := _PART.fullmatch(file.name)):
        return [file]
    found: list[Path] = []
    while (part := file.with_name(f"{match[1]}{len(found)}{match[3]}")).is_file():
        found.append(part)
    if len(found) <= int(match[2]):
        raise RadargestError(f"is part of a capture whose {part.name} is missing; put all its parts in one folder")
    return found


class Joined:
    """Files end to end, which are split with no regard for frames."""

    def __init__(self, files: list[Path]) -> None:
        self._files = [(file.absolute(), file.stat().st_size) for file in files]
        self.size = sum(size for _, size in self._files)

    def read(self, offset: int, size: int) -> Bytes:
        """Past the end there are zeros."""
        data, start = np.zeros(size, np.uint8), 0
        for path, length in self._files:
            if (first := max(offset, start)) < (stop := min(offset + size, start + length)):
                with path.open("rb") as file:
                    file.seek(first - start)
                    if file.readinto(data[first - offset : stop - offset].data) < stop - first:
                        raise RadargestError("became shorter while it was being read; open it again")
            start += length
        return data

    def whole_frames(self, frame_bytes: int) -> Ints:
        return np.arange(self.size // frame_bytes)


class Unwrapped:
    """The payloads of packets, each at the place that its header gives, since packets get lost and overtaken."""

    def __init__(self, file: Path, packets: Joined) -> None:
        self._packets = packets
        step, count = _PACKETS_PER_READ * _PACKET, -(-packets.size // _PACKET)
        blocks = (packets.read(at, min(step, count * _PACKET - at)) for at in range(0, packets.size, step))
        headers = np.concatenate([block.reshape(-1, _PACKET)[:, : _HEADER.itemsize].copy() for block in blocks])
        sequence, length, sent, sent_high = (
            headers.view(_HEADER)[name][:, 0].astype(np.int64) for name in _HEADER.names or ()
        )
        sent += sent_high << 32
        sound = (sent == (sequence - 1) * _PAYLOAD) & (length <= _PAYLOAD)
        length = np.minimum(length, packets.size - np.arange(count) * _PACKET - _HEADER.itemsize)
        if damaged := count - np.count_nonzero(sound):
            tell(file, "left out %d of its %d packets, whose headers are damaged", damaged, count)
        self.size = int((sent + length)[sound].max())
        self._numbers, firsts = np.unique(sequence[sound] - 1, return_index=True)
        self._places = np.flatnonzero(sound)[firsts]

    def read(self, offset: int, size: int) -> Bytes:
        """From packets that are all there."""
        first = self._numbers.searchsorted(offset // _PAYLOAD)
        places = self._places[first : first + (offset + size - 1) // _PAYLOAD - offset // _PAYLOAD + 1]
        runs = np.split(places, np.flatnonzero(np.diff(places) != 1) + 1)
        packets = [self._packets.read(run[0] * _PACKET, len(run) * _PACKET).reshape(-1, _PACKET) for run in runs]
        payloads: Bytes = np.concatenate([run[:, _HEADER.itemsize :] for run in packets])
        return payloads.ravel()[offset % _PAYLOAD :][:size]

    def whole_frames(self, frame_bytes: int) -> Ints:
        require_few_empty((self.size - self._packets.size) // frame_bytes)
        starts = np.arange(self.size // frame_bytes) * frame_bytes
        first, stop = starts // _PAYLOAD, (starts + frame_bytes - 1) // _PAYLOAD + 1
        return np.flatnonzero(self._numbers.searchsorted(stop) - self._numbers.searchsorted(first) == stop - first)


def open_stream(file: Path) -> Joined | Unwrapped:
    joined = Joined(parts(file))
    wrapped = joined.size >= len(_FIRST_HEADER) and joined.read(0, len(_FIRST_HEADER)).tobytes() == _FIRST_HEADER
    return Unwrapped(file, joined) if wrapped else joined
