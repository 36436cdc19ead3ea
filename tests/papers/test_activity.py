import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radargest import ActivityDetector, DetectorSettings, RadargestError

SETTINGS = st.builds(
    DetectorSettings,
    smoothing=st.floats(0.2, 1),
    range_power=st.floats(0, 2),
    short_frames=st.integers(1, 6),
    long_frames=st.integers(1, 15),
    min_activity=st.floats(1, 60),
    max_ratio=st.floats(0.2, 0.8),
)


def by_the_equations(range_m, snr_db, settings):
    short, long = settings.short_frames, settings.long_frames
    x = np.r_[np.zeros(short + long), 10 ** (snr_db / 20) * range_m**settings.range_power]
    average = np.zeros(len(x))
    for i in range(1, len(x)):
        average[i] = (1 - settings.smoothing) * average[i - 1] + settings.smoothing * x[i]
    fired, armed = [], True
    for tail in range(long, len(x) - short):
        behind = slice(tail - long + 1, tail + 1)
        sta, lta = average[tail + 1 : tail + short + 1].mean(), average[behind].mean()
        if not armed:
            armed = sta > lta
        elif x[behind].sum() >= settings.min_activity and sta / lta <= settings.max_ratio:
            fired.append(tail - long)
            armed = False
    return fired


@given(settings=SETTINGS, seed=st.integers(0, 1000))
def test_it_follows_equations_9_to_12_frame_by_frame_or_at_once(settings, seed):
    rng = np.random.default_rng(seed)
    range_m, snr_db = rng.uniform(0.2, 1, 200), rng.uniform(0, 50, 20).repeat(10) + rng.normal(0, 2, 200)
    wanted, detector = by_the_equations(range_m, snr_db, settings), ActivityDetector(settings)
    assert ActivityDetector(settings).feed(range_m, snr_db).tolist() == wanted
    assert [i for i in range(200) if detector.push(range_m[i], snr_db[i])] == wanted


def test_each_motion_triggers_once_and_steady_motion_never():
    snr_db = np.tile(np.r_[np.zeros(30), np.full(15, 40), np.zeros(30)], 3)
    assert len(ActivityDetector().feed(np.full(225, 0.3), snr_db)) == 3
    assert not len(ActivityDetector().feed(np.full(225, 0.3), np.full(225, 40)))


def test_a_wild_frame_leaves_no_trace():
    detector = ActivityDetector()
    detector.feed([0.3] * 200, [np.nan, np.inf, 9000] + [0] * 197)
    assert detector.feed([0.3] * 45, [40] * 15 + [0] * 30).tolist() == [14 + detector.settings.short_frames]


@pytest.mark.parametrize("wrong", [{"short_frames": 0}, {"long_frames": 2.5}, {"max_ratio": 1}, {"smoothing": 0}])
def test_impossible_settings_are_refused(wrong):
    with pytest.raises(RadargestError, match="detector"):
        DetectorSettings(**wrong)
