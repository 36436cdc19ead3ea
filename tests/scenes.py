"""Simulated recordings that several tests share."""

from dataclasses import replace

import numpy as np

import radargest
from radargest.recording import RawRecording
from radargest.simulation.people import random_person

INFINEON = radargest.PRESETS["infineon-gesture"]
FIVE = ["push", "swipe_left", "swipe_right", "swipe_up", "swipe_down"]


def careful(seed=0, **given):
    return random_person(
        np.random.default_rng(seed), **{"stance": "standing", "distance_m": 0.25, "careful": True} | given
    )


def scene(gestures=FIVE, radar=INFINEON, seed=0, **given):
    return radargest.simulate(gestures, radar=radar, person=careful(seed, **given), seed=seed, everyday=0)


def held(samples, radar=INFINEON, **changes):
    """A recording of frames in memory."""
    return RawRecording(replace(radar, **changes), np.arange(len(samples)) * radar.frame_period_s, samples)


def names(recording, **options):
    return [event.gesture for event in radargest.detect(recording, **options)]
