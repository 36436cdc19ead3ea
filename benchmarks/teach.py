"""Teaching from five examples each of the letters and the spiral of ti-hand, through the command line."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import common
import numpy as np
import scenarios

import radargest
from radargest.formats.dataset import DatasetWriter
from radargest.learning.evaluation import evaluate
from radargest.learning.scoring import score
from radargest.simulation.gestures import DEFAULT_GESTURES

NEW = "letter_s", "letter_x", "letter_z", "spiral_out"
DRAWS = 5


def taught_from(examples, base):
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    with tempfile.TemporaryDirectory() as folder:
        with DatasetWriter(Path(folder, "examples")) as writer:
            for clip in examples:
                writer.add(clip.name, clip.person, clip.load(), clip.labels)
        command = [sys.executable, "-m", "radargest", "teach", "examples", "--out", "taught", "--model", base]
        start_s = time.perf_counter()
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        return radargest.load_model(Path(folder, "taught")), time.perf_counter() - start_s


if __name__ == "__main__":
    options = common.arguments(__doc__)
    base = str(Path(options.model).resolve()) if Path(options.model).is_file() else options.model
    clips, models, scores, times_s = scenarios.ti_hand(options.data, NEW), [radargest.load_model(base)], [], []
    for draw in range(DRAWS):
        shuffled = [clips[index] for index in np.random.default_rng(draw).permutation(len(clips))]
        examples = [clip for name in NEW for clip in [c for c in shuffled if c.labels[0].gesture == name][:5]]
        model, time_s = taught_from(examples, base)
        # Every reported gesture is on, so a swipe found inside a letter counts against it.
        scores.append(evaluate([clip for clip in clips if clip not in examples], model))
        models.append(model)
        times_s.append(time_s)
        common.report(f"real: draw {draw}, the other clips", f"{common.f1(scores[-1])}, {time_s:.0f} s")
    mean = f"F1 {100 * np.mean([s.f1 for s in scores]):.1f} %, at most {max(times_s):.0f} s"
    common.report("real: mean of the draws", mean, "90 %, 60 s")

    def before_and_after(what, values, target):
        common.report(what, f"{values[0]:.2f} before, {np.mean(values[1:]):.2f} after (mean)", target)

    real = [100 * scenarios.ti_hand_score(options.data, model).f1 for model in models]
    before_and_after("real: base gestures on ti-hand, F1 %", real, "lose at most 1")
    trials = scenarios.simulated(models, DEFAULT_GESTURES * 2, 150)
    reported = [100 * score(own, DEFAULT_GESTURES + NEW).f1 for own in trials]
    before_and_after("simulated: base gestures, F1 %", reported, "lose at most 1")
    rates = [result.false_per_hour for result in scenarios.everyday(models, 6)]
    before_and_after("simulated: false events an hour, over 6 hours", rates, "at most 1")
