import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from radargest.errors import RadargestError
from radargest.learning.scoring import Counts, Trial, score
from radargest.recording import Event, Label

GESTURES = ["push", "pull"]


def trial(labels, events, person="ada", duration_s=1800.0):
    return Trial(person, duration_s, [Label(*label) for label in labels], [Event(t, name, 0.9) for name, t in events])


@pytest.mark.parametrize(("time_s", "right"), [(0.29, 0), (0.3, 1), (0.5, 1), (17 * 0.1, 1), (1.71, 0)])
def test_an_event_is_right_from_the_start_until_a_second_after_the_end(time_s, right):
    result = score([trial([("push", 3 * 0.1, 0.7)], [("push", time_s)])], GESTURES)
    assert (result.right, result.false, result.missed) == (right, 1 - right, 1 - right)


def test_breakdown():
    ada = trial(
        [("push", 1, 2), ("push", 10, 11), ("pull", 20, 21)],
        [("pull", 1.5), ("push", 2.1), ("push", 2.2), ("pull", 11.0)],
    )
    result = score([ada, trial([("pull", 1, 2)], [("pull", 2.3)], "bo"), trial([], [], "cy", 3600)], GESTURES)
    assert (result.precision, result.recall, result.f1) == pytest.approx((2 / 5, 2 / 4, 4 / 9))
    assert result.per_gesture == {"push": Counts(1, 1, 1), "pull": Counts(1, 2, 1)}
    assert result.per_person == {"ada": Counts(1, 3, 2), "bo": Counts(1, 0, 0), "cy": Counts(0, 0, 0)}
    assert result.confusion == {
        "push": {"push": 1, "pull": 1, "none": 0},
        "pull": {"push": 0, "pull": 1, "none": 1},
        "none": {"push": 1, "pull": 1, "none": 0},
    }
    assert result.to_dict()["false_events"] == {"count": 3, "hours": 2.0, "per_hour": 1.5}
    assert result.to_dict()["delay_s"] == pytest.approx({"median": 0.2, "p90": 0.28})


def test_an_event_during_an_unscored_label_is_false():
    result = score([trial([("pinch", 1, 2)], [("pinch", 1.9), ("push", 2.0)])], GESTURES)
    assert (result.labels, result.false, result.confusion["none"]["push"]) == (0, 1, 1)


def test_nothing_to_score_is_strict_json():
    report = json.loads(json.dumps(score([], GESTURES).to_dict(), allow_nan=False))
    assert (report["f1"], report["delay_s"]["median"], report["false_events"]["per_hour"]) == (0, None, None)


def test_a_gesture_cannot_take_the_name_of_the_none_row():
    with pytest.raises(RadargestError, match="rename"):
        score([], ["none"])


names, quarters = st.sampled_from(GESTURES), st.integers(0, 20).map(lambda n: n / 4)


@settings(max_examples=100)
@given(st.lists(st.tuples(names, quarters, quarters), max_size=8), st.lists(st.tuples(names, quarters), max_size=8))
def test_the_assignment_is_the_best_one(strokes, events):
    labels = [(name, start, start + length / 2) for name, start, length in strokes]
    fits = [[name == said and start <= t <= end + 1 for said, t in events] for name, start, end in labels]
    fits = np.reshape(fits, (len(labels), len(events)))
    result = score([trial(labels, events)], GESTURES)
    assert result.right == fits[linear_sum_assignment(fits, maximize=True)].sum()
    assert (result.labels, result.events) == fits.shape


def test_a_long_recording_with_many_misses():
    starts = range(0, 60_000, 3)
    labels, events = [("push", t, t + 0.5) for t in starts], [(GESTURES[t % 2], t + 0.6) for t in starts]
    assert score([trial(labels, events)], GESTURES).confusion["push"] == {"push": 10_000, "pull": 10_000, "none": 0}
