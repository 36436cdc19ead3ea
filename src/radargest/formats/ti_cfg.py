"""TI's `.cfg`: the commands that set up the mmWave SDK's demo, one a line, with `%` before comments."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from radargest.errors import RadargestError
from radargest.radar import LIGHT_SPEED_M_S, MAX_FRAME_VALUES

_COMMENT = re.compile(r"%|#|//")
_REMARK = re.compile(r"\W*(board|platform)\s*[:=]\s*(\S.*)", re.IGNORECASE)
_MAX_CHIRP_INDEX = 511


@dataclass(frozen=True, kw_only=True)
class Chirps:
    """A frame of SDK 1 to 3: `loops` times a chirp for each of `tx_masks`, in that order."""

    start_frequency_hz: float
    slope_hz_s: float
    adc_start_s: float
    chirp_time_s: float
    samples: int
    sample_rate_hz: float
    loops: int
    tx_masks: tuple[int, ...]
    uniform: bool
    """Whether the chirps differ in nothing but their transmitter."""

    @property
    def loop_period_s(self) -> float:
        return len(self.tx_masks) * self.chirp_time_s

    @property
    def bandwidth_hz(self) -> float:
        """The part of the sweep that is sampled."""
        return self.slope_hz_s * self.samples / self.sample_rate_hz

    @property
    def center_frequency_hz(self) -> float:
        return self.start_frequency_hz + self.slope_hz_s * self.adc_start_s + self.bandwidth_hz / 2

    @property
    def doppler_bins(self) -> int:
        return 1 << (self.loops - 1).bit_length()


class Line(NamedTuple):
    number: int
    name: str
    arguments: tuple[str, ...]

    def values(self, count: int = 0) -> list[float]:
        """Its arguments, of which there must be `count` or more."""
        if len(self.arguments) < count:
            raise self.fault(f"has {len(self.arguments)} arguments and needs {count}")
        try:
            values = [float(int(word, 16) if word[:2].lower() == "0x" else word) for word in self.arguments]
            if all(abs(value) < 2**32 for value in values):
                return values
        except (ValueError, OverflowError):
            pass
        raise self.fault("takes only numbers such as 57.14, with spaces between")

    def whole(self, what: str, value: float, least: int, most: int) -> int:
        if not (value.is_integer() and least <= value <= most):
            raise self.fault(f"has {value:g} for {what}, which must be a whole number from {least} to {most:,}")
        return int(value)

    def positive(self, what: str, value: float) -> float:
        if value < 1e-3:
            raise self.fault(f"has {value:g} for {what}, which must be above 0")
        return value

    def fault(self, cause: str) -> RadargestError:
        return RadargestError(f"line {self.number}: {self.name} {cause}; mend it, or export the .cfg again")


@dataclass(frozen=True, kw_only=True)
class TiConfig:
    """What a `.cfg` sets. `chirps` is None for the xWRL6432's command set, whose points need none of it."""

    frame_period_s: float
    frames: int
    """How many the sensor takes before it stops; 0 is endless."""
    chirps: Chirps | None
    lines: tuple[Line, ...] = field(repr=False)
    board: str = ""
    """From a comment such as `% Board: IWR6843ISK-ODS`."""
    platform: str = ""
    """From the comment that TI's visualiser writes, such as `% Platform:xWR68xx_AOP`."""

    @property
    def commands(self) -> tuple[str, ...]:
        """The lines to send, in order, with no comments or line ends."""
        return tuple(" ".join((line.name, *line.arguments)) for line in self.lines)

    @property
    def low_power(self) -> bool:
        """Whether it is for an xWRL6432, where commands and data share one port."""
        return self.chirps is None

    @property
    def tx_order(self) -> tuple[int, ...]:
        """The transmitter mask of each chirp in a loop, such as (1, 4, 2)."""
        return self.chirps.tx_masks if self.chirps else ()

    @property
    def doppler_step_m_s(self) -> float | None:
        """What one Doppler index of an SDK 1 or 2 point is worth."""
        if (chirps := self.chirps) is None:
            return None
        return LIGHT_SPEED_M_S / (2 * chirps.start_frequency_hz * chirps.loop_period_s * chirps.doppler_bins)

    def find(self, name: str) -> Line | None:
        """The command's last line, which is the one that counts."""
        return next(reversed(_named(self.lines, name)), None)

    def require(self, name: str) -> Line:
        return _last(self.lines, name)


