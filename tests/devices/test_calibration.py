import math
import sys
from dataclasses import replace

import numpy as np
import pytest
from live import codes, gestures_in, take
from physics import noise, shift_phase, target
from scenes import INFINEON

from radargest import PRESETS, Frame, Mounting, PointRadar, RadargestError, connect
from radargest.capture.calibration import calibrate
from radargest.capture.prompts import Missed, Prompter
from radargest.cli import capture
from radargest.devices import Sensor, calibrations
from radargest.devices.sim import Performer, Simulated
from radargest.dsp.clouds import select_points
from radargest.dsp.encoder import PointEncoder
from radargest.formats.settings import write_radar
from radargest.points import SNR_DB, to_cloud
from radargest.simulation.sensors import without


def found(radar, cues=None):
    with connect("sim", radar=radar, rotate=0, mirror=False, speed=math.inf) as sensor:
        return calibrate(Prompter(sensor, ([] if cues is None else cues).append))


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("rotate_deg", [0, 90, 180, 270])
def test_every_mounting_is_found(rotate_deg, mirror):
    mounting = found(replace(INFINEON, mounting=Mounting(rotate_deg, mirror)))
    assert (mounting.rotate_deg, mounting.mirror) == (rotate_deg, mirror)


@pytest.mark.parametrize(("antenna", "mounting"), [(1, Mounting()), (1, Mounting(180)), (0, Mounting(90))])
def test_one_row_of_antennas_needs_no_swipe_up(antenna, mounting):
    cues = []
    assert found(replace(without(INFINEON, antenna), mounting=mounting), cues).matrix[0] == mounting.matrix[0]
    assert {cue.gesture for cue in cues} == {"swipe_right"}


@pytest.mark.parametrize("preset", ["dreamhat", "sun2020"])
def test_other_settings(preset):
    assert found(replace(PRESETS[preset], mounting=Mounting(90))).matrix == Mounting(90).matrix


def test_a_board_that_finds_its_own_points():
    class Points(Simulated):
        def read(self):
            frame = super().read()
            points = encoder(frame.data)
            return Frame(frame.time_s, to_cloud(points[points[:, SNR_DB] > 20]))

    driver, encoder = Points(replace(INFINEON, mounting=Mounting(180)), 0, math.inf), PointEncoder(INFINEON, 24)
    driver.radar = PointRadar(frame_period_s=INFINEON.frame_period_s)
    assert calibrate(Prompter(Sensor(driver, None), lambda cue: None)).matrix == Mounting(180).matrix


def test_one_antenna_has_nothing_to_calibrate():
    with pytest.raises(RadargestError, match="measure no angle"):
        found(replace(INFINEON, antennas_m=((0, 0),)))


def test_a_second_swipe_along_the_first_is_not_believed(monkeypatch):
    perform = Performer.perform
    monkeypatch.setattr(Performer, "perform", lambda self, _: perform(self, "swipe_right"))
    with pytest.raises(Missed, match="no clear swipe_up"):
        found(INFINEON)


def test_a_phase_error_between_antennas_is_measured(monkeypatch):
    before, scene = found(INFINEON), Performer._scene
    monkeypatch.setattr(Performer, "_scene", lambda *given: (shift_phase(frame, 1, -0.9) for frame in scene(*given)))
    assert np.subtract(found(INFINEON).boresight, before.boresight) == pytest.approx([0, -0.9 / np.pi], abs=0.05)


@pytest.mark.parametrize("rotate_deg", [0, 90])
def test_offsets_are_taken_off_raw_frames_before_the_phase_wraps(rotate_deg):
    radar = replace(INFINEON, mounting=Mounting(rotate_deg, boresight=(0.2, -0.6)))
    point = PointEncoder(radar, 1)(target(radar, 0.4, 1, 0.2 + 0.1, -0.6 - 0.7) + noise(radar))[0]
    assert point[2:4] == pytest.approx(np.dot(radar.mounting.matrix, [0.1, -0.7]), abs=0.02)


def test_offsets_are_taken_off_clouds():
    radar = PointRadar(frame_period_s=0.05, mounting=Mounting(mirror=True, boresight=(0.2, -0.1)))
    points = select_points(np.array([[0.3, 0.4, 0, 1, 20]]), np.array([0, 1]), radar, 2, max_range_m=1, near_bias_db=0)
    assert points[0] == pytest.approx(np.array([[0.5, 1, -0.4, 0.1, 20], [0] * 5]))


def test_it_is_saved_and_used_unasked_until_overridden(run, tmp_path, settings_folder):
    write_radar(tmp_path / "turned.json", replace(INFINEON, mounting=Mounting(270)))
    status, out, _ = run("calibrate", "sim", "--radar", "turned.json", "--speed", "inf")
    assert (status, "turned by 270 degrees, not mirrored" in out, str(settings_folder) in out) == (0, True, True)
    with connect("sim") as same, connect("sim", rotate=0) as turned, connect("sim:1") as other:
        assert same.radar.mounting.rotate_deg == 270
        assert turned.radar.mounting == replace(same.radar.mounting, rotate_deg=0)
        assert (any(same.radar.mounting.boresight), other.radar.mounting) == (True, Mounting())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "calibrate again"),
        ("[]", "calibrate again"),
        ('{"format_version": 1, "mounting": {"boresight": [2, 0]}}', "calibrate again"),
        ('{"format_version": 2}', "upgrade"),
    ],
)
def test_a_damaged_calibration_is_named_and_can_be_replaced(run, text, message):
    calibrations.save("sim", Mounting()).write_text(text)
    with pytest.raises(RadargestError, match=rf"sim\.json: .*{message}"):
        connect("sim")
    assert run("calibrate", "sim", "--speed", "inf")[0] == 0
    connect("sim").close()


def test_a_devices_name_stays_one_file(settings_folder):
    assert calibrations.save("ti:/dev/../tty0", Mounting(90)).parent == settings_folder / "calibrations"


def test_first_use_of_a_board_gives_a_notice_where_nobody_can_be_asked(plug, caplog):
    plug()
    with capture.open_sensor("infineon", rotate=0):
        assert not caplog.text
    with capture.open_sensor("infineon"):
        assert "not calibrated" in caplog.text


def test_first_use_on_a_terminal_offers_it_once(plug, monkeypatch, capsys):
    def show(cue):
        if cue.stage == "go":
            performer.perform(cue.gesture)

    performer, asked = Performer(replace(INFINEON, mounting=Mounting(mirror=True))), []
    performer.improvises = False
    board = plug((frame.data for frame in performer), 0.001)
    monkeypatch.setattr(capture, "_show", show)
    monkeypatch.setattr(capture, "confirm", lambda text, **_: asked.append(text) or True)
    for stream in sys.stdin, sys.stderr:
        monkeypatch.setattr(stream, "isatty", lambda: True)
    for _ in range(2):
        with capture.open_sensor("infineon", queue_s=60) as sensor:
            board.frames = iter([*codes(), *codes()])
            assert gestures_in(take(sensor, len(codes())), sensor.radar) == ["swipe_right", "swipe_up"]
    assert (len(asked), capsys.readouterr().out) == (1, "")
