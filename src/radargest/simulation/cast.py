"""A whole simulated dataset: several people, each repeating some gestures."""

import math
from collections.abc import Iterator

import numpy as np

from radargest.errors import RadargestError
from radargest.radar import Radar
from radargest.recording import Label, Recording
from radargest.simulation.gestures import GESTURES, require_known
from radargest.simulation.people import random_person
from radargest.simulation.sensors import as_point_sensor
from radargest.simulation.session import simulate

_PER_RECORDING = 30


class Cast:
    """Iterating gives each recording's name, person, recording and labels. Careful and sloppy people alternate."""

    def __init__(self, gestures: str, people: int, repeats: int, radar: Radar, sensor: str = "raw", seed: int = 0):
        self.gestures = list(GESTURES if gestures == "all" else dict.fromkeys(map(str.strip, gestures.split(","))))
        require_known(self.gestures)
        if sensor not in ("raw", "cfar", "tracker"):
            raise RadargestError(f"there is no sensor {sensor!r}; choose raw, cfar or tracker")
        self._people, self._script = people, self.gestures * repeats
        self._radar, self._sensor, self._seed = radar, sensor, seed
        self._sittings = math.ceil(len(self._script) / _PER_RECORDING)

    def __len__(self) -> int:
        return self._people * self._sittings

    def __iter__(self) -> Iterator[tuple[str, str, Recording, tuple[Label, ...]]]:
        for number in range(1, self._people + 1):
            rng = np.random.default_rng([self._seed, number])
            name, person = f"sim{number:02}", random_person(rng, careful=number % 2 == 1, radar=self._radar)
            for sitting, script in enumerate(np.array_split(rng.permutation(self._script), self._sittings), 1):
                session = simulate(script.tolist(), radar=self._radar, person=person, seed=int(rng.integers(2**62)))
                recording: Recording = session.recording
                if self._sensor != "raw":
                    recording = as_point_sensor(session.recording, rng, tracker=self._sensor == "tracker")
                yield f"{name}_{sitting:02}", name, recording, session.labels
