"""A running source of frames: its thread, its queue, and its restarts."""

import math
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Self

from radargest.devices.driver import DeviceError, Driver
from radargest.errors import RadargestError, notice
from radargest.recording import Frame

if TYPE_CHECKING:
    from radargest.devices.sim import Performer

FIRST_WAIT_S = 0.05
LONGEST_WAIT_S = 5.0
FIRST_TRIES = 3
"""A board that has never given a frame is wrongly set up, and is given up on. Any other is tried for ever."""


class Sensor:
    """Iterating starts the radar and gives its frames. Times rise, and skip where frames were dropped or lost.

    A thread reads the radar and never waits: past `queue_s` of unread frames it drops the oldest. With `queue_s` None
    there is no thread, and each frame is read when it is asked for.
    """

    def __init__(self, driver: Driver, queue_s: float | None):
        self.name, self.radar, self.is_board = driver.name, driver.radar, driver.is_board
        self.performer: Performer | None = getattr(driver, "performer", None)
        """The person in front of `sim`."""
        self.calibrated = False
        """Whether a saved calibration is in `radar.mounting`."""
        self.dropped = 0
        """Frames that the consumer was too slow for."""
        self.lost = 0
        """Frames that a board did not deliver."""
        self.restarts = 0
        self.trouble: str | None = None
        """Why no frames are coming, while the board is being restarted."""
        self.delay_s = 0.0
        """How long the latest frame waited for the consumer."""
        self._driver, self._frames, self._stopping = driver, self._acquire(), False
        self._capacity = queue_s and math.ceil(queue_s / driver.radar.frame_period_s)
        # A signal handler may use these, which cannot be said of Queue, Event or anything else that takes a lock.
        self._queue: SimpleQueue[tuple[float, Frame | Exception | None]] = SimpleQueue()
        self._wake: SimpleQueue[None] = SimpleQueue()
        self._thread: threading.Thread | None = None
        self._on_close = ExitStack()
        self._on_close.callback(self._release)

    def __enter__(self) -> Self:
        # By default SIGTERM ends Python without unwinding, which would leave the board transmitting.
        if threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
            signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
            self._on_close.callback(signal.signal, signal.SIGTERM, signal.SIG_DFL)
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Frame:
        if not self._capacity:
            return next(self._frames)
        if self._thread is None and not self._stopping:
            self._thread = threading.Thread(target=self._fill_queue, name=f"radargest {self.name}", daemon=True)
            self._thread.start()
        while True:
            try:
                queued_s, item = self._queue.get(timeout=0.25)  # Windows cannot interrupt a wait without end
            except Empty:
                continue
            if isinstance(item, Frame):
                self.delay_s = time.monotonic() - queued_s
                return item
            self._queue.put((0, None))
            raise item or StopIteration

    def stop(self) -> None:
        """End the iteration, after the frames that are waiting. Any thread or signal handler may call this."""
        self._stopping = True
        self._wake.put(None)
        self._queue.put((0, None))

    def close(self) -> None:
        """Stop the radar and let go of it."""
        self.stop()
        with self._on_close:
            if self._thread:
                self._thread.join()

    def _fill_queue(self) -> None:
        assert self._capacity
        ending = None
        try:
            for frame in self._frames:
                if self._queue.qsize() >= self._capacity:
                    with suppress(Empty):
                        self.dropped += self._queue.get_nowait()[1] is not None
                self._queue.put((time.monotonic(), frame))
        except Exception as error:
            ending = error
        self._queue.put((0, ending))

    def _acquire(self) -> Iterator[Frame]:
        driver, period_s = self._driver, self._driver.radar.frame_period_s
        failures, wait_s, last_s, arrived_s = 0, FIRST_WAIT_S, None, 0.0
        while not self._stopping:
            try:
                if failures > 1:  # stopping was not enough: the cable may have been pulled
                    self._release()
                    driver.open()
                driver.start()
                shift_s = None
                while (frame := driver.read()) is not None and not self._stopping:
                    if driver.is_board:
                        now_s = time.monotonic()
                        if shift_s is None:
                            outage_s = max(2, round((now_s - arrived_s) / period_s)) * period_s
                            shift_s = (0 if last_s is None else last_s + outage_s) - frame.time_s
                            failures, wait_s, self.trouble = 0, FIRST_WAIT_S, None
                        frame = Frame(frame.time_s + shift_s, frame.data)
                        self.lost += 0 if last_s is None else round((frame.time_s - last_s) / period_s) - 1
                        last_s, arrived_s = frame.time_s, now_s
                    yield frame
                return
            except (DeviceError, OSError) as error:
                failures += 1
                if not driver.is_board or (last_s is None and failures == FIRST_TRIES):
                    raise RadargestError(f"{self.name}: {error}") from None
                self.trouble = str(error)
                if failures == 1 and last_s is not None:
                    self.restarts += 1
                    if self.restarts <= 20 or self.restarts % 100 == 0:
                        notice("%s: restart %d: %s", self.name, self.restarts, error)
                with suppress(DeviceError, OSError):
                    driver.stop()
                with suppress(Empty):
                    self._wake.get(timeout=wait_s)
                wait_s = min(2 * wait_s, LONGEST_WAIT_S)

    def _release(self) -> None:
        for step in self._driver.stop, self._driver.close:
            with suppress(DeviceError, OSError):  # a board that is gone needs no stopping
                step()
