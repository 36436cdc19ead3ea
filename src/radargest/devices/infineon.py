"""Infineon's USB demo board, through the vendor's `ifxradarsdk`."""

import importlib
import json
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import AliasChoices, BaseModel, Field

from radargest.devices.driver import TIMEOUT_S, DeviceError, Driver
from radargest.errors import RadargestError
from radargest.formats.reporting import StrPath, about
from radargest.formats.schema import Positive, validate
from radargest.formats.settings import resolve_radar
from radargest.radar import BGT60_ANTENNAS_M, PRESETS, Radar, bgt60_bandwidth_hz
from radargest.recording import Frame

_REPLUG = "check the USB cable, or plug it in again"
_ADVICE = {
    "ErrorNoDevice": "plug the board in, and close any other program that uses it, such as Radar Fusion GUI",
    "ErrorDeviceBusy": "close any other program that uses the board, or plug it in again",
    "ErrorFirmwareVersionNotSupported": "update the board's firmware with Radar Fusion GUI",
    "ErrorDeviceNotSupported": "fit a BGT60TR13C to the board",
}


class _FrontEnd(BaseModel):
    """The settings that a `Radar` does not hold. The defaults are those for gestures."""

    sample_rate_Hz: Positive = 2e6
    tx_power_level: int = Field(default=31, ge=0, le=31)
    if_gain_dB: int = Field(default=30, ge=0, le=60)
    hp_cutoff_Hz: int = 80_000
    lp_cutoff_Hz: int = Field(default=500_000, validation_alias=AliasChoices("lp_cutoff_Hz", "aaf_cutoff_Hz"))


class Infineon(Driver):
    """`address` is a port or a uuid; without one, the first board found is taken."""

    radar: Radar

    def __init__(self, address: str, settings: Radar | StrPath):
        self.radar, self._front_end = resolve_radar(settings), _front_end(settings)
        if self.radar.complex_samples or self.radar.antennas_m != tuple(
            position for position in BGT60_ANTENNAS_M if position in self.radar.antennas_m
        ):
            raise RadargestError("infineon: these settings are not for a BGT60TR13C; try --radar infineon-gesture")
        self._fmcw, self._types, self._exceptions = map(_import, ("fmcw", "fmcw.types", "common.exceptions"))
        is_uuid = re.fullmatch(r"[0-9a-f]{32}", address.replace("-", ""), re.IGNORECASE)
        self._which = {"uuid" if is_uuid else "port": address} if address else {}
        self._wanted, self._held, self._count = self._config(), ExitStack(), 0
        self._board: Any = None
        self.open()

    def open(self) -> None:
        with self._translated(), ExitStack() as held:
            board = held.enter_context(self._fmcw.DeviceFmcw(**self._which))
            if board.get_sensor_type() != 0:
                raise DeviceError(f"its sensor is no BGT60TR13C; {_ADVICE['ErrorDeviceNotSupported']}")
            board.set_acquisition_sequence(board.create_simple_sequence(self._wanted))
            self.radar = self._as_rounded(board.get_acquisition_sequence())
            # Plugged in again, the same board may be on another port.
            self._which = {"uuid": (uuid := board.get_board_uuid())}
            self.name = f"infineon:{uuid.replace('-', '').lower()}"
            self._board, self._held = board, held.pop_all()

    def start(self) -> None:
        with self._translated():
            self._board.start_acquisition()

    def read(self) -> Frame:
        period_s = self.radar.frame_period_s
        with self._translated():
            values = self._board.get_next_frame(timeout_ms=min(round(1000 * (TIMEOUT_S + period_s)), 65535))[0]
        self._count += 1
        # Back to the ADC's codes, which are exact in half the space.
        return Frame(self._count * period_s, (values * np.float32(2047.5) + np.float32(2048)).astype(np.uint16))

    def stop(self) -> None:
        with self._translated():
            if self._board is not None:
                self._board.stop_acquisition()

    def close(self) -> None:
        self._board = None
        with self._translated():
            self._held.close()

    def _config(self) -> Any:
        radar, front_end = self.radar, self._front_end
        sweep_hz = radar.bandwidth_hz / bgt60_bandwidth_hz(1, radar.samples, front_end.sample_rate_Hz)
        return self._types.FmcwSimpleSequenceConfig(
            frame_repetition_time_s=radar.frame_period_s,
            chirp_repetition_time_s=radar.chirp_period_s,
            num_chirps=radar.chirps,
            tdm_mimo=False,
            chirp=self._types.FmcwSequenceChirp(
                start_frequency_Hz=round(radar.center_frequency_hz - sweep_hz / 2),
                end_frequency_Hz=round(radar.center_frequency_hz + sweep_hz / 2),
                num_samples=radar.samples,
                rx_mask=sum(1 << BGT60_ANTENNAS_M.index(position) for position in radar.antennas_m),
                tx_mask=1,
                **front_end.model_dump(),
            ),
        )

    def _as_rounded(self, sequence: Any) -> Radar:
        chirps = sequence.loop.sub_sequence.contents.loop
        chirp = chirps.sub_sequence.contents.chirp
        start_hz, end_hz = chirp.start_frequency_Hz, chirp.end_frequency_Hz
        return replace(
            self.radar,
            center_frequency_hz=(start_hz + end_hz) / 2,
            bandwidth_hz=bgt60_bandwidth_hz(end_hz - start_hz, chirp.num_samples, chirp.sample_rate_Hz),
            chirp_period_s=chirps.repetition_time_s,
            frame_period_s=sequence.loop.repetition_time_s,
        )

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except self._exceptions.GeneralError as error:
            name = type(error).__name__
            refused = re.search("OutOfRange|NotAllowed|FrameSize", name)
            advice = "the board refuses these settings, so give others as --radar" if refused else _REPLUG
            raise DeviceError(f"the SDK reports {name}; {_ADVICE.get(name, advice)}") from None


def _import(module: str) -> Any:
    try:
        return importlib.import_module(f"ifxradarsdk.{module}")
    except (ImportError, OSError, RuntimeError) as error:  # it loads native libraries as it is imported
        raise RadargestError(
            f"infineon: this needs ifxradarsdk 3.5 or later ({error}). It is not on PyPI: from Infineon's Radar "
            "Development Kit, take the wheel for this system and run: pip install python_wheels/ifxradarsdk-....whl"
        ) from None


def _front_end(settings: Radar | StrPath) -> _FrontEnd:
    if isinstance(settings, Radar) or settings in PRESETS:
        return _FrontEnd()
    keys: dict[str, Any] = {}
    with about(settings):
        json.loads(Path(settings).read_bytes(), object_hook=keys.update)  # each form nests them differently
        return validate(_FrontEnd, keys if "bandwidth_hz" in keys else {"sample_rate_Hz": 1e6} | keys)
