"""How each built-in gesture goes: the simulator's own path for it, and a line of advice."""

from dataclasses import asdict

from radargest.simulation.gestures import ARM_GESTURES, GESTURES
from radargest.studio.scope import Json

_ADVICE = {
    "push": "Push your open palm straight at the sensor.",
    "pull": "Hold your palm near the sensor, then draw it back.",
    "swipe_left": "Sweep your hand past the sensor, to your left.",
    "swipe_right": "Sweep your hand past the sensor, to your right.",
    "swipe_up": "Sweep your hand up past the sensor.",
    "swipe_down": "Sweep your hand down past the sensor.",
    "circle_cw": "Draw one clockwise circle with a finger.",
    "circle_ccw": "Draw one anticlockwise circle with a finger.",
    "check": "Draw a tick: a short stroke down, a long one up.",
    "cross": "Draw an X in two strokes, each from the top.",
    "pinch": "Hold your hand still, and close finger and thumb.",
    "finger_wave": "Hold your hand still, and ripple your fingers.",
}


def guides() -> Json:
    """By family of model, then by gesture."""
    return {
        "hand": {name: asdict(gesture) | {"advice": _ADVICE.get(name, "")} for name, gesture in GESTURES.items()},
        "arm": {name: asdict(gesture) | {"advice": "Use your whole arm."} for name, gesture in ARM_GESTURES.items()},
    }
