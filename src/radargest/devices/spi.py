"""A BGT60TR13C wired to a Raspberry Pi, as on the DreamHAT+, through spidev and gpiozero.

The FIFO's fill level is polled, since the interrupt pin is prone to noise.
"""

import re
import time
from contextlib import ExitStack, closing
from typing import Any

from radargest.devices.driver import TIMEOUT_S, DeviceError, Driver, import_extra
from radargest.devices.registers import CCR2, CHIP_ID, FIFO, FSTAT, MAIN, SFCTL, load_registers
from radargest.errors import RadargestError
from radargest.formats.bgt60_fifo import frame_bytes, unpack_frames
from radargest.formats.reporting import StrPath
from radargest.radar import Radar
from radargest.recording import Frame

_CLOCK_HZ = 20_000_000  # the most that needs no high-speed read
_TR13C = 0x000303
_FIFO_WORDS, _BURST_WORDS = 8192, 1364  # spidev moves 4096 bytes at most
_BURST = (0xFF << 24 | FIFO << 17).to_bytes(4)
_START, _RESET, _HALT, _COMMANDS = 1, 2, 4, 15
_STATUS_FAULTS = {0x01: "its FIFO overflowed", 0x04: "a burst read broke off", 0x08: "an SPI clock was missed"}
_FSTAT_FAULTS = 1 << 17 | 1 << 18 | 1 << 19 | 1 << 23


class Spi(Driver):
    """`address` is `BUS.DEVICE`, then perhaps a comma and the reset pin's GPIO number. `path` has the registers."""

    radar: Radar

    def __init__(self, address: str, path: StrPath | None):
        if not (match := re.fullmatch(r"(\d{1,2})\.(\d{1,2})(?:,(\d{1,3}))?", address or "0.0")):
            raise RadargestError(f"spi:{address}: give the bus, the device and the reset pin, as in spi:0.0,12")
        self._spidev, self._gpiozero = import_extra("spidev", "spi"), import_extra("gpiozero", "spi")
        if path is None:
            raise RadargestError(
                "spi: give the chip's register file as --radar: one that came with the board, "
                "such as the folder radar_config/config_3rx_3m, or one exported from Radar Fusion GUI"
            )
        self._bus, self._device, self._reset_pin = map(int, match.groups("12"))
        self.name = f"spi:{self._bus}.{self._device}"
        registers = load_registers(path)
        self.radar, self._bytes = registers.radar, frame_bytes(registers.radar.shape)
        self._values = registers.values | {
            MAIN: registers.values[MAIN] & ~_COMMANDS,
            CCR2: registers.values[CCR2] & ~0xFFF,  # frames without end
            # No high-speed read, test pattern or prefix. The threshold only drives the pin that goes unused.
            SFCTL: registers.values.get(SFCTL, 0) & ~0x71FFF | _BURST_WORDS - 1,
        }
        burst_s = self.radar.chirps * self.radar.chirp_period_s
        self._poll_s = min(self.radar.frame_period_s / 3, burst_s * 3 * _FIFO_WORDS / 4 / self._bytes, 0.02)
        # Waking costs more than reading. Where a frame fits the FIFO with room to spare, sleep through most of it.
        self._rest_s = self.radar.frame_period_s - self._poll_s if self._bytes < 1.5 * _FIFO_WORDS else self._poll_s
        self._held, self._count, self._filled = ExitStack(), 0, 0
        self._spi: Any = None
        self.open()

    def open(self) -> None:
        with ExitStack() as held:
            try:
                reset = held.enter_context(self._gpiozero.DigitalOutputDevice(self._reset_pin, initial_value=True))
            except Exception as error:  # each of gpiozero's back ends has its own
                raise DeviceError(
                    f"cannot drive GPIO {self._reset_pin} ({error}); close any other program that uses the radar, "
                    "and see that you are in the group gpio"
                ) from None
            spi = held.enter_context(closing(self._spidev.SpiDev()))
            try:
                spi.open(self._bus, self._device)
            except OSError as error:
                raise DeviceError(
                    f"cannot open /dev/spidev{self._bus}.{self._device} ({error.strerror}); switch SPI on with "
                    "raspi-config, and see that you are in the group spi"
                ) from None
            spi.mode, spi.max_speed_hz = 0, _CLOCK_HZ
            for reset.value in 1, 0, 1:
                time.sleep(0.001)
            if (chip_id := int.from_bytes(spi.xfer2([CHIP_ID << 1, 0, 0, 0])[1:])) != _TR13C:
                raise DeviceError(
                    "no chip answers; check that the board is seated, and its wiring"
                    if chip_id in (0, 0xFFFFFF)
                    else f"the chip's id is {chip_id:#08x}; fit a BGT60TR13C, whose id is {_TR13C:#08x}"
                )
            self._spi, self._held = spi, held.pop_all()

    def start(self) -> None:
        self._filled = 0
        self._command(_RESET)
        time.sleep(0.01)
        for address, value in self._values.items():
            self._access(address, value)
        self._access(MAIN, self._access(MAIN) | _START)

    def read(self) -> Frame:
        packed, due_s = bytearray(), time.monotonic() + self.radar.frame_period_s + TIMEOUT_S
        wait_s = self._poll_s if self._filled else self._rest_s
        while words := min((self._bytes - len(packed)) // 3, _BURST_WORDS):
            if self._filled >= words:
                packed += memoryview(self._transfer(_BURST + bytes(3 * words)))[4:]
                self._filled -= words
            elif time.monotonic() < due_s:
                time.sleep(wait_s)
                self._filled, wait_s = self._fill_level(), self._poll_s
            else:
                raise DeviceError(
                    "the chip answers, but no frame came in time; check its power supply and 80 MHz clock, "
                    "and that the register file is one for a BGT60TR13C"
                )
        self._filled = self._fill_level()  # a fault in the last burst shows only in the next transfer
        self._count += 1
        return Frame(self._count * self.radar.frame_period_s, unpack_frames(packed, self.radar.shape)[0])

    def stop(self) -> None:
        if self._spi is not None:
            self._command(_HALT)

    def close(self) -> None:
        self._spi = None
        self._held.close()

    def _fill_level(self) -> int:
        status = int.from_bytes(self._transfer(bytes([FSTAT << 1, 0, 0, 0]))[1:])
        if status & _FSTAT_FAULTS:
            raise DeviceError(f"its FIFO reports a fault ({status:#08x}); close busy programs, and keep wires short")
        return status & 0x3FFF

    def _transfer(self, sent: bytes) -> bytes:
        received = bytes(self._spi.xfer2(list(sent)))
        for bit, cause in _STATUS_FAULTS.items():
            if received[0] & bit:
                raise DeviceError(f"{cause}; close busy programs, and keep wires short")
        return received

    def _access(self, address: int, value: int | None = None) -> int:
        """Read or write a register, whatever faults are flagged: that is how they are cleared."""
        word = address << 25 | (0 if value is None else 1 << 24 | value)
        return int.from_bytes(self._spi.xfer2(list(word.to_bytes(4)))[1:])

    def _command(self, bit: int) -> None:
        self._access(MAIN, self._access(MAIN) & ~_COMMANDS | bit)
        for _ in range(100):
            if not self._access(MAIN) & bit:
                return
            time.sleep(0.001)
        raise DeviceError("the chip does not come out of reset; check its power supply and wiring")
