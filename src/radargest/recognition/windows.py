"""Frames in, events out for the window methods: encoder, activity detector, and a classifier at each tail."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radargest.dsp.activity import ActivityDetector
from radargest.dsp.jit import kernel
from radargest.dsp.rows import PEAK_RANGE_M, PEAK_SNR_DB
from radargest.errors import RadargestError
from radargest.points import Floats, Ints
from radargest.radar import PointRadar, Radar
from radargest.recognition.encodings import Rows, feature_shape, features, network_input
from radargest.recognition.methods import window_method
from radargest.recognition.model import Model
from radargest.recognition.runtime import open_session
from radargest.recognition.stream import BREAK_S, SILENCE_S
from radargest.recording import Event, Recording

BREAK = -1
"""From `pace`: this frame is the first of a new stream."""


def new_clock() -> Floats:
    """The time of the last step, and of the last frame."""
    return np.full(2, np.nan)


@kernel
def pace(times_s: Floats, rows: Floats, step_s: float, clock: Floats, copies: Ints) -> None:
    """How many steps of `step_s` each frame fills: none if it is early or non-finite, several after lost frames."""
    for f in range(len(times_s)):
        gap_s, steps = times_s[f] - clock[1], (times_s[f] - clock[0]) / step_s
        if np.isnan(rows[f, PEAK_SNR_DB]):
            copies[f] = 0
            continue
        if np.isnan(gap_s) or gap_s < 0 or gap_s > BREAK_S:
            copies[f], clock[0] = 1 if np.isnan(gap_s) else BREAK, times_s[f]
        elif abs(steps - 1) < 0.1:  # follow a clock that is nearly right, or its jitter would drop frames
            copies[f], clock[0] = 1, times_s[f]
        else:
            copies[f] = max(0, int(steps + 0.5))
            clock[0] += copies[f] * step_s
        clock[1] = times_s[f]


def closing_steps(step_s: float) -> int:
    """The empty steps that end a stream, so that the detector finds a tail at its very end."""
    return round(SILENCE_S / step_s)


class Classifier:
    """A window model's network under ONNX Runtime."""

    def __init__(self, model: Model):
        assert model.window is not None
        self._encoding, self._view, self._window = window_method(model.method).encoding, model.view, model.window
        self._session = open_session(model.network)
        blank = np.zeros((1, self._window.frames, *feature_shape(self._encoding, self._view, self._window)), np.float32)
        wanted = [list(network_input(self._encoding, blank, self._window.angles).shape[1:]), [len(model.gestures) + 1]]
        if [node.shape[1:] for node in self._session.get_inputs() + self._session.get_outputs()] != wanted:
            raise RadargestError("the model's network does not fit its description; train it again")

    def __call__(self, rows: Floats) -> Floats:
        """From `[window, frame, width]` to probabilities `[window, class]`."""
        windows = features(self._encoding, rows, self._view, self._window)
        inputs = network_input(self._encoding, windows, self._window.angles)
        return np.asarray(self._session.run(None, {"windows": inputs})[0])


class WindowStream:
    """One window model following one sensor. Gestures not in `reported` are recognised but give no event."""

    def __init__(self, model: Model, radar: Radar | PointRadar, reported: Sequence[str]):
        assert model.window is not None
        self._classify, self._window, self._gestures = Classifier(model), model.window, model.gestures
        self._rows = Rows(window_method(model.method).encoding, radar, model.view, model.window)
        self._reported = set(reported)
        self._settings = model.window.settings
        self.skipped = 0
        """How many frames were passed over for holding NaN or infinity."""
        self.probabilities: Floats = np.zeros((1, len(model.gestures) + 1), np.float32)
        """`[1, class]` of the last window that was classified, for display. All 0 before the first."""
        self._restart()

    def _restart(self) -> None:
        self._detector, self._clock = ActivityDetector(self._settings), new_clock()
        self._ring = np.zeros((self._window.frames + self._settings.short_frames, self._rows.width), np.float32)
        self._steps, self._last_s = 0, 0.0

    def push(self, time_s: float, data: NDArray[Any]) -> list[Event]:
        return self._feed(np.array([time_s], float), self._rows.of_frame(data))

    def run(self, recording: Recording) -> list[Event]:
        """`push` for each frame of a recording, but faster."""
        return [event for block in self._rows.of_recording(recording) for event in self._feed(*block)]

    def flush(self) -> list[Event]:
        """End the stream, giving the event of a motion that was still going on, at the last frame's time."""
        steps = closing_steps(self._window.step_s)
        events = self._advance(np.full(steps, self._last_s), np.zeros((steps, self._rows.width), np.float32))
        self._restart()
        return events

    def _feed(self, times_s: Floats, rows: Floats) -> list[Event]:
        copies = np.empty(len(rows), np.int64)
        pace(np.array(times_s, float), rows, self._window.step_s, self._clock, copies)
        if (copies == 1).all():
            return self._advance(times_s, rows)
        self.skipped += int(np.isnan(rows[:, PEAK_SNR_DB]).sum())
        clock, events = self._clock, []
        for number, part in enumerate(np.split(np.arange(len(rows)), np.flatnonzero(copies == BREAK))):
            events += self.flush() if number else []
            steps = part.repeat(np.abs(copies[part]))
            events += self._advance(times_s[steps], rows[steps])
        self._clock = clock
        return events

    def _advance(self, times_s: Floats, rows: Floats) -> list[Event]:
        events, done = [], 0
        for step in self._detector.feed(rows[:, PEAK_RANGE_M], rows[:, PEAK_SNR_DB]).tolist():
            self._keep(rows[done : step + 1])
            done = step + 1
            # The ring's oldest rows are the window. Its newest are those that the detector looked ahead at.
            window = self._ring.take(self._steps + np.arange(self._window.frames), axis=0, mode="wrap")
            self.probabilities = self._classify(window[None])
            if best := int(self.probabilities.argmax()):
                gesture, confidence = self._gestures[best - 1], float(self.probabilities[0, best])
                if gesture.name in self._reported and confidence >= gesture.threshold:
                    events.append(Event(float(times_s[step]), gesture.name, confidence))
        self._keep(rows[done:])
        self._last_s = float(times_s[-1]) if len(rows) else self._last_s
        return events

    def _keep(self, rows: Floats) -> None:
        size, self._steps = len(self._ring), self._steps + len(rows)
        self._ring[np.arange(self._steps - min(size, len(rows)), self._steps) % size] = rows[-size:]
