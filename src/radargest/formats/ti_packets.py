"""The packets that TI's out-of-box demo sends over its data port: SDK 1 and 2, SDK 3, and the xWRL6432.

A packet is a magic word, a header, type-length-value blocks (TLVs) and padding. It has no checksum, so lost bytes show
only in that the lengths disagree, or that the next packet does not start where it should.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from radargest.dsp.jit import kernel
from radargest.errors import RadargestError
from radargest.formats.kinds import TI_MAGIC
from radargest.formats.ti_cfg import TiConfig
from radargest.points import Floats, Ints

Bytes = NDArray[np.uint8]

MAX_PACKET_BYTES = 2**21

_MAGIC = tuple(TI_MAGIC)
_MINOR, _MAJOR, _LENGTH, _PLATFORM, _FRAME, _POINTS, _TLVS = 10, 11, 12, 16, 20, 28, 32
_SHORT_HEADER, _HEADER, _PADDING = 36, 40, 32
_XWR14, _XWR16 = 0xA1443, 0xA1642
_POINTS_TLV, _SNR_TLV, _COMPRESSED_TLV = 1, 7, 301
_WHOLE, _DAMAGED, _UNDECIDED = range(3)


class Packet(NamedTuple):
    """One frame. `cloud` is float32 `[point, 5]`, as the board sent it; `snr_db` is 0 if it sent none."""

    frame_number: int
    cloud: Floats
    has_elevation: bool


class Batch(NamedTuple):
    """Many packets. The points of packet i are `cloud[offsets[i] : offsets[i + 1]]`."""

    frame_numbers: Ints
    platforms: Ints
    offsets: Ints
    cloud: Floats


class PacketParser:
    """Turns a stream, in pieces of any size, into its whole packets. `damaged` counts the others.

    Only the points of SDK 1 and 2 need the `config`.
    """

    def __init__(self, config: TiConfig | None = None) -> None:
        self.damaged = 0
        self.cut_short = False
        """Whether the stream ended within a packet."""
        self._pending = b""
        self._doppler_step_m_s = (config and config.doppler_step_m_s) or 0.0
        self._doppler_bins = config.chirps.doppler_bins if config and config.chirps else 0

    def feed(self, data: bytes) -> list[Packet]:
        """The packets that `data` completes. One that ends with `data` is given at once, not a frame later."""
        return _packets(self.parse(data))

    def finish(self) -> list[Packet]:
        """Ends the stream: gives a last packet that was waiting for the next, and forgets the rest."""
        return _packets(self.parse(b"", last=True))

    def parse(self, data: bytes, *, more: bool = False, last: bool = False) -> Batch:
        """`feed` for files. With `more` to come, a packet waits for the next to vouch for it."""
        stream = np.frombuffer(pending := self._pending + bytes(data), np.uint8)
        table = np.zeros((3, len(stream) // _SHORT_HEADER + 1), np.int64)
        cloud = np.empty((len(stream) // 10, 5), np.float32)
        count, used, damaged, lacks_step = _scan(
            stream, more, last, self._doppler_step_m_s, self._doppler_bins, table, cloud
        )
        self._pending = b"" if last else pending[used:]
        self.damaged += damaged
        self.cut_short = last and used < len(pending)
        if lacks_step:
            raise RadargestError("points of SDK 1 and 2 hold no speeds; give the .cfg that the board ran, as --radar")
        numbers, platforms, offsets = table[:, : count + 1].copy()
        return Batch(numbers[:-1], platforms[:-1], offsets, cloud[: offsets[-1]].copy())


def has_elevation(platform: int) -> bool:
    """Whether the chip can measure z at all. Settings with too few antennas still give 0."""
    return platform != _XWR16


def _packets(batch: Batch) -> list[Packet]:
    offsets = batch.offsets.tolist()
    rows = zip(batch.frame_numbers.tolist(), batch.platforms.tolist(), offsets, offsets[1:], strict=False)
    return [Packet(number, batch.cloud[start:stop], has_elevation(platform)) for number, platform, start, stop in rows]


@kernel
def _scan(
    data: Bytes, more: bool, last: bool, step_m_s: float, bins: int, table: Ints, cloud: Floats
) -> tuple[int, int, int, bool]:
    """Fills `table` with frame numbers, platforms and offsets into `cloud`.

    Gives the number of whole packets, the bytes dealt with, the damaged packets, and whether a Doppler step is lacking.
    """
    count, damaged, lacks_step = 0, 0, False
    start = _find(data, 0)
    while start + _SHORT_HEADER <= len(data):
        following = _find(data, start + len(_MAGIC))
        end = start + _u32(data, start + _LENGTH)
        verdict = _DAMAGED
        if start + _SHORT_HEADER <= end <= start + MAX_PACKET_BYTES:
            if end <= len(data):
                verdict, kind, points, snrs = _examine(data, start, following, more, last)
            elif following + len(_MAGIC) > len(data) or following >= end - _PADDING:
                verdict = _UNDECIDED
        if verdict == _UNDECIDED:
            break
        if verdict == _DAMAGED:
            damaged += 1
            start = following
            continue
        first = table[2, count]
        rows = cloud[first : first + _u32(data, start + _POINTS)]
        if kind == _COMPRESSED_TLV:
            _compressed(data, points, rows)
        elif kind == _POINTS_TLV and data[start + _MAJOR] >= 3:
            _floats(data, points, snrs, rows)
        elif kind == _POINTS_TLV:
            lacks_step |= step_m_s == 0
            _integers(data, points, step_m_s, bins if _is_sdk_1_0(data, start) else 0, rows)
        table[0, count], table[1, count] = _u32(data, start + _FRAME), _u32(data, start + _PLATFORM)
        table[2, count + 1] = first + len(rows)
        count += 1
        start = following if following >= end else _find(data, end)
    return count, start, damaged, lacks_step


@kernel
def _examine(data: Bytes, start: int, following: int, more: bool, last: bool) -> tuple[int, int, int, int]:
    """The verdict on a packet whose bytes have all come, the type of its points, and where they and their SNRs lie."""
    end = start + _u32(data, start + _LENGTH)
    header = _SHORT_HEADER if _u32(data, start + _PLATFORM) == _XWR14 else _HEADER
    stop, kind, points, snrs, guarded = _walk(data, start, start + header, end)
    if not stop and _is_sdk_1_0(data, start):
        stop, kind, points, snrs, guarded = _walk(data, start, start + _SHORT_HEADER, end)
    seen, after = following + len(_MAGIC) <= len(data), _match(data, end)

    if not stop or (seen and following < stop):
        verdict = _DAMAGED
    elif after == len(_MAGIC):
        verdict = _WHOLE
    elif end + after == len(data):  # nothing speaks against it so far
        verdict = _WHOLE if last or (following >= end and not more) else _UNDECIDED
    elif following < end:
        verdict = _DAMAGED if seen or last else _UNDECIDED
    elif guarded or after >= 3:
        verdict = _WHOLE
    elif following + _FRAME + 4 <= len(data):
        # Other bytes lie between the packets. If a frame is missing too, the loss may have begun in these points.
        verdict = _WHOLE if _u32(data, following + _FRAME) == _u32(data, start + _FRAME) + 1 else _DAMAGED
    else:
        verdict = _DAMAGED if len(data) - end > MAX_PACKET_BYTES else _WHOLE if last else _UNDECIDED
    return verdict, kind, points, snrs


@kernel
def _walk(data: Bytes, start: int, at: int, end: int) -> tuple[int, int, int, int, bool]:
    """Follows the TLVs from `at`. Gives where they stop, or 0 if any length disagrees.

    Then come the points' type and place, the place of their SNRs, and whether another TLV lies behind all of those.
    """
    count = _u32(data, start + _POINTS)
    kind, points, snrs, guarded, sound = 0, 0, 0, False, True
    for _ in range(_u32(data, start + _TLVS)):
        if at + 8 > end:
            sound = False
            break
        tag, size = _u32(data, at), _u32(data, at + 4)
        at += 8
        guarded = tag != _POINTS_TLV and tag != _SNR_TLV and tag != _COMPRESSED_TLV
        if tag == _SNR_TLV and data[start + _MAJOR] >= 3:
            snrs, sound = at, sound and size == 4 * count
        elif tag == _COMPRESSED_TLV:
            kind, points, sound = tag, at, sound and size == 20 + 10 * count
        elif tag == _POINTS_TLV:
            expected = 16 * count if data[start + _MAJOR] >= 3 else 4 + 12 * count
            kind, points, sound = tag, at, sound and size == expected
        guarded &= size > 0 and 0 < tag < 2**12  # zeros or noise could pass for a TLV
        at += size
    sound = sound and 0 <= end - at <= _PADDING and (kind != 0 or count == 0)
    return at if sound else 0, kind, points, snrs, guarded


@kernel
def _floats(data: Bytes, at: int, snrs: int, rows: Floats) -> None:
    for i in range(len(rows)):
        for column in range(4):
            rows[i, column] = _f32(data, at + 16 * i + 4 * column)
        rows[i, 4] = _i16(data, snrs + 4 * i) / 10 if snrs else 0


@kernel
def _integers(data: Bytes, at: int, step_m_s: float, unsigned_bins: int, rows: Floats) -> None:
    unit_m = math.ldexp(1.0, -min(_u16(data, at + 2), 64))
    for i in range(len(rows)):
        point = at + 4 + 12 * i
        for column in range(3):
            rows[i, column] = _i16(data, point + 6 + 2 * column) * unit_m
        index = _i16(data, point + 2)
        rows[i, 3] = (index - unsigned_bins if 2 * index >= unsigned_bins else index) * step_m_s
        rows[i, 4] = 20 * math.log10(max(_u16(data, point + 4), 1))


@kernel
def _compressed(data: Bytes, at: int, rows: Floats) -> None:
    for i in range(len(rows)):
        point = at + 20 + 10 * i
        for column in range(4):
            rows[i, column] = _i16(data, point + 2 * column) * _f32(data, at + 4 * (column // 3))
        rows[i, 4] = data[point + 8] * _f32(data, at + 8)


@kernel
def _is_sdk_1_0(data: Bytes, start: int) -> bool:
    return bool(data[start + _MAJOR] == 1 and data[start + _MINOR] == 0)


@kernel
def _find(data: Bytes, at: int) -> int:
    """The next magic word, or the start of one that the data's end cuts off, or else the end."""
    while at < len(data):
        if data[at] == _MAGIC[0] and _match(data, at) == min(len(_MAGIC), len(data) - at):
            break
        at += 1
    return at


@kernel
def _match(data: Bytes, at: int) -> int:
    """How many bytes of the magic word stand at `at`."""
    count = 0
    while count < len(_MAGIC) and at + count < len(data) and data[at + count] == _MAGIC[count]:
        count += 1
    return count


@kernel
def _u16(data: Bytes, at: int) -> int:
    return int(np.int64(data[at]) | np.int64(data[at + 1]) << 8)


@kernel
def _i16(data: Bytes, at: int) -> int:
    return (_u16(data, at) ^ 0x8000) - 0x8000


@kernel
def _u32(data: Bytes, at: int) -> int:
    return _u16(data, at) | _u16(data, at + 2) << 16


@kernel
def _f32(data: Bytes, at: int) -> np.float32:
    return np.uint32(_u32(data, at)).view(np.float32)