def parse_cfg(text: str) -> TiConfig:
    """Commands that it does not know are kept, to be sent as they are.

    >>> parse_cfg("chirpComnCfg 8 0 0 256 4 28 0\\nframeCfg 2 0 200 64 50 0 % 20 frames/s").frame_period_s
    0.05
    """
    lines, remarks = [], {}
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        command, *comment = _COMMENT.split(line, maxsplit=1)
        if comment and (remark := _REMARK.match(comment[0][:200])):
            remarks[remark[1].lower()] = remark[2].strip()
        if words := command.split():
            if not all(word.isascii() and word.isprintable() for word in words):
                raise RadargestError(f"line {number} is no command, as it is not plain ASCII; put % before a comment")
            lines.append(Line(number, words[0], tuple(words[1:])))

    if any(line.values(1)[0] != 1 for line in _named(lines, "dfeDataOutputMode")[-1:]):
        raise RadargestError("sets sub-frames or a continuous wave; use ordinary frames, with dfeDataOutputMode 1")
    frame = _last(lines, "frameCfg")
    low_power = bool(_named(lines, "chirpComnCfg"))
    values = frame.values(6 if low_power else 7)
    if len(values) > 7:
        raise frame.fault(f"has {len(values)} arguments, as for an AWR2944, which is not supported")
    return TiConfig(
        frame_period_s=frame.positive("the period", values[4]) / 1000,
        frames=frame.whole("the frames", values[5 if low_power else 3], 0, 2**32),
        chirps=None if low_power else _chirps(lines, frame),
        lines=tuple(lines),
        board=remarks.get("board", ""),
        platform=remarks.get("platform", ""),
    )


def _named(lines: Sequence[Line], name: str) -> list[Line]:
    return [line for line in lines if line.name.lower() == name.lower()]


def _last(lines: Sequence[Line], name: str) -> Line:
    if found := _named(lines, name):
        return found[-1]
    raise RadargestError(f"has no {name} line; give the whole .cfg of TI's mmWave demo")


def _chirps(lines: list[Line], frame: Line) -> Chirps:
    first, last, loops = frame.values()[:3]
    first = frame.whole("the first chirp", first, 0, _MAX_CHIRP_INDEX)
    last = frame.whole("the last chirp", last, first, _MAX_CHIRP_INDEX)
    defined = [(line, line.values(8)) for line in reversed(_named(lines, "chirpCfg"))]
    slots = []
    for index in range(first, last + 1):
        slot = next(((line, values) for line, values in defined if values[0] <= index <= values[1]), None)
        if slot is None:
            raise frame.fault(f"uses chirp {index}, which no chirpCfg line defines")
        slots.append(slot)

    _last(lines, "profileCfg")
    chirp, (_, _, profile_id, *_) = slots[0]
    profile = {line.values(14)[0]: line for line in _named(lines, "profileCfg")}.get(profile_id)
    if profile is None:
        raise chirp.fault(f"uses profile {profile_id:g}, which no profileCfg line defines")
    _, start_ghz, idle_us, adc_start_us, ramp_end_us, _, _, slope_mhz_us, _, samples, rate_ksps, *_ = profile.values()
    return Chirps(
        start_frequency_hz=profile.positive("the start frequency", start_ghz) * 1e9,
        slope_hz_s=math.copysign(profile.positive("the slope", abs(slope_mhz_us)), slope_mhz_us) * 1e12,
        adc_start_s=adc_start_us * 1e-6,
        chirp_time_s=profile.positive("the idle and ramp time", idle_us + ramp_end_us) * 1e-6,
        samples=profile.whole("the samples", samples, 1, MAX_FRAME_VALUES),
        sample_rate_hz=profile.positive("the sample rate", rate_ksps) * 1e3,
        loops=frame.whole("the loops", loops, 1, MAX_FRAME_VALUES),
        tx_masks=tuple(line.whole("the TX mask", values[7], 0, 15) for line, values in slots),
        uniform=all(values[2] == profile_id and not any(values[3:7]) for _, values in slots),
    )
