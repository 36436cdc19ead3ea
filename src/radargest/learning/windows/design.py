"""What a window method is before training, and recordings encoded for it."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from radargest.dsp.features import MIN_STEP_S
from radargest.dsp.series import passband
from radargest.errors import RadargestError
from radargest.formats.dataset import Clip
from radargest.learning.recipes import recipe_of
from radargest.learning.takes import Take
from radargest.learning.training import Run, encode_clips
from radargest.points import Floats
from radargest.radar import PointRadar, Radar
from radargest.recognition.encodings import Rows, feature_shape, features, network_input, waveform
from radargest.recognition.methods import Encoding, Window, window_method
from radargest.recognition.model import View
from radargest.recognition.windows import BREAK, new_clock, pace
from radargest.recording import Label, RawRecording, Recording

POINTS = 25
"""Sun's K."""
MOST_POINTS = 40
"""Points come strongest first, so one encoding of this many serves every K."""
SPANS_S = {"hand": 1.36, "arm": 3.0}
"""Of a window. The first is Sun's 40 frames."""


@dataclass(frozen=True)
class Design:
    method: str
    family: str
    view: View
    window: Window

    @property
    def encoding(self) -> Encoding:
        return window_method(self.method).encoding

    @property
    def shape(self) -> tuple[int, ...]:
        """Of the network's input for one window."""
        blank = np.zeros((1, self.window.frames, *feature_shape(self.encoding, self.view, self.window)), np.float32)
        return self.inputs(blank).shape[1:]

    def features(self, rows: Floats) -> Floats:
        return features(self.encoding, rows, self.view, self.window)

    def inputs(self, windows: Floats) -> Floats:
        return network_input(self.encoding, windows, self.window.angles)

    def takes(self, clips: Sequence[Clip], run: Run) -> list[Take]:
        """One for each clip. Its `points` are rows, `[step, 1, width]`. Methods of one encoding share the cache."""
        view = replace(self.view, slots=max(self.view.slots, MOST_POINTS))
        return encode_clips(clips, view, run, _Encoder(self.encoding, view, replace(self.window, angles=True)))


def design(
    method: str,
    family: str,
    radar: Radar | PointRadar,
    *,
    points: int = POINTS,
    angles: bool = True,
    field_of_view_m: tuple[float, float] | None = None,
) -> Design:
    encoding, has_angles = window_method(method)
    view, settings = replace(recipe_of(family).view, slots=points, near_bias_db=0.0), waveform(encoding, radar)
    if field_of_view_m:
        if not (encoding == "series" and isinstance(radar, Radar)):
            raise RadargestError(f"only the series method has a field of view to set, not {method}")
        passband(radar, field_of_view_m)
        field_of_view_m = field_of_view_m[0], min(field_of_view_m[1], radar.max_range_m)
    step_s = max(radar.frame_period_s, MIN_STEP_S)
    window = Window(
        frames=max(8, round(SPANS_S[family] / step_s)),
        step_s=step_s,
        angles=angles and has_angles,
        field_of_view_m=field_of_view_m,
        waveform=settings,
    )
    return Design(method, family, view, window)


def usual_radar(clips: Sequence[Clip]) -> Radar | PointRadar:
    """Of a dataset. Several clips are asked, as a short file of points can show a longer period than its radar had."""
    clips = [clip for clip in clips if clip.labels] or clips
    radars = [clip.load().radar for clip in clips[:: 1 + len(clips) // 9]]
    period_s = statistics.median_low(radar.frame_period_s for radar in radars)
    return next(radar for radar in radars if radar.frame_period_s == period_s)


@dataclass(frozen=True)
class _Encoder:
    encoding: Encoding
    view: View
    window: Window

    def __call__(self, recording: Recording, labels: Sequence[Label], person: str) -> Take:
        """As a `WindowStream` would pace it, with a window of silence at each break."""
        encoder, window = Rows(self.encoding, recording.radar, self.view, self.window), self.window
        clock, parts, times_s = new_clock(), [np.empty((0, encoder.width), np.float16)], [np.empty(0)]
        for block_s, rows in encoder.of_recording(recording):
            copies = np.empty(len(rows), np.int64)
            pace(np.array(block_s, float), rows, window.step_s, clock, copies)
            counts = np.where(copies == BREAK, window.frames, copies)
            steps = np.arange(len(rows)).repeat(counts)
            early = counts.cumsum()[steps] - 1 - np.arange(len(steps))  # the steps until a frame's last copy
            blank = (early > 0) & (copies[steps] == BREAK)
            parts.append(np.where(blank[:, None], 0, rows[steps]).astype(np.float16))
            times_s.append(block_s[steps] - early * np.where(blank, 0.5 / window.frames, window.step_s))
        measured_s = np.maximum.accumulate(np.concatenate(times_s))
        steps_s = np.full(len(measured_s), window.step_s, np.float32)
        clock_s = steps_s.cumsum(dtype=float)
        moved = [Label(name, *np.interp(ends, measured_s, clock_s).tolist()) for name, *ends in labels if len(clock_s)]
        raw = isinstance(recording, RawRecording)
        return Take(np.concatenate(parts)[:, None], steps_s, recording.radar.sees, raw, person, tuple(moved))
