"""The papers' own figures, all from real people. None is a figure that our copy of a paper lacks."""

from typing import Any

GESTURES = (
    *("check", "cross", "circle_cw", "circle_ccw", "finger_wave", "pinch"),
    *("pull", "push", "swipe_down", "swipe_up", "swipe_left", "swipe_right"),
)
"""Sun's (a) to (l). Backward is our down, and forward our up."""


def _row(percentages: str) -> dict[str, float]:
    """The average, and then each gesture, as shares."""
    shares = (round(float(value) / 100, 4) for value in percentages.split())
    return dict(zip(("all", *GESTURES), shares, strict=True))


PUBLISHED: dict[str, Any] = {
    "accuracy": {  # Sun's table II
        "cnn2d-lstm": _row("78.50 85.17 82.67 60.67 55.50 93.33 95.00 90.67 91.17 66.83 75.33 67.50 78.17"),
        "cnn3d-lstm": _row("79.76 83.17 87.17 62.83 57.17 93.50 97.17 93.17 92.17 63.67 77.33 69.33 80.50"),
        "cnn3d-lstm-aoa": _row("95.57 96.67 95.17 97.17 96.33 92.00 95.17 94.67 95.17 94.50 93.50 98.50 98.0"),
        "shallow3d-lstm-aoa": _row("94.36 95.33 92.0 96.67 96.83 93.33 94.83 95.83 93.0 90.0 89.17 98.83 96.50"),
        "cube": _row("95.79 96.50 97.83 95.83 96.83 96.17 95.50 93.17 96.50 92.67 92.67 98.17 97.67"),
    },
    "points": {"25": 0.95},
    "groups": {"careful": 0.9847, "untaught": 0.9311},
    "streaming": {  # table IV
        "careful": {
            "precision": _row("93.90 85.94 100 85.51 96.77 98.33 84.51 93.44 100 90.32 100 98.28 93.75"),
            "recall": _row("94.44 91.67 73.33 98.33 100 98.33 100 95.0 98.33 93.33 90.0 95.0 100"),
            "f1": 0.9417,
        },
        "untaught": {
            "precision": _row("91.20 88.24 88.33 95.83 85.07 98.18 87.23 73.53 98.08 96.55 83.33 100 100"),
            "recall": _row("86.11 100 88.33 76.67 95.0 90.0 68.33 83.33 85.0 93.33 83.33 96.67 73.33"),
            "f1": 0.8858,
        },
    },
    "detection": {  # table V
        "gestures": 1440,
        "detected": 1388,
        "missed_by_detector": 26,
        "missed_by_classifier": 26,
        "negatives": 424,
        "false_alarms": 25,
        "false_alarm_rate": 0.0590,
        "miss_rate": 0.0361,
    },
    "costs": {  # tables III and VI
        "cnn3d-lstm-aoa": {"gflops": 2.89, "megabytes": 109},
        "shallow3d-lstm-aoa": {"gflops": 0.34, "megabytes": 101},
        "cube": {"gflops": 0.26, "megabytes": 4.18, "encoder_us": 7120, "detector_us": 380, "network_us": 25_840},
    },
    "series": {"series": 0.95, "spectrogram": None},  # "about", in Stadelmayer's abstract
}
