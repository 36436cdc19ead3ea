from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from physics import noise, target
from scenes import INFINEON

from radargest import PRESETS, Mounting, RadargestError
from radargest.dsp.encoder import PointEncoder
from radargest.dsp.spectrum import padded_lengths

HALF = 0.0025
RADARS = [
    *PRESETS.values(),
    replace(INFINEON, chirps=24, samples=100),
    replace(INFINEON, chirps=17, samples=63),
    replace(INFINEON, chirps=96, samples=33, complex_samples=True),
    replace(INFINEON, antennas_m=tuple((x * HALF, z * HALF) for x in range(4) for z in range(3)), complex_samples=True),
    replace(INFINEON, antennas_m=((0, 0), (HALF, 0), (HALF / 2, 0.8 * HALF))),
]


def sun_points(radar, frame, count):
    """Sun et al., equations 3 to 7, with our clutter removal and signs."""
    _, chirps, samples = radar.shape
    slow, fast = np.hanning(chirps + 1)[:-1], np.hanning(samples + 1)[:-1]
    moving = frame - np.average(frame, axis=1, weights=slow)[:, None]
    u, v = np.arange(samples), np.arange(chirps)
    p, q = np.arange(2, samples if radar.complex_samples else samples // 2), v - chirps // 2
    spectrum = np.einsum(  # (3)
        "zvu,pu,qv->zpq",
        moving * np.outer(slow, fast),
        np.exp(-2j * np.pi * np.outer(p, u) / samples),
        np.exp(-2j * np.pi * np.outer(q, v) / chirps),
        optimize=True,
    ) / (chirps * samples)
    summed = np.abs(spectrum).sum(axis=0)  # (5)
    i, j = np.unravel_index(np.argsort(-summed.ravel())[:count], summed.shape)
    rx1, rx2, rx3 = spectrum[:, i, j]
    per_radian = radar.wavelength_m / (2 * np.pi * HALF)
    return np.column_stack(
        [
            p[i] * 299_792_458 / (2 * radar.bandwidth_hz),  # (4)
            q[j] * radar.wavelength_m / (2 * chirps * radar.chirp_period_s),
            np.clip(-np.angle(rx1 / rx3) * per_radian, -1, 1),  # (6), as a sine
            np.clip(np.angle(rx2 / rx3) * per_radian, -1, 1),  # (7)
            20 * np.log10(summed[i, j] / summed.max()),
        ]
    )


@pytest.mark.parametrize("name", PRESETS)
def test_it_computes_the_papers_equations(name):
    radar = PRESETS[name]
    frame = 2000 + noise(radar) + target(radar, 0.31, -0.7, 0.3, -0.2) + target(radar, 0.62, 0.45, -0.5, 0.4, 20)
    points = PointEncoder(radar, 25, keep_noise=True)(frame)
    points[:, 4] -= points[0, 4]
    np.testing.assert_allclose(points, sun_points(radar, frame, 25), atol=5e-3)


def test_it_computes_the_papers_equations_on_the_real_push(shared):
    frames = np.load(shared / "data/infineon-push/Push_e1_u1_s1.npy")[16:24]
    for frame, points in zip(frames, PointEncoder(INFINEON, 10)(frames), strict=True):
        np.testing.assert_allclose(points[:, :4], sun_points(INFINEON, frame.astype(float), 10)[:, :4], atol=2e-3)


@given(chirps=st.integers(3, 70), samples=st.integers(3, 140), is_complex=st.booleans())
def test_every_cell_of_any_shape_matches_a_library_transform(chirps, samples, is_complex):
    radar = replace(INFINEON, chirps=chirps, samples=samples, complex_samples=is_complex)
    frame, (dopplers, ranges) = noise(radar), padded_lengths(radar)
    slow, fast = np.hanning(chirps + 1)[:-1], np.hanning(samples + 1)[:-1]
    moving = (frame - np.average(frame, axis=1, weights=slow)[:, None]) * np.outer(slow, fast)
    summed = np.abs(np.fft.fft2(moving, (dopplers, ranges))).sum(axis=0)
    harmonic_mean = 1 / np.mean(1 / summed[1 : dopplers if is_complex else dopplers // 2 + 1])

    encoder = PointEncoder(radar, dopplers * ranges, keep_noise=True)
    range_m, velocity_m_s, _, _, snr_db = encoder(frame)[: encoder.cells.shape[1]].T
    p = np.rint(range_m / radar.range_bin_m * ranges / samples).astype(int)
    q = np.rint(velocity_m_s / radar.max_speed_m_s * dopplers / 2).astype(int)
    assert len({*zip(p, q, strict=True)}) == len(p) == len({*p}) * (dopplers - 1)
    np.testing.assert_allclose(snr_db, 20 * np.log10(summed[q, p] / harmonic_mean), atol=0.01)


@given(
    radar=st.sampled_from(RADARS),
    range_share=st.floats(0.15, 0.85),
    speed_share=st.floats(0.2, 0.85),
    sign=st.sampled_from([-1, 1]),
    sines=st.tuples(st.floats(-0.65, 0.65), st.floats(-0.65, 0.65)),
)
def test_a_target_lands_in_its_cell(radar, range_share, speed_share, sign, sines):
    range_m, velocity_m_s = range_share * radar.max_range_m, sign * speed_share * radar.max_speed_m_s
    best = PointEncoder(radar, 4)(target(radar, range_m, velocity_m_s, *sines) + noise(radar))[0]
    assert best[0] == pytest.approx(range_m, abs=0.55 * radar.range_bin_m)
    assert best[1] == pytest.approx(velocity_m_s, abs=0.55 * radar.velocity_bin_m_s)
    assert best[2:4] == pytest.approx(sines, abs=0.01)


@given(scale=st.floats(1e-4, 1e3), offset=st.floats(-4000, 4000))
def test_scale_and_offset_do_not_matter(scale, offset):
    encoder, frame = PointEncoder(INFINEON, 6), target(INFINEON, 0.4, 1.1, 0.2, 0.1) + noise(INFINEON)
    np.testing.assert_allclose(encoder((frame + offset) * scale), encoder(frame), atol=0.5, rtol=0)
    np.testing.assert_allclose(encoder((frame + offset) * scale)[:, :4], encoder(frame)[:, :4], atol=1e-3)


@pytest.mark.parametrize("dtype", ["<u2", ">u2", "i4", "f2", "f8"])
def test_any_number_type_and_order(dtype):
    frame = np.round(1000 + target(INFINEON, 0.4, 1.1) + noise(INFINEON))
    encoder = PointEncoder(INFINEON, 6)
    np.testing.assert_allclose(encoder(np.asfortranarray(frame.astype(dtype))), encoder(frame), atol=1e-3)


def test_a_recording_is_its_frames():
    frames = noise(INFINEON, (2, 3)) + target(INFINEON, 0.5, -1)
    encoder = PointEncoder(INFINEON, 8)
    np.testing.assert_array_equal(encoder(frames)[1, 2], encoder(frames[1, 2]))
    assert encoder(frames[:0]).shape == (0, 3, 8, 5)


@pytest.mark.parametrize("antennas", [1, 3])
def test_noise_and_clutter_give_almost_no_points(antennas):
    radar = replace(INFINEON, antennas_m=INFINEON.antennas_m[:antennas])
    points = PointEncoder(radar)(noise(radar, (200,)) + target(radar, 0.3, 0, amplitude=500))
    assert np.count_nonzero(points[..., 0]) < 20


@pytest.mark.parametrize(
    ("mounting", "sines"),
    [(Mounting(90), (-0.1, 0.4)), (Mounting(180), (-0.4, -0.1)), (Mounting(270, mirror=True), (-0.1, -0.4))],
)
def test_mounting(mounting, sines):
    """Turned clockwise as the performer sees it, the board's +x, which was on the performer's left, points up."""
    best = PointEncoder(replace(INFINEON, mounting=mounting), 1)(target(INFINEON, 0.4, 1, 0.4, 0.1) + noise(INFINEON))
    assert best[0, 2:4] == pytest.approx(sines, abs=0.01)


def test_range_limit_and_near_bias():
    frame = target(INFINEON, 0.2, 1, amplitude=20) + target(INFINEON, 0.9, 1, amplitude=60) + noise(INFINEON)
    assert PointEncoder(INFINEON, 1)(frame)[0, 0] == pytest.approx(0.9, abs=0.03)
    assert PointEncoder(INFINEON, 1, near_bias_db=20)(frame)[0, 0] == pytest.approx(0.2, abs=0.03)
    assert PointEncoder(INFINEON, 25, max_range_m=0.6)(frame)[:, 0].max() <= 0.6


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e300])
def test_a_non_finite_frame_spoils_only_itself(value):
    frames = noise(INFINEON, (3,)) + target(INFINEON, 0.5, -1)
    frames[1, 2, 0, 0] = value
    assert np.isnan(PointEncoder(INFINEON)(frames)).any(axis=(1, 2)).tolist() == [False, True, False]


def test_wrong_frames_are_named():
    with pytest.raises(RadargestError, match=r"\[3, 64, 32\].*\[3, 32, 64\]"):
        PointEncoder(INFINEON)(np.zeros((3, 64, 32)))
    with pytest.raises(RadargestError, match="complex samples, not float64"):
        PointEncoder(PRESETS["sun2020"])(np.zeros((3, 32, 32)))
