"""Asks a person for one gesture at a time. All waiting is counted on the frames' clock."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from radargest.capture.strokes import HAND_VIEW, Trail, find_stroke, follow
from radargest.devices import Sensor
from radargest.errors import RadargestError
from radargest.radar import PointRadar, Radar
from radargest.recognition.frontend import require_resolving
from radargest.recognition.model import View
from radargest.recording import Frame, Label, PointRecording, RawRecording, Recording
from radargest.simulation.gestures import GESTURES

COUNTDOWN_S = 2
PATIENCE_S = 4.0
"""How long after "go" the motion may begin."""
LONGEST_S = 10.0
QUIET_S = 1.0
"""Stillness that ends a take. A pause inside a gesture is shorter."""
TRIES = 3
_LOOK_EVERY_S = 0.25
_ABOVE_REST_DB = 8.0
_ABOVE_BREATHING_DB = 20.0
"""For raw frames, where strength is measured against noise. A resting body comes and goes below this."""


class Cue(NamedTuple):
    """What to show the person: "ready" with the seconds left, "go", and then "done" or "again" with the reason."""

    stage: Literal["ready", "go", "done", "again"]
    gesture: str
    seconds: int = 0
    reason: str = ""


class Attempt(NamedTuple):
    """One performance, from the countdown to the stillness after it."""

    recording: Recording
    label: Label


class Missed(RadargestError):
    """The gesture asked for did not come."""


class Stopped(Missed):
    """The sensor was stopped before the gesture was done."""


class Prompter:
    """`tell` is given each cue, and `view` says how far to look. The person in front of `sim` does as asked."""

    def __init__(self, sensor: Sensor, tell: Callable[[Cue], object], view: View = HAND_VIEW):
        require_resolving(sensor.radar)
        self.sensor, self.tell, self.view = sensor, tell, view
        self.watchers: list[Callable[[Frame], object]] = []
        """Each is given every frame as it comes."""
        if sensor.performer:
            sensor.performer.improvises = False

    def ask(self, gesture: str, objection: Callable[[Attempt], str | None] = lambda attempt: None) -> Attempt:
        """Ask until the gesture is seen and there is no `objection` to it, a few times at most."""
        for _ in range(TRIES):
            outcome = self._attempt(gesture)
            reason = outcome if isinstance(outcome, str) else objection(outcome)
            self.tell(Cue("again", gesture, reason=reason) if reason else Cue("done", gesture))
            if not reason and isinstance(outcome, Attempt):
                return outcome
        raise Missed(f"{self.sensor.name}: no clear {gesture} in {TRIES} tries: {reason}")

    def _attempt(self, gesture: str) -> Attempt | str:
        radar = self.sensor.radar
        frames: list[Frame] = []
        for seconds in range(COUNTDOWN_S, 0, -1):
            self.tell(Cue("ready", gesture, seconds))
            frames += self._wait(1.0)
        go_s, trail = frames[-1].time_s, follow(as_recording(radar, frames), self.view)
        threshold_db = float(np.percentile(trail.activity_db, 75)) + _ABOVE_REST_DB
        if isinstance(radar, Radar):
            threshold_db = max(threshold_db, _ABOVE_BREATHING_DB)
        self.tell(Cue("go", gesture))
        if self.sensor.performer and gesture in GESTURES:
            self.sensor.performer.perform(gesture)

        while (now_s := frames[-1].time_s) < go_s + LONGEST_S:
            frames += (latest := self._wait(_LOOK_EVERY_S))
            trail = Trail(*map(np.concatenate, zip(trail, follow(as_recording(radar, latest), self.view), strict=True)))
            awaited = trail.times_s > go_s - 0.5  # people set off a little early
            moving = awaited & (trail.activity_db > max(threshold_db, trail.activity_db[awaited].max() - 25))
            moving &= np.convolve(moving, [1, 1, 0, 1, 1], "same") > 0  # a lone step is a false alarm
            if moving.sum() < 3:
                if now_s > go_s + PATIENCE_S:
                    return "nothing moved; rest until the count ends, then gesture 0.2 to 0.5 m from the board"
            elif trail.times_s[-1] > trail.times_s[moving][-1] + QUIET_S:
                if np.diff(trail.times_s[awaited]).max() > max(0.3, 3.5 * radar.frame_period_s):
                    return "frames were lost; check the cable, and close busy programs"
                return Attempt(as_recording(radar, frames), find_stroke(trail, moving, gesture))
        return "the motion never ended; lower your hand and keep still after the gesture"

    def _wait(self, duration_s: float) -> list[Frame]:
        frames = []
        for frame in self.sensor:
            for watcher in self.watchers:
                watcher(frame)
            frames.append(frame)
            if frame.time_s + self.sensor.radar.frame_period_s >= frames[0].time_s + duration_s:
                return frames
        raise Stopped(f"{self.sensor.name}: it stopped before the gesture was done")


def as_recording(radar: Radar | PointRadar, frames: Sequence[Frame]) -> Recording:
    times_s, data = np.array([frame.time_s for frame in frames]), [frame.data for frame in frames]
    if isinstance(radar, Radar):
        return RawRecording(radar, times_s, np.array(data))
    return PointRecording(radar, times_s, np.cumsum([0, *map(len, data)]), np.concatenate(data))
