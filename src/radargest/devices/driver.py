"""What a board, a simulation or a replay must offer to be run by `Sensor`."""

import importlib
import time
from abc import ABC, abstractmethod
from typing import Any

from radargest.errors import RadargestError
from radargest.radar import PointRadar, Radar
from radargest.recording import Frame

TIMEOUT_S = 1.0
"""How much later than due a board's frame or answer may come."""


class DeviceError(RadargestError):
    """Trouble that a restart may cure, such as an overflow, a timeout or a pulled cable."""


class Driver(ABC):
    """One source of frames. Making one opens it. Only one thread at a time calls it."""

    name: str
    """The same whenever this board is connected."""
    radar: Radar | PointRadar
    is_board = True

    def open(self) -> None:  # noqa: B027
        """Take hold of the board and set it up, as after `close`."""

    def start(self) -> None:  # noqa: B027
        """Begin with a whole frame, whatever was left half read."""

    @abstractmethod
    def read(self) -> Frame | None:
        """Wait for the next frame, or give None at the end. A board's clock may begin anew at each `start`."""

    def stop(self) -> None:  # noqa: B027
        """Stop transmitting."""

    def close(self) -> None:  # noqa: B027
        """Let go of the board."""


class Pace:
    """Holds frames back until their time has come, at `speed` times their own pace."""

    def __init__(self, speed: float):
        self._speed = speed
        self._last: tuple[float, float] | None = None

    def wait(self, time_s: float) -> None:
        now_s = time.monotonic()
        last_s, due_s = self._last or (time_s, now_s)
        # Neither a long gap in a file nor a suspended computer is worth sitting out or catching up on.
        due_s = max(due_s + min(time_s - last_s, TIMEOUT_S) / self._speed, now_s - TIMEOUT_S)
        self._last = time_s, due_s
        if due_s > now_s:
            time.sleep(due_s - now_s)


def import_extra(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise RadargestError(
            f"{extra}: this needs the package {module}; in radargest's folder, run: pip install '.[{extra}]'"
        ) from None
