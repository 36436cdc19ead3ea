"""Points in, events out: pacing, features, network and trigger, with all their state."""

from collections.abc import Sequence

import numpy as np

from radargest.dsp.features import FRAME_FEATURES, POINT_FEATURES, fill_features, new_memory, new_pace, pick_steps
from radargest.points import Floats, Ints
from radargest.recognition.frontend import Steps
from radargest.recognition.model import Model
from radargest.recognition.runtime import Runtime
from radargest.recognition.trigger import fire, new_trigger
from radargest.recording import Event

SILENCE_S = 0.7
"""A stream is taken to begin and end with this much silence, so that a gesture at either end is still found."""
BREAK_S = 1.0
"""Frames further apart than this belong to different streams."""


class Stream:
    """One model following one sensor. Gestures not in `reported` are recognised but give no event.

    `sensor` is as `fill_features` takes it.
    """

    def __init__(self, model: Model, sensor: tuple[bool, bool, bool], period_s: float, reported: Sequence[str]):
        self._view, self._sensor = model.view, sensor
        self._names = [name if name in reported else None for name in model.names]
        self._thresholds = np.array([gesture.threshold for gesture in model.gestures])
        self._runtime = Runtime(model)
        self._silent_steps_s = np.full(round(SILENCE_S / (step_s := min(max(period_s, 0.03), 0.1))), step_s, np.float32)
        self._one = _scratch(1)
        self.probabilities: Floats = np.empty((0, len(model.gestures) + 1), np.float32)
        """`[step, class]` of the last call, for display."""
        self._restart()

    def _restart(self) -> None:
        self._pace = new_pace(self._silent_steps_s[0])
        self._memory, self._trigger = new_memory(), new_trigger(len(self._names))
        self._last_s = np.nan
        self._runtime.reset()
        self._silence()

    def push(self, time_s: float, times_s: Floats, points: Floats) -> list[Event]:
        """`feed` for one frame, without allocation. `times_s` is `[time_s]`."""
        events = [] if not (time_s < self._last_s or time_s > self._last_s + BREAK_S) else self.flush()
        self._last_s = time_s
        picked, steps_s, fired = self._one
        if pick_steps(points, times_s, self._pace, picked, steps_s):
            runtime = self._runtime
            self._describe(points, steps_s, runtime.of_points, runtime.of_frames)
            events += self._events(runtime.step(), steps_s, times_s, fired)
        return events

    def feed(self, steps: Steps) -> list[Event]:
        """The events of steps that follow those before."""
        times_s, frame_times_s, points = steps
        gaps_s = np.diff(frame_times_s, prepend=self._last_s)
        breaks = np.flatnonzero((gaps_s < 0) | (gaps_s > BREAK_S))
        events = []
        for part, (start, stop) in enumerate(zip([0, *breaks], [*breaks, len(times_s)], strict=True)):
            events += self.flush() if part else []
            picked, steps_s, _ = _scratch(stop - start)
            if count := pick_steps(points[start:stop], times_s[start:stop], self._pace, picked, steps_s):
                picked = start + picked[:count]
                events += self._run(points[picked], steps_s[:count], frame_times_s[picked])
            if stop > start:
                self._last_s = float(frame_times_s[stop - 1])
        return events

    def flush(self) -> list[Event]:
        """End the stream, giving any event that was still being weighed, at the last frame's time."""
        events = self._silence()
        self._restart()
        return events

    def _silence(self) -> list[Event]:
        steps_s = self._silent_steps_s
        points = np.zeros((len(steps_s), self._view.slots, 5), np.float32)
        return self._run(points, steps_s, np.full(len(steps_s), self._last_s))

    def _run(self, points: Floats, steps_s: Floats, times_s: Floats) -> list[Event]:
        of_points = np.empty((*points.shape[:2], POINT_FEATURES), np.float32)
        of_frames = np.empty((len(points), FRAME_FEATURES), np.float32)
        self._describe(points, steps_s, of_points, of_frames)
        return self._events(self._runtime.run(of_points, of_frames), steps_s, times_s, _scratch(len(points))[2])

    def _describe(self, points: Floats, steps_s: Floats, of_points: Floats, of_frames: Floats) -> None:
        view = self._view
        fill_features(
            points, steps_s, self._sensor, view.near_bias_db, view.memory_s, self._memory, of_points, of_frames
        )

    def _events(self, probabilities: Floats, steps_s: Floats, times_s: Floats, fired: Ints) -> list[Event]:
        self.probabilities = probabilities
        if not (count := fire(probabilities, steps_s, self._thresholds, self._trigger, fired)):
            return []
        return [
            Event(float(times_s[step]), name, float(probabilities[step, gesture + 1]))
            for step, gesture in fired[:count].tolist()
            if (name := self._names[gesture]) is not None
        ]


def _scratch(frames: int) -> tuple[Ints, Floats, Ints]:
    return np.empty(frames, np.int64), np.empty(frames, np.float32), np.empty((frames, 2), np.int64)
