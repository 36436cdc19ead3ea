"""Reads inside zip entries of many gigabytes, even of a zip within a zip.

Deflated data can only be read from its start, and `zipfile` goes back there for every backward seek. A `Stream` can be
copied instead, so that a later read carries on from where an earlier one was.
"""

import copy
import struct
import threading
import zipfile
import zlib
from collections import OrderedDict
from pathlib import Path
from typing import NamedTuple, Self

from radargest.errors import RadargestError

DAMAGED = "the archive is damaged or cut short; download it again"

_LOCAL_HEADER = struct.Struct("<4s2xHH4xIIIHH")
_ZIP64_FIELD, _IN_ZIP64, _ENCRYPTED, _SIZES_FOLLOW = 1, 2**32 - 1, 0x1, 0x8
_CHUNK_BYTES = 2**15
_SKIP_BYTES = 2**22
_KEPT_EVERY_BYTES, _RECENT_MARKS = 2**25, 64


class Entry(NamedTuple):
    """`offset` is that of its local header, and `stored_bytes` what it takes up in the archive."""

    name: str
    offset: int
    deflated: bool
    stored_bytes: int
    crc: int


class Stream:
    """The bytes of a file, forwards only. It holds nothing open."""

    def __init__(self, path: Path) -> None:
        self._path, self.position = path, 0

    @property
    def is_plain(self) -> bool:
        """Whether skipping is free."""
        return True

    def read(self, size: int, /) -> bytes:
        """Fewer bytes only at the end."""
        with self._path.open("rb") as file:
            size = min(size, file.seek(0, 2) - self.position)
            if size <= 0:
                return b""
            file.seek(self.position)
            data = file.read(size)
        self.position += len(data)
        return data

    def skip_to(self, position: int) -> None:
        self.position = position

    def copy(self) -> Self:
        return copy.copy(self)

    def next_entry(self) -> Entry | None:
        """Reads the local header that stands here, if one does."""
        offset, header = self.position, self.read(_LOCAL_HEADER.size)
        if len(header) < _LOCAL_HEADER.size or not header.startswith(b"PK\3\4"):
            return None
        _, flags, method, crc, stored, _, name_bytes, extra_bytes = _LOCAL_HEADER.unpack(header)
        name, extra = self.read(name_bytes).decode(errors="replace"), self.read(extra_bytes)
        if flags & _ENCRYPTED or method not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise RadargestError(f"{name!r} is encrypted, or compressed in an unusual way; unpack the archive")
        while stored == _IN_ZIP64 and len(extra) >= 20:
            field, size, _, wide = struct.unpack_from("<HHQQ", extra)
            stored, extra = wide if field == _ZIP64_FIELD else stored, extra[4 + size :]
        return Entry(name, offset, method == zipfile.ZIP_DEFLATED, -1 if flags & _SIZES_FOLLOW else stored, crc)

    def enter(self, entry: Entry) -> "Stream":
        """The content of an entry further on. Reading it moves this stream too."""
        self.skip_to(entry.offset)
        if self.next_entry() is None:
            raise RadargestError(DAMAGED)
        return Content(self, entry)


class Content(Stream):
    """What an entry holds, from a stream that stands just after its header."""

    def __init__(self, source: Stream, entry: Entry) -> None:
        self._source, self.position, self.stored_bytes = source, 0, entry.stored_bytes
        self.end = source.position + entry.stored_bytes
        """In the source."""
        self._inflater = zlib.decompressobj(-zlib.MAX_WBITS) if entry.deflated else None

    @property
    def is_plain(self) -> bool:
        return self._inflater is None and self._source.is_plain

    def read(self, size: int, /) -> bytes:
        if self._inflater is None:
            data = self._stored(size)
        else:
            parts, left = [], size
            while left > 0 and not self._inflater.eof:
                packed = self._inflater.unconsumed_tail or self._stored(_CHUNK_BYTES)
                try:
                    parts.append(self._inflater.decompress(packed, left))
                except zlib.error:
                    raise RadargestError(DAMAGED) from None
                if not packed and not parts[-1]:
                    break
                left -= len(parts[-1])
            data = b"".join(parts)
        self.position += len(data)
        return data

    def skip_to(self, position: int) -> None:
        if self._inflater is None:
            self._source.skip_to(min(self._source.position + position - self.position, self.end))
            self.position = position
        while self.position < position and self.read(min(position - self.position, _SKIP_BYTES)):
            pass

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._source, twin._inflater = self._source.copy(), self._inflater and self._inflater.copy()
        return twin

    def _stored(self, size: int) -> bytes:
        return self._source.read(max(0, min(size, self.end - self._source.position)))


class Seekable:
    """Reads a stream at any place and from any thread, from the nearest copy that an earlier read has left."""

    def __init__(self, stream: Stream) -> None:
        self._kept = {stream.position // _KEPT_EVERY_BYTES: stream}
        self._recent: OrderedDict[int, Stream] = OrderedDict()
        self._furthest = stream.position
        self._marks_lock, self._frontier_lock = threading.Lock(), threading.Lock()

    def read(self, position: int, size: int) -> bytes:
        # One thread at a time breaks new ground, or neighbours would each inflate all that lies before them.
        if position >= self._furthest:
            with self._frontier_lock:
                if position >= self._furthest:
                    return self._read(position, size)
        return self._read(position, size)

    def _read(self, position: int, size: int) -> bytes:
        with self._marks_lock:
            marks = [mark for mark in (*self._kept.values(), *self._recent.values()) if mark.position <= position]
            stream = max(marks, key=lambda mark: mark.position).copy()
        # Stop wherever another read of this size would start.
        step = max(size, _CHUNK_BYTES)
        for stop in () if stream.is_plain else reversed(range(position, stream.position, -step)):
            stream.skip_to(stop)
            self._mark(stream.copy())
        stream.skip_to(position)
        data = stream.read(size)
        self._mark(stream)
        return data

    def _mark(self, stream: Stream) -> None:
        with self._marks_lock:
            self._kept.setdefault(stream.position // _KEPT_EVERY_BYTES, stream)
            self._recent[stream.position] = stream
            if len(self._recent) > _RECENT_MARKS:
                self._recent.popitem(last=False)
            self._furthest = max(self._furthest, stream.position)


def entries(path: Path) -> list[Entry]:
    """From the directory at the end of a zip file."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise RadargestError(DAMAGED) from None
    return [Entry(m.filename, m.header_offset, bool(m.compress_type), m.compress_size, m.CRC) for m in members]
