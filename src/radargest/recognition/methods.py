"""The methods that a model can have. All but `stream` classify a window of frames when a motion has ended."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from radargest.errors import RadargestError

if TYPE_CHECKING:
    from radargest.dsp.activity import DetectorSettings

STREAM = "stream"
Encoding = Literal["points", "series", "spectrograms", "images"]


class Method(NamedTuple):
    encoding: Encoding
    angles: bool = True


WINDOW_METHODS = {
    "cube": Method("points"),
    "cnn2d-lstm": Method("images", angles=False),
    "cnn3d-lstm": Method("images", angles=False),
    "cnn3d-lstm-aoa": Method("images"),
    "shallow3d-lstm-aoa": Method("images"),
    "series": Method("series"),
    "spectrogram": Method("spectrograms"),
}


@dataclass(frozen=True, kw_only=True)
class Window:
    """What a window method's network is shown, and when."""

    frames: int
    step_s: float
    """Frames are dropped or repeated to come at this period."""
    angles: bool = True
    field_of_view_m: tuple[float, float] | None = None
    """Of the time series' filter. None is all ranges."""
    waveform: dict[str, float] = field(default_factory=dict)
    """The settings that the features depend on. Points depend on none."""
    detector: dict[str, Any] = field(default_factory=dict)
    """The fields of `settings`."""

    def __post_init__(self) -> None:
        if not (isinstance(self.frames, int) and 0 < self.frames <= 1000 and 1e-3 < self.step_s < 1):
            raise RadargestError(f"a window cannot be {self.frames} frames of {self.step_s} s")

    @property
    def settings(self) -> "DetectorSettings":
        from radargest.dsp.activity import DetectorSettings  # Numba is slow to import, and `--help` comes this way

        return DetectorSettings(**self.detector)


def window_method(name: str) -> Method:
    if name not in WINDOW_METHODS:
        raise RadargestError(f"there is no window method {name!r}; choose from {', '.join([STREAM, *WINDOW_METHODS])}")
    return WINDOW_METHODS[name]
