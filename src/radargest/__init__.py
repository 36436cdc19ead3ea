"""Hand gestures as events from a millimetre-wave FMCW radar.

for event in radargest.detect(radargest.read("push.npy")):
    print(event.time_s, event.gesture, event.confidence)
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from radargest.devices import connect
    from radargest.dsp.activity import ActivityDetector, DetectorSettings
    from radargest.errors import RadargestError
    from radargest.formats import read
    from radargest.radar import PRESETS, Mounting, PointRadar, Radar
    from radargest.recognition.model import load_model
    from radargest.recognition.recognizer import Recognizer, detect
    from radargest.recording import Event, Frame
    from radargest.simulation.session import simulate

__all__ = [
    "PRESETS",
    "ActivityDetector",
    "DetectorSettings",
    "Event",
    "Frame",
    "Mounting",
    "PointRadar",
    "Radar",
    "RadargestError",
    "Recognizer",
    "connect",
    "detect",
    "load_model",
    "read",
    "simulate",
]

# Lightest first. A name is imported on first use, so that `--help` and `info` do not wait for the compiler.
_HOMES = (
    "errors",
    "radar",
    "recording",
    "formats",
    "devices",
    "recognition.model",
    "dsp.activity",
    "recognition.recognizer",
    "simulation.session",
)


def __getattr__(name: str) -> Any:
    for home in _HOMES if name in __all__ else ():
        if hasattr(module := importlib.import_module(f"{__name__}.{home}"), name):
            return globals().setdefault(name, getattr(module, name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
