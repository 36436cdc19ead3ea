"""A recording, played as if it were live."""

from radargest.devices.driver import Driver, Pace
from radargest.recording import Frame, Recording


class Replay(Driver):
    is_board = False

    def __init__(self, name: str, recording: Recording, speed: float):
        self.name, self.radar = name, recording.radar
        self._frames, self._pace = iter(recording), Pace(speed)

    def read(self) -> Frame | None:
        if (frame := next(self._frames, None)) is not None:
            self._pace.wait(frame.time_s)
        return frame
