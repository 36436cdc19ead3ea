"""Test material that more than one benchmark scores. No simulated person here was trained on."""

import joblib
import numpy as np

import radargest
from radargest.formats.dataset import open_dataset
from radargest.learning.evaluation import evaluate, trial
from radargest.learning.scoring import score
from radargest.simulation.gestures import DEFAULT_GESTURES
from radargest.simulation.people import random_person

FIRST_SEED = 100_000
"""Thresholds were chosen on seeds below this."""


def _session_trials(models, names, radar, seed, duration_s):
    rng = np.random.default_rng(seed)
    person = random_person(rng, careful=seed % 2 == 0, radar=radar)
    script = rng.permutation(np.array(names, str)).tolist()
    everyday = 0.35 if script else 1
    session = radargest.simulate(
        script, radar=radar, person=person, seed=seed, duration_s=duration_s, everyday=everyday
    )
    kind = "careful" if seed % 2 == 0 else "sloppy"
    return [trial(session.recording, session.labels, model, model.names, kind) for model in models]


def simulated(models, names, people, *, preset="infineon-gesture", duration_s=0):
    """For each model, a trial per person, who does `names` in random order or, with none, only everyday things."""
    radar, seeds = radargest.PRESETS[preset], range(FIRST_SEED, FIRST_SEED + people)
    jobs = (joblib.delayed(_session_trials)(models, list(names), radar, seed, duration_s) for seed in seeds)
    return list(zip(*joblib.Parallel(-1)(jobs), strict=True))


def everyday(models, hours):
    """Each model's score on everyday motion, two minutes a person, for the gestures that it reports."""
    trials = simulated(models, [], round(30 * hours), duration_s=120)
    return [score(own, [g.name for g in m.gestures if g.reported]) for m, own in zip(models, trials, strict=True)]


def ti_hand(data, gestures, split=None):
    clips = open_dataset(data / "ti-hand")
    return [c for c in clips if c.labels and c.labels[0].gesture in gestures and split in (None, c.split)]


def ti_hand_score(data, model):
    """The odd-numbered left, right and push clips, with every default gesture switched on."""
    return evaluate(ti_hand(data, DEFAULT_GESTURES, "test"), model)
