import json
import re
import subprocess
import sys

import numpy as np
import pytest
from scenes import FIVE, scene

from radargest.formats import write_points
from radargest.simulation.sensors import as_point_sensor


@pytest.fixture
def five(tmp_path):
    np.save(tmp_path / "five.npy", scene().recording.samples[:])
    return "five.npy"


def test_demo(run):
    status, out, _ = run("demo")
    assert status == 0
    assert re.search(r"\n(9|10) of 10 recognised, 0 false", out)


def test_detect_prints_results_and_notices_apart(run, five):
    status, out, err = run("detect", f"./{five}", "--json")
    events = [json.loads(line) for line in out.splitlines()]
    assert (status, [event["gesture"] for event in events]) == (0, FIVE)
    assert set(events[0]) == {"source", "time_s", "gesture", "confidence"}
    assert events[0]["source"] == "./five.npy"
    assert "infineon-gesture" in err


def test_detect_options(run, five):
    assert run("detect", five, "--mirror", "--gestures", "swipe_left,swipe_right")[1].split()[2::4] == FIVE[2:0:-1]


def test_a_folder_gives_each_recording_below_it_in_order(run, five, tmp_path):
    (tmp_path / "all/b").mkdir(parents=True)
    (tmp_path / "all/notes.txt").write_text("Tuesday")
    for name in "all/b/2.npy", "all/a.npy", "all/.hidden.npy":
        (tmp_path / name).write_bytes((tmp_path / five).read_bytes())
    status, out, err = run("detect", "./all", "--json")
    events = [json.loads(line) for line in out.splitlines()]
    assert (status, err.count("infineon-gesture")) == (0, 1)
    assert [(e["source"], e["gesture"]) for e in events] == [
        (f"./all/{n}", g) for n in ("a.npy", "b/2.npy") for g in FIVE
    ]


def test_a_recording_folder_is_one_source(run, five, tmp_path):
    (tmp_path / "take").mkdir()
    (tmp_path / five).rename(tmp_path / "take/radar.npy")
    assert {json.loads(line)["source"] for line in run("detect", "take", "--json")[1].splitlines()} == {"take"}


def test_a_session_hides_no_neighbour_and_a_linked_folder_is_mentioned(run, five, tmp_path):
    (day := tmp_path / "all/day").mkdir(parents=True)
    for name in "radar.npy", "more.npy":
        (day / name).write_bytes((tmp_path / five).read_bytes())
    (tmp_path / "all/loop").symlink_to(tmp_path / "all")
    _, out, err = run("detect", "all", "--json")
    assert {json.loads(line)["source"] for line in out.splitlines()} == {"all/day/more.npy", "all/day/radar.npy"}
    assert "loop: left out" in err


@pytest.mark.parametrize("step", [30, 1, 0.21])
def test_a_clock_too_slow_for_gestures_is_refused_whatever_the_settings_say(run, five, tmp_path, step):
    np.savetxt(tmp_path / "five_timestamp.csv", np.arange(len(np.load(tmp_path / five))) * step)
    status, out, err = run("detect", five)
    assert (status, out) == (2, "")
    assert "in seconds?" in err
    assert run("info", five)[0] == 0


def test_recordings_joined_over_the_same_times_are_not_overlaid(run, tmp_path):
    write_points(tmp_path / "a.csv", as_point_sensor(scene().recording, np.random.default_rng(1)))
    header, *rows = (tmp_path / "a.csv").read_text().splitlines(keepends=True)
    half = len(rows) // 2
    for name, lines in {
        "twice": [*rows, header, *rows],
        "bare": rows * 2,
        "swapped": [*rows[half:], header, *rows[:half]],
    }.items():
        (tmp_path / f"{name}.csv").write_text("".join([header, *lines]))
    status, _, err = run("detect", "twice.csv")
    assert (status, "clock goes back" in err) == (2, True)
    assert "clock goes back" in run("info", "bare.csv")[2]
    assert run("info", "swapped.csv") == run("info", "a.csv")


@pytest.mark.parametrize("mounting", [("--rotate", 90), ("--rotate", 270, "--mirror"), ("--mirror",)])
def test_a_mounting_replaces_the_one_that_points_were_recorded_with(run, tmp_path, mounting):
    write_points(tmp_path / "a.csv", as_point_sensor(scene().recording, np.random.default_rng(1)))
    run("record", "a.csv", "--out", "turned", "--rotate", 90, "--speed", "inf")
    wanted = run("detect", "a.csv", "--rotate", 90, *mounting)[1].split()[2::4]
    assert run("detect", "turned", *mounting)[1].split()[2::4] == wanted != []


