"""Runs a program for a gesture."""

import os
import re
import shutil
import subprocess
import threading
import time
from collections.abc import Sequence

from radargest.errors import RadargestError
from radargest.outputs.dispatch import Output, Undelivered
from radargest.outputs.settings import ALL, PASSWORD_VARIABLE
from radargest.recording import Event

_STDERR = 2


class Command(Output):
    """One run at a time, so that a program that hangs cannot pile up. It is never killed: it may be the user's editor.

    `{gesture}`, `{confidence}` and `{time_s}` are filled in within each argument.
    """

    def __init__(self, gesture: str, arguments: Sequence[str]):
        self.name, self._gesture = f"command for {gesture}", gesture
        if not (program := shutil.which(os.path.expanduser(arguments[0]))):  # noqa: PTH111, as Path drops "./"
            raise RadargestError(f"{self.name}: cannot run {arguments[0]!r}; install it, or give an executable's path")
        if os.name == "nt" and program.lower().endswith((".bat", ".cmd")):
            raise RadargestError(
                f"{self.name}: Windows runs {program} through a shell; name the program that it starts"
            )
        self._program, self._arguments = program, arguments[1:]
        self._idle = threading.Lock()

    def wants(self, gesture: str) -> bool:
        return self._gesture in (gesture, ALL)

    def send(self, event: Event, deadline_s: float) -> None:
        facts = {"gesture": event.gesture, "confidence": f"{event.confidence:.2f}", "time_s": f"{event.time_s:.3f}"}
        arguments = [re.sub(r"\{(\w+)\}", lambda field: facts.get(field[1], field[0]), a) for a in self._arguments]
        environment = {name: value for name, value in os.environ.items() if name != PASSWORD_VARIABLE}
        environment |= {f"RADARGEST_{name.upper()}": value for name, value in facts.items()}
        if not self._idle.acquire(timeout=max(0.0, deadline_s - time.monotonic())):
            raise Undelivered("its last run has not ended")
        try:
            # Standard output is for events alone, and Ctrl-C is for listen alone.
            process = subprocess.Popen(
                [self._program, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=_STDERR,
                env=environment,
                start_new_session=True,
            )
        except Exception:
            self._idle.release()
            raise
        threading.Thread(target=self._watch, args=[process, event], daemon=True).start()

    def _watch(self, process: subprocess.Popen[bytes], event: Event) -> None:
        if status := process.wait():
            self.say(f"{self._program} ended with status {status}, for the gesture at {event.time_s:.2f} s")
        self._idle.release()

    def close(self) -> None:
        # A quick last run gets to finish, and to have its failure told.
        self._idle.acquire(timeout=0.5)
