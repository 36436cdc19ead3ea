from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from physics import noise, target

from radargest import PRESETS, Mounting, RadargestError
from radargest.dsp.pictures import BEAM_SINES, RangeDopplerEncoder, SpectrogramEncoder
from radargest.dsp.series import SeriesEncoder, accumulate, sinc_filter

REAL, COMPLEX = PRESETS["stadelmayer2021"], PRESETS["sun2020"]
RADARS = st.sampled_from([REAL, COMPLEX])
ENCODERS = [SeriesEncoder, SpectrogramEncoder, RangeDopplerEncoder]
CELLS = {"cell": st.integers(4, 26), "doppler": st.integers(2, 12), "sign": st.sampled_from([-1, 1])}
SINES = {"u": st.floats(-0.7, 0.7), "w": st.floats(-0.7, 0.7)}


def frame(radar, cell, doppler, u=0.0, w=0.0, amplitude=200):
    return target(radar, cell * radar.range_bin_m, doppler * radar.velocity_bin_m_s, u, w, amplitude) + noise(radar)


@given(radar=RADARS, **CELLS, **SINES)
def test_the_series_follow_a_target(radar, cell, doppler, sign, u, w):
    velocity, azimuth, elevation, magnitude = SeriesEncoder(radar)(frame(radar, cell, sign * doppler, u, w) + 2000)
    assert velocity == pytest.approx(sign * doppler * radar.velocity_bin_m_s, abs=0.06)
    assert azimuth == pytest.approx(u, abs=0.03)
    assert elevation == pytest.approx(w, abs=0.03)
    assert magnitude.min() > 20


@given(seed=st.integers(0, 1000))
def test_the_fused_pass_equals_the_papers_steps(seed):
    samples = frame(REAL, 9, 3, 0.2, -0.1, amplitude=20) + noise(REAL, seed=seed + 1) + 1500
    clean = samples - samples.mean(axis=2, keepdims=True)
    filtered = (clean - clean.mean(axis=1, keepdims=True)) @ sinc_filter(64, 0.25, 0.5).conj()
    velocity, azimuth, elevation, magnitude = SeriesEncoder(REAL)(samples)
    turns = np.angle((filtered[:, 1:] * filtered[:, :-1].conj()).sum(axis=0))
    per_sine = 2 * np.pi * 0.0025 / REAL.wavelength_m
    assert velocity[1:] == pytest.approx(turns / np.pi * REAL.max_speed_m_s, abs=1e-3)
    assert azimuth == pytest.approx(np.angle(filtered[2] * filtered[0].conj()) / per_sine, abs=1e-3)
    assert elevation == pytest.approx(np.angle(filtered[1] * filtered[2].conj()) / per_sine, abs=1e-3)
    summed = np.abs(filtered).sum(axis=0)
    assert magnitude / magnitude.mean() == pytest.approx(summed / summed.mean(), abs=1e-3)


def test_relative_range_is_interpolated_across_frames_however_they_are_fed():
    frames = np.array([frame(REAL, 10, doppler, 0.5) for doppler in (2, 6)])
    features, encoder = SeriesEncoder(REAL)(frames), SeriesEncoder(REAL)
    assert np.array_equal(features, [encoder(one) for one in frames])
    assert features[1, 0, 0] == pytest.approx(4 * REAL.velocity_bin_m_s, abs=0.03)
    range_m, azimuth, elevation, _ = accumulate(features, REAL.chirp_period_s)
    assert range_m[-1] == pytest.approx(32 * (2 + 6) * REAL.velocity_bin_m_s * REAL.chirp_period_s, rel=0.02)
    assert (azimuth[-1] / 64, elevation[-1] / 64) == pytest.approx((0.5, 0), abs=0.01)


