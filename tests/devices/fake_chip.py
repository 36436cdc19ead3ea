"""A stand-in for a BGT60TR13C behind spidev: registers, status byte, and a FIFO that fills chirp by chirp."""

import errno
import time
from types import SimpleNamespace

import numpy as np

# 64 samples at 2 MHz, 32 chirps, 3 antennas, and just the fields that set those and the timing.
REGISTERS = {
    0x00: 6 << 12 | 100 << 4,  # waking: 51,209 cycles of 80 MHz
    0x01: 40 << 14,
    0x06: 0x20FFF,  # with the test pattern on, as a file may have it
    0x11: 7 << 20 | 31,
    0x2C: 50 << 14 | 12,  # second initialisation: 403 cycles
    0x2D: 10 << 19 | 195 << 11 | 2 << 9 | 12,  # deep sleep after a frame: 1,597,453 cycles
    0x2E: 31 << 12,
    0x2F: 200 << 14,  # first initialisation: 1,603 cycles
    0x30: round((58.28e9 / 640e6 - 96) * 2**20) % 2**24,
    0x31: 2334,  # 114 MHz/us
    0x32: 370,  # a ramp of 2,960 cycles, and 217 around it
    0x33: 64,
    0x37: 6 << 19 | 37 << 11 | 1 << 9 | 0x10,  # idle after a chirp: 18,953 cycles
}
CHIRP_S = (2960 + 217 + 18_953 + 2006) / 80e6
FRAME_S = 32 * CHIRP_S + (1_597_453 + 51_209 - 18_953) / 80e6
CLOCK_ERROR, BURST_ERROR, UNDERFLOW, OVERFLOW = 1 << 17, 1 << 18, 1 << 19, 1 << 23


def as_text(registers=REGISTERS):
    return "".join(f"reg 0x{address:04x} 0x{value:08x}\n" for address, value in registers.items())


def as_header(registers=REGISTERS):
    words = ",\n".join(f"    {address << 25 | 1 << 24 | value:#x}UL" for address, value in registers.items())
    macro = f"#define XENSIV_BGT60TRXX_CONF_NUM_REGS ({len(registers)})"
    return f"{macro}\nconst uint32_t register_list[] = {{\n{words}\n}};\n"


def pack(codes):
    first, second = codes.transpose(1, 2, 0).reshape(-1, 2).T.astype(np.uint32)
    return np.stack([first >> 4, (first & 15) << 4 | second >> 8, second & 255], axis=1).astype(np.uint8).tobytes()


class Clock:
    """Takes the place of `time`. It passes only in sleeps and transfers, so a loaded computer changes nothing."""

    now_s = 0.0

    def monotonic(self):
        return self.now_s

    def sleep(self, duration_s):
        self.now_s += duration_s


class Chip:
    """Measures `frames` of codes, and then nothing. `faults` maps a burst's number to "clock" or "stall".

    `module` takes the place of spidev.
    """

    def __init__(self, frames=(), faults=None, clock=time, chip_id=0x000303):
        self.frames, self.faults, self.clock, self.chip_id = iter(frames), faults or {}, clock, chip_id
        self.module = SimpleNamespace(SpiDev=lambda: self, __spec__=None)
        self.is_open, self.bursts, self.resets, self.mode, self.max_speed_hz = False, 0, 0, None, 0
        self._reset()

    def _reset(self):
        self.registers, self.running, self._fifo, self._flags, self._chirps = {0: 0}, False, bytearray(), 0, 0

    def open(self, bus, device):
        if (bus, device) != (0, 0):
            raise FileNotFoundError(errno.ENOENT, "No such file or directory")
        self.is_open = True

    def close(self):
        self.is_open = False

    def xfer2(self, sent):
        assert self.is_open and self.mode == 0 and isinstance(sent, list)
        if len(sent) > 4096:
            raise OverflowError("Argument list size exceeds 4096 bytes.")
        self._measure()
        flags = self._flags
        status = bool(flags & (UNDERFLOW | OVERFLOW)) | bool(flags & BURST_ERROR) << 2 | bool(flags & CLOCK_ERROR) << 3
        word = int.from_bytes(sent[:4])
        answer = bytes(3) + self._burst(word, len(sent) - 4) if sent[0] == 0xFF else self._access(word).to_bytes(3)
        if self.clock is not time:
            self.clock.sleep(8 * len(sent) / self.max_speed_hz + 50e-6)
        return list(bytes([0xF0 | status]) + answer)

    def _access(self, word):
        address, value = word >> 25, word & 0xFFFFFF
        fixed = {0x02: self.chip_id, 0x5F: self._flags | len(self._fifo) // 3}
        old = fixed.get(address, self.registers.get(address, 0))
        if word >> 24 & 1:
            self.registers[address] = value if address else value & ~15
            if address == 0 and value & 2:
                self.resets += 1
                self._reset()
            elif address == 0 and value & 4:
                self.running = False
            elif address == 0 and value & 1:
                assert all(self.registers[at] == value for at, value in REGISTERS.items() if at != 0x06)
                assert not self.registers[0x06] >> 16
                self.running, self._started_s = True, self.clock.monotonic()
        return old

    def _burst(self, word, size):
        assert word == 0xFFC00000 and size % 3 == 0
        self.bursts += 1
        if (fault := self.faults.get(self.bursts)) == "clock":  # a word is lost, and the antennas change places
            self._flags |= CLOCK_ERROR
            del self._fifo[:3]
        elif fault == "stall":
            self.clock.sleep(0.2)
        self._flags |= UNDERFLOW * (size > len(self._fifo))
        data = bytes(self._fifo[:size]).ljust(size)
        del self._fifo[:size]
        return data

    def _measure(self):
        while self.running:
            frame, chirp = divmod(self._chirps, 32)
            if self._started_s + frame * FRAME_S + (chirp + 1) * CHIRP_S > self.clock.monotonic():
                return
            if chirp == 0:
                codes = next(self.frames, None)
                self._packed = b"" if codes is None else pack(codes)
            self._fifo += self._packed[288 * chirp : 288 * (chirp + 1)]
            self._chirps += 1
            if len(self._fifo) > 3 * 8192:
                self._flags, self.running = self._flags | OVERFLOW, False
                del self._fifo[3 * 8192 :]
