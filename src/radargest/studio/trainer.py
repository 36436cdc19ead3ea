"""Runs teaching in a process of its own, which leaves the live view its time and keeps PyTorch out of the server."""

import importlib.util
import json
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from radargest.errors import RadargestError
from radargest.studio.folder import Folder, checked_name
from radargest.studio.scope import Json
from radargest.studio.takes import Takes

_STARTING = "Starting"


class Trainer:
    """Adds all the takes to the model `base`, and gives `on_taught` the new model's name in the folder."""

    def __init__(
        self, folder: Folder, takes: Takes, base: str, updates: int | None, on_taught: Callable[[str], object]
    ):
        self._folder, self._takes, self._base, self._updates, self._on_taught = folder, takes, base, updates, on_taught
        self._stopping = False
        self.status: Json | None = None
        """Its stage is "running", "stopping", "finished" or "failed"."""

    @property
    def running(self) -> bool:
        return self.status is not None and self.status["stage"] in ("running", "stopping")

    def start(self, name: str) -> None:
        with self._folder.lock:
            if self.running:
                raise RadargestError("a model is being trained; let it finish, or stop it")
            if not all(map(importlib.util.find_spec, ("torch", "onnx"))):
                raise RadargestError("training needs PyTorch; in radargest's folder, run: pip install '.[train]'")
            if not self._takes.clips():
                raise RadargestError("there are no takes yet; record a gesture first")
            out = self._folder.new("models", checked_name(name), ".rgm")
            order = {"dataset": str(self._takes.path), "base": self._base, "out": str(out), "updates": self._updates}
            command = [sys.executable, "-P", "-m", "radargest.studio.worker", json.dumps(order)]
            process = self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
            self._stopping, self.status = False, {"stage": "running", "title": _STARTING, "share": 0}
        threading.Thread(target=self._follow, args=(process, out), daemon=True).start()

    def stop(self) -> None:
        if (status := self.status) and self.running:
            self._stopping, self.status = True, status | {"stage": "stopping"}
            if status["title"] == _STARTING:  # it has nothing to tidy up yet, and its first report is seconds away
                self._process.terminate()

    def _follow(self, process: "subprocess.Popen[bytes]", out: Path) -> None:
        last: Json = {}
        with process:  # leaving this closes the pipe, which ends the worker at its next report
            for line in process.stdout or ():
                if "share" in (last := json.loads(line)):
                    if self._stopping:
                        break
                    self.status = {"stage": "running", **last}
        if "outlooks" in last:
            try:
                self._on_taught(name := self._folder.name_of(out))
                self.status = {"stage": "finished", "model": name, **last}
            except RadargestError as error:
                self.status = {"stage": "failed", "error": str(error)}
        elif self._stopping:
            self.status = None
        else:
            error_text = last.get("error", f"training ended with status {process.returncode}; the terminal has details")
            self.status = {"stage": "failed", "error": error_text}
        self._folder.revision += 1
