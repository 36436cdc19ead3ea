import json
from contextlib import suppress
from dataclasses import astuple, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from radargest.errors import RadargestError
from radargest.formats import load_radar, read
from radargest.formats.settings import write_radar
from radargest.radar import BGT60_ANTENNAS_M, LIGHT_SPEED_M_S, PRESETS, Mounting

GESTURE = PRESETS["infineon-gesture"]


def without(keys, *names):
    return {name: value for name, value in keys.items() if name not in names}


@pytest.fixture
def load(tmp_path):
    def load(document):
        (tmp_path / "config.json").write_text(json.dumps(document))
        return load_radar(tmp_path / "config.json")

    return load


@pytest.fixture
def forms(single_shape):
    band = ("start_frequency_Hz", "end_frequency_Hz")
    older = without(single_shape, *band) | {"lower_frequency_Hz": 58.5e9, "upper_frequency_Hz": 62.5e9}
    flat = without(single_shape, "rx_antennas") | {"rx_mask": 7}
    scene = {key: single_shape[key] for key in ("sample_rate_Hz", "frame_repetition_time_s", "rx_antennas")} | {
        "range_resolution_m": LIGHT_SPEED_M_S / 8e9,
        "max_range_m": 1.2,
        "max_speed_m_s": GESTURE.max_speed_m_s,
        "speed_resolution_m_s": 0.258,
        "center_frequency_Hz": 60.5e9,
    }
    chirp = {key: flat[key] for key in (*band, "sample_rate_Hz", "rx_mask")} | {"type": "chirp", "num_samples": 64}
    chirps = {"type": "loop", "num_repetitions": 32, "repetition_time_s": 299.787e-6, "sequence": [chirp]}
    frames = {"type": "loop", "repetition_time_s": 0.0300446, "sequence": [chirps, {"type": "delay", "time_s": 0}]}
    return {
        "shape": {"json_version": 1, "device_config": {"fmcw_single_shape": single_shape}},
        "older": {"fmcw_single_shape": older},
        "scene": {"device_config": {"fmcw_scene": scene}},
        "sequence": {"sequence": [frames]},
        "wrapped sequence": {"device_config": {"sequence": [frames]}},
        "flat": flat,
        "wrapped flat": {"device_config": flat},
    }


def test_every_form_gives_the_same_radar(load, forms):
    for name, document in forms.items():
        radar = load(document)
        assert astuple(radar)[:6] == pytest.approx(astuple(GESTURE)[:6]), name
        assert radar.antennas_m == GESTURE.antennas_m, name


def test_range_follows_the_sampled_bandwidth(load, single_shape):
    assert 12 * load(single_shape).range_bin_m == pytest.approx(0.49, abs=0.005)


def test_a_scene_takes_its_counts_from_the_recording(tmp_path, load, forms):
    load(forms["scene"])
    np.save(tmp_path / "a.npy", np.zeros((1, 3, 30, 70)))
    assert read(tmp_path / "a.npy").radar.shape == (3, 30, 70)


@pytest.mark.parametrize("keys", [{"rx_antennas": [3, 1]}, {"rx_mask": 5}])
def test_a_subset_of_antennas_keeps_their_places(load, single_shape, keys):
    radar = load(without(single_shape, "rx_antennas") | keys)
    assert (radar.antennas_m, radar.sees) == (BGT60_ANTENNAS_M[::2], (True, False))


@pytest.mark.parametrize("key", ["start_frequency_Hz", "end_frequency_Hz", "num_chirps_per_frame", "rx_antennas"])
def test_a_missing_key_is_named(load, single_shape, key):
    with pytest.raises(RadargestError, match=rf"config\.json: {key}.* is missing"):
        load({"device_config": {"fmcw_single_shape": without(single_shape, key)}})


@pytest.mark.parametrize(
    ("key", "value"),
    [("rx_antennas", [0, 1]), ("end_frequency_Hz", 58e9), ("sample_rate_Hz", 0), ("mimo_mode", "tdm")],
)
def test_a_wrong_value_is_named(load, single_shape, key, value):
    with pytest.raises(RadargestError, match=key):
        load(single_shape | {key: value})


def test_two_chirp_elements_are_refused(load, forms):
    with pytest.raises(RadargestError, match="2 chirp elements"):
        load({"sequence": forms["sequence"]["sequence"] * 2})


@pytest.mark.parametrize("preset", PRESETS)
def test_our_form_round_trips(tmp_path, preset):
    radar = replace(load_radar(preset), mounting=Mounting(270, True), chirps=np.int64(16))
    write_radar(tmp_path / "a.json", radar)
    assert load_radar(tmp_path / "a.json") == radar


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "upgrade"),
        ({"antenas_m": []}, "antenas_m"),
        ({"mounting": {"rotate": 90}}, "mounting.rotate"),
        ({"mounting": {"rotate_deg": 45}}, "45 degrees"),
    ],
)
def test_our_form_refuses_what_it_does_not_know(tmp_path, load, change, message):
    write_radar(tmp_path / "a.json", GESTURE)
    with pytest.raises(RadargestError, match=message):
        load(json.loads((tmp_path / "a.json").read_text()) | change)


def test_an_unknown_name_lists_the_presets():
    with pytest.raises(RadargestError, match=r"dreamhut: .*dreamhat"):
        load_radar("dreamhut")


@pytest.mark.parametrize("text", ["", "{", "[1]", "[" * 5000])
def test_other_text_is_refused(tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(RadargestError, match="JSON"):
        load_radar(tmp_path / "a.json")


@settings(max_examples=100)
@given(st.data())
def test_any_one_wrong_value_is_refused_or_gives_a_usable_radar(tmp_path, load, forms, data):
    write_radar(tmp_path / "a.json", GESTURE)
    text = data.draw(st.sampled_from([(tmp_path / "a.json").read_text(), *map(json.dumps, forms.values())]))
    objects = []
    document = json.loads(text, object_hook=lambda keys: objects.append(keys) or keys)
    keys = objects[data.draw(st.integers(0, len(objects) - 1))]
    junk = st.floats() | st.sampled_from([None, "x", [], {}, [[]], True, 0, -1, 10**400])
    keys[data.draw(st.sampled_from(sorted(keys)))] = data.draw(junk)
    with suppress(RadargestError):
        assert load(document).range_bin_m >= 0


def test_comments_and_trailing_commas_are_passed_over(tmp_path):
    write_radar(path := tmp_path / "a.json", GESTURE)
    path.write_text("// my radar\n" + path.read_text().replace("\n}", ",\n}").replace('version": 1', 'version": "1"'))
    assert load_radar(path) == GESTURE


@pytest.mark.parametrize(
    "change", [{"antenna_signs": [1, -1]}, {"antenna_signs": [1, 0, 1]}, {"antenna_delays_s": [0, 0, 1]}]
)
def test_signs_and_delays_must_fit_the_antennas(tmp_path, load, change):
    write_radar(tmp_path / "a.json", GESTURE)
    with pytest.raises(RadargestError, match=next(iter(change))):
        load(json.loads((tmp_path / "a.json").read_text()) | change)