@pytest.mark.parametrize("radar", [REAL, COMPLEX])
def test_the_field_of_view_masks_what_is_outside(radar):
    both = frame(radar, 8, 3) + frame(radar, 22, -6, amplitude=2000)
    assert SeriesEncoder(radar)(both)[0].mean() < 0
    near = SeriesEncoder(radar, field_of_view_m=(0.1, 0.45))(both)
    assert near[0] == pytest.approx(3 * radar.velocity_bin_m_s, abs=0.1)
    with pytest.raises(RadargestError, match="field of view"):
        SeriesEncoder(radar, field_of_view_m=(2, 3))


@pytest.mark.parametrize("radar", [REAL, COMPLEX])
def test_the_series_magnitude_of_noise_is_near_one(radar):
    assert SeriesEncoder(radar)(noise(radar, (20,)))[:, 3].mean() == pytest.approx(1, abs=0.4)


@given(radar=RADARS, **CELLS, **SINES)
def test_a_target_lands_in_its_bins(radar, cell, doppler, sign, u, w):
    samples = frame(radar, cell, sign * doppler, u, w)
    ranges, dopplers, azimuths, elevations = SpectrogramEncoder(radar)(samples).argmax(axis=1)
    assert (ranges, dopplers) == (cell, 16 + sign * doppler)
    assert BEAM_SINES[[azimuths, elevations]] == pytest.approx([u, w], abs=0.04)
    image = RangeDopplerEncoder(radar)(samples)
    assert np.unravel_index(image[0].argmax(), (32, 32)) == (ranges, dopplers)
    assert image[1:, ranges, dopplers] == pytest.approx([u, w], abs=0.01)
    assert np.count_nonzero(image[0]) < 30


def test_a_larger_frame_is_pooled_into_the_same_bins():
    radar = replace(REAL, samples=128, chirps=64)
    assert SpectrogramEncoder(radar)(frame(radar, 40, -10)).argmax(axis=1)[:2].tolist() == [20, 11]


def directions(radar, samples):
    image = RangeDopplerEncoder(radar)(samples).reshape(3, -1)
    return [
        SeriesEncoder(radar)(samples)[1:3].mean(axis=1),
        BEAM_SINES[SpectrogramEncoder(radar)(samples)[2:].argmax(axis=1)],
        image[1:, image[0].argmax()],
    ]


def test_directions_are_upright_and_calibrated():
    radar = replace(REAL, mounting=Mounting(90, True, (0.25, 0)))
    wanted = np.array(radar.mounting.matrix) @ [0.25, -0.375]
    for found in directions(radar, frame(REAL, 10, -4, 0.5, -0.375)):
        assert found == pytest.approx(wanted, abs=0.02)


def test_antenna_signs_and_delays_are_undone():
    radar = replace(COMPLEX, antenna_signs=(1, -1, 1), antenna_delays_s=(COMPLEX.chirp_period_s / 2, 0, 0))
    samples = frame(COMPLEX, 10, 8, 0.25, -0.5) * np.array([np.exp(1j * np.pi * 8 / 32), -1, 1])[:, None, None]
    for found in directions(radar, samples):
        assert found == pytest.approx([0.25, -0.5], abs=0.02)


def test_an_axis_that_cannot_be_seen_is_zero():
    radar = replace(REAL, antennas_m=REAL.antennas_m[::2])
    samples = frame(radar, 10, 4, 0.5, 0.5)
    assert not SeriesEncoder(radar)(samples)[2].any()
    assert not SpectrogramEncoder(radar)(samples)[3].any()


@pytest.mark.parametrize("kind", ENCODERS)
def test_gain_drops_out_and_bad_frames_are_marked(kind):
    samples = frame(REAL, 10, 4, 0.3, amplitude=20) + 2000
    assert kind(REAL)(samples / 4095) == pytest.approx(kind(REAL)(samples), abs=0.05)
    frames = np.array([samples, samples, np.full_like(samples, 7), 0 * samples, samples])
    frames[1, 2, 5, 32] = np.nan
    rows = kind(REAL).rows(frames)
    assert np.isnan(rows[1]).all()
    assert np.isfinite(rows[[0, 2, 3, 4]]).all()
    assert rows[2:4, 1].max() < 3
    with pytest.raises(RadargestError, match="do not fit"):
        kind(REAL)(samples[:, :16])
