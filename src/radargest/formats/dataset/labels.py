"""`labels.csv`: `file,person,gesture,start_s,end_s`, a row per stroke."""

import csv
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from radargest.errors import RadargestError
from radargest.formats.kinds import CSV_SUFFIXES, with_suffixes
from radargest.formats.names import Spellings, our_gesture
from radargest.formats.reporting import tell
from radargest.formats.table import Table
from radargest.recording import Label

LABELS = "labels.csv"
COLUMNS = ("file", "person", "gesture", "start_s", "end_s")

# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@]")


class Row(NamedTuple):
    """Without a label, it only names the person in the file."""

    line: int
    file: str
    person: str
    label: Label | None


def find_labels(path: Path) -> Path | None:
    """A folder's `labels.csv` in any letter case, or the table that `path` is."""
    if not path.is_dir():
        return path if path.suffix.lower() in CSV_SUFFIXES else None
    if (path / LABELS).is_file():
        return path / LABELS
    return next((file for file in with_suffixes(path, ".csv") if file.name.lower() == LABELS), None)


def read_rows(path: Path) -> Iterator[Row]:
    with path.open(encoding="utf-8-sig") as text:
        table, people, gestures = Table(text, COLUMNS), Spellings(), Spellings()
        for line, cells in table.rows(COLUMNS):
            file, person, gesture = (cell.removeprefix("'") if _FORMULA.match(cell) else cell for cell in cells[:3])
            person, gesture = people(person), gestures(our_gesture(gesture))
            if not file:
                raise RadargestError(f"line {line} names no file; fill it in on every row")
            label = Label(gesture, table.number(cells[3], line), table.number(cells[4], line)) if gesture else None
            if label and (fault := label_fault(label)):
                raise RadargestError(f"line {line}: {fault}")
            if not gesture and any(cells[3:]):
                tell(path, "line %d has times but no gesture, so that time is background", line)
            yield Row(line, file, person, label)


def append_rows(path: Path, rows: Iterable[Iterable[str | float]]) -> None:
    with path.open("a", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([_guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def label_fault(label: Label) -> str | None:
    if not label.gesture.strip():
        return "a label has no gesture; name it, or leave it out"
    if not (math.isfinite(label.start_s) and math.isfinite(label.end_s)):
        return f"{label.gesture} lacks a start_s or an end_s; give both, in seconds"
    if label.end_s < label.start_s:
        return f"end_s {label.end_s} is before start_s {label.start_s}; give the time it ends, not its duration"
    return None


def _guard(text: str) -> str:
    text = text.strip()
    return "'" + text if _FORMULA.match(text) else text
