from types import SimpleNamespace

import numpy as np
import pytest
import ti_bytes
from live import SWIPES, clouds, gestures_in, steps, take
from serial.tools import list_ports

from radargest import RadargestError, connect
from radargest.devices import ti

pytest.importorskip("termios", reason="needs pseudo-terminals")
from fake_ti import COMMANDS, Demo


@pytest.fixture(autouse=True)
def listed(monkeypatch):
    """The serial ports that the computer seems to have."""
    monkeypatch.setattr(list_ports, "comports", lambda: ports)
    return (ports := [])


def packets(first=7):
    return [ti_bytes.sdk3(number, cloud) for number, cloud in enumerate(clouds() * 9, first)]


def marked(number):
    return ti_bytes.sdk3(number, [[0, 0.5, 0, number / 100, 20]] * 5)


def marks(frames):
    return [round(100 * frame.data[0, 3]) for frame in frames]


@pytest.mark.parametrize("board", ["iwr6843isk", "IWR6843-ODS", "iwr6843aop", "xwr1843", "xwr1642"])
def test_swipes_come_out_as_events_with_each_bundled_cfg(tmp_path, board):
    with Demo(tmp_path, packets()) as demo:
        with connect(demo.address, radar=board, queue_s=60) as sensor:
            frames = take(sensor, len(clouds()))
        assert not demo.running
    assert sensor.radar.sees == (True, has_z := board != "xwr1642")
    assert gestures_in(frames, sensor.radar)[: 1 + has_z] == SWIPES[: 1 + has_z]
    assert set(steps(frames, sensor.radar)) == {1}

    chirps = ti.load_config(board).chirps
    assert chirps.slope_hz_s * 40e-6 < 4e9  # within the chip's band
    assert chirps.adc_start_s + chirps.samples / chirps.sample_rate_hz < 40e-6
    assert 3e8 / chirps.center_frequency_hz / 4 / chirps.loop_period_s > 3


def test_an_sdk_2_board_with_the_users_cfg(tmp_path):
    (path := tmp_path / "own.cfg").write_text(text := ti_bytes.cfg(board="", tx=(1, 2), ghz=77).replace(" 50 ", " 40 "))
    known = {line.split()[0]: None for line in text.splitlines()[2:-2]}
    step_m_s = ti.load_config(path).doppler_step_m_s
    chunks = [ti_bytes.sdk2(n, cloud, step_m_s) for n, cloud in enumerate(clouds() * 9)]
    with Demo(tmp_path, chunks, commands=known) as demo, connect(demo.address, radar=path, queue_s=60) as sensor:
        assert gestures_in(take(sensor, len(clouds())), sensor.radar)[:1] == ["swipe_left"]


def test_an_xwrl6432_shares_one_port(tmp_path):
    (path := tmp_path / "own.cfg").write_text(
        "sensorStop 0\nchirpComnCfg 8 0 0 256 4 28 0\nframeCfg 2 0 200 64 40 0\nbaudRate 1250000\nsensorStart 0 0 0 0\n"
    )
    chunks = [ti_bytes.xwrl6432(number, cloud) for number, cloud in enumerate(clouds() * 9)]
    with Demo(tmp_path, chunks, commands={"chirpComnCfg": 7, "frameCfg": 6, "baudRate": 1}, ports=1) as demo:
        with connect(demo.address, radar=path, queue_s=60) as sensor:
            assert "swipe_up" in gestures_in(take(sensor, len(clouds())), sensor.radar)
        assert demo.heard[-2:] == ["sensorStart 0 0 0 0", "sensorStop 0"]


def test_a_stream_cut_at_both_ends_and_in_the_middle_gives_its_whole_frames(tmp_path):
    stream = marked(0)[50:] + marked(1) + marked(2) + marked(3)[:60] + marked(3)[75:] + marked(4) + marked(5)[:90]
    stream += marked(7)[20:] + marked(8) + marked(9)[:70]
    with (
        Demo(tmp_path, [stream[at : at + 37] for at in range(0, len(stream), 37)]) as demo,
        connect(demo.address, radar="iwr6843isk") as sensor,
    ):
        frames = take(sensor, 4)
        sensor.stop()
        frames += sensor
    assert marks(frames) == [1, 2, 4, 8]
    assert (steps(frames, sensor.radar).tolist(), sensor.lost) == ([1, 2, 4], 4)
    assert np.allclose(frames[2].data, [[0, 0.5, 0, 0.04, 20]] * 5)


@pytest.mark.parametrize("fault", ["unplug", "hang"])
def test_a_pulled_cable_or_a_hung_board_is_set_up_again(tmp_path, fault):
    def chunks():
        yield marked(50)
        while not frames:
            yield b""
        yield from [fault, *map(marked, range(1, 1000))]

    frames = []
    with Demo(tmp_path, chunks()) as demo, connect(demo.address, radar="iwr6843aop") as sensor:
        frames += take(sensor, 1)
        frames += take(sensor, 2)
        assert demo.starts >= 2
    assert marks(frames) == [50, 1, 2]
    assert steps(frames, sensor.radar)[0] > 2


def test_the_board_is_found_and_named_by_its_usb_bridge(tmp_path, listed):
    with Demo(
        tmp_path, map(marked, range(1, 1000)), commands={k: n for k, n in COMMANDS.items() if k != "calibData"}
    ) as demo:
        usual = {"vid": 0x10C4, "pid": 0xEA70, "serial_number": "00F1", "interface": None, "location": None}
        listed += [
            SimpleNamespace(device=str(demo.paths[1]), description="CP2105: Standard COM Port", **usual),
            SimpleNamespace(device=str(demo.paths[0]), description="CP2105: Enhanced COM Port", **usual),
            SimpleNamespace(device=str(tmp_path / "modem"), description="", **usual | {"vid": 1}),
        ]
        with connect("ti", radar="iwr6843isk") as sensor:
            assert (sensor.name, marks(take(sensor, 1))) == ("ti:00F1", [1])


def test_a_refused_line_is_quoted(tmp_path):
    with (
        Demo(tmp_path, commands=COMMANDS | {"cfarCfg": 8}) as demo,
        connect(demo.address, radar="xwr1642") as sensor,
        pytest.raises(RadargestError, match=r"refuses 'cfarCfg -1 0 .*Invalid usage.*SDK version"),
    ):
        take(sensor, 1)


def test_mistakes(tmp_path, monkeypatch):
    monkeypatch.setattr(ti, "TIMEOUT_S", 0.1)
    (tmp_path / "short.cfg").write_text(ti_bytes.cfg().replace(" 0 50 ", " 100 50 "))
    with Demo(tmp_path) as demo:
        first, second = demo.paths
        for device, radar, message in [
            (demo.address, None, "give --radar, with a .cfg file or one of iwr6843aop"),
            (demo.address, tmp_path / "short.cfg", "short.cfg: its frameCfg stops after 100 frames"),
            ("ti", "xwr1843", "no board found"),
            (f"ti:{first}", "xwr1843", "give both its ports"),
            (f"ti:{second},{first}", "xwr1843", "must be the command port"),
            (f"ti:{first},{tmp_path / 'gone'}", "xwr1843", "cannot open .*gone"),
        ]:
            with pytest.raises(RadargestError, match=message):
                connect(device, radar=radar)
