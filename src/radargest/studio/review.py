"""Recordings under review. Only the frames in view are read, so length costs nothing until events are asked for."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from radargest.capture.labelling import LabelTable
from radargest.errors import RadargestError
from radargest.formats import deepcraft_session
from radargest.formats.dataset.labels import LABELS, find_labels
from radargest.formats.kinds import Kind, kind_of
from radargest.formats.reader import locate, read
from radargest.formats.reporting import about
from radargest.learning.scoring import NONE, Trial, pair_up, score
from radargest.recognition.frontend import require_resolving
from radargest.recognition.model import Model, View
from radargest.recognition.recognizer import choose_gestures, detect
from radargest.recording import Event, Label, Recording
from radargest.studio.folder import Folder, gesture_name
from radargest.studio.scope import Json, Scope, excerpt

MAX_WINDOW_S = 130


class Review:
    """One file of frames, as it was when opened. Any thread may use it."""

    def __init__(self, folder: Folder, file: Path, view: View):
        self._folder, self._file = folder, file
        with about(folder.name_of(file)):
            self._recording: Recording = read(file)
            if not len(self._recording):
                raise RadargestError("it has no frames; record it again")
            require_resolving(self._recording.radar)
        self._scope = Scope(self._recording.radar, view)
        self._drawing, self._detecting = threading.Lock(), threading.Lock()
        self._detected: tuple[Model, list[Event]] | None = None

    def describe(self) -> Json:
        start_s, end_s = self._recording.times_s[[0, -1]].tolist()
        facts = {"frames": len(self._recording), "start_s": start_s, "end_s": end_s, "axes": self._scope.axes}
        return facts | {"labels": _plain(self._labels(self._table()))}

    def image(self, time_s: float) -> Json:
        """Of the last frame by then."""
        index = max(int(self._recording.times_s.searchsorted(time_s + 1e-4)) - 1, 0)
        (frame,) = excerpt(self._recording, index, index + 1)
        with self._drawing:
            return {"time_s": frame.time_s, "image": self._scope.image(frame.data)}

    def track(self, start_s: float, end_s: float) -> list[list[float]]:
        if not 0 <= end_s - start_s <= MAX_WINDOW_S:
            raise RadargestError(f"ask for 0 to {MAX_WINDOW_S} s at a time")
        return self._scope.track_of(self._recording, start_s, end_s)

    def score(self, model: Model) -> Json:
        """As `evaluate` scores it, with the mistakes in order of time."""
        with self._detecting:
            if self._detected is None or self._detected[0] is not model:
                self._detected = model, detect(self._recording, model)
            events = self._detected[1]
        names, labels = choose_gestures(model, None), self._labels(self._table())
        trial = Trial("", self._recording.duration_s, labels, events)
        mistakes = sorted(
            (event.time_s if event else label.end_s if label else 0, done, said)
            for label, event in pair_up(trial, names)
            if (done := label.gesture if label else NONE) != (said := event.gesture if event else NONE)
        )
        return {
            "events": [event._asdict() for event in events],
            "score": score([trial], names).to_dict(),
            "mistakes": [{"time_s": time_s, "done": done, "said": said} for time_s, done, said in mistakes],
            "unscored": sorted({label.gesture for label in labels} - set(names)),
        }

    def edit(self, remove: Sequence[Label], add: Sequence[Label]) -> Json:
        """Apply a change to the labels as they are on disk, so that it cannot undo another tab's. Gives what it did."""
        add = [label._replace(gesture=gesture_name(label.gesture)) for label in add]
        with self._folder.lock:
            before = set(self._labels(table := self._table()))
            if not before >= set(remove):
                raise RadargestError("that label has been changed elsewhere; the timeline now shows it as it is")
            copy = table.save(self._file, before.difference(remove).union(add))
            after = table.labels_of(self._file)
            self._folder.revision += 1
        return {
            "labels": _plain(after),
            "removed": _plain(sorted(before.difference(after))),
            "added": _plain([label for label in after if label not in before]),
            "copy": copy and self._folder.name_of(copy),
        }

    def _table(self) -> LabelTable:
        """The nearest that lists the file, or else the nearest, or else a new one beside it."""
        parents = (parent for parent in self._file.parents if parent.is_relative_to(self._folder.root))
        tables = [LabelTable(self._folder.inside(path)) for path in map(find_labels, parents) if path]
        listing = [table for table in tables if self._file in table]
        return (listing or tables or [LabelTable(self._file.with_name(LABELS))])[0]

    def _labels(self, table: LabelTable) -> list[Label]:
        if self._file not in table and kind_of(self._file) is Kind.DEEPCRAFT:
            return sorted(deepcraft_session.labels_of(self._file), key=lambda label: label.start_s)
        return table.labels_of(self._file)


class Reviews:
    """Keeps the last few open, until their files change."""

    def __init__(self, folder: Folder):
        self._folder, self._lock = folder, threading.Lock()
        self._open = lru_cache(4)(lambda file, view, *stamp: Review(folder, file, view))

    def __call__(self, name: str, view: View) -> Review:
        path = self._folder.inside(name)
        with about(name):
            file = self._folder.inside(locate(path)[0])
            status = file.stat()
        with self._lock:
            return self._open(file, view, status.st_size, status.st_mtime_ns)


def _plain(labels: Sequence[Label]) -> list[Json]:
    return [label._asdict() for label in labels]
