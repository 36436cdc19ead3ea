"""Window methods as a user meets them: trained, saved, and run on a stream."""

import json
import math
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from scenes import INFINEON, careful, held

import radargest
from radargest import PRESETS, DetectorSettings, RadargestError, Recognizer, detect, load_model
from radargest.formats.dataset import Clip
from radargest.learning.augment import Variation
from radargest.learning.evaluation import evaluate
from radargest.learning.export import to_plain_onnx
from radargest.learning.teaching import teach
from radargest.learning.training import Run
from radargest.learning.windows.design import design
from radargest.learning.windows.examples import Examples
from radargest.learning.windows.tails import Timeline
from radargest.learning.windows.training import Course, learn, train
from radargest.simulation.sensors import as_point_sensor
from radargest.studio.live import Live

SCRIPT = ["swipe_left", "swipe_right"] * 5


def clip(seed):
    session = radargest.simulate(SCRIPT, person=careful(1), seed=seed, everyday=0)
    recording = held(session.recording.samples[:])
    return Clip(f"clip{seed}", "ada", session.labels, lambda: recording, str(seed))


@pytest.fixture(scope="module")
def clips():
    return [clip(seed) for seed in range(4)]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return Run(folder=tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="module")
def models(clips, run):
    def trained(method, course, **choices):
        plan = design(method, "hand", INFINEON, **choices)
        return learn(plan, plan.takes(clips, run)[1:], course, None, run)[0]

    course = Course(80, 16, 1e-3, (0.8,))
    return {
        "cube": trained("cube", course, points=4),
        "series": trained("series", course),
        "spectrogram": trained("spectrogram", course),
    }


@pytest.mark.parametrize("method", ["cube", "series", "spectrogram"])
def test_a_saved_model_tells_left_from_right_in_a_new_recording_live_or_at_once(method, models, clips, tmp_path):
    models[method].save(tmp_path / "model")
    model, recording = load_model(tmp_path / "model"), clips[0].load()
    assert (model.method, model.window) == (method, models[method].window)
    assert evaluate(clips[:1], model).f1 >= 0.7
    recognizer = Recognizer(recording.radar, model)
    live = [event for frame in recording for event in recognizer.push(frame)] + recognizer.flush()
    assert live == detect(recording, model)
    assert {event.gesture for event in detect(recording, model, gestures="swipe_left")} == {"swipe_left"}


def test_bad_frames_and_breaks_cost_no_gesture(models, clips):
    recording, model = clips[0].load(), models["cube"]
    wanted, samples = [event.gesture for event in detect(recording, model)], recording.samples.astype(np.float32)
    samples[3:5, 0, 0, 0] = np.nan
    recognizer = Recognizer(INFINEON, model)
    events = [
        event for _ in range(2) for frame in replace(recording, samples=samples) for event in recognizer.push(frame)
    ]
    assert [event.gesture for event in events + recognizer.flush()] == wanted * 2
    assert recognizer.skipped == 4
    with pytest.raises(RadargestError, match="do not fit"):
        recognizer.push(samples[0, :2])


def test_a_stream_that_stops_just_before_an_event_still_gives_it(models, clips):
    recording, model = clips[0].load(), models["cube"]
    event, recognizer = detect(recording, model)[2], Recognizer(INFINEON, model)
    assert len([e for frame in recording if frame.time_s < event.time_s for e in recognizer.push(frame)]) == 2
    assert [last.gesture for last in recognizer.flush()] == [event.gesture]


def test_only_the_cube_runs_on_other_sensors(models, clips):
    cloud = as_point_sensor(clips[0].load(), np.random.default_rng(0), tracker=False)
    recognizer = Recognizer(cloud.radar, models["cube"])
    live = [event for frame in cloud for event in recognizer.push(frame)] + recognizer.flush()
    assert live == detect(cloud, models["cube"])
    with pytest.raises(RadargestError, match="raw frames"):
        Recognizer(cloud.radar, models["series"])
    with pytest.raises(RadargestError, match="one waveform"):
        Recognizer(PRESETS["sun2020"], models["spectrogram"])


def test_the_studio_shows_a_window_model(models, clips):
    with radargest.connect("sim", speed=math.inf) as sensor:
        live = Live(sensor, "series", models["series"])
        for frame in clips[0].load():
            live.show(frame)
    facts = [tick.facts for tick in live.ticks]
    fired = next(fact for fact in facts if fact["events"])
    assert max(fired["odds"], key=lambda entry: entry[1])[0] == fired["events"][0]["gesture"]
    assert len({fact["step"][1] for fact in facts}) > 20  # the hand's range


def test_what_needs_the_stream_method_says_so(models, clips, run):
    for work in to_plain_onnx, lambda model: teach(clips, model, run):
        with pytest.raises(RadargestError, match="this one's is cube"):
            work(models["cube"])


@pytest.mark.parametrize(
    "damage", [{"frames": 2.5}, {"frames": 20}, {"step_s": 0}, {"detector": {"x": 1}}, {"waveform": {"chirps": "x"}}]
)
def test_a_damaged_window_is_refused(damage, models, tmp_path):
    model = models["series"]
    facts = model.describe()
    with zipfile.ZipFile(tmp_path / "bad", "w") as archive:
        archive.writestr("model.json", json.dumps(facts | {"window": facts["window"] | damage}))
        archive.writestr("network.onnx", model.network)
        archive.writestr("arrays.npz", model.arrays)
    with pytest.raises(RadargestError, match="train"):
        Recognizer(INFINEON, tmp_path / "bad")


def test_random_motions_are_one_to_three_and_the_fitted_detector_ends_the_gestures(clips, run):
    plan = design("cube", "hand", INFINEON, points=4)
    takes = plan.takes(clips, run)
    timeline = Timeline(takes[1:], plan.window)
    detector = timeline.fit_detector()
    assert (Timeline(takes[:1], plan.window).tails(detector).of_labels >= 0).mean() >= 0.7
    _, classes = Examples(timeline, plan, SCRIPT[:2], detector, None).batch(1000, np.random.default_rng(0))
    assert np.bincount(classes) / 1000 == pytest.approx([1 / 4, 3 / 8, 3 / 8], abs=0.04)


def test_augmentation_never_wraps_the_angles_that_a_window_network_reads(clips, run):
    plan = design("cube", "hand", INFINEON, points=4)
    timeline = Timeline(plan.takes(clips, run), plan.window)
    wrapping = Variation(aim=0, raw_phase_error=1, thinning=0, fading=0)
    plain, varied = (
        Examples(timeline, plan, SCRIPT[:2], DetectorSettings(), how).batch(50, np.random.default_rng(0))[0]
        for how in (None, wrapping)
    )
    assert np.median(np.abs(varied - plain)[:, 2:4]) < 0.01
    assert not np.array_equal(varied, plain)


def test_an_interrupted_training_resumes_to_the_same_model(clips, tmp_path):
    totals = []

    def interrupted(items, total, title):
        totals.append(total)
        for done, item in enumerate(items):
            if title == "Training" and done == 4:
                raise KeyboardInterrupt
            yield item

    run = Run(folder=tmp_path / "a", updates=6, progress=interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(clips[:1], "spectrogram", "hand", run)
    resumed = train(clips[:1], "spectrogram", "hand", run)
    assert totals[-1] == 2
    assert resumed.network == train(clips[:1], "spectrogram", "hand", Run(folder=tmp_path / "b", updates=6)).network
