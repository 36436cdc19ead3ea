"""Reflectors to ADC samples, through an imperfect radar."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radargest.dsp.jit import allocating_kernel, kernel
from radargest.points import Floats, Ints
from radargest.radar import Radar
from radargest.simulation.body import PALM_REFLECTORS, Mover, join
from radargest.simulation.motion import STEP_S, length, log_uniform

FULL_SCALE = 4095
_NOISE_TABLE = 2**17
_FAINT = 0.03
"""An echo below this share of a sample's noise is lost in it, even after the transforms."""


class Echo:
    """One board in one room. Slicing it renders frames `[frame, rx, chirp, sample]`, the same each time.

    Real samples are uint16 codes, complex ones complex64. `axes` are the sensor's as `people.facing_axes` gives them.
    The first mover's first reflectors also echo by way of the board and of a nearby surface.
    """

    def __init__(
        self, radar: Radar, times_s: Floats, movers: Sequence[Mover], axes: Floats, rng: np.random.Generator
    ) -> None:
        self._radar, self._times_s, self._movers = radar, times_s, movers
        self._to_sensor = (axes * [[-1], [1], [1]]).T.astype(np.float32)  # to x, z, y
        rx, chirps, samples = radar.shape
        self._width = width = samples * (1 + radar.complex_samples)

        self._gain = log_uniform(rng, 0.5, 5)
        self._noise_rms = 2 * log_uniform(rng, 0.7, 1.5)
        self._beam = np.array([log_uniform(rng, 0.4, 2), log_uniform(rng, 0.5, 3)], np.float32)
        self._high_pass_m = log_uniform(rng, 0.04, 0.2)
        self._range_bias_m = rng.uniform(-0.01, 0.04)
        self._bounce = log_uniform(rng, 3e-4, 3e-3)
        self._wall = np.array([[0, 0, -1], [1, 0, 0], [-1, 0, 0]], np.float32)[rng.choice(3, p=(0.6, 0.2, 0.2))]
        self._wall_m, self._wall_gain = rng.uniform(0.1, 0.7), rng.uniform(0, 0.35)

        # Coupling between close antennas acts as an error in their positions and phases. The second is the worst.
        antennas_m = np.array(radar.antennas_m) @ np.array(radar.mounting.matrix).T
        antennas_m = antennas_m * rng.uniform(0.85, 1.25, 2) + rng.normal(0, 0.025 * radar.wavelength_m, (rx, 2))
        self._steering = (-2 * np.pi / radar.wavelength_m * antennas_m).astype(np.float32)
        self._antenna_gain = (rng.uniform(0.82, 1.18, rx) * (radar.antenna_signs or 1)).astype(np.float32)
        self._antenna_phase = rng.normal(0, 0.2, rx).astype(np.float32)
        self._antenna_phase[1:2] += rng.uniform(-1.4, 0.3) if rx == 3 else 0
        self._glint = rng.uniform(0.05, 0.35)
        self._warp = rng.normal(0, 14, (3, 2)).astype(np.float32)
        self._near_error = rng.uniform(0, 0.6)
        self._speckle_seed = rng.integers(2**32)

        self._static = self._static_signal(rng)
        white = rng.standard_normal(_NOISE_TABLE + rx * chirps * width + 2, np.float32)
        self._noise = white[2:] + np.float32(rng.uniform(0, 0.3)) * white[2 - width // samples :][: len(white) - 2]
        self._noise *= self._noise_rms
        self._noise_starts = rng.integers(_NOISE_TABLE, size=(len(times_s), 2))
        self._dc_jitter = rng.uniform(0, 0.4) * (64 / samples) ** 0.5

    def _static_signal(self, rng: np.random.Generator) -> Floats:
        """`[rx, sample]`, I and Q in turn where complex: DC, the transmitter's leakage, and furniture."""
        radar, rx = self._radar, len(self._steering)
        bins = np.r_[rng.uniform(0.6, 1.2), rng.uniform(2, max(3, radar.max_range_m / radar.range_bin_m), 6)]
        levels = np.r_[rng.uniform(150, 500), rng.uniform(5, 60, 6) / bins[1:] ** 0.8]
        phases = (
            rng.uniform(0, 2 * np.pi, (rx, 7, 1)) + 2 * np.pi * np.outer(bins, np.arange(radar.samples)) / radar.samples
        )
        signal = (levels[:, None] * np.exp(1j * phases)).sum(axis=1).astype(np.complex64)
        tones: Floats = signal.view(np.float32) if radar.complex_samples else signal.real
        return tones + rng.uniform(950, 2100, (rx, 1)).astype(np.float32)

    def __getitem__(self, frames: slice, /) -> NDArray[Any]:
        times_s, starts = self._times_s[frames], self._noise_starts[frames]
        rx, chirps, _ = self._radar.shape
        out = np.empty((len(times_s), rx, chirps, self._width), np.float32)
        for first in range(0, len(times_s), 256):
            part = slice(first, first + 256)
            _render(
                *self._phasors(times_s[part]),
                np.float32(_FAINT * self._noise_rms),
                self._static,
                self._noise,
                starts[part],
                np.float32(self._dc_jitter),
                self._radar.complex_samples,
                out[part],
            )
        if self._radar.complex_samples:
            return out.view(np.complex64)
        return out.astype(np.uint16)

    def _paths(self, times_s: Floats, step_s: float) -> tuple[Floats, Floats, Floats]:
        """Every echo's range `[before | at | after, time, echo]`, sines `[time, echo, 2]` and amplitude."""
        count = len(times_s)
        instants_s = (times_s + step_s * np.array([[-1], [0], [1]])).ravel()
        position_m, amplitude = join([mover(instants_s) for mover in self._movers])
        palm_m = position_m[:, :PALM_REFLECTORS]
        image_m = palm_m + 2 * (self._wall_m - palm_m @ self._wall)[..., None] * self._wall
        position_m = np.concatenate([position_m, image_m, 2 * palm_m], axis=1, dtype=np.float32)
        range_m = length(position_m).reshape(3, count, -1)
        palm, wall, twice = (slice(*ends) for ends in ((0, 3), (-6, -3), (-3, None)))
        range_m[..., wall] = (range_m[..., wall] + range_m[..., palm]) / 2  # out directly, back by the surface

        position_m, amplitude, now_m = position_m[count : 2 * count], amplitude[count : 2 * count], range_m[1]
        direction = position_m @ self._to_sensor / length(position_m)[..., None]
        sines, ahead = direction[..., :2], direction[..., 2]
        pattern = np.exp(np.log(1.02 - sines**2) @ self._beam) * np.clip(5 * ahead + 0.3, 0, 1)
        amplitude = np.concatenate([amplitude, self._wall_gain * amplitude[:, palm], amplitude[:, palm]], axis=1)
        amplitude *= self._gain * pattern / (now_m**2 + 0.04**2)

        # A body part is not a point: its brightness and its apparent direction flicker as it moves.
        rng = np.random.default_rng(self._speckle_seed)
        ripples = rng.normal(0, 18, (3, now_m.shape[1], 3)).astype(np.float32)
        flicker = np.sin(np.einsum("tsi,ksi->kts", position_m, ripples, optimize=True))
        amplitude *= np.exp(0.6 * flicker[0])
        sines = sines + np.moveaxis(flicker[1:], 0, -1) * (self._glint * 0.06 / (now_m + 0.03))[..., None]
        # Very near, the antennas no longer see the same side of a hand, and its whole direction is off.
        sines += np.sin(position_m @ self._warp) * (self._near_error / (1 + (now_m / 0.15) ** 3))[..., None]
        amplitude[:, twice] = amplitude[:, palm] * np.minimum(self._bounce * amplitude[:, palm] / self._gain, 0.25)

        edge = np.minimum(now_m / self._radar.max_range_m, 2) ** 2
        amplitude *= now_m / np.sqrt(now_m**2 + self._high_pass_m**2) / (1 + edge**8) * (edge < 1.5)  # the IF filters
        return range_m, sines, amplitude

    def _phasors(self, times_s: Floats) -> tuple[Floats, Floats, Floats]:
        """Amplitudes `[time, echo]`, their gains `[rx]`, and cosines and sines `[2, rx + 4, time, echo]` of phases.

        The phases are each antenna's at the first chirp; then the step from chirp to chirp and its growth; then the
        first sample's and the step from sample to sample.
        """
        radar = self._radar
        half = (radar.chirps - 1) / 2
        step_s = STEP_S * max(1, round(half * radar.chirp_period_s * 0.7 / STEP_S))
        (before_m, now_m, after_m), sines, amplitude = self._paths(times_s, step_s)
        per_m, chirp = 4 * np.pi / radar.wavelength_m, radar.chirp_period_s / step_s
        speed = (after_m - before_m) * (per_m * chirp / 2)
        growth = (after_m - 2 * now_m + before_m) * (per_m * chirp**2)
        first = per_m * now_m - half * speed + half**2 / 2 * growth
        antennas = first + np.moveaxis(sines @ self._steering.T + self._antenna_phase, -1, 0)
        if radar.antenna_delays_s:
            antennas += np.multiply.outer(radar.antenna_delays_s, speed) / radar.chirp_period_s
        beat = (now_m + self._range_bias_m) * (2 * np.pi / (radar.range_bin_m * radar.samples))
        steps = [speed + (0.5 - half) * growth, growth, -beat * (radar.samples / 2), beat]
        phases = np.concatenate([antennas, steps], dtype=np.float32)
        return amplitude.astype(np.float32), self._antenna_gain, np.array([np.cos(phases), np.sin(phases)])


@allocating_kernel
def _render(
    amplitude: Floats,
    gain: Floats,
    phasors: Floats,
    faint: np.float32,
    static: Floats,
    noise: Floats,
    noise_starts: Ints,
    dc_jitter: np.float32,
    is_complex: bool,
    out: Floats,
) -> None:
    """Each echo is a product of a slow-time and a fast-time factor, so a frame is one matrix product."""
    _, antennas, chirps, width = out.shape
    for f in range(len(out)):
        heard = np.nonzero(amplitude[f] > faint)[0]
        n = len(heard) // 8 * 8 + 8
        z = np.zeros((antennas + 4, 2 * n), np.float32)
        for k in range(antennas + 4):
            for i, echo in enumerate(heard):
                scale = amplitude[f, echo] * gain[k] if k < antennas else np.float32(1)
                z[k, i], z[k, n + i] = scale * phasors[0, k, f, echo], scale * phasors[1, k, f, echo]
        step, growth, sample, beat = z[antennas], z[antennas + 1], z[antennas + 2], z[antennas + 3]

        slow = np.empty((antennas * chirps, 2 * n), np.float32)
        fast = np.empty((width, 2 * n), np.float32)
        for c in range(chirps):
            for rx in range(antennas):
                for i in range(2 * n):
                    slow[rx * chirps + c, i] = z[rx, i]
                _turn(z[rx], step)
            _turn(step, growth)
        for s in range(0, width, 1 + is_complex):
            for i in range(n):
                fast[s, i], fast[s, n + i] = sample[i], -sample[n + i]
            if is_complex:
                for i in range(n):
                    fast[s + 1, i], fast[s + 1, n + i] = sample[n + i], sample[i]
            _turn(sample, beat)
        signal = np.dot(slow, fast.T)

        for row in range(antennas * chirps):
            rx, first = row // chirps, np.uint64(noise_starts[f, 0] + row * width)
            offset = dc_jitter * noise[noise_starts[f, 1] + row]
            for s in range(np.uint64(width)):
                value = np.rint(signal[row, s] + static[rx, s] + noise[first + s] + offset)
                out[f, rx, row - rx * chirps, s] = min(max(value, np.float32(0)), np.float32(FULL_SCALE))


@kernel
def _turn(z: Floats, by: Floats) -> None:
    """Multiply in place. Each array holds its real parts, then its imaginary parts."""
    n = np.uint64(len(z) // 2)
    for i in range(n):
        z[i], z[n + i] = z[i] * by[i] - z[n + i] * by[n + i], z[i] * by[n + i] + z[n + i] * by[i]
