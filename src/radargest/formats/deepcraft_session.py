"""A session of DEEPCRAFT Studio: a folder with `.data` and `.label` tracks, and an `.imsession` that lists them."""

import math
import re
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from radargest.errors import RadargestError
from radargest.formats.kinds import with_suffixes
from radargest.formats.names import our_gesture
from radargest.formats.reporting import about, tell
from radargest.formats.table import Table
from radargest.recording import Label

SUFFIXES = (".imsession", ".data")
_COLUMNS = ("time_seconds", "length_seconds", "label_string")
_BACKGROUND = ("", "unlabelled", "unlabeled")


class Track(NamedTuple):
    file: Path
    offset_s: float = 0
    """Where its own 0 s lies on the session's timeline."""


def find_data(path: Path) -> Path | None:
    """The radar's track, given a session's folder or its `.imsession`."""
    if path.is_dir():
        files = with_suffixes(path, ".data")
    else:
        files = [track.file for track in _tracks(path, "datacsv")] or with_suffixes(path.parent, ".data")
    if len(radars := _radars(files)) > 1:
        raise RadargestError(f"has more than one data track, such as {radars[0].name} and {radars[1].name}; give one")
    return radars[0] if radars else None


def is_radar(data: Path) -> bool:
    """Whether a `.data` file is not the track of some other sensor beside the radar's."""
    return data in _radars(with_suffixes(data.parent, ".data"))


def _radars(files: list[Path]) -> list[Path]:
    return [file for file in files if "radar" in file.name.lower()] or files


def labels_of(data: Path) -> list[Label]:
    """The labels that belong to a `.data` file, on its clock."""
    tracks, zero_s = [], 0.0
    for session in with_suffixes(data.parent, ".imsession"):
        for track in _tracks(session, "datacsv"):
            if track.file == data:
                tracks, zero_s = _tracks(session, "labelcsv"), track.offset_s
    if not tracks:
        named = {file.stem for file in with_suffixes(data.parent, ".data")}
        files = with_suffixes(data.parent, ".label")
        own = [file for file in files if file.stem == data.stem]
        tracks = [Track(file) for file in own or [file for file in files if file.stem not in named]]
    if not tracks:
        return []
    if len(tracks) > 1:  # the others are often a model's predictions
        tracks.sort(key=lambda track: "live-labeling" not in track.file.name.lower())
        tell(data, "has %d label tracks; using only %s", len(tracks), tracks[0].file.name)
    return read_labels(tracks[0].file, tracks[0].offset_s - zero_s)


def read_labels(path: Path, shift_s: float = 0) -> list[Label]:
    labels = []
    with about(path), path.open(encoding="utf-8-sig") as text:
        table = Table(text, _COLUMNS)
        for line, (start, length, name) in table.rows(_COLUMNS):
            if name.lower() in _BACKGROUND:
                continue
            start_s, length_s = table.number(start, line) + shift_s, table.number(length, line)
            if not (length_s >= 0 and math.isfinite(start_s + length_s)):
                raise RadargestError(f"line {line}: {name} lacks a time or a length; give both, in seconds")
            labels.append(Label(our_gesture(name), start_s, start_s + length_s))
    return labels


def _tracks(session: Path, kind: str) -> list[Track]:
    """Those whose files lie beside the session. Users rename them, and Windows ignores their letter case."""
    beside = {file.name.lower(): file for file in with_suffixes(session.parent, ".data", ".label")}
    with about(session):
        try:
            tracks = [
                (track.findtext("PayloadFile", ""), float(track.findtext("Offset") or 0))
                for track in ElementTree.parse(session).iter("Track")
                if track.get("type") == kind
            ]
        except (ElementTree.ParseError, ValueError, LookupError) as error:
            raise RadargestError(f"not a session of DEEPCRAFT Studio ({error}); save it again, or remove it") from None
    named = ((re.split(r"[\\/]", name.strip())[-1].lower(), offset_s) for name, offset_s in tracks)
    return [Track(beside[name], offset_s) for name, offset_s in named if name in beside]
