import csv
import itertools
import json
import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from live import SWIPES, clouds, codes, wait_for
from scenes import FIVE, INFINEON, names

import radargest
from radargest import Frame, Mounting, PointRadar, RadargestError, connect
from radargest.capture.guided import record_takes
from radargest.capture.prompts import Missed, Prompter, as_recording
from radargest.capture.storage import SessionWriter
from radargest.devices import Sensor, calibrations
from radargest.devices.replay import Replay
from radargest.formats.dataset import DatasetWriter, open_dataset
from radargest.recognition.frontend import all_steps

FAST = "--speed", "inf"
needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and resource limits")


def test_a_session_opens_with_numpy_and_json_and_holds_the_calibration(run, tmp_path):
    calibrations.save("sim", mounting := Mounting(180, True, (0.1, -0.3)))
    status, out, _ = run("record", "sim", "--seconds", 3, "--out", "session", *FAST)
    with connect("sim", speed=math.inf) as sensor:
        frames = list(itertools.islice(sensor, 100))
    assert (status, "100 frames, 3.0 s" in out) == (0, True)
    assert np.array_equal(np.load(tmp_path / "session/radar.npy"), frames)
    assert json.loads((tmp_path / "session/radar.json").read_text())["format_version"] == 1
    recording = radargest.read(tmp_path / "session")
    assert recording.radar == replace(INFINEON, mounting=mounting)
    assert np.allclose(recording.times_s, [frame.time_s for frame in frames], atol=1e-6)


@pytest.mark.parametrize("has_z", [True, False])
@pytest.mark.parametrize("mounting", [Mounting(), Mounting(90, True, (0.1, -0.2))])
def test_stored_points_look_to_a_model_as_they_did_live(tmp_path, mounting, has_z):
    radar = PointRadar(frame_period_s=0.04, has_z=has_z, mounting=mounting)
    frames = [Frame(0.04 * i, cloud * np.float32([0.5, 1, 0.5 * has_z, 1, 1])) for i, cloud in enumerate(clouds())]
    with SessionWriter(tmp_path / "session", radar) as session:
        for frame in frames:
            session.add(frame)
    stored, view = radargest.read(session.path), radargest.load_model().view
    live = all_steps(as_recording(radar, frames), view).points
    within_horizon = np.hypot(live[..., 2], live[..., 3]) < 1
    assert stored.radar.sees == radar.sees
    assert np.allclose(all_steps(stored, view).points[within_horizon], live[within_horizon], atol=1e-4)
    with session.path.open() as file:
        assert len(list(csv.DictReader(file))) == sum(max(1, len(frame.data)) for frame in frames)


@pytest.mark.parametrize(
    ("taken", "words"),
    [
        ("out/notes.txt", ["--out", "out"]),
        ("out", ["--out", "out"]),
        ("a.npy", ["--out", "a.npy"]),
        ("a.json", ["--out", "a.npy"]),
        ("out/labels.csv", ["--out", "out", "--gestures", "push"]),
    ],
)
def test_it_never_overwrites(run, tmp_path, taken, words):
    (path := tmp_path / taken).parent.mkdir(exist_ok=True)
    path.write_text("mine")
    status, _, err = run("record", "sim", *words, *FAST, *["--seconds", 1] * ("--gestures" not in words))
    assert (status, "error:" in err) == (2, True)
    assert [(file, file.read_text()) for file in tmp_path.rglob("*") if file.is_file()] == [(path, "mine")]


