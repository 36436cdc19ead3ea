"""The public way from frames to events."""

import math
from collections.abc import Iterable
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from radargest.errors import RadargestError, notice
from radargest.formats import load_radar, read
from radargest.formats.reporting import StrPath
from radargest.points import Floats
from radargest.radar import PointRadar, Radar
from radargest.recognition.frontend import BurstEncoder, Steps, cloud_points, require_resolving, step_blocks
from radargest.recognition.model import Model, load_model
from radargest.recognition.stream import Stream
from radargest.recognition.windows import WindowStream
from radargest.recording import Event, Frame, Recording

ModelLike = Model | str | PathLike[str]


def choose_gestures(model: Model, gestures: str | Iterable[str] | None) -> tuple[str, ...]:
    """The names asked for: the model's defaults for None, every one for "all", or a list, which may be "a,b"."""
    if gestures is None:
        return tuple(gesture.name for gesture in model.gestures if gesture.reported)
    if gestures == "all":
        return model.names
    if isinstance(gestures, str):
        gestures = [gestures] if gestures in model.names else [name.strip() for name in gestures.split(",")]
    names = tuple(dict.fromkeys(gestures))
    if unknown := [name for name in names if name not in model.names]:
        raise RadargestError(f"the model has no gesture {unknown[0]!r}; choose from {', '.join(model.names)}, or all")
    return names


def visible_gestures(model: Model, names: Iterable[str], sees: tuple[bool, bool]) -> tuple[str, ...]:
    """Those of `names` that a sensor can tell, given whether it sees azimuth and elevation."""
    needs = {gesture.name: (gesture.needs_azimuth, gesture.needs_elevation) for gesture in model.gestures}
    return tuple(
        name for name in names if all(seen or not needed for seen, needed in zip(sees, needs[name], strict=True))
    )


