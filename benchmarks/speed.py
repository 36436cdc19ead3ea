"""Speed and memory on one thread, beside OpenRadar and xwr (`make peers` installs them)."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import common
import numpy as np

import radargest
from radargest.dsp.encoder import PointEncoder
from radargest.simulation.gestures import DEFAULT_GESTURES, GESTURES

RADAR = radargest.PRESETS["infineon-gesture"]
CELLS = 25


def openradar(radar):
    from mmwave import dsp

    angles, ranges = np.radians(np.arange(-90, 91)), radar.samples // (1 if radar.complex_samples else 2)
    steering = np.exp(-1j * np.pi * np.outer(np.sin(angles), np.arange(radar.shape[0]))).astype(np.complex64)
    hann = dsp.utils.Window.HANNING

    def front_end(frame):
        cube = dsp.range_processing(frame.transpose(1, 0, 2), window_type_1d=hann)[..., :ranges]
        power, spectrum = dsp.doppler_processing(
            cube, 1, clutter_removal_enabled=True, interleaved=False, window_type_2d=hann
        )
        cells = np.unravel_index(np.argpartition(power.ravel(), -CELLS)[-CELLS:], power.shape)
        return power, dsp.aoa_bartlett(steering, spectrum[cells[0], :, cells[1]].T, axis=0)

    return front_end, lambda result: np.unravel_index(result[0].argmax(), result[0].shape)


def xwr(radar):
    os.environ["JAXTYPING_DISABLE"] = "1"
    from xwr.rsp.numpy import AWRL6844EVM, AWR1843Boost

    processor = (AWR1843Boost if radar.complex_samples else AWRL6844EVM)(window=True)

    def range_doppler(frame):
        return processor.doppler_range((frame - frame.mean(axis=1, keepdims=True)).transpose(1, 0, 2)[None, :, None])

    def peak(result):
        power = np.abs(result).sum(axis=(0, 2, 3))
        doppler, range_bin = np.unravel_index(power.argmax(), power.shape)
        return range_bin, doppler - radar.chirps // 2

    return range_doppler, peak


def ours(radar):
    def peak(points):
        return round(points[0, 0] / radar.range_bin_m), round(points[0, 1] / radar.velocity_bin_m_s)

    return PointEncoder(radar, CELLS), peak


def runners(radar):
    """Each library's function of one frame, once it has found a known target."""
    wave = np.exp(
        2j
        * np.pi
        * np.add.outer(4 * np.arange(radar.chirps) / radar.chirps, 12 * np.arange(radar.samples) / radar.samples)
    )
    known = 2000 + 100 * wave + np.random.default_rng(0).normal(0, 2, radar.shape)
    known = known.astype(np.complex64) if radar.complex_samples else known.real.astype(np.float32)
    checked = {}
    for name, (run, peak) in {"OpenRadar": openradar(radar), "xwr": xwr(radar), "encoder": ours(radar)}.items():
        if (found := tuple(map(int, peak(run(known))))) != (12, 4):
            sys.exit(f"{name} puts a target in cell (12, 4) at {found}")
        checked[name] = run
    return checked | {"push": radargest.Recognizer(radar).push}


def interleaved(runs, frames, rounds):
    """Median microseconds a frame. Taking turns, so that a busy moment slows all alike."""
    times_us = {name: [] for name in runs}
    for _ in range(rounds):
        for name, run in runs.items():
            start_s = time.perf_counter()
            for frame in frames:
                run(frame)
            times_us[name].append((time.perf_counter() - start_s) / len(frames) * 1e6)
    return {name: np.median(values) for name, values in times_us.items()}


def race():
    session = radargest.simulate(DEFAULT_GESTURES * 4, seed=1)
    in_view = [any(start_s <= t <= end_s for _, start_s, end_s in session.labels) for t in session.recording.times_s]
    us = interleaved(runners(RADAR), list(session.recording.samples[:][in_view].astype(np.float32)), 41)
    common.report("OpenRadar's front end", f"{us['OpenRadar']:.1f} us")
    common.report("xwr's range-Doppler map", f"{us['xwr']:.1f} us")
    ratios = f"{us['OpenRadar'] / us['encoder']:.1f}x OpenRadar, {us['xwr'] / us['encoder']:.1f}x xwr"
    common.report(f"the encoder, {CELLS} points", f"{us['encoder']:.1f} us, {ratios}", "6x, 3x")
    common.report(
        "Recognizer.push, hand in view", f"{us['push']:.1f} us, {us['OpenRadar'] / us['push']:.1f}x OpenRadar", "2x"
    )


def simulation():
    start_s, rendered_s = time.perf_counter(), 0
    for seed in range(30):
        recording = radargest.simulate(list(GESTURES), seed=seed).recording
        rendered_s += sum(len(times_s) for times_s, _ in recording.blocks()) * RADAR.frame_period_s
    common.report("simulation, full scenes", f"{rendered_s / (time.perf_counter() - start_s):.0f}x real time", "200x")


def command(*words):
    """Seconds, and the peak of memory besides mapped files in MB. That is read from /proc, so it needs Linux."""
    start_s, peak_mb = time.perf_counter(), 0
    quiet = subprocess.DEVNULL
    with subprocess.Popen([sys.executable, "-m", "radargest", *words], stdout=quiet, stderr=quiet) as process:
        while process.poll() is None:
            lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            peak_mb = max([peak_mb] + [int(line.split()[1]) / 1024 for line in lines if line.startswith("RssAnon")])
            time.sleep(0.005)
    if process.returncode:
        sys.exit(f"radargest {' '.join(map(str, words))} failed")
    return time.perf_counter() - start_s, peak_mb


def commands():
    minute = radargest.simulate(DEFAULT_GESTURES * 4, seed=2, duration_s=60).recording.samples[:1997]
    with tempfile.TemporaryDirectory() as folder:
        short, long = Path(folder, "short.npy"), Path(folder, "hour.npy")
        np.save(short, minute[:100])
        np.lib.format.open_memmap(long, "w+", minute.dtype, (60 * 1997, *RADAR.shape)).reshape(60, *minute.shape)[:] = (
            minute
        )
        command("detect", short)
        common.report("radargest --help", f"{command('--help')[0]:.2f} s")
        common.report("radargest detect, 3 s of frames", f"{command('detect', short)[0]:.2f} s")
        time_s, peak_mb = command("detect", long)
        common.report(
            "radargest detect, an hour", f"{time_s:.1f} s, {3600 / time_s:.0f}x real time, {peak_mb:.0f} MB", "250 MB"
        )


if __name__ == "__main__":
    race()
    simulation()
    commands()
