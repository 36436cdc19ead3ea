"""Accuracy of the arm model on the mHomeGes test people, and its false events among simulated walkers."""

import common
import numpy as np

import radargest
from radargest.formats.dataset import open_dataset
from radargest.learning.curriculum import room_walkers
from radargest.learning.evaluation import evaluate, trial
from radargest.learning.scoring import score
from radargest.recognition.frontend import all_steps
from radargest.recognition.stream import SILENCE_S, Stream
from radargest.recording import Label, PointRecording

PERIOD_S = 0.1
AROUND = 20
"""Frames of everyday motion on each side of a gesture."""


def joined(clouds):
    offsets = np.cumsum([0, *map(len, clouds)])
    radar = radargest.PointRadar(frame_period_s=PERIOD_S)
    return PointRecording(radar, np.arange(len(clouds)) * PERIOD_S, offsets, np.concatenate(clouds))


def cut(clips):
    """Each repetition's name and clouds."""
    for clip in clips:
        frames = list(clip.load())
        for name, start_s, end_s in clip.labels:
            yield name, [frame.data for frame in frames if start_s - 0.01 < frame.time_s < end_s + 0.01]


def best_guess(model, clouds):
    """The likeliest gesture, however unlikely, as classifiers of pre-cut gestures are scored."""
    stream = Stream(model, (True, True, False), PERIOD_S, ())
    stream.feed(all_steps(joined(clouds + [clouds[0][:0]] * round(SILENCE_S / PERIOD_S)), model.view))
    return model.names[stream.probabilities[len(clouds) - 1 :, 1:].sum(axis=0).argmax()]


def amid_motion(repetitions, everyday, rng):
    """All repetitions in one stream. Each touches everyday motion on both sides, in which most frames hold points."""
    busy = []
    for clip in everyday:
        clouds = [frame.data for frame in clip.load()]
        windows = (clouds[first : first + AROUND] for first in range(len(clouds) - AROUND))
        busy += [w for w in windows if len(w[0]) and len(w[-1]) and sum(len(cloud) > 0 for cloud in w) >= 0.7 * AROUND]
    clouds, labels = [], []
    for index in rng.permutation(len(repetitions)):
        name, gesture = repetitions[index]
        clouds += busy[rng.integers(len(busy))]
        labels.append(Label(name, len(clouds) * PERIOD_S, (len(clouds) + len(gesture) - 1) * PERIOD_S))
        clouds += gesture + busy[rng.integers(len(busy))]
    return joined(clouds), labels


def run(model, clips):
    everyday = [clip for clip in clips if not clip.labels]
    streamed = evaluate([clip for clip in clips if clip.labels], model)
    common.report("real: gestures as recorded", common.f1(streamed), "96 %")
    for person, counts in streamed.per_person.items():
        common.report(f"  person {person}", common.f1(counts))
    repetitions = list(cut(clips))
    right = np.mean([best_guess(model, clouds) == name for name, clouds in repetitions])
    common.report("real: pre-cut gestures", f"accuracy {100 * right:.1f} %", "96 %")
    spliced = trial(*amid_motion(repetitions, everyday, np.random.default_rng(0)), model, model.names)
    common.report("real: spliced between everyday motion", common.f1(score([spliced], model.names)), "88 %")
    common.report("real: everyday activity", common.false_events(evaluate(everyday, model)), "2")
    walkers = score([trial(room_walkers(seed, 60), (), model, model.names) for seed in range(180)], model.names)
    common.report("simulated: walkers", common.false_events(walkers), "2")


if __name__ == "__main__":
    options = common.arguments(__doc__, "arm")
    run(radargest.load_model(options.model), open_dataset(options.data / "mhomeges" / "test.tar.bz2"))
