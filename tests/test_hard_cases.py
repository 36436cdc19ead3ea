"""What goes wrong in other radar products. Settings files are covered in tests/formats."""

from dataclasses import replace

import numpy as np
import pytest
from physics import noise, shift_phase, target
from scenes import FIVE, INFINEON, careful, held, names, scene

from radargest import Mounting, Recognizer, detect
from radargest.dsp.encoder import PointEncoder
from radargest.simulation.actor import Actor
from radargest.simulation.performance import perform
from radargest.simulation.session import render


@pytest.fixture(scope="module")
def samples():
    return scene().recording.samples[:]


@pytest.mark.parametrize(("seed", "distance_m"), [(1, 0.15), (2, 0.3), (3, 0.5), (4, 0.8)])
def test_another_person_at_another_distance(seed, distance_m):
    assert names(scene(seed=seed, distance_m=distance_m).recording) == FIVE


@pytest.mark.parametrize("rotate_deg", [90, 180, 270])
def test_a_turned_board(rotate_deg):
    turned = scene(radar=replace(INFINEON, mounting=Mounting(rotate_deg))).recording
    assert names(turned) == FIVE
    assert names(replace(turned, radar=INFINEON))[1:] != FIVE[1:]


@pytest.mark.parametrize("stance", ["standing", "seated", "over"])
def test_two_swipes_a_second_apart(stance):
    actor = Actor(replace(careful(stance=stance), pace=0.7), np.random.default_rng(0))
    perform(actor, "swipe_left", start_s=2, stay=True)
    perform(actor, "swipe_left", start_s=3)
    assert names(render(actor, INFINEON, 6), gestures="all") == ["swipe_left"] * 2


@pytest.mark.parametrize("rms", [0, 2])
def test_an_empty_room_with_leakage_and_dc(rms):
    tones = sum(target(INFINEON, bins * INFINEON.range_bin_m, 0, amplitude=600) for bins in (1, 2))
    frames = np.array([971, 1900, 2070])[:, None, None] + tones + noise(INFINEON, (300,), rms=rms)
    assert names(held(frames), gestures="all") == []
    assert Recognizer(INFINEON, gestures="all").push(frames[0]) == []


@pytest.mark.parametrize("phase_rad", [1.3, 1.6, -1.6, 3.1])
def test_a_phase_offset_that_wraps(samples, phase_rad):
    assert names(held(shift_phase(samples, 1, phase_rad))) == FIVE


def test_vertical_motion_keeps_its_azimuth():
    frames = np.array([target(INFINEON, 0.4, 0.6, 0.25, w) for w in np.linspace(-0.8, 0.8, 20)]) + noise(INFINEON)
    best = PointEncoder(INFINEON, 1)(frames)[:, 0]
    np.testing.assert_allclose(
        best[:, 2:4], np.column_stack([np.full(20, 0.25), np.linspace(-0.8, 0.8, 20)]), atol=0.01
    )


@pytest.mark.parametrize(
    ("antennas", "on", "off"),
    [
        ([0, 2], FIVE[:3], "no elevation, so these gestures are off: swipe_up, swipe_down"),
        ([2], FIVE[:1], "swipe_left"),
    ],
)
def test_no_claim_about_an_unseen_axis(samples, caplog, antennas, on, off):
    found = names(held(samples[:, antennas], antennas_m=[INFINEON.antennas_m[index] for index in antennas]))
    assert found[: len(on)] == on
    assert set(found) == set(on)
    assert off in caplog.text


def test_range_follows_the_sampled_bandwidth():
    chirp, sample = np.arange(32)[:, None], np.arange(64)
    tone = np.tile(100 * np.cos(2 * np.pi * (12 * sample / 64 + 4 * chirp / 32)), (3, 1, 1))
    assert PointEncoder(INFINEON, 1)(tone)[0, 0] == pytest.approx(0.49, abs=0.005)


@pytest.mark.parametrize("scale", [lambda c: c / 4095, lambda c: c / 2047.5 - 1, lambda c: c * 4.0, lambda c: c / 4])
def test_the_same_events_on_any_scale(samples, scale):
    plain, scaled = detect(held(samples)), detect(held(scale(samples.astype(np.float32))))
    assert [event[:2] for event in scaled] == [event[:2] for event in plain]
    assert len(plain) == 5
