"""TI's boards: which one a `.cfg` is for, and the virtual array that its chirps make."""

import re
from pathlib import Path
from typing import NamedTuple

from radargest.errors import RadargestError
from radargest.formats.reporting import StrPath, tell
from radargest.formats.ti_cfg import Chirps, TiConfig
from radargest.radar import Position, Radar

_PITCH_60_M, _PITCH_77_M = 0.0025, 0.0019
_RECEIVERS = 4
_ROW = ((0, 0), (1, 0), (2, 0), (3, 0))
_RAISED_TX2 = ((0, 1), (2, 0), (4, 1))


class Board(NamedTuple):
    """Positions are TI's, in pitches. Looking out from the sensor, the first grows leftwards and the second down."""

    tx: tuple[Position, ...]
    rx: tuple[Position, ...]
    pitch_m: float
    signs: tuple[int, ...] = (1, 1, 1, 1)
    lanes: int = 2


BOARDS = {
    "IWR6843ISK": Board(_RAISED_TX2, _ROW, _PITCH_60_M),
    "IWR6843ISK-ODS": Board(((0, 0), (2, 0), (2, 2)), ((0, 0), (0, 1), (1, 1), (1, 0)), 0.002426, (1, -1, -1, 1)),
    "IWR6843AOP": Board(((0, 0), (2, 2), (0, 2)), ((1, 1), (1, 0), (0, 1), (0, 0)), _PITCH_60_M, (1, -1, 1, -1)),
    "xWR1443BOOST": Board(_RAISED_TX2, _ROW, _PITCH_77_M, lanes=4),
    "xWR1642BOOST": Board(((0, 0), (4, 0)), _ROW, _PITCH_77_M),
    "xWR1843BOOST": Board(_RAISED_TX2, _ROW, _PITCH_77_M),
    "AWR1843AOP": Board(((0, 0), (0, 1), (0, 2)), _ROW[::-1], _PITCH_77_M),
}

# For each band, the first pattern that fits a name decides.
_NAMES_60 = {
    r"(?<![a-z])ods(?![a-z])|iskods": "IWR6843ISK-ODS",
    r"(?<![a-z])aop": "IWR6843AOP",
    r"(?<![a-z])isk": "IWR6843ISK",
}
_NAMES_77 = {
    r"(?<![a-z])aop": "AWR1843AOP",
    r"(?<!\d)1[24](43|xx)(?!\d)": "xWR1443BOOST",
    r"(?<!\d)16(42|xx)(?!\d)": "xWR1642BOOST",
    r"(?<!\d)18(43|xx)(?!\d)": "xWR1843BOOST",
}


class Sensor(NamedTuple):
    """A radar whose channels are each transmitter's turn in order, and within it the `receivers`, counted from 0."""

    radar: Radar
    chirps: Chirps
    receivers: list[int]
    lanes: int


def describe(config: TiConfig, source: StrPath) -> Sensor:
    """What raw samples taken with `config`, the file at `source`, mean."""
    chirps = _plain_chirps(config)
    channels, adc = config.require("channelCfg"), config.require("adcCfg")
    mask = channels.whole("the RX mask", channels.values(2)[0], 1, 2**_RECEIVERS - 1)
    receivers = [number for number in range(_RECEIVERS) if mask >> number & 1]
    pairs = [(tx_mask.bit_length() - 1, rx) for tx_mask in chirps.tx_masks for rx in receivers]

    stated = [_per_channel(config, name, pairs) for name in ("antGeometry0", "antGeometry1")]
    if all(stated):
        board = BOARDS["IWR6843ISK" if _is_60_ghz(chirps) else "xWR1843BOOST"]  # for its pitch and lanes
        board = BOARDS[_board_name(config, chirps, source)] if config.board else board
        positions = list(zip(*stated, strict=True))
    else:
        board = BOARDS[name := _board_name(config, chirps, source)]
        if (highest := max(tx for tx, _ in pairs)) >= len(board.tx):
            raise RadargestError(f"uses TX{highest + 1}, which the {name} lacks; {_ask(chirps)}")
        positions = [(-board.tx[tx][0] - board.rx[rx][0], -board.tx[tx][1] - board.rx[rx][1]) for tx, rx in pairs]

    # Files give the signs in either command, or in both. They count once.
    turned = [-1 if value < 0 else 1 for value in _per_channel(config, "antPhaseRot", pairs)]
    usual = board.signs if config.board and not all(stated) else _compensated_signs(config) or board.signs
    signs = turned if -1 in turned else [usual[rx] for _, rx in pairs]
    slots = range(len(chirps.tx_masks))
    radar = Radar(
        center_frequency_hz=chirps.center_frequency_hz,
        bandwidth_hz=chirps.bandwidth_hz,
        samples=chirps.samples,
        chirps=chirps.loops,
        chirp_period_s=chirps.loop_period_s,
        frame_period_s=config.frame_period_s,
        antennas_m=tuple((x * board.pitch_m, z * board.pitch_m) for x, z in positions),
        complex_samples=adc.values(2)[1] != 0,
        antenna_delays_s=tuple(slot * chirps.chirp_time_s for slot in slots for _ in receivers if len(slots) > 1),
        antenna_signs=tuple(signs) if -1 in signs else (),
    )
    return Sensor(radar, chirps, receivers, board.lanes)


