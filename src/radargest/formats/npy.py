"""Raw frames as a NumPy `.npy` file, `[frame, rx, chirp, sample]`, with settings and times in files beside it."""

import math
from pathlib import Path
from tokenize import TokenError
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from radargest.errors import RadargestError
from radargest.formats import timestamps
from radargest.formats.reporting import StrPath, tell
from radargest.formats.settings import resolve_radar
from radargest.radar import PRESETS, Radar
from radargest.recording import RawRecording

ASSUMED_PRESET = "infineon-gesture"


def read(path: Path, settings: Radar | StrPath | None) -> RawRecording:
    """Maps the file into memory; no sample is read until it is asked for."""
    samples = _map(path)
    shape, is_complex = samples.shape[1:], samples.dtype.kind == "c"
    if settings is None:
        settings = settings_beside(path)
    if settings is None:
        if shape != PRESETS[ASSUMED_PRESET].shape or is_complex:
            raise RadargestError(
                f"no settings found for its {_frames(shape, is_complex)}; "
                f"give --radar, with a settings file or one of {', '.join(PRESETS)}"
            )
        tell(path, "no settings found, so taken as %s from its shape; give --radar to change that", ASSUMED_PRESET)
        settings = ASSUMED_PRESET
    radar = resolve_radar(settings, shape)
    if (shape, is_complex) != (radar.shape, radar.complex_samples):
        raise RadargestError(
            f"holds {_frames(shape, is_complex)}, but {'the radar' if isinstance(settings, Radar) else settings} has "
            f"{_frames(radar.shape, radar.complex_samples)} (rx, chirps, samples); "
            "give the settings it was recorded with as --radar"
        )
    return RawRecording(radar, timestamps.read(path, len(samples), radar.frame_period_s), samples)


def settings_beside(path: Path) -> Path | None:
    candidates = (path.with_suffix(".json"), path.with_name("radar.json"), path.with_name("config.json"))
    return next(filter(Path.is_file, candidates), None)


def write(file: BinaryIO, recording: RawRecording) -> None:
    """Writes the samples a block at a time, in the type of the first block."""
    dtype = None
    for _, block in recording.blocks():
        if dtype is None:
            dtype, shape = block.dtype, (len(recording), *recording.radar.shape)
            header = {"descr": npy_format.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
            npy_format.write_array_header_1_0(file, header)
        file.write(np.ascontiguousarray(block, dtype).data)


def _frames(shape: tuple[int, ...], is_complex: bool) -> str:
    return f"{'complex' if is_complex else 'real'} frames of {list(shape)}"


def _map(path: Path) -> NDArray[Any]:
    # numpy.load refuses a file that was cut short, as an interrupted recording is.
    size = path.stat().st_size
    with path.open("rb") as file:
        try:
            first_version = npy_format.read_magic(file) == (1, 0)
            read_header = npy_format.read_array_header_1_0 if first_version else npy_format.read_array_header_2_0
            shape, fortran, dtype = read_header(file)
        except (ValueError, TypeError, SyntaxError, TokenError):
            cause = "not a NumPy array, or its header is damaged" if size else "the file is empty"
            raise RadargestError(f"{cause}; record it again, or save the frames with numpy.save") from None
        offset = file.tell()
    if dtype.kind not in "iufc":
        raise RadargestError(f"holds values of type {dtype}; save the samples as integers, floats or complex numbers")
    if len(shape) == 5 and shape[1] == 1:  # ifxdaq's axis for the one transmitter
        shape = (shape[0], *shape[2:])
    if len(shape) != 4:
        raise RadargestError(
            f"has shape {list(shape)}; save it with 4 axes, (frames, rx, chirps, samples), such as [100, 3, 32, 64]"
        )
    if min(shape) <= 0:
        raise RadargestError(f"is empty, with shape {list(shape)}; record it again")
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
