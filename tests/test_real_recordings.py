"""Replays of real data. The benchmarks measure; these only catch a broken model or path."""

from dataclasses import replace

import numpy as np
import pytest
from physics import shift_phase
from scenes import FIVE, INFINEON, held, names

import radargest
from radargest.formats.dataset import open_dataset
from radargest.learning.evaluation import evaluate


@pytest.fixture
def push(shared):
    return shared / "data/infineon-push/Push_e1_u1_s1.npy"


def test_the_push(push):
    [event] = radargest.detect(radargest.read(push), gestures="all")
    assert event.gesture == "push"
    assert event.confidence >= 0.9
    assert 0.6 < event.time_s < 1.3


@pytest.mark.parametrize(
    "change",
    [
        lambda frames: held(frames / 2047.5 - 1),
        lambda frames: held(shift_phase(frames, 1, 1.5)),
        lambda frames: held(frames[:, ::2], antennas_m=INFINEON.antennas_m[::2]),
        lambda frames: held(frames[:, 2:], antennas_m=INFINEON.antennas_m[2:]),
        lambda frames: held(frames[:27]),
        lambda frames: held(frames[::3], frame_period_s=0.09),
        lambda frames: held(frames[:, :, :16], chirps=16),
        lambda frames: held(frames[..., :32], replace(INFINEON, samples=32, bandwidth_hz=INFINEON.bandwidth_hz / 2)),
    ],
)
def test_the_push_as_other_settings_would_see_it(push, change):
    assert names(change(np.load(push))) == ["push"]


def test_hand_on_the_studied_ti_clips(shared):
    clips = [c for c in open_dataset(shared / "data/ti-hand") if c.split == "train" and c.labels[0].gesture in FIVE]
    assert evaluate(clips, radargest.load_model()).f1 > 0.93


def test_arm_on_the_test_people(shared):
    assert evaluate(open_dataset(shared / "data/mhomeges/test.tar.bz2"), radargest.load_model("arm")).f1 > 0.9
