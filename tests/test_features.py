import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from radargest import Mounting, PointRadar
from radargest.dsp import features
from radargest.dsp.clouds import select_points


def describe(points):
    of_points = np.empty((*points.shape[:2], features.POINT_FEATURES), np.float32)
    of_frames = np.empty((len(points), features.FRAME_FEATURES), np.float32)
    steps_s = np.full(len(points), 0.03, np.float32)
    features.fill_features(points, steps_s, (True, True, True), 20.0, 0.6, features.new_memory(), of_points, of_frames)
    return of_points, of_frames


def random_points(seed):
    rng = np.random.default_rng(seed)
    points = rng.uniform([0.1, -3, -0.3, -0.3, 10], [1.3, 3, 0.3, 0.3, 60], (30, 8, 5)).astype(np.float32)
    return points * (np.arange(8) < rng.integers(0, 9, (30, 1)))[..., None]


@given(seed=st.integers(0, 99), gain_db=st.floats(-60, 90))
def test_the_scale_of_strength_drops_out(seed, gain_db):
    points = random_points(seed)
    for louder, plain in zip(describe(points + np.float32([0, 0, 0, 0, gain_db])), describe(points), strict=True):
        np.testing.assert_allclose(louder, plain, atol=1e-3)


@given(seed=st.integers(0, 99), offset=st.floats(-1, 1))
def test_a_wrapping_phase_offset_changes_only_the_absolute_direction(seed, offset):
    points = random_points(seed)
    shifted = points.copy()
    shifted[..., 3] = (shifted[..., 3] + offset + 1) % 2 - 1
    for moved, plain in zip(describe(shifted), describe(points), strict=True):
        np.testing.assert_allclose(np.delete(moved, 6, -1), np.delete(plain, 6, -1), atol=1e-3)


def test_features_stay_bounded_through_extremes_and_long_silence():
    points = np.zeros((30_000, 8, 5), np.float32)
    points[[0, 1, -1], 0] = [[0.05, 50, 1, -1, 9999], [1.3, -50, -1, 1, -9999], [0.4, 0, 0, 0, 0]]
    assert all(np.abs(part).max() <= 2.01 for part in describe(points))


def test_pacing_skips_repeats_bad_frames_and_frames_too_soon():
    points = np.zeros((7, 2, 5), np.float32)
    points[:, 0, 0] = [0.3, 0.3, 0.4, 0.5, np.nan, 0, 0]
    times_s = np.array([0, 0.055, 0.11, 0.12, 0.15, 0.17, 0.9])
    picked, steps_s = np.empty(7, np.int64), np.empty(7, np.float32)
    count = features.pick_steps(points, times_s, features.new_pace(), picked, steps_s)
    assert picked[:count].tolist() == [0, 2, 5, 6]
    np.testing.assert_allclose(steps_s[1:count], [0.11, 0.06, features.MAX_STEP_S])


@given(seed=st.integers(0, 999), size=st.integers(0, 100))
def test_selection_keeps_the_most_prominent_points_in_range(seed, size):
    cloud = np.random.default_rng(seed).uniform([-1, 0, -1, -2, 0], [1, 2, 1, 2, 40], (size, 5)).astype(np.float32)
    radar = PointRadar(frame_period_s=0.1, mounting=Mounting(mirror=True))
    [points] = select_points(cloud, np.array([0, size]), radar, 8, max_range_m=1.3, near_bias_db=20)
    range_m = np.linalg.norm(cloud[:, :3], axis=1)
    order = np.argsort(20 * np.log10(np.maximum(range_m, 0.15)) - cloud[:, 4])
    best = order[(range_m[order] <= 1.3) & (range_m[order] >= 0.05)][:8]
    x, _, z, velocity_m_s, snr_db = cloud[best].T
    expected = np.column_stack([range_m[best], velocity_m_s, -x / range_m[best], z / range_m[best], snr_db])
    np.testing.assert_allclose(points[: len(best)], expected, atol=1e-5)
    assert not points[len(best) :].any()
