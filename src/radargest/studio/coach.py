"""Leads the user through takes and the calibration. Every tab shows the same prompt."""

import threading
from collections.abc import Callable
from dataclasses import replace

from radargest.capture import calibration
from radargest.capture.prompts import Cue, Prompter
from radargest.devices import calibrations
from radargest.errors import RadargestError
from radargest.recording import Frame
from radargest.simulation.gestures import GESTURES, require_known
from radargest.studio.folder import gesture_name
from radargest.studio.live import Live
from radargest.studio.scope import Json
from radargest.studio.takes import Takes


class _Cancelled(Exception):
    pass


class Coach:
    def __init__(self, live: Live, takes: Takes):
        self._live, self._takes = live, takes
        self._busy, self._cancelled = threading.Lock(), False
        self.prompt: Json | None = None
        """The job, its steps, the one under way, and the last cue; at the end, stage "finished" or "failed"."""

    def record(self, gesture: str, count: int, acted: str | None = None) -> None:
        """`acted` is what the simulated person does for a name that they do not know."""
        gesture, performer = gesture_name(gesture), self._live.sensor.performer
        stand_in = acted if performer and gesture not in GESTURES else None
        if performer:
            require_known([stand_in or gesture])

        def tell(cue: Cue) -> None:
            self._tell(cue)
            if performer and stand_in and cue.stage == "go":
                performer.perform(stand_in)

        def work(prompter: Prompter) -> str:
            for _ in range(count):
                self._takes.add(prompter.ask(gesture))
            return f"Saved {count} {'take' if count == 1 else 'takes'} of {gesture}."

        self._begin("takes", [f"Take {number + 1}" for number in range(count)], work, tell)

    def calibrate(self) -> None:
        sensor = self._live.sensor

        def work(prompter: Prompter) -> str:
            mounting = calibration.calibrate(prompter)
            calibrations.save(sensor.name, mounting)
            sensor.radar, sensor.calibrated = replace(sensor.radar, mounting=mounting), True
            self._live.adjust()
            return f"Saved: {sensor.name} is {calibration.describe(mounting)}."

        self._begin("calibration", ["Swipe to your right", "Swipe up"][: sum(sensor.radar.sees)], work, self._tell)

    def perform(self, gesture: str) -> None:
        if not (performer := self._live.sensor.performer):
            raise RadargestError("only sim has a person who gestures on request")
        if self._busy.locked():
            raise RadargestError("the simulated person is following the countdown; let it finish, or stop it")
        performer.perform(gesture)

    def dismiss(self) -> None:
        """Stop the job, keeping its finished takes, or put away its result."""
        self._cancelled = True
        if not self._busy.locked():
            self.prompt = None

    def _begin(self, job: str, steps: list[str], work: Callable[[Prompter], str], tell: Callable[[Cue], None]) -> None:
        live, sensor = self._live, self._live.sensor
        live.require_running()
        if not (sensor.is_board or sensor.performer):
            raise RadargestError("a recording cannot follow prompts; start the studio with a board, or sim")
        prompter = Prompter(sensor, tell, live.setup.model.view)
        prompter.watchers += [live.show, self._watch]
        if not self._busy.acquire(blocking=False):
            raise RadargestError("a countdown is under way; let it finish, or stop it")

        def run() -> None:
            try:
                self._let_performer_finish()
                self._update(stage="finished", reason=work(prompter))
            except _Cancelled:
                self.prompt = None
            except (RadargestError, OSError) as error:
                self._update(stage="failed", reason=str(error))
            finally:
                self._busy.release()

        self._cancelled = False
        self.prompt = {"job": job, "steps": steps, "step": 0, **Cue("ready", "")._asdict()}
        live.submit(run)

    def _let_performer_finish(self) -> None:
        """Or a gesture that was asked for earlier would be taken for this one."""
        if performer := self._live.sensor.performer:
            for frame in self._live.sensor:
                self._live.show(frame)
                self._watch(frame)
                if performer.rests_at(frame.time_s):
                    return

    def _watch(self, _: Frame) -> None:
        if self._cancelled:
            raise _Cancelled

    def _tell(self, cue: Cue) -> None:
        assert self.prompt
        # The next countdown begins at once, and the reason for a repeat must stay up during it.
        reason = self.prompt["reason"] if cue.stage in ("ready", "go") else cue.reason
        self._update(**cue._replace(reason=reason)._asdict(), step=self.prompt["step"] + (cue.stage == "done"))

    def _update(self, **changes: object) -> None:
        self.prompt = {**(self.prompt or {}), **changes}
