"""What each release stored must still open whole. The files are never regenerated.

The recordings are simulated. The series model is barely trained: that it answers as it did is all that counts.
"""

import json
from pathlib import Path

import pytest

import radargest
from radargest.devices import calibrations
from radargest.formats.dataset import open_dataset

STORED = Path(__file__).with_name("stored") / "0.1.0"


@pytest.mark.parametrize(("case", "then"), json.loads((STORED / "events.json").read_bytes()).items())
def test_models_give_the_events_that_they_gave(case, then):
    model, recording = case.split()
    now = radargest.detect(radargest.read(STORED / "dataset" / recording), STORED / model)
    assert now
    assert now == [(pytest.approx(time_s, abs=0.06), name, pytest.approx(p, abs=0.05)) for time_s, name, p in then]


def test_a_dataset_keeps_its_people_labels_and_frames():
    found = [(c.person, [label.gesture for label in c.labels], len(c.load())) for c in open_dataset(STORED / "dataset")]
    assert found == [("sim02", ["swipe_left"], 162), ("sim01", ["swipe_left"], 37)]


def test_a_taught_model_can_be_taught_again(run):
    assert run("teach", STORED / "dataset", "--model", STORED / "taught.rgm", "--out", "again", "--updates", 8)[0] == 0


def test_a_calibration_keeps_its_mounting(monkeypatch):
    monkeypatch.setenv(calibrations.FOLDER_VARIABLE, str(STORED))
    assert calibrations.load("sim") == radargest.Mounting(180, True, (0.05, -0.1))
