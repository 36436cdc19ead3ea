"""The papers' methods, trained on simulation alone, on the one real push. About 15 minutes on one core."""

import argparse
import tempfile
from pathlib import Path

import common

import radargest
from radargest.formats.dataset import Clip
from radargest.learning.training import Run
from radargest.learning.windows.training import train
from radargest.simulation.cast import Cast
from radargest.simulation.gestures import DEFAULT_GESTURES

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--data", type=Path, default=common.DATA, help="holds infineon-push")
parser.add_argument("--people", type=int, default=200)
parser.add_argument("--updates", type=int, default=5000)
options = parser.parse_args()

push = radargest.read(options.data / common.PUSH)
cast = Cast(",".join(DEFAULT_GESTURES), options.people, 2, radargest.PRESETS["infineon-gesture"])
clips = [Clip(name, person, labels, lambda made=made: made, name) for name, person, made, labels in cast]
for method in "cube", "series", "spectrogram":
    with tempfile.TemporaryDirectory() as folder:
        model = train(clips, method, "hand", Run(folder=Path(folder), updates=options.updates))
    events = [
        f"{name} at {time_s:.2f} s ({confidence:.2f})" for time_s, name, confidence in radargest.detect(push, model)
    ]
    common.report(f"{method} on the real push", ", ".join(events) or "no event", "one push")
