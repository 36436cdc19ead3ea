"""The files of a download, whether it is a folder, a tar or zip archive, or a folder of archives."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

from radargest.errors import RadargestError
from radargest.formats.reporting import about
from radargest.formats.zipped import DAMAGED

MAX_MEMBER_BYTES = 2**28
_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")


def members(source: Path, wanted: Callable[[str], object]) -> Iterator[tuple[str, bytes]]:
    """The path and content of each wanted file. An archive stands in the path like a folder; nothing is unpacked."""
    source = source.resolve()
    if source.is_dir() and (files := [file for file in sorted(source.rglob("*.csv")) if wanted(file.as_posix())]):
        yield from ((file.as_posix(), file.read_bytes()) for file in files)
        return
    for path in sorted(source.iterdir()) if source.is_dir() else [source]:
        if path.name.lower().endswith(_SUFFIXES) and not path.name.startswith("."):
            with about(path):
                try:
                    yield from (_zip if path.suffix.lower() == ".zip" else _tar)(path, wanted)
                except (tarfile.TarError, zipfile.BadZipFile, EOFError, zlib.error, lzma.LZMAError, RuntimeError):
                    raise RadargestError(DAMAGED) from None


def _zip(path: Path, wanted: Callable[[str], object]) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if wanted(name := f"{path.as_posix()}/{member.filename}"):
                _require_small(member.filename, member.file_size)
                yield name, archive.read(member)


def _tar(path: Path, wanted: Callable[[str], object]) -> Iterator[tuple[str, bytes]]:
    # In stored order: going back in a compressed tar decompresses it from the start.
    with tarfile.open(path) as archive:
        for member in archive:
            name = f"{path.as_posix()}/{member.name}"
            if member.isfile() and wanted(name) and (file := archive.extractfile(member)):
                _require_small(member.name, member.size)
                yield name, file.read()


def _require_small(name: str, size: int) -> None:
    if size > MAX_MEMBER_BYTES:
        raise RadargestError(f"{name} has {size:,} bytes, past the limit of {MAX_MEMBER_BYTES:,}; unpack the archive")
