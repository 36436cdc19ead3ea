"""Frames, recordings and labels, whatever file, board or simulation they came from."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

from radargest.points import Floats, Ints
from radargest.radar import PointRadar, Radar


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """One measurement: raw samples `[rx, chirp, sample]`, or a cloud `[point, 5]`. `numpy.asarray` gives them.

    >>> np.asarray(Frame(time_s=0.03, data=np.zeros((3, 32, 64)))).shape
    (3, 32, 64)
    """

    time_s: float
    data: NDArray[Any]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.data, dtype=dtype, copy=copy)


class Samples(Protocol):
    """Raw frames `[frame, rx, chirp, sample]` that are fetched a slice at a time, such as a memory map."""

    def __getitem__(self, frames: slice, /) -> NDArray[Any]: ...


class _Timed:
    radar: Radar | PointRadar
    times_s: Floats

    def __len__(self) -> int:
        return len(self.times_s)

    @property
    def duration_s(self) -> float:
        return float(self.times_s[-1] - self.times_s[0]) + self.radar.frame_period_s if len(self) else 0.0


@dataclass(frozen=True, eq=False)
class RawRecording(_Timed):
    """Raw frames and their times `[frame]`, which rise. Iterating gives frames."""

    radar: Radar
    times_s: Floats
    samples: Samples

    def __iter__(self) -> Iterator[Frame]:
        for times_s, samples in self.blocks():
            yield from map(Frame, times_s.tolist(), samples)

    def blocks(self) -> Iterator[tuple[Floats, NDArray[Any]]]:
        """Times and samples, a few megabytes at a time."""
        size = max(1, 2**20 // int(np.prod(self.radar.shape)))
        for start in range(0, len(self), size):
            frames = slice(start, min(start + size, len(self)))
            yield self.times_s[frames], np.asarray(self.samples[frames])


@dataclass(frozen=True, eq=False)
class PointRecording(_Timed):
    """Point clouds and their times `[frame]`, which rise. Iterating gives frames, the empty ones too.

    Frame i is `cloud[offsets[i] : offsets[i + 1]]`: float32 x_m, y_m, z_m, velocity_m_s, snr_db, with 0 for what the
    sensor does not measure. `dropped` counts the impossible points that were left out.
    """

    radar: PointRadar
    times_s: Floats
    offsets: Ints
    cloud: Floats
    dropped: int = 0

    def __iter__(self) -> Iterator[Frame]:
        for time_s, start, stop in zip(self.times_s, self.offsets, self.offsets[1:], strict=False):
            yield Frame(float(time_s), self.cloud[start:stop])


Recording = RawRecording | PointRecording


class Label(NamedTuple):
    """A gesture's stroke, without approach, hold or return, on the recording's clock."""

    gesture: str
    start_s: float
    end_s: float


class Event(NamedTuple):
    """A recognised gesture: when (s, on the recording's clock), which, and how sure (0 to 1).

    >>> Event(time_s=0.84, gesture="push", confidence=0.97).gesture
    'push'
    """

    time_s: float
    gesture: str
    confidence: float
