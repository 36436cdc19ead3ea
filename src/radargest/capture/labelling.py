"""Changes one recording's rows in a `labels.csv`, and leaves the others."""

import os
import shutil
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from radargest.errors import RadargestError
from radargest.formats.dataset.labels import COLUMNS, Row, append_rows, label_fault, read_rows
from radargest.formats.names import Spellings, our_gesture
from radargest.formats.reader import locate
from radargest.formats.reporting import about
from radargest.recording import Label


class LabelTable:
    """The table at `path` as it is now, which may be nothing yet. A recording is named by its file of frames."""

    def __init__(self, path: Path):
        self.path = path
        with about(path):
            self._rows = list(read_rows(path)) if path.exists() else []
        self._files = {name: self._locate(name) for name in {row.file for row in self._rows}}

    def __contains__(self, file: Path) -> bool:
        return file.resolve() in self._files.values()

    def labels_of(self, file: Path) -> list[Label]:
        labels = {row.label for row in self._split(file)[0] if row.label}
        return sorted(labels, key=lambda label: (label.start_s, label))

    def save(self, file: Path, labels: Iterable[Label] | None, person: str = "") -> Path | None:
        """Give the recording these labels, or with None take it off the table. A crash leaves the table as it was.

        A table with more in it than we would write, such as a column of notes, is first copied. Gives that copy.
        """
        own, others = self._split(file)
        name = own[0].file if own else file.resolve().relative_to(self.path.parent.resolve()).as_posix()
        person = next((row.person for row in own if row.person), person)
        spelt = Spellings()
        for row in others:
            spelt(row.label.gesture if row.label else "")
        kept = [Label(spelt(our_gesture(gesture)), float(start), float(end)) for gesture, start, end in labels or ()]
        if fault := next(filter(None, map(label_fault, kept)), None):
            raise RadargestError(f"{self.path}: {fault}")
        entries: list[Label | None] = [*sorted(set(kept), key=lambda label: (label.start_s, label))] or [None]
        at = self._rows.index(own[0]) if own else len(others)
        rows = [*others[:at], *(Row(0, name, person, label) for label in entries if labels is not None), *others[at:]]

        partial, copy = self.path.with_name(f".{self.path.name}.partial"), None
        with about(self.path):
            if self.path.exists():
                _write(partial, self._rows)
                if partial.read_bytes().splitlines() != self.path.read_bytes().splitlines():
                    copy = self.path.with_name(f"{self.path.name}.{time.strftime('%Y%m%d-%H%M%S')}.bak")
                    shutil.copy2(self.path, copy)
            _write(partial, rows)
            with partial.open("ab") as written:
                os.fsync(written.fileno())
            partial.replace(self.path)
        self._rows, self._files[name] = rows, file.resolve()
        return copy

    def _split(self, file: Path) -> tuple[list[Row], list[Row]]:
        """Its rows, and the rest."""
        file = file.resolve()
        names = {name for name, located in self._files.items() if located == file}
        return [row for row in self._rows if row.file in names], [row for row in self._rows if row.file not in names]

    def _locate(self, name: str) -> Path:
        path = self.path.parent / name.replace("\\", "/")
        try:
            return locate(path)[0].resolve()
        except (RadargestError, OSError):  # a row whose file is gone is no reason to lose the row
            return path.resolve()


def _write(path: Path, rows: Sequence[Row]) -> None:
    path.unlink(missing_ok=True)
    append_rows(path, [COLUMNS, *((row.file, row.person, *(row.label or ("", "", ""))) for row in rows)])