def _plain_chirps(config: TiConfig) -> Chirps:
    if (chirps := config.chirps) is None:
        raise RadargestError("is for an xWRL6432, whose raw samples cannot be read; record its points instead")
    bpm = config.find("bpmCfg")
    if any(mask.bit_count() != 1 for mask in chirps.tx_masks) or (bpm and bpm.values(3)[-3]):
        raise RadargestError(
            "does not send on one transmitter at a time; record with one TX in each chirpCfg, and bpmCfg off"
        )
    if not chirps.uniform or chirps.slope_hz_s < 0:
        raise RadargestError(
            "its chirps fall, or differ in more than their transmitter; record with one rising profile"
        )
    return chirps


def _is_60_ghz(chirps: Chirps) -> bool:
    return chirps.start_frequency_hz < 70e9


def _board_name(config: TiConfig, chirps: Chirps, source: StrPath) -> str:
    """Boards with the same chip take the same commands and have other antennas, so this goes by what the file says."""
    names = _NAMES_60 if _is_60_ghz(chirps) else _NAMES_77

    def named(text: str) -> str | None:
        return next((name for pattern, name in names.items() if re.search(pattern, text.lower())), None)

    if config.board:
        if name := named(config.board):
            return name
        raise RadargestError(f"names the board {config.board!r}, which is no known one of its band; {_ask(chirps)}")

    signs, buffer = _compensated_signs(config), config.find("adcbufCfg")
    interleaved = buffer is not None and buffer.values(4)[-2] == 0
    clues = {
        "its compRangeBiasAndRxChanPhase": next((name for name in names.values() if BOARDS[name].signs == signs), None),
        "its Platform comment and name": named(f"{config.platform} {Path(source).stem}"),
    }
    if not _is_60_ghz(chirps):
        clues["its interleaved samples"] = "xWR1443BOOST" if interleaved else None
        # The BOOST boards differ only in where TX2 is.
        clues["its band and transmitters"] = None if set(chirps.tx_masks) == {1, 2} else "xWR1843BOOST"
    for clue, name in clues.items():
        if name:
            tell(source, "taken as for the %s, from %s; if that is wrong, %s", name, clue, _ask(chirps))
            return name
    raise RadargestError(f"does not say which board it is for, and their antennas differ; {_ask(chirps)}")


def _ask(chirps: Chirps) -> str:
    names = sorted((_NAMES_60 if _is_60_ghz(chirps) else _NAMES_77).values())
    return f"add a line such as '% Board: {names[1]}' with one of {', '.join(names)}"


def _compensated_signs(config: TiConfig) -> tuple[int, ...] | None:
    """RX1 to RX4, where the calibration is a pattern of signs and no measurement of some particular board."""
    line = config.find("compRangeBiasAndRxChanPhase")
    values = line.values()[1 : 1 + 2 * _RECEIVERS] if line else []
    if len(values) < 2 * _RECEIVERS or set(values[::2]) != {1, -1} or any(values[1::2]):
        return None
    return tuple(int(value * values[0]) for value in values[::2])


def _per_channel(config: TiConfig, name: str, pairs: list[tuple[int, int]]) -> list[float]:
    """From a command that lists all virtual antennas, or only those in use, in order of TX and then RX."""
    if (line := config.find(name)) is None:
        return []
    values, used = line.values(), sorted(set(pairs))
    if len(values) == len(used):
        return [values[used.index(pair)] for pair in pairs]
    values = line.values(_RECEIVERS * (used[-1][0] + 1))
    return [values[_RECEIVERS * tx + rx] for tx, rx in pairs]