def test_no_output_replaces_a_file_of_the_input_folder(run, five, tmp_path):
    (tmp_path / "take").mkdir()
    before = (tmp_path / five).rename(tmp_path / "take/radar.npy").read_bytes()
    assert run("plot", "take", "--out", "take/radar.npy")[0] == 2
    assert (tmp_path / "take/radar.npy").read_bytes() == before
    assert [run("plot", "take", "--out", "take/plot.png")[0] for _ in range(2)] == [0, 0]


def test_version(run):
    assert re.fullmatch(r"radargest \d\S+\n", run("--version")[1])


def test_a_bad_file_does_not_stop_the_others(run, five, tmp_path):
    (tmp_path / "empty.npy").touch()
    status, out, err = run("detect", "empty.npy", five)
    assert (status, len(out.splitlines())) == (2, 5)
    assert "error: empty.npy" in err


def test_info_and_plot_take_raw_frames_and_points(run, five, tmp_path):
    cloud = as_point_sensor(scene().recording, np.random.default_rng(1), has_z=False)
    write_points(tmp_path / "a $b^$.csv", cloud)
    assert json.loads(run("info", five, "--json")[1])["shape"] == [3, 32, 64]
    assert json.loads(run("info", "a $b^$.csv", "--json")[1])["points"] == len(cloud.cloud)
    assert "swipe_left" in run("info", "hand")[1]
    assert run("plot", five)[:2] == (0, "five.png\n")
    assert run("plot", "a $b^$.csv", "--out", "picture")[0] == 0
    assert (tmp_path / "picture").read_bytes().startswith(b"\x89PNG")


def test_a_radar_that_cannot_resolve_a_hand_still_opens(run, tmp_path, single_shape):
    np.save(tmp_path / "narrow.npy", np.zeros((5, 3, 32, 64), np.uint16))
    settings = {"device_config": {"fmcw_single_shape": single_shape | {"end_frequency_Hz": 58.96e9}}}
    (tmp_path / "narrow.json").write_text(json.dumps(settings))
    assert json.loads(run("info", "narrow.npy", "--json")[1])["frames"] == 5
    status, _, err = run("detect", "narrow.npy")
    assert status == 2
    assert "narrow.npy: this radar cannot resolve" in err


@pytest.mark.parametrize("sensor", ["raw", "cfar"])
def test_simulate_evaluate_train_teach_export(run, tmp_path, sensor):
    assert (
        run("simulate", "data", "--gestures", "push,swipe_left", "--people", 3, "--repeats", 3, "--sensor", sensor)[0]
        == 0
    )
    score = json.loads(run("evaluate", "data", "--json")[1])
    assert (score["labels"], len(score["per_person"])) == (18, 3)
    assert score["f1"] > 0.8
    assert "False events" in run("evaluate", "data", "--people", "sim02")[1]
    status, out, _ = run("train", "data", "--out", "new/trained", "--updates", 16)
    assert (status, "by 2 people" in out, "held out" in out) == (0, True, True)
    assert run("teach", "data", "--model", "new/trained", "--out", "new/taught", "--updates", 16)[0] == 0
    assert run("export", "new/taught", "--out", "new/plain")[0] == 0
    assert sorted(path.name for path in (tmp_path / "new").iterdir()) == ["plain", "taught", "trained"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("detect missing.npy", "missing.npy: no such file"),
        ("detect five.npy --radar dreamhat", "[3, 64, 128]"),
        ("detect five.npy --gestures wave", "no gesture 'wave'"),
        ("detect five.npy --model five.npy", "not a whole radargest model"),
        ("detect five.npy --rotate 30", "90"),
        ("plot five.npy --out five.npy", "also the input"),
        ("simulate . --people 1", "not empty"),
        ("simulate data --gestures wave", "cannot simulate 'wave'"),
        ("train --out model", "give a dataset"),
        ("export --out five.npy/model", "five.npy"),
        ("demo --model arm", "--model hand"),
    ],
)
def test_a_mistake_gets_one_message_and_status_2(run, five, words, cause):
    status, out, err = run(*words.split())
    assert (status, out, err.count("error:")) == (2, "", 1)
    assert cause in err


def test_a_missing_extra_gives_the_install_line(tmp_path):
    code = "import sys; sys.modules['torch'] = None; from radargest.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", code, "teach", ".", "--out", "m"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, "pip install '.[train]'" in done.stderr) == (2, True)
