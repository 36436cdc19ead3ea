"""The thread that recognises the sensor's frames. It never waits for a tab: tabs take what it leaves."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from radargest.devices import Sensor
from radargest.errors import RadargestError
from radargest.recognition.model import Model
from radargest.recognition.recognizer import Recognizer, visible_gestures
from radargest.recognition.tuning import tuned
from radargest.recording import Frame
from radargest.studio.health import Health
from radargest.studio.scope import Json, Scope

HISTORY_S = 10


@dataclass(frozen=True)
class Setup:
    """What is being recognised. A change makes a new one, so the thread never meets half a change."""

    name: str
    base: Model
    sensitivity: float
    model: Model
    """The base with the sensitivity and the switches in it."""
    recognizer: Recognizer
    scope: Scope
    facts: Json


class Tick(NamedTuple):
    number: int
    facts: Json


class Live:
    def __init__(self, sensor: Sensor, name: str, model: Model):
        self.sensor, self.health = sensor, Health(sensor)
        self.ticks = deque[Tick](maxlen=min(round(HISTORY_S / sensor.radar.frame_period_s) + 1, 2000))
        self.latest: Json = {}
        """The last frame's map, and when the frame came, in Unix time."""
        self.ended: str | None = None
        """Why no more frames will come."""
        self.watchers: tuple[Callable[[Frame], object], ...] = ()
        self.listeners = set[Callable[[], object]]()
        """Each is called when there is news, and must not wait."""
        self._jobs = deque[Callable[[], object]]()
        self._changing = threading.RLock()
        self._thread = threading.Thread(target=self._run, name="radargest studio", daemon=True)
        self.use(name, model)

    def use(self, name: str, base: Model, sensitivity: float = 0, gestures: Iterable[str] | None = None) -> None:
        with self._changing:
            radar, model = self.sensor.radar, tuned(base, sensitivity=sensitivity, gestures=gestures)
            recognizer, scope = Recognizer(radar, model), Scope(radar, model.view)
            visible = visible_gestures(model, model.names, radar.sees)
            switches = [
                {"name": g.name, "on": g.reported, "threshold": g.threshold, "visible": g.name in visible}
                for g in model.gestures
            ]
            facts = {"model": name, "family": model.family, "sensitivity": sensitivity, "gestures": switches}
            self.setup = Setup(name, base, sensitivity, model, recognizer, scope, facts | {"axes": scope.axes})

    def adjust(self, sensitivity: float | None = None, switches: dict[str, bool] | None = None) -> None:
        """Change what is given and keep the rest. It also takes up a new mounting of the sensor."""
        with self._changing:
            setup = self.setup
            on = {gesture.name: gesture.reported for gesture in setup.model.gestures} | (switches or {})
            sensitivity = setup.sensitivity if sensitivity is None else sensitivity
            self.use(setup.name, setup.base, sensitivity, [name for name in on if on[name]])

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self.sensor.stop()
        self._thread.join()

    def submit(self, job: Callable[[], object]) -> None:
        """Run this in the thread. While it reads the sensor itself, it must pass each frame to `show`."""
        self.require_running()
        self._jobs.append(job)

    def require_running(self) -> None:
        if self.ended:
            raise RadargestError(self.ended)

    def announce(self) -> None:
        for listener in self.listeners.copy():
            listener()

    def show(self, frame: Frame) -> None:
        setup, came_s = self.setup, time.time() - self.sensor.delay_s
        recognizer = setup.recognizer
        events = recognizer.push(frame)
        (step,) = setup.scope.track(np.array([frame.time_s]), recognizer.points[None])
        self.health.add(frame.data, step, setup.model.family == "hand")
        odds = [(name, round(value, 2)) for name, value in recognizer.probabilities.items() if value >= 0.01]
        facts = {"step": step, "odds": odds, "events": [event._asdict() for event in events]}
        self.latest = {"image": setup.scope.image(frame.data), "came_s": came_s}
        self.ticks.append(Tick(self.ticks[-1].number + 1 if self.ticks else 0, facts))
        self.announce()
        for watcher in self.watchers:
            watcher(frame)

    def _run(self) -> None:
        ending = "The sensor has stopped after a fault; the terminal has the details."
        try:
            for frame in self.sensor:
                self.show(frame)
                while self._jobs:
                    self._jobs.popleft()()
            ending = f"{self.sensor.name} has ended."
        except RadargestError as error:
            ending = str(error)
        finally:
            self.ended = ending
