from dataclasses import FrozenInstanceError, replace

import pytest
from scenes import INFINEON

from radargest import PRESETS, Mounting, PointRadar, RadargestError


def test_axes_match_the_published_figures():
    assert (INFINEON.range_bin_m, INFINEON.max_speed_m_s) == pytest.approx((0.0411, 4.13), rel=2e-3)
    sun = PRESETS["sun2020"]
    assert (sun.range_bin_m, sun.velocity_bin_m_s, sun.max_range_m) == pytest.approx((0.03, 0.18, 0.96), rel=0.01)
    assert PRESETS["dreamhat"].shape == (3, 64, 128)
    assert PRESETS["dreamhat"].max_speed_m_s == pytest.approx(1.27, abs=0.01)


@pytest.mark.parametrize(
    ("antennas", "rotate_deg", "sees"),
    [
        ([0, 1, 2], 0, (True, True)),
        ([0, 2], 0, (True, False)),
        ([0, 2], 90, (False, True)),
        ([1, 2], 180, (False, True)),
        ([0, 1], 0, (False, False)),
        ([2], 0, (False, False)),
    ],
)
def test_what_an_array_sees(antennas, rotate_deg, sees):
    positions = tuple(INFINEON.antennas_m[index] for index in antennas)
    assert replace(INFINEON, antennas_m=positions, mounting=Mounting(rotate_deg)).sees == sees


@pytest.mark.parametrize(
    "change",
    [{"chirps": 0}, {"bandwidth_hz": float("nan")}, {"frame_period_s": -1}, {"antennas_m": ()}, {"samples": 10**6}],
)
def test_impossible_settings_are_refused(change):
    with pytest.raises(RadargestError, match=next(iter(change))):
        replace(INFINEON, **change)


def test_a_radar_is_a_frozen_value():
    assert len({INFINEON, replace(INFINEON, antennas_m=[list(a) for a in INFINEON.antennas_m])}) == 1
    with pytest.raises(FrozenInstanceError):
        INFINEON.chirps = 16


def test_only_quarter_turns():
    assert PointRadar(frame_period_s=0.1, has_z=False, mounting=Mounting(-90)).sees == (False, True)
    with pytest.raises(RadargestError, match="45"):
        Mounting(45)
