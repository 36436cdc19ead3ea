"""The map, the track, the hints, tuning and saved labels."""

import math
from dataclasses import replace

import numpy as np
import pytest
from physics import noise, target
from scenes import INFINEON, held, scene
from studios import five, write_five

import radargest
from radargest import PRESETS, PointRadar, RadargestError
from radargest.capture.labelling import LabelTable
from radargest.dsp.maps import RangeDoppler
from radargest.formats.dataset import open_dataset
from radargest.recognition.frontend import all_steps
from radargest.recognition.tuning import tuned
from radargest.recording import Label
from radargest.studio import health, scope
from radargest.studio.live import Live

VIEW = radargest.load_model().view


def peak(to_map, frame):
    image = to_map(frame)
    row, column = np.unravel_index(image.argmax(), image.shape)
    return to_map.ranges_m[row], to_map.velocities_m_s[column], image


@pytest.mark.parametrize("velocity_m_s", [-0.9, 0.7])
@pytest.mark.parametrize("radar", [*PRESETS.values(), replace(INFINEON, chirps=24, samples=50)])
def test_a_target_lands_in_its_cell_of_the_map(radar, velocity_m_s):
    range_m, found_m_s, image = peak(RangeDoppler(radar, 1.3), target(radar, 0.4, velocity_m_s) + noise(radar))
    assert range_m == pytest.approx(0.4, abs=0.6 * radar.range_bin_m)
    assert found_m_s == pytest.approx(velocity_m_s, abs=0.6 * radar.velocity_bin_m_s)
    assert image.max() > 40 > 3 > np.median(image)


def test_the_map_of_a_cloud_and_of_a_bad_frame():
    cloud = np.array([[0.3, 0.4, 0, -1, 30], [0, 9, 0, 0, 60], [0, 1, 0, -9, 60], [np.nan, 1, 0, 0, 60]], np.float32)
    assert peak(RangeDoppler(PointRadar(frame_period_s=0.04), 1.3), cloud)[:2] == pytest.approx((0.5, -1), abs=0.03)
    assert not RangeDoppler(INFINEON, 1.3)(np.full(INFINEON.shape, np.nan)).any()


def test_the_track_of_a_target():
    recording = held(target(INFINEON, 0.4, -1, 0.5, -0.25) + noise(INFINEON, [3]))
    (row,) = scope.Scope(INFINEON, VIEW).track_of(recording, 0.01, 0.05)
    assert row[scope.AZIMUTH_DEG] == pytest.approx(30, abs=1)
    wanted = {scope.RANGE_M: 0.4, scope.VELOCITY_M_S: -1, scope.X_M: 0.2, scope.Y_M: 0.33, scope.Z_M: -0.1}
    assert {column: row[column] for column in wanted} == pytest.approx(wanted, abs=0.04)


@pytest.mark.parametrize("preset", ["infineon-gesture", "dreamhat"])
def test_a_recognizer_shows_its_points_and_probabilities(preset):
    recording = scene(["swipe_left"], PRESETS[preset]).recording
    recognizer, most = radargest.Recognizer(recording.radar), 0
    for frame in recording:
        recognizer.push(frame)
        most = max(most, recognizer.probabilities["swipe_left"])
    assert most > 0.6
    np.testing.assert_array_equal(recognizer.points, all_steps(recording, VIEW).points[-1])


def hints_for(recording, monkeypatch):
    monkeypatch.setattr(health, "_SHOWN_S", 1e6)
    with radargest.connect("sim", speed=math.inf) as sensor:
        live = Live(sensor, "hand", radargest.load_model())
        for frame in recording:
            live.show(frame)
        return live.health.report()["hints"]


@pytest.mark.parametrize(("range_m", "hints"), [(0.9, [health.TOO_FAR]), (0.3, []), (0.08, [health.TOO_CLOSE])])
def test_hints_of_distance(monkeypatch, range_m, hints):
    samples = noise(INFINEON, [40])
    samples[:10] += target(INFINEON, range_m, 1, amplitude=10)
    assert hints_for(held(samples), monkeypatch) == hints


def test_good_gestures_and_a_resting_body_get_no_hint_but_clipping_does(monkeypatch):
    assert hints_for(five()[0], monkeypatch) == []
    resting = radargest.simulate(duration_s=10, everyday=0, person=scene([]).person).recording
    assert hints_for(resting, monkeypatch) == []
    codes = np.clip(2048 + target(INFINEON, 0.2, 0, amplitude=2500), 0, 4095).astype(np.uint16)
    assert hints_for(held(codes[None]), monkeypatch) == [health.CLIPPING]


def test_sensitivity_moves_thresholds_and_0_changes_nothing():
    model = radargest.load_model()
    assert tuned(model).gestures == model.gestures
    eager, strict = (
        radargest.detect(five()[0], tuned(model, sensitivity=sensitivity, gestures="swipe_left,swipe_up"))
        for sensitivity in (1, -1)
    )
    assert {event.gesture for event in eager} == {"swipe_left", "swipe_up"}
    assert all(late.time_s >= early.time_s for early, late in zip(eager, strict, strict=False))
    thresholds = [tuned(model, sensitivity=sensitivity).gestures[0].threshold for sensitivity in (1, 0.5, 0, -1)]
    assert 0 < thresholds[0] < thresholds[1] < thresholds[2] < thresholds[3] < 1


def test_a_spreadsheets_table_keeps_its_other_rows_and_a_copy(tmp_path):
    file, table = write_five(tmp_path), tmp_path / "labels.csv"
    original = (
        "Monday\n\nGesture;File;Person;start_s;end_s;note\nWave;gone.npy;bo;1,5;2,5;late\npush;./five.npy;ada;1;2;\n"
    )
    table.write_text(original)
    copy = LabelTable(table).save(file, [Label("wave", 3, 4)])
    assert copy.read_text() == original
    assert table.read_text().splitlines()[1:] == ["gone.npy,bo,Wave,1.5,2.5", "./five.npy,ada,Wave,3.0,4.0"]
    assert LabelTable(table).save(file, []) is None
    assert table.read_text().splitlines()[2] == "./five.npy,ada,,,"


def test_labels_survive_a_failure_while_saving(tmp_path, monkeypatch):
    file = write_five(tmp_path)

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(RadargestError, match="No space"):
        LabelTable(tmp_path / "labels.csv").save(file, [])
    assert list(open_dataset(tmp_path)[0].labels) == five()[1]
