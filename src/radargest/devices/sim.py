"""A simulated board, with a person in front of it for as long as it runs."""

import itertools
import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radargest.devices.driver import Driver, Pace
from radargest.radar import Radar
from radargest.recording import Frame, Label
from radargest.simulation.actor import Actor
from radargest.simulation.body import Body
from radargest.simulation.echo import Echo
from radargest.simulation.gestures import DEFAULT_GESTURES, require_known
from radargest.simulation.people import Person, random_person
from radargest.simulation.performance import perform

_BLOCK_S = 0.5
_REST_S = 60.0
_PRACTISED: dict[str, Any] = {
    "sloppiness": 0.1,
    "pace": 0.5,
    "amplitude": 0.6,
    "arc": 0.5,
    "fluency": 0.7,
    "flick": 0.1,
    "edge_on": 0.3,
    "holding": 0.3,
}


class Performer:
    """The person who faces the board. Iterating gives its frames, without end. Any thread may ask for a gesture."""

    def __init__(self, radar: Radar, seed: int = 0, person: Person | None = None):
        self._radar, self._seed, self._rng = radar, seed, np.random.default_rng([seed, 0])
        self._person = person or replace(
            random_person(self._rng, stance="standing", distance_m=0.25, radar=radar), **_PRACTISED
        )
        self._requests: deque[str] = deque(maxlen=16)
        self._resting_from_s = 0.0
        self.improvises = True
        """Whether they do a push or a swipe every few seconds, unasked."""
        self.labels: deque[Label] = deque(maxlen=1000)
        """The latest gestures that were begun, on the frames' clock."""

    def perform(self, gesture: str) -> None:
        """Do this gesture as soon as the hand is free, and from now on nothing unasked."""
        require_known([gesture])
        self.improvises = False
        self._requests.append(gesture)

    def rests_at(self, time_s: float) -> bool:
        """Whether all that was begun or asked for is over by this frame."""
        return not self._requests and time_s >= self._resting_from_s

    def __iter__(self) -> Iterator[Frame]:
        period_s, count = self._radar.frame_period_s, 0
        script = (name for _ in itertools.count() for name in self._rng.permutation(DEFAULT_GESTURES).tolist())
        while True:
            for samples in self._scene(None, 0):
                if self._requests or (self.improvises and count * period_s > self._rested_s()):
                    break
                yield Frame(count * period_s, samples)
                count += 1
            else:
                continue
            self._resting_from_s = math.inf
            for samples in self._scene(self._requests.popleft() if self._requests else next(script), count * period_s):
                yield Frame(count * period_s, samples)
                count += 1
            self._resting_from_s = count * period_s

    def _rested_s(self) -> float:
        return self.labels[-1].end_s + 1.5 if self.labels else 1.0

    def _scene(self, gesture: str | None, start_s: float) -> Iterator[NDArray[Any]]:
        """One gesture from rest to rest, or a long rest. The board, the room and the body are drawn alike each time."""
        period_s, lasting = self._radar.frame_period_s, np.random.default_rng([self._seed, 1])
        actor, duration_s = Actor(self._person, lasting), _REST_S
        if gesture:
            actor.rng, actor.hand.now_s = self._rng, 0.2
            label = perform(actor, gesture)
            self.labels.append(Label(gesture, start_s + float(label.start_s), start_s + float(label.end_s)))
            duration_s = actor.hand.now_s + 0.3
        times_s = np.arange(round(duration_s / period_s) + 1) * period_s
        echo = Echo(self._radar, times_s, [Body(actor, lasting)], actor.sensor_axes, lasting)
        for first in range(0, len(times_s), block := max(1, round(_BLOCK_S / period_s))):
            yield from echo[first : first + block]


class Simulated(Driver):
    is_board = False

    def __init__(self, radar: Radar, seed: int, speed: float, person: Person | None = None):
        self.name, self.radar = f"sim:{seed}" if seed else "sim", radar
        self.performer = Performer(radar, seed, person)
        self._frames, self._pace = iter(self.performer), Pace(speed)

    def read(self) -> Frame:
        frame = next(self._frames)
        self._pace.wait(frame.time_s)
        return frame
