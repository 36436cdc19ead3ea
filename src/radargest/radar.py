"""What a radar is: waveform, timing, antennas and mounting. Every axis follows from these.

Axes, looking out from the sensor: +x right, +y ahead, +z up. Positive velocity is receding.
"""

import itertools
import math
from dataclasses import dataclass, field

from radargest.errors import RadargestError

LIGHT_SPEED_M_S = 299_792_458.0
MAX_FRAME_VALUES = 2**22
MAX_ANTENNAS = 256

Position = tuple[float, float]


@dataclass(frozen=True)
class Mounting:
    """How the board is turned from upright, in degrees clockwise as the performer sees it.

    `mirror` then swaps left and right, for data whose x axis points the other way. `boresight` holds the angle offsets:
    the sines along the board's own x and z that it measures for a hand straight ahead.

    >>> Mounting(rotate_deg=180).matrix
    ((-1, 0), (0, -1))
    """

    rotate_deg: int = 0
    mirror: bool = False
    boresight: Position = (0.0, 0.0)

    def __post_init__(self) -> None:
        if self.rotate_deg % 90:
            raise RadargestError(f"cannot rotate by {self.rotate_deg} degrees; give the nearest of 0, 90, 180 and 270")
        if not all(abs(sine) <= 1 for sine in self.boresight):
            raise RadargestError(f"boresight is {list(self.boresight)}; give two sines, each from -1 to 1")

    @property
    def matrix(self) -> tuple[Position, Position]:
        """Takes the board's own (x, z) to upright (x, z)."""
        cos, sin = ((1, 0), (0, 1), (-1, 0), (0, -1))[int(self.rotate_deg) // 90 % 4]
        flip = -1 if self.mirror else 1
        return (flip * cos, -flip * sin), (sin, cos)

    def changed(self, rotate_deg: int | None, mirror: bool | None) -> "Mounting":
        """None keeps what it has."""
        return Mounting(
            self.rotate_deg if rotate_deg is None else rotate_deg,
            self.mirror if mirror is None else mirror,
            self.boresight,
        )

    def upright(self, along_x: bool, along_z: bool) -> tuple[bool, bool]:
        """Whether azimuth and elevation are seen, given which of the board's own axes it resolves."""
        return (along_z, along_x) if self.rotate_deg % 180 else (along_x, along_z)


@dataclass(frozen=True)
class Baseline:
    """The antenna pairs `(a, b)` that share one offset, position a - position b."""

    offset_m: Position
    pairs: tuple[tuple[int, int], ...]


BGT60_ANTENNAS_M = ((0.0025, 0.0), (0.0, -0.0025), (0.0, 0.0))
"""RX1, RX2 and RX3 of a BGT60TR13C mounted as in Infineon's dataset, looking out from the sensor::

    RX3 -- RX1
     |
    RX2
"""


@dataclass(frozen=True, kw_only=True)
class Radar:
    """An FMCW radar that gives raw frames `[rx, chirp, sample]`.

    `bandwidth_hz` is the part of the sweep that is sampled. `antennas_m` holds each receive channel's (x, z).

    Where transmitters take turns, a channel is a pair of transmitter and receiver, and `antenna_delays_s` says how long
    after the first channel's chirp each has its own. `antenna_signs` is -1 for an antenna fed from the opposite side.
    Either may be empty.

    >>> round(PRESETS["infineon-gesture"].range_bin_m, 4)
    0.0411
    """

    center_frequency_hz: float
    bandwidth_hz: float
    samples: int
    chirps: int
    chirp_period_s: float
    frame_period_s: float
    antennas_m: tuple[Position, ...] = BGT60_ANTENNAS_M
    complex_samples: bool = False
    mounting: Mounting = field(default_factory=Mounting)
    antenna_delays_s: tuple[float, ...] = ()
    antenna_signs: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        _require_positive(
            self, "center_frequency_hz", "bandwidth_hz", "samples", "chirps", "chirp_period_s", "frame_period_s"
        )
        object.__setattr__(self, "antennas_m", tuple((float(x), float(z)) for x, z in self.antennas_m))
        if not 0 < len(self.antennas_m) <= MAX_ANTENNAS or not math.isfinite(sum(map(sum, self.antennas_m))):
            raise RadargestError(f"antennas_m needs a finite (x, z) for each of 1 to {MAX_ANTENNAS} antennas")
        for name in "antenna_delays_s", "antenna_signs":
            object.__setattr__(self, name, values := tuple(getattr(self, name)))
            if len(values) not in (0, len(self.antennas_m)):
                raise RadargestError(f"{name} has {len(values)} values for {len(self.antennas_m)} antennas")
        if not all(0 <= delay_s < self.chirp_period_s for delay_s in self.antenna_delays_s):
            raise RadargestError("antenna_delays_s must be from 0 to under chirp_period_s")
        if not set(self.antenna_signs) <= {1, -1}:
            raise RadargestError("antenna_signs must each be 1 or -1")
        if math.prod(self.shape) > MAX_FRAME_VALUES:
            raise RadargestError(f"a frame of {list(self.shape)} is past the limit of {MAX_FRAME_VALUES:,} samples")

    @property
    def shape(self) -> tuple[int, int, int]:
        """Of one frame: `[rx, chirps, samples]`."""
        return len(self.antennas_m), self.chirps, self.samples

    @property
    def wavelength_m(self) -> float:
        return LIGHT_SPEED_M_S / self.center_frequency_hz

    @property
    def range_bin_m(self) -> float:
        return LIGHT_SPEED_M_S / (2 * self.bandwidth_hz)

    @property
    def max_range_m(self) -> float:
        return self.range_bin_m * self.samples / (1 if self.complex_samples else 2)

    @property
    def max_speed_m_s(self) -> float:
        """Faster motion aliases."""
        return self.wavelength_m / (4 * self.chirp_period_s)

    @property
    def velocity_bin_m_s(self) -> float:
        return 2 * self.max_speed_m_s / self.chirps

    @property
    def baselines(self) -> tuple[Baseline, ...]:
        """The shortest offset between antennas and the shortest across it: none, one or two.

        Short baselines give the least ambiguous angles, and summing all their pairs uses the whole array.
        """
        pairs: dict[Position, list[tuple[int, int]]] = {}
        for (a, (xa, za)), (b, (xb, zb)) in itertools.permutations(enumerate(self.antennas_m), 2):
            offset_m = (round(xa - xb, 6), round(za - zb, 6))
            if offset_m > (0, 0):
                pairs.setdefault(offset_m, []).append((a, b))
        offsets = sorted(pairs, key=lambda offset: math.hypot(*offset))
        bearings = [math.atan2(z, x) for x, z in offsets]
        across = [o for o, bearing in zip(offsets, bearings, strict=True) if abs(math.sin(bearing - bearings[0])) > 0.3]
        return tuple(Baseline(offset, tuple(pairs[offset])) for offset in offsets[:1] + across[:1])

    @property
    def sees(self) -> tuple[bool, bool]:
        """Whether it measures azimuth, and elevation. A single slanted row of antennas cannot tell them apart."""
        offsets = [baseline.offset_m for baseline in self.baselines]
        if len(offsets) != 1:
            return bool(offsets), bool(offsets)
        x, z = map(abs, offsets[0])
        return self.mounting.upright(z < 0.2 * x, x < 0.2 * z)


@dataclass(frozen=True, kw_only=True)
class PointRadar:
    """A radar that finds its own points and gives a cloud `[point, 5]` each frame.

    `has_x` and `has_z` say which of the board's own axes it resolves.

    >>> PointRadar(frame_period_s=0.1, has_z=False).sees
    (True, False)
    """

    frame_period_s: float
    has_x: bool = True
    has_z: bool = True
    mounting: Mounting = field(default_factory=Mounting)

    def __post_init__(self) -> None:
        _require_positive(self, "frame_period_s")

    @property
    def sees(self) -> tuple[bool, bool]:
        """Whether it measures azimuth, and elevation."""
        return self.mounting.upright(self.has_x, self.has_z)


def _require_positive(settings: object, *names: str) -> None:
    for name in names:
        if not 0 < (value := getattr(settings, name)) < math.inf:
            raise RadargestError(f"{name} must be a positive number, not {value}")


def bgt60_bandwidth_hz(sweep_hz: float, samples: int, sample_rate_hz: float) -> float:
    """The sampled part of a BGT60's sweep: its ADC starts 3.1 us into the ramp."""
    sampling_s = samples / sample_rate_hz
    return sweep_hz * sampling_s / (sampling_s + 3.1e-6)


PRESETS = {
    "infineon-gesture": Radar(
        center_frequency_hz=60.5e9,
        bandwidth_hz=bgt60_bandwidth_hz(4e9, 64, 2e6),
        samples=64,
        chirps=32,
        chirp_period_s=299.787e-6,
        frame_period_s=0.0300446,
    ),
    "sun2020": Radar(
        center_frequency_hz=60e9,
        bandwidth_hz=5e9,
        samples=32,
        chirps=32,
        chirp_period_s=432e-6,
        frame_period_s=0.034,
        complex_samples=True,
    ),
    "stadelmayer2021": Radar(
        center_frequency_hz=60.5e9,
        bandwidth_hz=bgt60_bandwidth_hz(5e9, 64, 2e6),
        samples=64,
        chirps=32,
        chirp_period_s=390e-6,
        frame_period_s=1 / 30,
    ),
    "dreamhat": Radar(
        center_frequency_hz=59e9,
        bandwidth_hz=bgt60_bandwidth_hz(2e9, 128, 2e6),
        samples=128,
        chirps=64,
        chirp_period_s=1e-3,
        frame_period_s=0.1,
    ),
}
"""Settings by name, such as `PRESETS["dreamhat"]`."""
