"""A BGT60TR13C's register list, as Infineon's tools export it, and the radar that it sets up."""

import re
from dataclasses import dataclass
from pathlib import Path

from radargest.errors import RadargestError
from radargest.formats.bgt60_fifo import frame_bytes
from radargest.formats.reporting import StrPath, about
from radargest.radar import BGT60_ANTENNAS_M, Radar, bgt60_bandwidth_hz

MAIN, ADC0, CHIP_ID, SFCTL, CS1_U_1, FSTAT, FIFO = 0x00, 0x01, 0x02, 0x06, 0x11, 0x5F, 0x60
CCR0, CCR1, CCR2, CCR3 = range(0x2C, 0x30)
PLL1_0, PLL1_1, PLL1_2, PLL1_3 = range(0x30, 0x34)
PLL1_7, PLL2_7 = 0x37, 0x3F

MAX_BYTES = 2**20
_CLOCK_HZ = 80e6
_EXPORT = "export the registers from Radar Fusion GUI, as text or as a C header"
_LINE = re.compile(r"(?:\S+[\s,;]+)?(?:0x)?([0-9a-f]{1,8})[\s,;]+(?:0x)?([0-9a-f]{1,8})[,;]?", re.IGNORECASE)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|//[^\n]*", re.DOTALL)


@dataclass(frozen=True)
class Registers:
    """`values` by address, in the order in which they are to be written."""

    values: dict[int, int]
    radar: Radar


def load_registers(path: StrPath) -> Registers:
    """From a file, or from a folder that holds one, as the DreamHAT's settings folders do."""
    with about(path):
        files = [Path(path)]
        if files[0].is_dir():
            files = [file for file in files[0].iterdir() if file.suffix.lower() in (".txt", ".h")]
            files = [file for file in files if "regist" in file.name.lower()] or files
            if len(files) != 1:
                raise RadargestError(f"holds {len(files)} .txt or .h files; give the register file itself")
        elif not files[0].exists() or files[0].suffix.lower() == ".json":
            raise RadargestError(f"not a register file, which is what the chip is set up from; {_EXPORT}")
    with about(files[0]):
        if files[0].stat().st_size > MAX_BYTES:
            raise RadargestError(f"is past the limit of {MAX_BYTES:,} bytes for a register file; {_EXPORT}")
        return parse_registers(files[0].read_text(encoding="utf-8-sig"))


def parse_registers(text: str) -> Registers:
    """Either lines of name, address and value, or a C array of whole SPI write words."""
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text.removeprefix("\ufeff"))
    pairs = _from_header(text) if "{" in text else _from_lines(text)
    for address, value in pairs:
        if address >= FIFO or value >> 24:
            raise RadargestError(f"a BGT60TR13C has no register {address:#x} that takes {value:#x}; {_EXPORT}")
    values = dict(pairs)
    try:
        return Registers(values, _radar(values))
    except KeyError as error:
        raise RadargestError(f"register {error.args[0]:#04x} is missing; {_EXPORT}") from None


def _from_lines(text: str) -> list[tuple[int, int]]:
    pairs = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if match := _LINE.fullmatch(line[:200]):
            pairs.append((int(match[1], 16), int(match[2], 16)))
        elif line and not line.startswith("#") and (pairs or "0x" in line.lower()):  # else a title
            raise RadargestError(f"line {number} is not a name, an address and a value; {_EXPORT}")
    return pairs


def _from_header(text: str) -> list[tuple[int, int]]:
    bodies = [part.partition("}")[0] for part in text.split("{")[1:]]
    lists = [words for body in bodies if (words := re.findall(r"\b0x([0-9a-f]{1,8})u?l*\b", body, re.IGNORECASE))]
    if len(lists) != 1:
        raise RadargestError(f"holds {len(lists)} register lists, and must hold one; {_EXPORT}")
    words = [int(word, 16) for word in lists[0]]
    if not all(word >> 24 & 1 for word in words):
        raise RadargestError(f"its list is not one of SPI write words; {_EXPORT}")
    return [(word >> 25, word & 0xFFFFFF) for word in words]


def _radar(values: dict[int, int]) -> Radar:
    def bits(address: int, high: int, low: int) -> int:
        return (values[address] >> low) % (2 << high - low)

    def signed_hz(address: int) -> float:
        return ((values[address] ^ 2**23) - 2**23) * 640e6 / 2**20

    def timer(count: int, shift: int) -> int:
        return (8 * count << shift) + shift + 3 if count else 1

    samples, divider, mask = bits(PLL1_3, 11, 0), bits(ADC0, 23, 14), bits(CS1_U_1, 23, 20)
    repeats, groups = 2 ** bits(PLL1_7, 3, 0), bits(CCR2, 23, 12) + 1
    if not (samples and divider and 0 < mask < 8 and signed_hz(PLL1_1) > 0):
        raise RadargestError(f"sets up no rising chirp on a BGT60TR13C's antennas; {_EXPORT}")
    if values.get(PLL2_7, 0) & 0x10 or min(repeats, groups) > 1:
        raise RadargestError("its chirps are not all alike and evenly spaced; export settings with a single shape")

    # Durations, in clock cycles. A pause's power mode (on, idle, deep sleep) says what must be woken after it.
    ramp = 8 * bits(PLL1_2, 13, 0)
    chirp = ramp + 8 * (bits(CCR1, 8, 0) + bits(CCR0, 8, 0) + bits(PLL1_2, 23, 16)) + 25
    idle = timer(bits(CCR3, 21, 14), bits(CCR3, 23, 22)) + timer(bits(CCR0, 21, 14), bits(CCR0, 23, 22))
    asleep = idle + timer(bits(MAIN, 11, 4), bits(MAIN, 15, 12))
    after_group, after_frame = (
        timer(bits(address, 18, 11), bits(address, 23, 19)) + (0, idle, asleep, asleep)[bits(address, 10, 9)]
        for address in (PLL1_7, CCR1)
    )

    sample_rate_hz, slope_hz = _CLOCK_HZ / divider, signed_hz(PLL1_1)
    sweep_hz = slope_hz * samples * divider / bgt60_bandwidth_hz(1, samples, sample_rate_hz)
    radar = Radar(
        center_frequency_hz=96 * 640e6 + signed_hz(PLL1_0) + slope_hz * ramp - sweep_hz / 2,
        bandwidth_hz=slope_hz * samples * divider,
        samples=samples,
        chirps=repeats * groups,
        chirp_period_s=(chirp + after_group * (groups > 1)) / _CLOCK_HZ,
        frame_period_s=(repeats * groups * chirp + (groups - 1) * after_group + after_frame) / _CLOCK_HZ,
        antennas_m=tuple(position for bit, position in enumerate(BGT60_ANTENNAS_M) if mask >> bit & 1),
    )
    frame_bytes(radar.shape)
    return radar
