import math
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from live import SWIPES, codes, gestures_in, steps, take, wait_for

from radargest import RadargestError, connect
from radargest.devices import sensor as sensor_module


def test_the_simulated_person_does_as_asked_and_nothing_else():
    with connect("sim", speed=math.inf) as sensor:
        for gesture in SWIPES:
            sensor.performer.perform(gesture)
        frames = take(sensor, 400)
        with pytest.raises(RadargestError, match="cannot simulate 'juggle'"):
            sensor.performer.perform("juggle")
    assert gestures_in(frames, sensor.radar) == [label.gesture for label in sensor.performer.labels] == SWIPES
    assert set(steps(frames, sensor.radar)) == {1}


def test_left_alone_they_improvise():
    with connect("sim", speed=math.inf) as sensor:
        frames = take(sensor, 700)
    assert gestures_in(frames, sensor.radar)[:5] == [label.gesture for label in sensor.performer.labels][:5]
    assert len({label.gesture for label in sensor.performer.labels}) == 5


def test_a_recording_is_replayed_whole_and_no_faster_than_asked(tmp_path):
    np.save(path := tmp_path / "swipes.npy", codes())
    with connect(path, mirror=True, speed=20, queue_s=60) as sensor:
        began_s, frames = time.monotonic(), list(sensor)
        assert time.monotonic() - began_s > 0.9 * frames[-1].time_s / 20
        assert list(sensor) == []
    assert np.array_equal(frames, codes())
    assert gestures_in(frames, sensor.radar) == ["swipe_right", "swipe_up"]


def test_dropped_frames_show_in_the_times():
    with connect("sim", speed=50, queue_s=0.1) as sensor:
        frames = take(sensor, 1)
        wait_for(lambda: sensor.dropped > 20)
        frames += take(sensor, 1)
    assert steps(frames, sensor.radar)[0] > 1


def test_the_wait_between_restarts_doubles_up_to_a_limit(plug, monkeypatch):
    class Wake:
        def get(self, timeout):
            waits_s.append(timeout)

        def put(self, _):
            pass

    waits_s = []
    plug([codes()[0], *["ErrorTimeout"] * 9, codes()[1], "ErrorTimeout", codes()[2]])
    with connect("infineon") as sensor:
        monkeypatch.setattr(sensor, "_wake", Wake())
        take(sensor, 3)
    assert waits_s[:10] == [0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2, *[sensor_module.LONGEST_WAIT_S] * 2, 0.05]


@pytest.mark.parametrize(
    ("device", "options", "message"),
    [("infinion", {}, "no such device or recording"), ("sim:x", {}, "seed"), ("sim", {"speed": 0}, "positive")],
)
def test_mistakes(device, options, message):
    with pytest.raises(RadargestError, match=message):
        connect(device, **options)


WITH_A_BOARD = """
import atexit, itertools, sys, numpy, fake_sdk, radargest
board = fake_sdk.Board(itertools.repeat(numpy.zeros((3, 32, 64))), 0.005)
sys.modules.update(board.modules)
atexit.register(lambda: print("transmitting" if board.running or board.handle else "stopped"))
from radargest.cli.capture import open_sensor
with {}("infineon") as sensor:
    for count, frame in enumerate(sensor):
        print(end="running\\n" * (count == 0), flush=True)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals between processes")
@pytest.mark.parametrize(
    ("opener", "number", "status"),
    [("open_sensor", signal.SIGINT, 0), ("open_sensor", signal.SIGTERM, 0), ("radargest.connect", signal.SIGTERM, 143)],
)
def test_a_signal_leaves_the_board_stopped(opener, number, status):
    words = [sys.executable, "-c", WITH_A_BOARD.format(opener)]
    with subprocess.Popen(words, cwd=Path(__file__).parent, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "running\n"
        process.send_signal(number)
        assert (process.communicate(timeout=60)[0], process.returncode) == ("stopped\n", status)
