"""Which format a file is in, by its ending and, for a `.bin`, by its first bytes."""

import os
import struct
from enum import Enum, auto
from pathlib import Path

from radargest.radar import MAX_FRAME_VALUES

TI_MAGIC = bytes([2, 1, 4, 3, 6, 5, 8, 7])
DREAMHAT_HEADER = struct.Struct("<3I")
"""Version 0, the sequence number, and the bytes of the frame that follows."""
CSV_SUFFIXES = (".csv", ".tsv", ".txt")


class Kind(Enum):
    NPY = auto()
    NPZ = auto()
    POINT_CSV = auto()
    DEEPCRAFT = auto()
    TI_PACKETS = auto()
    DREAMHAT = auto()
    BARE_BIN = auto()
    """Samples with no header, which only their settings explain."""


_BY_SUFFIX = {".npy": Kind.NPY, ".npz": Kind.NPZ, ".data": Kind.DEEPCRAFT, ".dat": Kind.TI_PACKETS}


def kind_of(file: Path) -> Kind | None:
    suffix = file.suffix.lower()
    if suffix != ".bin":
        return Kind.POINT_CSV if suffix in CSV_SUFFIXES else _BY_SUFFIX.get(suffix)
    with file.open("rb") as stream:
        start = stream.read(2**16)
        if TI_MAGIC in start:
            return Kind.TI_PACKETS
        version, _, size = DREAMHAT_HEADER.unpack_from(start.ljust(DREAMHAT_HEADER.size, b"\0"))
    return Kind.DREAMHAT if version == 0 and size % 3 == 0 and 96 <= size <= 3 * MAX_FRAME_VALUES else Kind.BARE_BIN


def with_suffixes(folder: Path, *suffixes: str) -> list[Path]:
    """A folder's files with these endings in any letter case, less the hidden ones that macOS leaves."""
    with os.scandir(folder) as entries:
        names = [entry.name for entry in entries if entry.name.lower().endswith(suffixes) and entry.is_file()]
    return [folder / name for name in sorted(names) if not name.startswith(".")]
