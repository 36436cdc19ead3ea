"""Writes a folder that `open_dataset` reads."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from radargest.errors import RadargestError
from radargest.formats import npy, timestamps
from radargest.formats.dataset.labels import COLUMNS, LABELS, append_rows, label_fault, read_rows
from radargest.formats.point_csv import write_points
from radargest.formats.reporting import StrPath, about
from radargest.formats.settings import write_radar
from radargest.recording import Label, RawRecording, Recording

_UNSAFE = re.compile(r"[^\w .\-]|^[ .\-]|[ .]$")
# Stems that mean something else to us, or to Windows.
_RESERVED = re.compile(r"labels|radar|config|time|.*_timestamp|(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


class DatasetWriter:
    """Fills a new or empty folder. It is a whole dataset after every `add`, so an interrupted run keeps its work.

    With `extend`, the folder may also be a dataset that was written like this.
    """

    def __init__(self, folder: StrPath, *, extend: bool = False) -> None:
        self.folder = Path(folder)
        with about(folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            self._stems = {path.stem.casefold() for path in self.folder.iterdir()}
            if self._stems and not (extend and (self.folder / LABELS).is_file()):
                raise RadargestError("the folder is not empty; give a new or empty one")
            if self._stems:
                text, header = (self.folder / LABELS).read_text(encoding="utf-8-sig"), ",".join(COLUMNS)
                if not (text.startswith(f"{header}\n") and text.endswith("\n")):
                    raise RadargestError(
                        f"rows can be added to its {LABELS} only if that starts with the line {header} and ends with "
                        "a line break; save it so, or give a new folder"
                    )
                self._stems |= {Path(row.file).stem.casefold() for row in read_rows(self.folder / LABELS)}

    def has(self, name: str) -> bool:
        return _stem(name).casefold() in self._stems

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Nothing stays open between calls of `add`."""

    def add(self, name: str, person: str, recording: Recording, labels: Iterable[Label]) -> Path:
        """Writes `<name>.npy` with its settings, or `<name>.csv`, and returns that file."""
        suffix = ".npy" if isinstance(recording, RawRecording) else ".csv"
        stem, labels = _stem(name.removesuffix(suffix)), list(labels)
        path, unfinished = self.folder / (stem + suffix), self.folder / ".unfinished"
        with about(path):
            if not stem or stem.casefold() in self._stems:
                raise RadargestError(f"the name {name!r} is empty or taken; give each recording its own")
            if fault := next(filter(None, map(label_fault, labels)), None):
                raise RadargestError(fault)
            # Half a recording with no rows would be read as background, so it gets its name last.
            if isinstance(recording, RawRecording):
                if not len(recording):
                    raise RadargestError("the recording has no frames; leave it out")
                with unfinished.open("wb") as file:
                    npy.write(file, recording)
                write_radar(path.with_suffix(".json"), recording.radar)
                timestamps.write(path, recording)
            else:
                write_points(unfinished, recording)
            unfinished.replace(path)
            rows = [(path.name, person, gesture, float(start_s), float(end_s)) for gesture, start_s, end_s in labels]
            if not self._stems:
                append_rows(self.folder / LABELS, [COLUMNS])
            append_rows(self.folder / LABELS, rows if rows else [[path.name, person, "", "", ""]])
        self._stems.add(stem.casefold())
        return path


def _stem(name: str) -> str:
    """One harmless file name, percent-encoded as in a URL, so that `urllib.parse.unquote` gives `name` back."""
    stem = _UNSAFE.sub(lambda match: _escape(match[0]), name)
    if _RESERVED.fullmatch(stem):
        at = len(stem) - 1 if stem.lower().endswith("_timestamp") else 0
        stem = stem[:at] + _escape(stem[at]) + stem[at + 1 :]
    return stem


def _escape(character: str) -> str:
    return "".join(f"%{byte:02X}" for byte in character.encode(errors="replace"))
