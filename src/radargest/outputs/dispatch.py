"""Hands events to outputs, each on a thread of its own, so that none can hold up the caller or another."""

import logging
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Self

from radargest.recording import Event

MAX_AGE_S = 1.0
"""By then a person has given up on a gesture, and may have repeated it."""
MAX_WAITING = 1000
CLOSE_S = 2.0

# Not `errors.notice`, which says each thing once: a service's log must show the second outage too.
_logger = logging.getLogger(__name__)


class Undelivered(Exception):
    """An output gave up on an event. The message says why."""


def require_fresh(deadline_s: float) -> None:
    if time.monotonic() > deadline_s:
        raise Undelivered("it would have come too late")


class Output(ABC):
    """One destination. `open`, `send` and `close` run on its own thread, and may block."""

    name: str
    perishable = True
    """Whether a late event is worse than none."""
    _said = ""

    def wants(self, gesture: str) -> bool:
        return True

    def open(self, gestures: Sequence[str]) -> None:  # noqa: B027
        """Get ready for these gestures."""

    @abstractmethod
    def send(self, event: Event, deadline_s: float) -> None:
        """Deliver the event, or raise. After any wait, give up if `time.monotonic()` has passed the deadline."""

    def close(self) -> None:  # noqa: B027
        """Let go of the destination."""

    def say(self, message: str) -> None:
        """Tell the user, unless it is what this output said last, as at each retry."""
        if message != self._said:
            self._said = message
            _logger.warning("%s: %s", self.name, message)


class _Lane(threading.Thread):
    def __init__(self, output: Output, gestures: Sequence[str]):
        super().__init__(name=output.name, daemon=True)  # one that hangs must not keep the program alive
        self.output, self._gestures = output, gestures
        self.offered = self.delivered = 0
        self._waiting: deque[tuple[Event, float] | None] = deque(maxlen=MAX_WAITING)
        self._wake = threading.Event()

    def put(self, item: tuple[Event, float] | None) -> None:
        """An event and its deadline, or None to finish."""
        self.offered += item is not None
        self._waiting.append(item)
        self._wake.set()

    def run(self) -> None:
        self.output.open(self._gestures)
        while item := self._take():
            event, deadline_s = item
            try:
                if self.output.perishable:
                    require_fresh(deadline_s)
                self.output.send(event, deadline_s)
            except Exception as error:  # whatever a library raises, the next gesture gets its chance
                _logger.warning("%s: dropped %s: %s", self.name, event.gesture, str(error) or repr(error))
            else:
                self.delivered += 1
        self.output.close()

    def _take(self) -> tuple[Event, float] | None:
        while not self._waiting:
            self._wake.wait()
            self._wake.clear()
        return self._waiting.popleft()


class Dispatcher:
    """Runs outputs until it is closed. An event that an output cannot take within `max_age_s` is dropped for it.

    `gestures` are all those that may be sent.
    """

    def __init__(self, outputs: Iterable[Output], gestures: Sequence[str], max_age_s: float = MAX_AGE_S):
        self._max_age_s = max_age_s
        self._lanes = [_Lane(output, gestures) for output in outputs]
        for lane in self._lanes:
            lane.start()

    def send(self, event: Event, age_s: float = 0.0) -> None:
        """Never waits. `age_s` is how long ago the event's frame was measured."""
        deadline_s = time.monotonic() + self._max_age_s - age_s
        for lane in self._lanes:
            if lane.output.wants(event.gesture):
                lane.put((event, deadline_s))

    @property
    def undelivered(self) -> dict[str, int]:
        """By output, how many events were dropped or are still waiting. Outputs with none are left out."""
        return {lane.name: count for lane in self._lanes if (count := lane.offered - lane.delivered)}

    def close(self, wait_s: float = CLOSE_S) -> None:
        """Give the outputs `wait_s` in all to finish, and abandon those that do not."""
        for lane in self._lanes:
            lane.put(None)
        end_s = time.monotonic() + wait_s
        for lane in self._lanes:
            lane.join(max(0.0, end_s - time.monotonic()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
