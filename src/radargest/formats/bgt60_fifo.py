"""The bytes of a BGT60's FIFO: two 12-bit codes in three bytes, antenna fastest, then sample, then chirp."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radargest.errors import RadargestError

Shape = tuple[int, int, int]


def frame_bytes(shape: Shape) -> int:
    """The packed size of one frame `[rx, chirps, samples]`."""
    if math.prod(shape) % 2:
        raise RadargestError(f"a frame of {list(shape)} fills no whole FIFO words; use an even number of samples")
    return math.prod(shape) // 2 * 3


def unpack_frames(data: bytes | bytearray | memoryview | NDArray[np.uint8], shape: Shape) -> NDArray[np.uint16]:
    """Whole frames of `shape` `[rx, chirps, samples]`, as codes `[frame, rx, chirp, sample]`.

    >>> unpack_frames(bytes.fromhex("ABCDEF"), (1, 1, 2)).ravel().tolist() == [0xABC, 0xDEF]
    True
    """
    packed = np.frombuffer(data, np.uint8)
    if len(packed) % frame_bytes(shape):
        raise RadargestError(f"{len(packed):,} bytes are no whole frames of {frame_bytes(shape):,} bytes")
    # Each code lies within two bytes of its word.
    words = packed.reshape(-1, 3)
    codes = np.empty((len(words), 2), np.uint16)
    np.right_shift(words[:, :2].view(">u2")[:, 0], 4, out=codes[:, 0])
    np.bitwise_and(words[:, 1:].view(">u2")[:, 0], 0xFFF, out=codes[:, 1])
    return by_antenna(codes, shape)


def by_antenna(values: NDArray[Any], shape: Shape) -> NDArray[Any]:
    """Values in the FIFO's order as `[frame, rx, chirp, sample]`."""
    rx, chirps, samples = shape
    return np.ascontiguousarray(values.reshape(-1, chirps, samples, rx).transpose(0, 3, 1, 2))
