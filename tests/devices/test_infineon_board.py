import itertools
import json
import sys
import threading

import numpy as np
import pytest
from fake_sdk import UUID
from live import SWIPES, codes, gestures_in, steps, take, wait_for
from scenes import INFINEON

from radargest import RadargestError, connect
from radargest.formats import load_radar


def numbered(count=None):
    return (np.full(INFINEON.shape, number % 4096) for number in itertools.islice(itertools.count(), count))


def test_swipes_come_out_as_events(plug):
    board = plug(codes())
    with connect("infineon", queue_s=60) as sensor:
        frames = take(sensor, len(codes()))
    assert gestures_in(frames, sensor.radar) == SWIPES
    assert np.array_equal(frames, codes())
    assert sensor.name == f"infineon:{UUID.replace('-', '')}"
    assert (board.chirp.start_frequency_Hz, board.chirp.end_frequency_Hz, board.chirp.rx_mask) == (58.5e9, 62.5e9, 7)
    assert not (board.running or board.handle)


def test_every_code_survives_the_sdks_scale(plug):
    plug([every := np.arange(3 * 32 * 64).reshape(INFINEON.shape) % 4096])
    with connect("infineon:COM5") as sensor:
        assert np.array_equal(next(sensor).data, every)


def test_a_settings_file_reaches_the_board_and_is_read_back_as_rounded(plug, tmp_path, single_shape):
    shape = single_shape | {"if_gain_dB": 43, "sample_rate_Hz": 2.3e6, "rx_antennas": [1, 3], "hp_cutoff_Hz": 45000.0}
    (path := tmp_path / "settings.json").write_text(json.dumps({"device_config": {"fmcw_single_shape": shape}}))
    board = plug()
    with connect(f"infineon:{UUID}", radar=path) as sensor:
        assert (board.chirp.if_gain_dB, board.chirp.rx_mask, board.chirp.hp_cutoff_Hz) == (43, 5, 45000)
        assert board.chirp.end_frequency_Hz == 62.5e9
        assert sensor.radar.bandwidth_hz == pytest.approx(4e9 * 28 / 31.1)  # 64 samples at 80 MHz / 35
        assert sensor.radar.antennas_m == load_radar(path).antennas_m


@pytest.mark.parametrize("fault", ["ErrorFrameAcquisitionFailed", "ErrorFifoOverflow", "ErrorTimeout", "unplug"])
def test_a_fault_is_survived_and_shows_as_a_gap(plug, caplog, fault):
    plug([*codes()[:5], fault, *codes()[5:], *codes()])
    with connect("infineon", queue_s=60) as sensor:
        frames = take(sensor, len(codes()))
    assert np.array_equal(frames, codes())
    assert gestures_in(frames, sensor.radar) == SWIPES
    assert np.flatnonzero(steps(frames, sensor.radar) != 1).tolist() == [4]
    assert sensor.lost == steps(frames, sensor.radar)[4] - 1 > 0
    assert "restart 1" in caplog.text


def test_after_a_failure_a_slow_consumer_gets_the_newest_frames_and_a_count_of_the_rest(plug):
    resumed, sent = threading.Event(), threading.Event()

    def frames():
        yield from [*numbered(1), "ErrorFrameAcquisitionFailed"]
        resumed.wait(60)
        yield from numbered(500)
        sent.set()

    plug(frames())
    with connect("infineon", queue_s=0.3) as sensor:
        first = next(sensor)
        resumed.set()
        wait_for(sent.is_set)
        rest = take(sensor, 10)
    assert [frame.data[0, 0, 0] for frame in rest] == list(range(490, 500))
    assert sensor.dropped == 490
    assert steps([first, *rest], sensor.radar).sum() == 500 + sensor.lost


def test_closing_does_not_wait_for_a_board_that_stays_away(plug):
    board = plug([*numbered(1), "unplug"])
    with connect("infineon") as sensor:
        next(sensor)
        wait_for(lambda: sensor.trouble)
        board.absent = 10**9
    assert not any(thread.name.startswith("radargest infineon") for thread in threading.enumerate())


@pytest.mark.parametrize(
    ("device", "radar", "message"),
    [
        ("infineon:COM9", None, "ErrorNoDevice; plug the board in"),
        ("infineon", "sun2020", "not for a BGT60TR13C"),
        ("infineon", {"end_frequency_Hz": 64e9}, "ErrorRfOutOfRange; the board refuses these settings"),
        ("infineon", {"if_gain_dB": 300}, "if_gain_dB"),
    ],
)
def test_mistakes(plug, tmp_path, single_shape, device, radar, message):
    board = plug()
    if isinstance(radar, dict):
        (tmp_path / "settings.json").write_text(json.dumps(single_shape | radar))
        radar = tmp_path / "settings.json"
    with pytest.raises(RadargestError, match=message):
        connect(device, radar=radar)
    assert board.handle is None


@pytest.mark.parametrize(
    ("device", "module", "line"),
    [
        ("infineon", "ifxradarsdk.fmcw", "pip install python_wheels"),
        ("spi", "spidev", r"pip install '\.\[spi\]'"),
        ("ti", "serial", r"pip install '\.\[ti\]'"),
    ],
)
def test_a_missing_extra_gives_its_install_line(monkeypatch, device, module, line):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(RadargestError, match=line):
        connect(device)
