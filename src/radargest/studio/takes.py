"""The examples to teach from: a dataset in `takes`, which `radargest teach` reads too."""

import re
import tempfile
from pathlib import Path

from radargest.capture.labelling import LabelTable
from radargest.capture.prompts import Attempt
from radargest.errors import RadargestError
from radargest.formats import timestamps
from radargest.formats.dataset import Clip, DatasetWriter, open_dataset
from radargest.formats.dataset.labels import LABELS, read_rows
from radargest.formats.reader import locate
from radargest.formats.reporting import about
from radargest.recognition.model import View
from radargest.studio.folder import Folder
from radargest.studio.scope import Json, Scope

TAKES = "takes"
DROPPED = ".dropped"
_MARGIN_S = 0.7


class Takes:
    def __init__(self, folder: Folder):
        self._folder = folder
        self._previews: dict[tuple[Clip, View], Json] = {}

    @property
    def path(self) -> Path:
        return self._folder.inside(TAKES)

    def clips(self) -> list[Clip]:
        """Those with labels."""
        with self._folder.lock, about(table := self._folder.inside(self.path / LABELS)):
            if not (table.exists() and any(row.label for row in read_rows(table))):
                return []
            clips = [clip for clip in open_dataset(self.path) if clip.labels]
        for clip in clips:
            self._folder.inside(self.path / clip.name)
        return clips

    def previews(self, view: View) -> list[Json]:
        """Each take's label, and the hand's track around it."""
        with self._folder.lock:
            keys = [(clip, view) for clip in self.clips()]
            self._previews = {key: self._previews.get(key) or _preview(*key) for key in keys}
            return list(self._previews.values())

    def add(self, attempt: Attempt) -> None:
        recording, label = attempt
        with self._folder.lock:
            self.path.mkdir(exist_ok=True)
            table = self._table()
            numbers = (re.search(r"_(\d+)$", file.stem) for file in self.path.rglob("*"))
            name = f"{label.gesture[:16]}_{1 + max((int(number[1]) for number in numbers if number), default=0):03}"
            with tempfile.TemporaryDirectory(prefix=".", dir=self.path) as staging:
                file = DatasetWriter(staging).add(name, "me", recording, [label])
                _move(file, self.path)
            table.save(self.path / file.name, [label], "me")
            self._folder.revision += 1

    def drop(self, name: str) -> None:
        """Its files go to a hidden folder, so a slip loses nothing."""
        with self._folder.lock, about(name):
            file, table = self._folder.inside(locate(self._folder.inside(name))[0]), self._table()
            if file not in table or not file.is_relative_to(self.path):
                raise RadargestError("this is not one of the takes")
            dropped = self._folder.new(f"{TAKES}/{DROPPED}", file.stem[-40:])
            dropped.mkdir()
            table.save(file, None)
            _move(file, dropped)
            self._folder.revision += 1

    def _table(self) -> LabelTable:
        return LabelTable(self._folder.inside(self.path / LABELS))


def _move(file: Path, folder: Path) -> None:
    """With its settings and its clock."""
    for part in file.with_suffix(".json"), file.with_name(file.stem + timestamps.ENDING), file:
        if part.exists():
            part.rename(folder / part.name)


def _preview(clip: Clip, view: View) -> Json:
    recording, label = clip.load(), clip.labels[0]
    scope = Scope(recording.radar, view)
    track = scope.track_of(recording, label.start_s - _MARGIN_S, min(label.end_s, label.start_s + 20) + _MARGIN_S)
    return {"file": f"{TAKES}/{clip.name}", "label": label._asdict(), "track": track}
