"""What the tests of live sources share."""

import itertools
import threading
import time
from dataclasses import replace
from functools import cache

import numpy as np
from scenes import INFINEON, scene

import radargest
from radargest.dsp.encoder import PointEncoder
from radargest.points import SNR_DB, to_cloud

SWIPES = ["swipe_left", "swipe_up"]


@cache
def codes(gestures=tuple(SWIPES)):
    return scene(list(gestures), seed=2).recording.samples[:]


@cache
def clouds(gestures=tuple(SWIPES)):
    """What a board that finds its own points would send at 25 frames/s."""
    radar = replace(INFINEON, frame_period_s=0.04)
    points = PointEncoder(radar, 24)(scene(list(gestures), radar, seed=2).recording.samples[:])
    return [to_cloud(frame[frame[:, SNR_DB] > 20]) for frame in points]


def take(sensor, count):
    """Its next frames. A sensor that stalls is stopped, so that a test fails rather than hangs."""
    watchdog = threading.Timer(60, sensor.stop)
    watchdog.start()
    try:
        frames = list(itertools.islice(sensor, count))
    finally:
        watchdog.cancel()
    assert len(frames) == count
    return frames


def gestures_in(frames, radar):
    recognizer = radargest.Recognizer(radar)
    return [event.gesture for frame in frames for event in recognizer.push(frame)]


def steps(frames, radar):
    """From each frame to the next, in frame periods."""
    return np.rint(np.diff([frame.time_s for frame in frames]) / radar.frame_period_s).astype(int)


def wait_for(condition):
    due_s = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < due_s
        time.sleep(0.005)
