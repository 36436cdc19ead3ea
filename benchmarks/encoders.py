"""The papers' front ends on one thread, beside OpenRadar's (`make peers` installs it). Ratios of processor time."""

import sys
import time

import common
import numpy as np
from speed import RADAR, openradar

import radargest
from radargest.dsp.pictures import BEAM_SINES, BINS, SpectrogramEncoder
from radargest.dsp.series import SeriesEncoder
from radargest.simulation.gestures import DEFAULT_GESTURES


def openradar_spectrograms():
    """Both marginals, and a beam along each baseline at the strongest cell."""
    from mmwave import dsp

    steering = np.exp(-1j * np.pi * np.outer(BEAM_SINES, np.arange(2))).astype(np.complex64)

    def front_end(frame):
        cube = dsp.range_processing(frame.transpose(1, 0, 2), window_type_1d=dsp.utils.Window.HANNING)
        power, spectrum = dsp.doppler_processing(
            cube[..., :32], 1, clutter_removal_enabled=True, interleaved=False, window_type_2d=dsp.utils.Window.HANNING
        )
        cell, doppler = np.unravel_index(power.argmax(), power.shape)
        beams = dsp.aoa_bartlett(steering, spectrum[cell, :, doppler][[[0, 1], [2, 2]]], axis=0)
        return power.sum(axis=1), power.sum(axis=0), beams

    return front_end


def require_agreement(peer, spectrograms, series):
    chirp, sample = np.arange(32)[:, None], np.arange(64)
    tone = 100 * np.cos(2 * np.pi * (12 * sample / 64 + 4 * chirp / 32))
    frame = (2000 + tone + np.random.default_rng(0).normal(0, 2, RADAR.shape)).astype(np.float32)
    found = [
        [int(marginal.argmax()) for marginal in peer(frame)[:2]],
        (spectrograms(frame)[:2].argmax(axis=1) - [0, BINS // 2]).tolist(),
        round(float(series(frame)[0].mean()) / RADAR.velocity_bin_m_s),
    ]
    if found != [[12, 4], [12, 4], 4]:
        sys.exit(f"a target in cell (12, 4) is found at {found}")


def race():
    peer, spectrograms, series = openradar_spectrograms(), SpectrogramEncoder(RADAR), SeriesEncoder(RADAR)
    require_agreement(peer, spectrograms, series)
    session = radargest.simulate(DEFAULT_GESTURES * 4, seed=1)
    in_view = [any(start_s <= t <= end_s for _, start_s, end_s in session.labels) for t in session.recording.times_s]
    frames = list(session.recording.samples[:][in_view].astype(np.float32))
    runners = {"front end": openradar(RADAR)[0], "equivalent": peer, "series": series, "spectrogram": spectrograms}
    times_s = {name: [] for name in runners}
    for _ in range(41):  # interleaved, so that a busy moment slows all alike
        for name, run in runners.items():
            start_s = time.thread_time()
            for frame in frames:
                run(frame)
            times_s[name].append(time.thread_time() - start_s)
    for name, rival, target in ("series", "front end", "30x"), ("spectrogram", "equivalent", "2x"):
        ratio = np.median(np.divide(times_s[rival], times_s[name]))
        us = 1e6 * np.median(times_s[name]) / len(frames)
        common.report(f"the {name} encoder, a frame a call", f"{us:.1f} us, {ratio:.1f}x OpenRadar's {rival}", target)


if __name__ == "__main__":
    race()
