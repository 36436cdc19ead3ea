"""A million frames through the Infineon driver and the recogniser, with faults; then each driver at its own pace.

The boards are the tests' stand-ins, and the person is simulated. It needs Linux, to read its own memory.
"""

import argparse
import itertools
import re
import sys
import tempfile
import time
from pathlib import Path

import common

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "devices"))

import fake_chip
import fake_sdk
import fake_ti
import numpy as np
import ti_bytes
from gpiozero import Device
from gpiozero.pins.mock import MockFactory
from live import clouds, codes
from scenes import FIVE, scene

import radargest

FAULTS = ["ErrorFrameAcquisitionFailed", "ErrorFifoOverflow", "ErrorTimeout", "ErrorCommunicationError", "unplug"]
FAULT_EVERY, STALL_EVERY = 5000, 20_011
BEFORE, AFTER = 33, 17
"""A gesture is outside the gaps if no frame is missing from this many before its stroke to those after its event."""


def memory():
    resident = re.search(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())
    return f"{int(resident[1]) / 1024:.1f} MB, {sys.getallocatedblocks():,} objects"


def reference(session, samples):
    """What an unbroken stream recognises in a round of the scene: each gesture, its first frame and its event's."""
    recognizer, period_s = radargest.Recognizer(session.recording.radar), session.recording.radar.frame_period_s
    events = [(event, i) for _ in range(2) for i, frame in enumerate(samples) for event in recognizer.push(frame)]
    return [
        (label.gesture, round(label.start_s / period_s), i)
        for label in session.labels
        for event, i in events[len(events) // 2 :]
        if event.gesture == label.gesture and label.start_s <= i * period_s <= label.end_s + 1
    ]


def soak(count):
    session, rng = scene(FIVE * 4, seed=2), np.random.default_rng(0)
    samples = session.recording.samples[:]
    expected, taken, stalled = reference(session, samples), 0, False

    def frames():
        number = 0
        for sent in itertools.count():
            # As fast as the consumer, but for its stalls, which overflow the queue.
            while sent > taken + sensor.dropped + 25 and not stalled:
                time.sleep(0.001)
            if number > 100 and rng.random() < 1 / FAULT_EVERY:
                yield rng.choice(FAULTS).item()
                number += int(rng.integers(1, 30))
            frame = samples[number % len(samples)]
            frame[0, 0, :2] = divmod(number, 4096)  # the window gives the first chirp no weight
            yield frame
            number += 1

    sys.modules.update(fake_sdk.Board(frames()).modules)
    seen, fired, began_s = np.full(2 * count, False), np.full(2 * count, -1, np.int8), time.process_time()
    with radargest.connect("infineon", calibration=False) as sensor:
        recognizer = radargest.Recognizer(sensor.radar)
        for taken, frame in enumerate(itertools.islice(sensor, count), 1):
            number = 4096 * int(frame.data[0, 0, 0]) + int(frame.data[0, 0, 1])
            seen[number] = True
            for event in recognizer.push(frame):
                fired[number] = FIVE.index(event.gesture)
            if stalled := taken % STALL_EVERY == 0:
                time.sleep(0.01)
                stalled = False
            if taken == count // 10:
                early = memory()
        late, stalled = memory(), True
    cpu_s = time.process_time() - began_s

    clear = [
        (gesture, first + start, first + end)
        for first in range(len(samples), number - 2 * len(samples), len(samples))
        for gesture, start, end in expected
    ]
    total, clear = len(clear), [(g, start, end) for g, start, end in clear if seen[start - BEFORE : end + AFTER].all()]
    lost = sum(FIVE.index(gesture) not in fired[start : end + AFTER] for gesture, start, end in clear)
    common.report("soak", f"{count:,} frames, {sensor.restarts} restarts, {sensor.dropped:,} dropped")
    common.report(
        "gestures lost outside the gaps", f"{lost} of {len(clear):,} ({total - len(clear)} more met a gap)", "0"
    )
    common.report("memory after a tenth, and at the end", f"{early}; {late}", "flat")
    common.report("CPU time a frame, stand-in included", f"{1e6 * cpu_s / count:.0f} us")


def load(title, device, seconds, **options):
    with radargest.connect(device, calibration=False, **options) as sensor:
        recognizer, frames = radargest.Recognizer(sensor.radar), round(seconds / sensor.radar.frame_period_s)
        for number, frame in enumerate(itertools.islice(sensor, 30 + frames)):
            recognizer.push(frame)
            if number == 29:
                began_s = time.process_time()
        share = (time.process_time() - began_s) / seconds
    common.report(f"{title} and recogniser at its own pace, stand-in included", f"{100 * share:.1f} % of a core", "2 %")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=1_000_000)
    soak(parser.parse_args().frames)

    sys.modules.update(fake_sdk.Board(itertools.cycle(codes()), 0.03).modules)
    load("infineon", "infineon", 10)
    with tempfile.TemporaryDirectory() as folder:
        (registers := Path(folder, "registers.txt")).write_text(fake_chip.as_text())
        sys.modules["spidev"], Device.pin_factory = fake_chip.Chip(itertools.cycle(codes())).module, MockFactory()
        load("spi", "spi", 10, radar=registers)
        packets = [ti_bytes.sdk3(number, cloud) for number, cloud in enumerate(clouds() * 9)]
        with fake_ti.Demo(Path(folder), packets, period_s=0.04) as demo:
            load("ti", demo.address, 10, radar="iwr6843isk")
