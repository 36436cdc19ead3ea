"""Prints a line for each event."""

import sys
from collections.abc import Callable
from contextlib import suppress

from radargest.outputs.dispatch import Output
from radargest.recording import Event


class Lines(Output):
    """Standard output, which blocks like any other when its reader stalls. `on_closed` is called if that has gone."""

    name = "standard output"
    perishable = False  # a line says when it happened

    def __init__(self, describe: Callable[[Event], str], on_closed: Callable[[], None]):
        self._describe, self._on_closed = describe, on_closed
        # A buffer of our own: Python aborts at exit if a thread is stuck in that of `sys.stdout`.
        self._stream = open(sys.stdout.fileno(), "w", errors="backslashreplace", closefd=False)  # noqa: SIM115
        self._closed = False

    def wants(self, gesture: str) -> bool:
        return not self._closed

    def send(self, event: Event, deadline_s: float) -> None:
        try:
            print(self._describe(event), file=self._stream, flush=True)
        except BrokenPipeError:
            self._closed = True
            self._on_closed()

    def close(self) -> None:
        with suppress(OSError):
            self._stream.close()
