"""Finds the recordings in a folder."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from radargest.errors import RadargestError
from radargest.formats import dca1000_stream, deepcraft_session, infineon, point_csv, timestamps
from radargest.formats.kinds import Kind, kind_of
from radargest.formats.reporting import about, tell
from radargest.formats.settings import Settings, settings_beside
from radargest.formats.table import Table


def recordings_at(path: str, radar: Settings | None = None) -> list[str]:
    """The recordings below a folder, or else `path` itself, for `read` to open or refuse."""
    folder = Path(path)
    with about(path):
        if not folder.is_dir():
            return [path]
        files = [file for file in files_below(folder, _mention_link) if file.name.lower() != "labels.csv"]
        found = [file.relative_to(folder) for file in files if is_recording(file, radar)]
    if not found or (len(found) == 1 and _is_whole(found[0])):
        return [path]
    return [os.path.join(path, file) for file in found]  # noqa: PTH118, since Path would respell what the user gave


def _mention_link(folder: Path) -> bool:
    if folder.is_symlink() and not (folder / infineon.SAMPLES).is_file():
        tell(folder, "left out, as it is a link to a folder; name it to have it searched")
    return True


def _is_whole(file: Path) -> bool:
    """Whether a folder that holds just this file is a tool's recording folder."""
    if len(file.parts) > 1:
        return len(file.parts) == 2 and file.match(f"Radar*/{infineon.SAMPLES}")
    return file.name in (infineon.SAMPLES, point_csv.IN_SESSION) or file.suffix.lower() == ".data"


def files_below(folder: Path, enter: Callable[[Path], bool] = lambda _: True) -> Iterator[Path]:
    """In order of name, without hidden files and a recording's own side files."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", infineon.DOPPLER_SENSOR)) or path.name.lower().endswith(timestamps.ENDING):
            continue
        if path.name == timestamps.OLD_NAME and (folder / infineon.SAMPLES).is_file():
            continue
        if path.is_file():
            yield path
        elif not (path.is_dir() and enter(path)):
            continue
        elif (path.name.startswith("Radar") or path.is_symlink()) and (path / infineon.SAMPLES).is_file():
            yield path / infineon.SAMPLES  # Infineon's tools keep other arrays beside it
        elif not path.is_symlink():
            yield from files_below(path, enter)


def is_recording(file: Path, radar: Settings | None) -> bool:
    """Of a file that nobody named. Many things end in `.bin` or `.dat`, so those need settings."""
    if (kind := kind_of(file)) is Kind.DEEPCRAFT:
        return deepcraft_session.is_radar(file)
    if kind in (Kind.BARE_BIN, Kind.DREAMHAT, Kind.TI_PACKETS):
        with about(file):
            if dca1000_stream.parts(file)[0] != file:
                return False
            if (radar is not None and kind is not Kind.BARE_BIN) or settings_beside(file, kind):
                return True
        tell(file, "left out, as it has no settings beside it and was not named")
    if kind is not Kind.POINT_CSV:
        return kind in (Kind.NPY, Kind.NPZ)
    try:
        with about(file), file.open(encoding="utf-8-sig") as text:
            Table(text, point_csv.REQUIRED)
    except RadargestError:
        if file.suffix.lower() != ".txt":
            tell(file, "left out, as it is not a point CSV")
        return False
    return True
