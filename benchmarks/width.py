"""Speed at shapes and sizes that nothing was tuned for: the encoder beside its peers, then each command."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import common
import numpy as np
import speed

import radargest
from radargest.formats import write_points
from radargest.formats.settings import write_radar
from radargest.recording import PointRecording

SHAPES = [((1, 16, 32), False), ((3, 32, 64), False), ((3, 64, 128), False), ((12, 128, 256), True)]
FRAMES = 1000
"""Of the usual recording. The largest shape gets a tenth, which is still 300 MB."""


def radar_of(shape, complex_samples):
    base = radargest.PRESETS["infineon-gesture"]
    rx, chirps, samples = shape
    half_m = base.wavelength_m / 2
    antennas = base.antennas_m if rx == 3 else tuple((half_m * (n % 8), half_m * (n // 8)) for n in range(rx))
    changes = {"chirps": chirps, "samples": samples, "chirp_period_s": 0.0096 / chirps}
    return replace(base, antennas_m=antennas, complex_samples=complex_samples, **changes)


def frames_of(radar, count):
    noise = np.random.default_rng(0).normal(0, 2, (8, *radar.shape, 2)).astype(np.float32)
    return np.resize(
        noise.view(np.complex64)[..., 0] if radar.complex_samples else noise[..., 0], (count, *radar.shape)
    )


def timed(run, *arguments):
    start_s = time.perf_counter()
    run(*arguments)
    return time.perf_counter() - start_s


def encoders():
    for shape, complex_samples in SHAPES:
        radar = radar_of(shape, complex_samples)
        runners = speed.runners(radar)
        frames = frames_of(radar, max(2, 500_000 // np.prod(shape)))
        us = speed.interleaved(runners, list(frames), 15)
        peer = min(("OpenRadar", "xwr"), key=us.get)
        measured = f"{us['encoder']:.1f} us, {us[peer] / us['encoder']:.1f}x {peer}; push {us['push']:.1f} us"
        common.report(f"encoder at {list(shape)}{' complex' * complex_samples}", measured, "2x")


def commands(path, folder):
    """Seconds for each way to use a file."""
    times_s = {"read + detect": timed(lambda: radargest.detect(radargest.read(path)))}
    for words in ["info"], ["detect"], ["plot", "--out", folder / "plot.png"]:
        times_s[words[0]] = speed.command(*words, path)[0]
    return times_s


def both_sizes(title, write, path, folder, frames):
    for count in 10, frames, 10 * frames:  # the first only compiles
        write(count)
        times_s = commands(path, folder)
        if count >= frames:
            common.report(f"{title}, {count:,} frames", ", ".join(f"{k} {v:.2f} s" for k, v in times_s.items()))


def files(folder):
    for shape, complex_samples in SHAPES:
        radar, path = radar_of(shape, complex_samples), folder / "raw.npy"
        write_radar(path.with_suffix(".json"), radar)

        def write_raw(count, radar=radar, path=path):
            np.save(path, frames_of(radar, count))

        both_sizes(f"raw {list(shape)}", write_raw, path, folder, FRAMES // 20 if complex_samples else FRAMES)
    for points in 1, 200:
        path = folder / "points.csv"

        def write_cloud(count, points=points, path=path):
            cloud = np.random.default_rng(0).uniform([-1, 0.1, -1, -2, 5], [1, 2, 1, 2, 40], (count * points, 5))
            times_s, offsets = np.arange(count) * 0.05, np.arange(count + 1) * points
            radar = radargest.PointRadar(frame_period_s=0.05)
            path.unlink(missing_ok=True)
            write_points(path, PointRecording(radar, times_s, offsets, cloud.astype(np.float32)))

        both_sizes(f"{points} points", write_cloud, path, folder, FRAMES)
    common.report("point CSV", f"{10 * FRAMES * 200 / timed(radargest.read, path) / 1e6:.1f} M rows/s", "1")

    (many := folder / "many").mkdir()
    for number in range(40):
        np.save(many / f"{number}.npy", frames_of(radargest.PRESETS["infineon-gesture"], 2000).astype(np.uint16))
    common.report("detect, a folder of 40 minutes in 40 files", f"{speed.command('detect', many)[0]:.2f} s")


def datasets(folder):
    for people in 2, 20:
        data, model = folder / f"people{people}", folder / f"{people}.rgm"
        lines = [
            ["simulate", data, "--people", people, "--repeats", 2],
            ["evaluate", data],
            ["train", data, "--updates", 80, "--out", model],
            ["teach", data, "--updates", 80, "--out", model],
            ["export", model, "--out", folder / "plain.onnx"],
        ]
        times = (f"{line[0]} {speed.command(*map(str, line))[0]:.1f} s" for line in lines)
        common.report(f"{24 * people} gestures", ", ".join(times))


if __name__ == "__main__":
    encoders()
    with tempfile.TemporaryDirectory() as name:
        files(Path(name))
        datasets(Path(name))
