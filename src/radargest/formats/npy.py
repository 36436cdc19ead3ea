"""Raw frames as a NumPy `.npy` file, `[frame, rx, chirp, sample]`, with settings and times in files beside it."""

import math
import warnings
from pathlib import Path
from tokenize import TokenError
from typing import Any, BinaryIO, NamedTuple, Protocol, cast

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from radargest.errors import RadargestError
from radargest.formats import timestamps
from radargest.formats.reporting import tell
from radargest.formats.settings import Settings, radar_for
from radargest.recording import RawRecording


class Header(NamedTuple):
    shape: tuple[int, ...]
    fortran: bool
    dtype: np.dtype[Any]


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


def read(path: Path, settings: Settings | None) -> RawRecording:
    """Maps the file into memory; no sample is read until it is asked for."""
    samples = _map(path)
    radar = radar_for(path, settings, samples.shape[1:], samples.dtype.kind == "c")
    return RawRecording(radar, timestamps.read(path, len(samples), radar.frame_period_s), samples)


def read_header(file: Readable) -> Header:
    """Leaves the file at its first sample."""
    source = cast(BinaryIO, file)
    try:
        first_version = npy_format.read_magic(source) == (1, 0)
        parse = npy_format.read_array_header_1_0 if first_version else npy_format.read_array_header_2_0
        with warnings.catch_warnings(action="ignore"):  # of damaged text, which NumPy reads as Python
            header = Header(*parse(source))
    except RadargestError:
        raise
    except (ValueError, TypeError, LookupError, SyntaxError, TokenError, RecursionError):
        raise RadargestError(
            "not a NumPy array, or its header is damaged; record it again, or save the frames with numpy.save"
        ) from None
    if header.dtype.kind not in "iufc":
        raise RadargestError(
            f"holds values of type {header.dtype}; save the samples as integers, floats or complex numbers"
        )
    if min(header.shape, default=0) <= 0:
        raise RadargestError(f"is empty, with shape {list(header.shape)}; record it again")
    return header


def write(file: BinaryIO, recording: RawRecording) -> None:
    """Writes the samples a block at a time, in the type of the first block."""
    dtype = None
    for _, block in recording.blocks():
        if dtype is None:
            dtype, shape = block.dtype, (len(recording), *recording.radar.shape)
            header = {"descr": npy_format.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
            npy_format.write_array_header_1_0(file, header)
        file.write(np.ascontiguousarray(block, dtype).data)


def _map(path: Path) -> NDArray[Any]:
    # numpy.load refuses a file that was cut short, as an interrupted recording is.
    if not (size := path.stat().st_size):
        raise RadargestError("the file is empty; record it again")
    with path.open("rb") as file:
        shape, fortran, dtype = read_header(file)
        offset = file.tell()
    if len(shape) == 5 and shape[1] == 1:  # ifxdaq's axis for the one transmitter
        shape = (shape[0], *shape[2:])
    if len(shape) != 4:
        raise RadargestError(
            f"has shape {list(shape)}; save it with 4 axes, (frames, rx, chirps, samples), such as [100, 3, 32, 64]"
        )
    frame_bytes = math.prod(shape[1:]) * dtype.itemsize
    frames = min(shape[0], (size - offset) // frame_bytes)
    if frames < shape[0]:
        if fortran or not frames:
            raise RadargestError(
                f"cut short at {size - offset:,} of {shape[0] * frame_bytes:,} bytes, with no whole frame; "
                "copy or record it again"
            )
        tell(path, "cut short; using the %d whole frames of %d", frames, shape[0])
    return np.memmap(path, dtype, "r", offset, (frames, *shape[1:]), "F" if fortran else "C")
