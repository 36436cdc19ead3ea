"""A running studio. All its state is here and on disk, so a tab that reloads loses nothing."""

from pathlib import Path
from typing import Self
from urllib.parse import unquote

from radargest.devices import Sensor
from radargest.formats.reporting import StrPath
from radargest.recognition.model import bundled_names, load_model
from radargest.recognition.tuning import tuned
from radargest.simulation.gestures import GESTURES
from radargest.studio.coach import Coach
from radargest.studio.folder import Folder, checked_name
from radargest.studio.live import Live
from radargest.studio.recorder import Recorder
from radargest.studio.review import Review, Reviews
from radargest.studio.scope import Json
from radargest.studio.takes import Takes
from radargest.studio.trainer import Trainer


class Session:
    """Reads the sensor inside a `with` block. `model` is the first in use, and the one that teaching adds to."""

    def __init__(
        self,
        sensor: Sensor,
        folder: StrPath,
        *,
        model: str = "hand",
        gestures: str | None = None,
        updates: int | None = None,
    ):
        first = tuned(load_model(model), gestures=gestures)
        self.folder = Folder(folder)
        source = model if model in bundled_names() else str(Path(model).resolve())
        name = self.folder.name_of(Path(source)) if Path(source).is_relative_to(self.folder.root) else source
        self._given = {**{bundled: bundled for bundled in bundled_names()}, name: source}
        self.live = Live(sensor, name, first)
        self.takes = Takes(self.folder)
        self.coach = Coach(self.live, self.takes)
        self.recorder = Recorder(self.live, self.folder)
        self.trainer = Trainer(self.folder, self.takes, source, updates, self.use_model)
        self._reviews = Reviews(self.folder)
        self._device = {
            "name": sensor.name,
            "performs": list(GESTURES) if sensor.performer else [],
            "prompts": bool(sensor.is_board or sensor.performer),
        }

    def __enter__(self) -> Self:
        self.live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.trainer.stop()
        self.live.stop()
        self.recorder.stop()

    def state(self) -> Json:
        """Quick, as each tab asks at every frame. No part is ever changed in place."""
        return {
            "device": self._device,
            "setup": self.live.setup.facts,
            "health": self.live.health.report(),
            "ended": self.live.ended,
            "prompt": self.coach.prompt,
            "recorder": self.recorder.status,
            "training": self.trainer.status,
            "revision": self.folder.revision,
        }

    def models(self) -> list[Json]:
        names = dict.fromkeys([*self._given, *self.folder.models()])
        return [{"name": name, "title": unquote(Path(name).stem)} for name in names]

    def use_model(self, name: str) -> None:
        self.live.use(name, load_model(self._given.get(name) or self.folder.inside(name)))

    def save_model(self, name: str) -> str:
        """The model in use, with its sensitivity and switches, as a new file."""
        with self.folder.lock:
            path = self.folder.new("models", checked_name(name), ".rgm")
            self.live.setup.model.save(path)
            self.use_model(saved := self.folder.name_of(path))
            self.folder.revision += 1
        return saved

    def review(self, name: str) -> Review:
        return self._reviews(name, self.live.setup.model.view)
