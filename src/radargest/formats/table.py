"""CSV as people and spreadsheets save it: any usual separator, decimal commas, titles, empty rows, extra columns."""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import TextIO

import numpy as np

from radargest.errors import RadargestError
from radargest.points import Floats

_SEPARATORS = ",;\t| "
_HEADER_WITHIN_LINES = 100
_BLOCK_CHARACTERS = 2**18
_BLANKS = frozenset({"", "none", "null", "na", "n/a", "#n/a"})
_UNIT = re.compile(r"(?i)[(\[]?(|-|s|sec|seconds|m|m/s|db)[)\]]?")
"""Ours alone: a row that names another unit is refused, as its numbers would be misread."""


class Table:
    """The rows below a header, read once, as text or as numbers.

    Given a `separator`, the file has no header and its columns are `required`.
    """

    def __init__(self, file: TextIO, required: Sequence[str], *, separator: str | None = None) -> None:
        self._file = file
        self._decimal_mark = ""
        self._line, self._separator, self.columns = (
            (0, separator, list(required)) if separator else _find_header(file, required)
        )
        self._header_line = self._line
        self.parts = 1
        """How many headers have been met so far."""

    def rows(self, names: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
        """Each row's line number and its cells in the named columns; an absent column is blank."""
        return self._rows(self._file, names)

    def numbers(self, names: Sequence[str]) -> Floats:
        """The named columns, `[row, column]`, as `blocks` gives them."""
        return np.concatenate([np.empty((0, len(names))), *self.blocks(names)])

    def blocks(self, names: Sequence[str]) -> Iterator[Floats]:
        """The named columns, `[row, column]`, some thousand rows at a time. Blank is NaN; a written `nan` is inf."""
        while lines := self._file.readlines(_BLOCK_CHARACTERS):
            # A logger that is stopped leaves half a line, whose time may have lost digits.
            if not lines[-1].endswith("\n") and lines[-1].count(self._separator) < len(self.columns) - 1:
                lines.pop()
            block = self._clean_block(lines, names)
            if block is None:
                rows = self._rows(("" if text.startswith("#") else text for text in lines), names)
                values = [[self.number(cell, line) for cell in cells] for line, cells in rows]
                block = np.array(values).reshape(-1, len(names))
            self._line += len(lines)
            yield block

    def number(self, cell: str, line: int) -> float:
        """One cell's value, as `blocks` gives it."""
        try:
            value = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            if cell.lower() in _BLANKS:
                return math.nan
            raise RadargestError(
                f"line {line}: {cell[:40]!r} is not a number; write it like 1234.5, with no unit or digit grouping"
            ) from None
        mark = "," if "," in cell else "." if "." in cell else self._decimal_mark
        if self._decimal_mark not in ("", mark):
            raise RadargestError(
                f"line {line}: {cell!r} is ambiguous, as earlier numbers have {self._decimal_mark!r} for a decimal "
                "mark; use one mark throughout, with no digit grouping"
            )
        self._decimal_mark = mark
        return math.inf if math.isnan(value) else value

    def _indices(self, names: Sequence[str]) -> list[int | None]:
        for name in names:
            if self.columns.count(name) > 1:
                raise RadargestError(f"has more than one {name} column; keep one")
        return [self.columns.index(name) if name in self.columns else None for name in names]

    def _rows(self, lines: Iterable[str], names: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
        indices, width, start = self._indices(names), len(self.columns), self._line
        reader = csv.reader(lines, delimiter=self._separator, skipinitialspace=True)
        try:
            for row in reader:
                cells = [cell.strip() for cell in row] + [""] * (width - len(row))
                if any(cells[width:]):
                    raise RadargestError(
                        f"line {start + reader.line_num} has {len(row)} cells for {width} columns; "
                        f"use decimal points, and put quotes around text that holds {self._separator!r}"
                    )
                # Files that were joined repeat their header.
                repeated = _column(cells[0]) == self.columns[0] and list(map(_column, cells[:width])) == self.columns
                self.parts += repeated
                units = start + reader.line_num == self._header_line + 1 and all(map(_UNIT.fullmatch, cells))
                if any(cells) and not (repeated or units or cells[0].startswith("```")):
                    yield start + reader.line_num, ["" if index is None else cells[index] for index in indices]
        except csv.Error as error:
            raise RadargestError(f"line {start + reader.line_num}: {error}; look for an unclosed quote") from None

    def _clean_block(self, lines: list[str], names: Sequence[str]) -> Floats | None:
        """Ten times faster than cell by cell, but None unless every row is empty, or has all its cells plain."""
        text, separator, rows = "".join(lines), self._separator, len(lines) - lines.count("\n")
        if not text.strip() or text.count(separator) != rows * (len(self.columns) - 1):
            return None
        if separator != "," and "," in text:
            if "." in text:
                return None
            lines = (text := text.replace(",", ".")).split("\n")
        indices = self._indices(names)
        present = [index for index in indices if index is not None]
        load = partial(np.loadtxt, delimiter=separator, usecols=present, comments=None, quotechar='"', ndmin=2)
        try:
            values = load(lines)
            values[np.isnan(values)] = np.inf
        except ValueError:
            if separator == " " or "a" in text or "A" in text:  # a written nan is no blank
                return None
            blank = separator + "nan"
            text = text.replace(separator * 2, blank + separator).replace(separator * 2, blank + separator)
            try:
                values = load(text.replace(separator + "\n", blank + "\n").split("\n"))
            except ValueError:
                return None
        block = np.full((len(values), len(names)), np.nan)
        block[:, [index is not None for index in indices]] = values
        return block


def _column(title: str) -> str:
    """`Velocity (m/s)` is `velocity_m_s`."""
    return "_".join(re.findall(r"[^\W_]+", title.lower()))


def _find_header(file: TextIO, required: Sequence[str]) -> tuple[int, str, list[str]]:
    """Its line number, separator and column names."""
    fewest_missing = list(required)
    for line, text in enumerate(islice(iter(file.readline, ""), _HEADER_WITHIN_LINES), 1):
        for separator in _SEPARATORS:
            with suppress(csv.Error):
                titles = next(csv.reader([text.lstrip("# ")], delimiter=separator, skipinitialspace=True), [])
                columns = list(map(_column, titles))
                missing = [name for name in required if name not in columns]
                if not missing:
                    return line, separator, columns
                fewest_missing = min(fewest_missing, missing, key=len)
    raise RadargestError(
        f"has no column {', '.join(fewest_missing)}; it needs a header row that names {','.join(required)}"
    )