class Recognizer:
    """Recognises gestures in a live stream, a frame at a time, with constant work per frame.

    `radar` may also be a preset's name or a settings file.
    `model` is a bundled name or a file. `gestures` are the ones to report (see `choose_gestures`). Those along an axis
    that the radar cannot see are switched off, with a notice, and `self.gestures` holds the rest.

    >>> from radargest import PRESETS
    >>> recognizer = Recognizer(PRESETS["infineon-gesture"])
    >>> recognizer.push(np.zeros((3, 32, 64)))
    []
    """

    def __init__(
        self,
        radar: Radar | PointRadar | StrPath,
        model: ModelLike = "hand",
        *,
        gestures: str | Iterable[str] | None = None,
    ):
        radar = radar if isinstance(radar, Radar | PointRadar) else load_radar(radar)
        require_resolving(radar)
        self.radar, self.model = radar, load_model(model)
        wanted, sees, view = choose_gestures(self.model, gestures), radar.sees, self.model.view
        self.gestures = visible_gestures(self.model, wanted, sees)
        if off := [name for name in wanted if name not in self.gestures]:
            axes = " or ".join(axis for axis, seen in zip(("azimuth", "elevation"), sees, strict=True) if not seen)
            notice("this sensor measures no %s, so these gestures are off: %s", axes, ", ".join(off))
        self.skipped = 0
        """How many frames were passed over for holding NaN or infinity."""
        self._windows = WindowStream(self.model, radar, self.gestures) if self.model.window else None
        if self._windows is None:
            self._stream = Stream(self.model, (*sees, isinstance(radar, Radar)), radar.frame_period_s, self.gestures)
        self._bursts = BurstEncoder(radar, view) if isinstance(radar, Radar) else None
        self._points: Floats = np.zeros((1, view.slots, 5), np.float32)
        self._unseen: Any = None
        """A window method's last frame, which is made into points only if they are asked for."""
        self._times_s = np.zeros(1)
        self._next_s = 0.0

    def push(self, frame: Frame | ArrayLike, time_s: float | None = None) -> list[Event]:
        """Take the next frame and give the events that it completes, usually none.

        A bare array is raw samples `[rx, chirp, sample]`, or for a `PointRadar` a cloud `[point, 5]` of x_m, y_m, z_m,
        velocity_m_s, snr_db. It is taken to come one frame period after the last, unless `time_s` says otherwise.
        """
        if isinstance(frame, Frame):
            data, time_s = frame.data, frame.time_s if time_s is None else time_s
        else:
            data, time_s = np.asarray(frame), self._next_s if time_s is None else time_s
        if not math.isfinite(time_s):
            raise RadargestError(f"a frame's time must be a number of seconds, not {time_s}")
        if (windows := self._windows) is not None:
            events = windows.push(time_s, data if isinstance(self.radar, Radar) else _as_cloud(data))
            self.skipped, self._next_s, self._unseen = windows.skipped, time_s + self.radar.frame_period_s, data
            return events
        points, bursts = self._points, self._bursts
        self._times_s[0] = time_s
        if bursts is None:
            points = self._points = self._select(data)
        elif len(bursts.offsets_s) == 1:
            self.skipped += bursts.encoder.fill(data, points)
        else:
            steps = bursts(self._times_s, data)
            self._points, self._next_s = steps.points, time_s + self.radar.frame_period_s
            return self._feed(steps)
        self._next_s = time_s + self.radar.frame_period_s
        return self._stream.push(time_s, self._times_s, points)

    def flush(self) -> list[Event]:
        """Say that the stream has ended. Gives a gesture that finished at its very end, and starts afresh."""
        return (self._windows or self._stream).flush()

    @property
    def points(self) -> Floats:
        """`[slot, 5]`: the last frame pushed, as the model's view has it (see `radargest.points`), until the next."""
        if (data := self._unseen) is not None:
            self._points = self._bursts(self._times_s, data).points if self._bursts else self._select(data)
            self._unseen = None
        points: Floats = self._points[-1]
        return points

    @property
    def probabilities(self) -> dict[str, float]:
        """Of each of the model's gestures, after the last frame pushed. A window method gives its last decision."""
        latest = (self._windows or self._stream).probabilities[-1, 1:]
        return dict(zip(self.model.names, latest.tolist(), strict=True))

    def _feed(self, steps: Steps) -> list[Event]:
        self.skipped += len(set(steps.frame_times_s[np.isnan(steps.points[:, 0, 0])]))
        return self._stream.feed(steps)

    def _select(self, cloud: Any) -> Any:
        assert isinstance(self.radar, PointRadar)
        return cloud_points(_as_cloud(cloud), np.array([0, cloud.size // 5]), self.radar, self.model.view)


def _as_cloud(cloud: Any) -> Any:
    if cloud.size and (cloud.ndim != 2 or cloud.shape[1] != 5 or cloud.dtype.kind not in "fiu"):
        raise RadargestError(
            f"a frame of points is numbers [point, 5] (x_m, y_m, z_m, velocity_m_s, snr_db), "
            f"not {cloud.dtype} {list(cloud.shape)}; give 0 for what the sensor does not measure"
        )
    return cloud.reshape(-1, 5)


def detect(
    recording: Recording | StrPath, model: ModelLike = "hand", *, gestures: str | Iterable[str] | None = None
) -> list[Event]:
    """The events of a whole recording, or of its file: the same as `Recognizer` gives, but faster.

    >>> from radargest import simulate
    >>> [event.gesture for event in detect(simulate(["swipe_left"], everyday=0).recording)]
    ['swipe_left']
    """
    recording = read(recording) if isinstance(recording, str | PathLike) else recording
    if not isinstance(recording, Recording):
        raise RadargestError(
            f"cannot detect in a {type(recording).__name__}; give a file, what read gives, or a session's recording. "
            "Arrays go to Recognizer.push, a frame at a time"
        )
    recognizer = Recognizer(recording.radar, model, gestures=gestures)
    if (windows := recognizer._windows) is not None:
        events, recognizer.skipped = windows.run(recording), windows.skipped
    else:
        events = [event for steps in step_blocks(recording, recognizer.model.view) for event in recognizer._feed(steps)]
    if recognizer.skipped:
        notice("skipped %d of %d frames, which hold NaN or infinity", recognizer.skipped, len(recording))
    return events + recognizer.flush()
