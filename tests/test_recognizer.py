import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scenes import FIVE, INFINEON, held, names, scene

import radargest
from radargest import PRESETS, Frame, PointRadar, RadargestError, Recognizer, detect
from radargest.learning.evaluation import trial
from radargest.learning.scoring import score
from radargest.recognition import trigger
from radargest.recording import RawRecording
from radargest.simulation.sensors import as_point_sensor


@pytest.fixture(scope="module")
def session():
    return scene()


def pushed(recording, frames=None):
    recognizer = Recognizer(recording.radar)
    return [event for frame in frames or recording for event in recognizer.push(frame)] + recognizer.flush()


@pytest.mark.parametrize("kind", ["raw", "long bursts", "cloud"])
def test_a_frame_at_a_time_gives_the_events_of_the_whole(session, kind):
    recording = scene(radar=PRESETS["dreamhat"]).recording if kind == "long bursts" else session.recording
    if kind == "cloud":
        recording = as_point_sensor(recording, np.random.default_rng(1))
    whole = detect(recording)
    assert len(whole) >= 4
    for events in pushed(recording), pushed(recording, [np.asarray(frame) for frame in recording]):
        assert [event.gesture for event in events] == [event.gesture for event in whole]
        np.testing.assert_allclose([event[::2] for event in events], [event[::2] for event in whole], atol=1e-3)


@pytest.mark.parametrize(
    "radar",
    [
        *PRESETS.values(),
        replace(INFINEON, frame_period_s=0.01),
        replace(INFINEON, frame_period_s=0.1),
        replace(INFINEON, chirps=16, samples=32, bandwidth_hz=1e9),
        replace(INFINEON, chirps=128, samples=256, bandwidth_hz=7e9, chirp_period_s=200e-6),
        replace(INFINEON, chirps=16, chirp_period_s=1.03e-3),
    ],
)
def test_the_model_does_not_depend_on_the_radar(radar):
    model, sessions = radargest.load_model(), [scene(radar=radar, seed=seed) for seed in range(3)]
    assert score([trial(s.recording, s.labels, model, FIVE) for s in sessions], FIVE).f1 > 0.85


def test_dropped_frames(session):
    kept = np.random.default_rng(0).random(len(session.recording)) > 0.2
    assert names(RawRecording(INFINEON, session.recording.times_s[kept], session.recording.samples[:][kept])) == FIVE


@pytest.mark.parametrize("name", FIVE)
def test_a_gesture_at_the_very_end_is_reported(name):
    one = scene([name])
    recording = held(one.recording.samples[: int(one.labels[0].end_s / INFINEON.frame_period_s)])
    [event] = detect(recording)
    assert event.gesture == name
    assert event.time_s <= recording.times_s[-1]


def test_events_keep_the_files_clock(session):
    late = replace(session.recording, times_s=session.recording.times_s + 1.8e9)
    assert [e.time_s - 1.8e9 for e in detect(late)] == pytest.approx(
        [e.time_s for e in detect(session.recording)], abs=0.04
    )


def test_a_clock_that_restarts_or_leaps_starts_a_new_stream(session):
    frames = list(session.recording)
    again = frames + frames + [Frame(frame.time_s + 500, frame.data) for frame in frames]
    assert [event.gesture for event in pushed(session.recording, again)] == FIVE * 3


def test_bad_frames_do_not_poison_the_recogniser(session, caplog):
    samples = session.recording.samples[:].astype(np.float32)
    samples[3::20, 0, 0, 0], samples[9] = np.nan, np.inf
    assert names(held(samples)) == FIVE
    assert f"skipped {len(samples[3::20]) + 1} of" in caplog.text
    recognizer, found = Recognizer(INFINEON), []
    for index, frame in enumerate(samples):
        if index % 50 == 0:
            for wrong in frame[:2], samples[:2], np.array([]), np.full(frame.shape, "a"):
                with pytest.raises(RadargestError):
                    recognizer.push(wrong)
        found += [event.gesture for event in recognizer.push(frame)]
    assert (found, recognizer.skipped) == (FIVE, len(samples[3::20]) + 1)


def test_clouds_may_be_empty_or_hold_impossible_points():
    recognizer = Recognizer(PointRadar(frame_period_s=0.05))
    for cloud in [], np.zeros((0, 5)), [[0, 0.3, 0, 11_392, 20], [np.nan] * 5, [1e30, 0, 0, 0, 0]]:
        assert recognizer.push(cloud) == []
    with pytest.raises(RadargestError, match=r"\[point, 5\]"):
        recognizer.push(np.zeros((4, 3)))


def test_gestures_not_reported_do_not_fire_as_others():
    recording = scene(["circle_cw", "swipe_left", "pull"]).recording
    assert names(recording) == ["swipe_left"]
    assert names(recording, gestures="all") == ["circle_cw", "swipe_left", "pull"]
    assert names(recording, gestures="pull, push") == ["pull"]
    with pytest.raises(RadargestError, match=r"'wave'.*swipe_left"):
        names(recording, gestures=["wave"])


@pytest.mark.parametrize(
    ("change", "reason"),
    [({"bandwidth_hz": 460e6}, "range cells"), ({"chirps": 1}, "1 chirps"), ({"frame_period_s": 1}, "frames/s")],
)
def test_a_radar_that_cannot_resolve_a_hand_is_refused(change, reason):
    with pytest.raises(RadargestError, match=reason):
        Recognizer(replace(INFINEON, **change))


@pytest.mark.parametrize(
    ("probabilities", "steps"),
    [
        ([0, 0.999, 0.999, 0.5, *[0.999] * 20], [2]),
        ([0.8, 0.8, 0.1] * 5, []),
        ([0.8] * 12, [7]),
        ([0.59] * 100, []),
        ([1, 0, 1, 0, *[0] * 10, 1], [0, 14]),
    ],
)
def test_the_trigger(probabilities, steps):
    both, fired = np.float32([[1 - p, p] for p in probabilities]), np.empty((20, 2), np.int64)
    count = trigger.fire(both, np.full(len(both), 0.04, np.float32), np.array([0.6]), trigger.new_trigger(1), fired)
    assert fired[:count, 0].tolist() == steps


def test_recognition_imports_no_pytorch():
    code = "import sys, radargest as r; r.detect(r.simulate(['push']).recording); print('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "False\n"


def test_names_stand_for_radars_and_recordings(tmp_path):
    recording = radargest.simulate("push", radar="sun2020", everyday=0).recording
    assert Recognizer("sun2020").radar == recording.radar
    np.save(tmp_path / "take.npy", scene().recording.samples[:])
    assert [event.gesture for event in detect(tmp_path / "take.npy")] == FIVE
    with pytest.raises(RadargestError, match=r"Recognizer\.push"):
        detect(recording.samples[:])