@needs_posix
def test_after_kill_9_the_frames_are_there(tmp_path):
    np.save(tmp_path / "swipes.npy", codes())
    words = [sys.executable, "-m", "radargest", "record", "swipes.npy", "--out", "cut.npy", "--speed", "0.5"]
    with subprocess.Popen(words, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        wait_for(lambda: (tmp_path / "cut.npy").exists() and (tmp_path / "cut.npy").stat().st_size > 10 * 12_288)
        process.kill()
    samples = np.load(tmp_path / "cut.npy")
    assert len(samples) >= (tmp_path / "cut.npy").stat().st_size // 12_288 - 1
    assert np.array_equal(samples, codes()[: len(samples)])
    assert len(radargest.read(tmp_path / "cut.npy")) == len(samples)


@needs_posix
@pytest.mark.parametrize("raw", [True, False])
def test_a_full_disk_leaves_whole_frames(tmp_path, raw):
    import resource

    radar, data = (INFINEON, codes()) if raw else (PointRadar(frame_period_s=0.03), [np.full((20, 5), 0.5)] * 999)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with pytest.raises(RadargestError, match="before that are saved"), SessionWriter(tmp_path, radar) as session:
            for number, samples in enumerate(data):
                session.add(Frame(0.03 * number, samples))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert session.path.stat().st_size > 100_000 - 12_288
    assert np.array_equal(list(radargest.read(session.path)), data[: session.frames])
    assert not raw or len(np.load(session.path)) == session.frames


def test_prompted_takes_make_a_dataset(run, tmp_path):
    status, out, err = run("record", "sim", "--gestures", ",".join(SWIPES), "--repeats", 2, "--out", "set", *FAST)
    assert (status, out) == (0, "set: 4 of 4 takes\n")
    assert "swipe_left in 2\nswipe_left in 1\nswipe_left now!\n" in err
    clips = open_dataset(tmp_path / "set")
    assert [names(clip.load()) for clip in clips] == [[gesture] for gesture in SWIPES for _ in range(2)]
    assert json.loads(run("evaluate", "set", "--json")[1])["f1"] == 1
    assert not list((tmp_path / "set").glob(".*"))


def test_a_second_person_adds_to_a_dataset(run, tmp_path):
    words = "record", "sim", "--gestures", "push", "--repeats", 1, "--out", "set", *FAST
    run(*words, "--person", "ada")
    first = (tmp_path / "set/push_01.npy").read_bytes()
    assert run(*words, "--person", "bo")[0] == 0
    assert [(clip.name, clip.person) for clip in open_dataset("set")] == [("push_01.npy", "ada"), ("push_02.npy", "bo")]
    assert (tmp_path / "set/push_01.npy").read_bytes() == first
    assert list(json.loads(run("evaluate", "set", "--people", " BO", "--json")[1])["per_person"]) == ["bo"]

    for file in (tmp_path / "set").glob("push_02*"):
        file.unlink()
    assert "push_03.npy" in run(*words)[2]  # the row left behind must not label a new take

    labels = tmp_path / "set/labels.csv"
    labels.write_text(edited := labels.read_text().replace(",", ";"))
    assert (run(*words)[0], labels.read_text()) == (2, edited)


def test_bounds_lie_on_the_stroke():
    with connect("sim", speed=math.inf) as sensor:
        prompter = Prompter(sensor, lambda cue: None)
        found = [prompter.ask(gesture).label for gesture in [*FIVE, "pull", "circle_cw", "check", "cross"]]
    errors_s = np.abs([np.subtract(a[1:], b[1:]) for a, b in zip(found, sensor.performer.labels, strict=True)])
    assert (np.median(errors_s, axis=0) < 0.15).all()


def test_a_point_sensors_takes_keep_any_name(tmp_path):
    rest = [np.zeros((0, 5), np.float32)] * 60
    frames = [Frame(0.04 * i, cloud) for i, cloud in enumerate(rest + clouds(("swipe_left",)) + rest)]
    recording = as_recording(PointRadar(frame_period_s=0.04, mounting=Mounting(mirror=True)), frames)
    with Sensor(Replay("board", recording, math.inf), None) as sensor:
        list(record_takes(Prompter(sensor, lambda cue: None), DatasetWriter(tmp_path), ["../=wave"], 1, "me"))
    (clip,) = open_dataset(tmp_path)
    assert (clip.labels[0].gesture, names(clip.load())) == ("../=wave", ["swipe_right"])


def test_with_nobody_there_it_asks_again_and_then_gives_up(tmp_path):
    cues = []
    with connect("sim", speed=math.inf) as sensor, pytest.raises(Missed, match="nothing moved"):
        list(record_takes(Prompter(sensor, cues.append), DatasetWriter(tmp_path), ["juggle"], 1, "me"))
    assert [cue.stage for cue in cues] == ["ready", "ready", "go", "again"] * 3
    assert not list(tmp_path.iterdir())


def test_the_take_under_way_is_on_disk(tmp_path):
    def tell(cue):
        if cue.stage == "go":
            held.append(len(np.load(tmp_path / ".unfinished-take/radar.npy")))

    held = []
    with connect("sim", speed=math.inf) as sensor:
        list(record_takes(Prompter(sensor, tell), DatasetWriter(tmp_path), ["push"], 1, "me"))
    assert held == [pytest.approx(2 / INFINEON.frame_period_s, abs=2)]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--gestures", "juggle"], "cannot simulate 'juggle'"),
        (["--gestures", "push,Push"], "each name once"),
        (["--seconds", "0"], "above 0"),
        (["--out", "a.csv"], "stored as .npy"),
    ],
)
def test_mistakes(run, tmp_path, words, message):
    status, _, err = run("record", "sim", *words)
    assert (status, message in err, list(tmp_path.iterdir())) == (2, True, [])
