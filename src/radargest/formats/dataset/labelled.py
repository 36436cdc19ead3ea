"""A folder of recordings with `labels.csv`, or with the `.label` files of DEEPCRAFT Studio."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from radargest.errors import RadargestError
from radargest.formats import dca1000_stream, deepcraft_session, timestamps
from radargest.formats.dataset.clip import Clip, Options, digest
from radargest.formats.dataset.labels import LABELS, Row, find_labels, read_rows
from radargest.formats.finding import files_below, is_recording
from radargest.formats.kinds import Kind, kind_of
from radargest.formats.reader import locate, read
from radargest.formats.reporting import about, once_for, tell
from radargest.formats.settings import read_settings, settings_beside
from radargest.radar import PRESETS, Radar
from radargest.recording import Label, Recording

_LABEL_SLACK_S = 1.0  # a point CSV may leave out the quiet frames at its ends


@dataclass
class _Entry:
    name: str
    person: str = ""
    labels: set[Label] = field(default_factory=set)


def clips(labels_path: Path, options: Options) -> list[Clip]:
    options, folder = _checked(options), labels_path.parent.resolve()
    entries: dict[Path, _Entry] = {}
    located: dict[str, tuple[Path, str]] = {}
    with about(labels_path):
        for row in read_rows(labels_path):
            if row.file not in located:
                located[row.file] = _locate(folder, row)
            file, name = located[row.file]
            entry = entries.setdefault(file, _Entry(name))
            entry.person = entry.person or row.person
            if row.person not in ("", entry.person):
                raise RadargestError(
                    f"line {row.line} gives {name} to {row.person}, but an earlier line to {entry.person}; "
                    "keep one person to a file"
                )
            if row.label:
                entry.labels.add(row.label)

    # Windows and macOS find a listed file whatever its case, so compare files and not their names.
    listed = {_identity(file) for file in (labels_path, *entries)}
    for file in _candidates(folder):
        if _identity(file) not in listed and file.suffix.lower() != ".npz" and is_recording(file, options.radar):
            entries[file] = _Entry(file.relative_to(folder).as_posix())
    if not entries:
        raise RadargestError("has no recordings; put them beside labels.csv and list their gestures in it")
    return [_clip(file, entry, options) for file, entry in entries.items()]


def sessions(source: Path, options: Options) -> list[Clip]:
    """DEEPCRAFT Studio's sessions at or below `source`, if there are any. They name no people."""
    source = source.resolve()
    if source.is_dir():
        tracks = (file for file in _candidates(source) if file.suffix.lower() == ".data")
        folder, files = source, list(filter(deepcraft_session.is_radar, tracks))
    else:
        folder, files = (
            source.parent,
            [locate(source)[0]] if source.suffix.lower() in deepcraft_session.SUFFIXES else [],
        )
    options = _checked(options) if files else options
    found = [_clip(file, _Entry(file.relative_to(folder).as_posix()), options) for file in files]
    if found and not any(clip.labels for clip in found):
        raise RadargestError(f"its sessions have no labels; label them in DEEPCRAFT Studio, or add a {LABELS}")
    return found


def _checked(options: Options) -> Options:
    if options.radar is not None:
        read_settings(options.radar)  # a mistake here should not wait for the first load
        if not isinstance(options.radar, Radar) and options.radar not in PRESETS:
            return replace(options, radar=Path(options.radar).absolute())
    return options


def _locate(folder: Path, row: Row) -> tuple[Path, str]:
    """The file that holds a row's frames, and the clip's name."""
    path = Path(os.path.normpath(folder / row.file.replace("\\", "/")))
    if not path.is_relative_to(folder):
        raise RadargestError(f"line {row.line}: {row.file} is outside the dataset; move or link it into the folder")
    try:
        return locate(path)[0], path.relative_to(folder).as_posix()
    except (RadargestError, OSError) as error:
        raise RadargestError(f"line {row.line}: {row.file}: {error}") from None


def _identity(file: Path) -> tuple[int, int | Path]:
    status = file.stat()
    return status.st_dev, status.st_ino or file  # some network drives number every file 0


def _candidates(folder: Path) -> Iterator[Path]:
    def is_part(inner: Path) -> bool:
        if labels := find_labels(inner):
            tell(inner, "has its own %s, so only its files listed in this dataset are used", LABELS)
        return not labels

    return files_below(folder, is_part)


def _clip(file: Path, entry: _Entry, options: Options) -> Clip:
    kind = kind_of(file)
    found = entry.labels or (set(deepcraft_session.labels_of(file)) if kind is Kind.DEEPCRAFT else set())
    labels = tuple(sorted(found, key=lambda label: (label.start_s, label)))
    # Samples can be gigabytes, so their size and date stand for them.
    parts: list[object] = [options.rotate, options.mirror, *map(_stamp, dca1000_stream.parts(file))]
    if kind is not None and kind is not Kind.POINT_CSV:
        with about(file):
            settings = options.radar or settings_beside(file, kind)
        parts += [settings.read_bytes() if isinstance(settings, Path) else settings, _stamp(timestamps.beside(file))]
    return Clip(entry.name, entry.person, labels, partial(_load, file, labels, options), digest(*parts))


def _stamp(file: Path | None) -> tuple[str, int, int] | None:
    if file is None:
        return None
    status = file.stat()
    return str(file), status.st_size, status.st_mtime_ns


def _load(file: Path, labels: tuple[Label, ...], options: Options) -> Recording:
    with once_for(options.group):
        recording = read(file, radar=options.radar, rotate=options.rotate, mirror=options.mirror)
        if len(recording):
            first_s, last_s = recording.times_s[[0, -1]]
            for label in labels:
                if label.end_s < first_s - _LABEL_SLACK_S or label.start_s > last_s + _LABEL_SLACK_S:
                    template = "runs from %.2f to %.2f s, but has a label at %.2f s; labels use the file's own clock"
                    tell(file, template, first_s, last_s, label.start_s)
    return recording
