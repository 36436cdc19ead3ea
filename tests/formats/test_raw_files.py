"""Bare arrays and Infineon's recording folders."""

import json
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radargest.errors import RadargestError
from radargest.formats import read
from radargest.formats.settings import write_radar
from radargest.radar import PRESETS, Mounting

GESTURE = PRESETS["infineon-gesture"]
CODES = np.random.default_rng(0).integers(0, 4096, (5, 3, 32, 64), dtype=np.uint16)
UNIX_S = 1_700_000_000.123 + 0.03 * np.arange(5)


def save(path, array=CODES):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.save(path, array)
    return path


@pytest.fixture
def sensor(tmp_path, single_shape):
    folder = save(tmp_path / "recording" / "RadarIfxAvian_00" / "radar.npy").parent
    (folder / "config.json").write_text(json.dumps({"device_config": {"fmcw_single_shape": single_shape}}))
    return folder


def test_the_gesture_shape_is_assumed_with_a_notice(tmp_path, caplog):
    recording = read(save(tmp_path / "a.npy"))
    assert recording.radar == GESTURE
    assert "infineon-gesture" in caplog.text
    assert isinstance(recording.samples, np.memmap)
    assert [frame.time_s for frame in recording] == pytest.approx(np.arange(5) * 0.0300446)
    assert np.array_equal(list(map(np.asarray, recording)), CODES)


@pytest.mark.parametrize("array", [CODES.astype(">f4"), np.asfortranarray(CODES), CODES[:, None]])
def test_layouts_give_the_same_samples(tmp_path, array):
    assert np.array_equal(read(save(tmp_path / "a.npy", array)).samples[:], CODES)


@pytest.mark.parametrize(
    ("array", "radar", "message"),
    [
        (CODES[:, :2], None, r"\[2, 32, 64\].*--radar"),
        (CODES.astype(np.complex64), None, "complex.*--radar"),
        (CODES, "dreamhat", r"\[3, 32, 64\].*dreamhat.*\[3, 64, 128\]"),
        (CODES[..., :32], "sun2020", "holds real.*has complex"),
        (CODES[0], None, r"\[3, 32, 64\].*4 axes"),
        (np.stack([CODES, CODES], 1), None, "4 axes"),
        (CODES[:0], None, "empty"),
        (CODES > 0, None, "type bool"),
        (np.array([{"pickled": 1}]), None, "type object"),
    ],
)
def test_a_wrong_array_is_refused_with_its_cause(tmp_path, array, radar, message):
    with pytest.raises(RadargestError, match=rf"a\.npy: .*{message}"):
        read(save(tmp_path / "a.npy", array), radar=radar)


def test_a_truncated_file_gives_its_whole_frames(tmp_path, caplog):
    path = save(tmp_path / "a.npy")
    path.write_bytes(path.read_bytes()[:-15_000])
    assert np.array_equal(read(path).samples[:], CODES[:3])
    assert "3 whole frames of 5" in caplog.text


@pytest.mark.parametrize(("size", "message"), [(0, "empty"), (40, "header"), (1128, "1,000 of 61,440 bytes")])
def test_a_file_with_no_whole_frame_is_refused(tmp_path, size, message):
    path = save(tmp_path / "a.npy")
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(RadargestError, match=message):
        read(path)


@given(st.integers(0, 127), st.binary(max_size=3) | st.sampled_from([b"(", b"'", b"-", b"9" * 30]))
def test_a_damaged_header_is_refused_or_gives_whole_frames(tmp_path, at, junk):
    path = save(tmp_path / "a.npy")
    content = path.read_bytes()
    path.write_bytes(content[:at] + junk + content[at + 1 :])
    with suppress(RadargestError):
        assert {frame.data.shape for frame in read(path)} == {GESTURE.shape}


@pytest.mark.parametrize("name", ["a.json", "radar.json", "config.json"])
def test_settings_beside_the_file_yield_to_options(tmp_path, name):
    path, radar = save(tmp_path / "a.npy"), replace(GESTURE, frame_period_s=0.05, mounting=Mounting(90, True))
    write_radar(tmp_path / name, radar)
    assert read(path).radar == radar
    assert read(path, rotate=0).radar.mounting == Mounting(0, True)
    assert read(path, mirror=False).radar.mounting == Mounting(90, False)
    assert read(path, radar="infineon-gesture").radar == GESTURE


def test_a_folder_opens_from_any_level(sensor, caplog):
    save(sensor.parent / "RadarIfxMimose_00" / "radar.npy", np.zeros(3))
    for path in (sensor.parent, sensor, sensor / "radar.npy"):
        assert read(str(path)).radar == GESTURE
    assert not caplog.text


def test_two_sensors_ask_for_one(sensor):
    save(sensor.parent / "RadarIfxAvian_01" / "radar.npy")
    with pytest.raises(RadargestError, match="RadarIfxAvian_00, RadarIfxAvian_01"):
        read(sensor.parent)


@pytest.mark.parametrize("name", ["radar_timestamp.csv", "time.csv"])
@pytest.mark.parametrize("count", [3, 5, 7])
def test_timestamps_are_kept_and_matched_from_the_start(sensor, caplog, name, count):
    np.savetxt(sensor / name, np.append(UNIX_S, UNIX_S + 1)[:count], fmt="%.6f")
    assert read(sensor).times_s == pytest.approx(UNIX_S, rel=0, abs=1e-3)
    assert (f"{count} times for 5 frames" in caplog.text) == (count != 5)


def test_frames_that_share_a_stamp_still_rise(sensor):
    np.savetxt(sensor / "time.csv", UNIX_S[[0, 0, 2, 2, 4]])
    times_s = read(sensor).times_s
    assert (np.diff(times_s) > 0).all()
    assert times_s == pytest.approx(UNIX_S[[0, 0, 2, 2, 4]], rel=0, abs=1e-3)


@pytest.mark.parametrize(("text", "message"), [("1\n2\nnan\n", "frame 2"), ("9\n1\n", "frame 1"), ("1\nx\n", "line 2")])
def test_a_broken_clock_is_refused(sensor, text, message):
    (sensor / "time.csv").write_text(text)
    with pytest.raises(RadargestError, match=rf"time\.csv: .*{message}"):
        read(sensor)


@pytest.mark.parametrize(("name", "message"), [("absent.npy", "no such"), ("a.wav", "known format"), ("", "Infineon")])
def test_other_paths_are_refused(tmp_path, name, message):
    (tmp_path / "a.wav").touch()
    with pytest.raises(RadargestError, match=message):
        read(tmp_path / name)


def test_plain_files_need_no_heavy_import(tmp_path):
    (tmp_path / "a.csv").write_text("time_s,x_m,y_m,velocity_m_s\n")
    code = "import sys, radargest.formats as f; [f.read(p) for p in sys.argv[1:]]; print(*sys.modules)"
    command = [sys.executable, "-c", code, save(tmp_path / "a.npy"), tmp_path / "a.csv"]
    modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert not {"pydantic", "pandas", "scipy", "torch"} & set(modules)


def test_the_real_push(shared):
    recording = read(shared / "data/infineon-push/Push_e1_u1_s1.npy")
    assert (len(recording), recording.radar) == (100, GESTURE)
