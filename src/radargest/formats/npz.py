"""The `.npz` of Infineon's gesture dataset: `inputs` `[recording, frame, rx, chirp, sample]`, and `targets`."""

import math
import os
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from radargest.errors import RadargestError
from radargest.formats import npy
from radargest.formats.reporting import about, tell
from radargest.formats.settings import Settings, radar_for
from radargest.formats.zipped import DAMAGED, Content, Entry, Seekable, Stream
from radargest.recording import RawRecording

INPUTS, TARGETS = "inputs.npy", "targets.npy"
_SPACING_S = 10
_OPEN_SOURCES = 4 + (os.cpu_count() or 1) // 4
_opening = threading.Lock()


class Source(NamedTuple):
    """A `.npz` or a `.npy`, as a file or as an entry of a zip. `stamp` changes when the file does."""

    path: Path
    entry: Entry | None
    stamp: tuple[int, int]

    @classmethod
    def at(cls, path: Path, entry: Entry | None = None) -> "Source":
        status = path.stat()
        return cls(path.absolute(), entry, (status.st_size, status.st_mtime_ns))

    @property
    def name(self) -> Path:
        """An archive stands in it like a folder."""
        return Path(f"{self.path}/{self.entry.name}") if self.entry else self.path

    def arrays(self) -> Iterator[tuple[str, Stream, int | None]]:
        """Each array's name, bytes and checksum, in one pass. A `.npy` is its own inputs."""
        stream = Stream(self.path).enter(self.entry) if self.entry else Stream(self.path)
        if self.name.suffix.lower() == ".npy":
            yield INPUTS, stream, self.entry.crc if self.entry else None
            return
        # The directory of a zip is at its end, which in a deflated entry is gigabytes away.
        while entry := stream.next_entry():
            if entry.stored_bytes < 0:
                raise RadargestError("does not state the sizes of its arrays; save it again with numpy.savez")
            yield entry.name, (content := Content(stream, entry)), entry.crc
            stream.skip_to(content.end)


class Stack(NamedTuple):
    """Recordings of `frames` frames each, end to end from byte `start` of their array."""

    recordings: int
    frames: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    start: int

    @classmethod
    def from_header(cls, stream: npy.Readable) -> "Stack":
        counted = _Counted(stream)
        shape, fortran, dtype = npy.read_header(counted)
        if len(shape) not in (4, 5) or fortran:
            raise RadargestError(
                f"its inputs have shape {list(shape)}; save (recordings, frames, rx, chirps, samples) in C order"
            )
        return cls(math.prod(shape[:-4]), shape[-4], shape[-3:], dtype, counted.count)

    @property
    def frame_bytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def decode(self, data: bytes, frames: int) -> NDArray[Any]:
        if len(data) < frames * self.frame_bytes:
            raise RadargestError(DAMAGED)
        return np.frombuffer(data, self.dtype).reshape(frames, *self.shape)


class _Counted:
    def __init__(self, stream: npy.Readable) -> None:
        self._stream, self.count = stream, 0

    def read(self, size: int, /) -> bytes:
        self.count += len(data := self._stream.read(min(size, 2**16)))
        return data


@dataclass(frozen=True)
class Samples:
    """The frames of all a source's recordings, counted through."""

    source: Source
    frames: int

    def __getitem__(self, frames: slice, /) -> NDArray[Any]:
        wanted = range(self.frames)[frames]
        first, count = min(wanted, default=0), abs(wanted[-1] - wanted[0]) + 1 if wanted else 0
        with about(self.source.name):
            stack, seekable = open_inputs(self.source)
            data = seekable.read(stack.start + first * stack.frame_bytes, count * stack.frame_bytes)
            return stack.decode(data, count)[:: wanted.step]


def open_inputs(source: Source) -> tuple[Stack, Seekable]:
    """Shared by all threads, so that each profits from what the others have inflated."""
    with _opening:
        return _open_inputs(source)


@lru_cache(_OPEN_SOURCES)
def _open_inputs(source: Source) -> tuple[Stack, Seekable]:
    for name, stream, _ in source.arrays():
        if name == INPUTS:
            return Stack.from_header(stream), Seekable(stream)
    raise no_inputs()


def no_inputs() -> RadargestError:
    return RadargestError("has no array named inputs, as those of Infineon's gesture dataset do; save frames as a .npy")


def read(path: Path, settings: Settings | None) -> RawRecording:
    """All recordings in turn, each starting on a round time, far enough apart to be separate streams."""
    source = Source.at(path)
    stack, _ = open_inputs(source)
    radar = radar_for(path, settings, stack.shape, stack.dtype.kind == "c")
    frames = _whole_frames(source, stack)
    if not frames:
        raise RadargestError(f"cut short, with no whole frame of {stack.frame_bytes:,} bytes; download it again")
    if frames < stack.recordings * stack.frames:
        tell(path, "cut short; using the %d whole frames of %d", frames, stack.recordings * stack.frames)
    length = min(stack.frames, frames)
    spacing_s = _SPACING_S * math.ceil((length * radar.frame_period_s + 2) / _SPACING_S)
    recording, frame = np.divmod(np.arange(frames), length)
    return RawRecording(radar, recording * float(spacing_s) + frame * radar.frame_period_s, Samples(source, frames))


def _whole_frames(source: Source, stack: Stack) -> int:
    stream = next(stream for name, stream, _ in source.arrays() if name == INPUTS)
    assert isinstance(stream, Content)
    stated, lacking = stack.recordings * stack.frames, max(stream.end - source.stamp[0], 0)
    if stream.is_plain:
        size = stream.stored_bytes - lacking
    elif not lacking and stated * stack.frame_bytes < 1100 * stream.stored_bytes:  # the most that deflate can pack
        return stated
    else:  # only inflating it tells
        stream.skip_to(stack.start + stated * stack.frame_bytes)
        size = stream.position
    return min(stated, max(size - stack.start, 0) // stack.frame_bytes)
