"""Stores what the live view shows, for review."""

import threading
import time

from radargest.capture.labelling import LabelTable
from radargest.capture.storage import SessionWriter
from radargest.errors import RadargestError
from radargest.formats.dataset.labels import LABELS
from radargest.recording import Frame, Label
from radargest.studio.folder import Folder
from radargest.studio.live import Live
from radargest.studio.scope import Json


class Recorder:
    def __init__(self, live: Live, folder: Folder):
        self._live, self._folder = live, folder
        self._lock = threading.RLock()
        self._writer: SessionWriter | None = None
        self._span_s: tuple[float, float] | None = None
        self.status: Json | None = None
        """Of the recording under way, or of the last."""
        live.watchers += (self._add,)

    def start(self) -> None:
        with self._lock:
            if self._writer is None:
                self._live.require_running()
                out = self._folder.new("recordings", time.strftime("%Y%m%d-%H%M%S"))
                writer, self._span_s = SessionWriter(out, self._live.sensor.radar), None
                self.status = {"file": self._folder.name_of(writer.path), "running": True, "seconds": 0, "error": None}
                self._writer = writer

    def stop(self, error: str | None = None) -> None:
        """The simulated person's gestures become its labels."""
        with self._lock:
            writer, self._writer = self._writer, None
            if writer is None:
                return
            writer.__exit__()
            self.status = {**(self.status or {}), "running": False, "error": error} if writer.frames or error else None
            if (performer := self._live.sensor.performer) and self._span_s and not error:
                first_s, last_s = self._span_s
                done = (label for label in performer.labels.copy() if first_s <= label.start_s <= label.end_s <= last_s)
                labels = [Label(name, round(start_s, 3), round(end_s, 3)) for name, start_s, end_s in done]
                LabelTable(writer.path.with_name(LABELS)).save(writer.path, labels, self._live.sensor.name)
            self._folder.revision += 1

    def _add(self, frame: Frame) -> None:
        with self._lock:
            if self._writer is None:
                return
            try:
                self._writer.add(frame)
            except RadargestError as error:
                self.stop(str(error))
                return
            self._span_s = (self._span_s or (frame.time_s,))[0], frame.time_s
            self.status = {**(self.status or {}), "seconds": int(frame.time_s - self._span_s[0])}
