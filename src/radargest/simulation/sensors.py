"""The variety of sensors: any waveform, and boards that find their own points."""

from dataclasses import replace

import numpy as np

from radargest.dsp.encoder import PointEncoder
from radargest.dsp.jit import kernel
from radargest.points import RANGE_M, SIN_AZIMUTH, SIN_ELEVATION, SNR_DB, VELOCITY_M_S, Bools, Floats, to_cloud
from radargest.radar import BGT60_ANTENNAS_M, LIGHT_SPEED_M_S, PointRadar, Radar
from radargest.recording import PointRecording, RawRecording
from radargest.simulation.motion import log_uniform


def random_radar(rng: np.random.Generator, *, reach_m: float = 0.7, fastest_hz: float = 100) -> Radar:
    """Any settings that someone might use for gestures, seeing at least as far as `reach_m`."""
    while True:
        frequency_hz = rng.choice([60.5e9, 62e9, 79e9])
        wavelength_m = LIGHT_SPEED_M_S / frequency_hz
        radar = Radar(
            center_frequency_hz=frequency_hz,
            bandwidth_hz=rng.uniform(1e9, 7e9) if rng.random() < 0.5 else rng.uniform(3e9, 5e9),
            samples=int(rng.choice([16, 32, 64, 128, 256], p=(0.2, 0.35, 0.3, 0.12, 0.03))),
            chirps=int(rng.choice([16, 32, 64, 128], p=(0.35, 0.35, 0.24, 0.06))),
            chirp_period_s=wavelength_m / 4 / log_uniform(rng, 1.1, 7),
            frame_period_s=1 / log_uniform(rng, 9, fastest_hz),
            antennas_m=tuple((x * wavelength_m / 0.005, z * wavelength_m / 0.005) for x, z in BGT60_ANTENNAS_M),
            complex_samples=rng.random() < 0.25,
        )
        if radar.max_range_m >= reach_m and radar.chirps * radar.chirp_period_s <= radar.frame_period_s:
            return radar


def as_point_sensor(
    recording: RawRecording, rng: np.random.Generator, *, has_z: bool = True, tracker: bool = False
) -> PointRecording:
    """What a board with its own detector would have sent of this scene, with one such board's faults.

    The detector is CFAR, or with `tracker` the strongest cell alone.
    """
    radar = recording.radar
    encoder = PointEncoder(radar, 1 if tracker else 48, keep_noise=tracker and rng.random() < 0.5)
    points = np.concatenate([encoder(samples) for _, samples in recording.blocks()])
    # Users set the threshold so that what they care for shows, by a wide or a narrow margin.
    threshold_db = float(np.percentile(points[:, 0, SNR_DB], 90)) - rng.uniform(12, 38)
    kept = points[..., RANGE_M] > 0
    if not tracker:
        groups = rng.choice(3, p=(0.55, 0.15, 0.3))
        _cfar(points, radar.range_bin_m, radar.velocity_bin_m_s, threshold_db, int(rng.integers(2, 5)), groups, kept)
        points, kept = _add_ghosts(points, kept, radar, rng)
    elif rng.random() < 0.5:
        kept &= points[..., SNR_DB] > threshold_db
    _blur(points, radar, rng)
    points[..., SIN_ELEVATION] *= has_z
    lost = rng.random(len(kept)) < rng.choice([0, 0, 0.03, 0.08])
    kept[lost | (np.roll(lost, 1) & (rng.random(len(kept)) < 0.5))] = False

    period_s, shown = radar.frame_period_s, np.arange(len(points))
    if period_s > 0.06 and rng.random() < 0.5:  # a logger that polls faster than the radar repeats frames
        period_s *= rng.uniform(0.45, 0.65)
        shown = (np.arange(0, len(points) - 0.01, period_s / radar.frame_period_s)).astype(int)
    return PointRecording(
        PointRadar(frame_period_s=period_s, has_z=has_z),
        recording.times_s[0] + np.arange(len(shown)) * period_s,
        np.r_[0, kept[shown].sum(axis=1).cumsum()],
        to_cloud(points[shown][kept[shown]]).astype(np.float32),
    )


