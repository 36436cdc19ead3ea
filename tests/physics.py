"""Signals written straight from the radar equations, independent of the simulator."""

import numpy as np


def target(radar, range_m, velocity_m_s, sin_azimuth=0.0, sin_elevation=0.0, amplitude=50.0):
    """One frame of a point target. The phase grows with the path, so it is larger at the farther antenna."""
    x_m, z_m = np.array(radar.antennas_m).T[:, :, None, None]
    chirp, sample = np.arange(radar.chirps)[:, None], np.arange(radar.samples)
    path_m = 2 * (range_m + velocity_m_s * chirp * radar.chirp_period_s) - x_m * sin_azimuth - z_m * sin_elevation
    beat = 2 * radar.bandwidth_hz * range_m / 299_792_458 * sample / radar.samples
    signal = amplitude * np.exp(2j * np.pi * (beat + path_m / radar.wavelength_m))
    return signal if radar.complex_samples else signal.real


def noise(radar, frames=(), seed=0, rms=2.0):
    rng, shape = np.random.default_rng(seed), (*frames, *radar.shape)
    return rng.normal(0, rms, shape) + (1j * rng.normal(0, rms, shape) if radar.complex_samples else 0)


def shift_phase(samples, antenna, phase_rad):
    """Real samples with a phase added to one antenna's every tone."""
    shifted = np.array(samples, float)
    spectrum = np.fft.rfft(shifted[..., antenna, :, :])
    spectrum[..., 1:] *= np.exp(1j * phase_rad)
    shifted[..., antenna, :, :] = np.fft.irfft(spectrum, samples.shape[-1])
    return shifted