@kernel
def _cfar(
    points: Floats,
    range_bin_m: float,
    velocity_bin_m_s: float,
    threshold_db: float,
    guard: int,
    groups: int,
    kept: Bools,
) -> None:
    """Cell-averaging CFAR along range, in decibels as TI's chips do it. Cells not listed count as noise.

    `groups` of 1 keeps only peaks in Doppler, and 2 only peaks in both range and Doppler.
    """
    window = 8
    for f in range(len(points)):
        frame = points[f]
        count = 0
        while count < len(frame) and kept[f, count]:
            count += 1
        for i in range(count):
            around_db = 0.0
            for j in range(count):
                ranges = abs(frame[j, RANGE_M] - frame[i, RANGE_M]) / range_bin_m
                dopplers = abs(frame[j, VELOCITY_M_S] - frame[i, VELOCITY_M_S]) / velocity_bin_m_s
                if dopplers < 0.5 and guard + 0.5 < ranges < guard + window + 0.5:
                    around_db += frame[j, SNR_DB] / (2 * window)
                if j < i and dopplers < 1.5 and ranges < groups - 0.5:
                    kept[f, i] = False
            if frame[i, SNR_DB] - around_db < threshold_db:
                kept[f, i] = False


def _add_ghosts(points: Floats, kept: Bools, radar: Radar, rng: np.random.Generator) -> tuple[Floats, Bools]:
    """Second peaks of the beamformer, echoes from walls and ceiling, false alarms, and clutter left unremoved."""
    frames = len(points)
    ghosts, seen = points[:, :8].copy(), kept[:, :8] & (rng.random((frames, 1)) < rng.uniform(0, 0.5))
    far = rng.random((frames, 1)) < 0.5
    ghosts[..., RANGE_M] += far * rng.uniform(0.2, 2.5, (frames, 1))
    ghosts[..., SIN_AZIMUTH] += rng.normal(0, 0.45, (frames, 1))
    ghosts[..., SNR_DB] -= np.where(far, rng.uniform(6, 20), rng.uniform(0, 6))

    weakest_db = float(np.percentile(points[kept][:, SNR_DB], 10)) if kept.any() else 12
    low = [0.06, -radar.max_speed_m_s, -1, -0.6, weakest_db - 2]
    strays = rng.uniform(low, [2.5, radar.max_speed_m_s, 1, 0.6, weakest_db + 6], (frames, 4, 5))
    chances = np.r_[np.full(2, rng.choice([0, 0.02, 0.2])), np.full(2, rng.choice([0, 0.9], p=(0.85, 0.15)))]
    strays[:, 2:] = strays[0, 2:] * [1, 0, 1, 1, 1] + rng.normal(0, [0.003, 0, 0.02, 0.02, 1], (frames, 2, 5))
    return (
        np.concatenate([points, ghosts, strays], axis=1, dtype=np.float32),
        np.concatenate([kept, seen, rng.random((frames, 4)) < chances], axis=1),
    )


def _blur(points: Floats, radar: Radar, rng: np.random.Generator) -> None:
    """Coarse or noisy velocities and angles, and strength on another scale or on none."""
    velocity_m_s, sines = points[..., VELOCITY_M_S], points[..., SIN_AZIMUTH : SIN_ELEVATION + 1]
    if rng.random() < 0.25:
        velocity_m_s += rng.normal(0, rng.uniform(0.03, 0.3), velocity_m_s.shape)
    if rng.random() < 0.3:
        step_m_s = rng.uniform(0.2, 0.7)
        velocity_m_s[:] = np.round(velocity_m_s / step_m_s) * step_m_s
    slowest = np.abs(velocity_m_s) < 1.1 * radar.velocity_bin_m_s  # most boards report Doppler bin 0 too
    velocity_m_s[slowest & (rng.random(slowest.shape) < rng.choice([0, 0.3, 0.45]))] = 0
    sines += rng.normal(0, rng.uniform(0, 0.06), sines.shape)
    sines[:] = np.round(sines * 32) / 32 if rng.random() < 0.6 else sines
    np.clip(sines, -1, 1, out=sines)
    points[..., SNR_DB] *= rng.choice([0, 0.5, 1, 1, 1, 1, 2]) * rng.uniform(0.85, 1.15)


def without(radar: Radar, antenna: int) -> Radar:
    """The same radar with one receiver switched off."""
    return replace(radar, antennas_m=radar.antennas_m[:antenna] + radar.antennas_m[antenna + 1 :])
