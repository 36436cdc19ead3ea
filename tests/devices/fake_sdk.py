"""A stand-in for `ifxradarsdk`, of real ctypes structures, so that it takes and refuses what the SDK does."""

import ctypes as c
import time
from types import ModuleType, SimpleNamespace

import numpy as np

UUID = "00323353-5334-4841-3131-303432303631"


class FmcwSequenceChirp(c.Structure):
    _fields_ = (
        ("start_frequency_Hz", c.c_double),
        ("end_frequency_Hz", c.c_double),
        ("sample_rate_Hz", c.c_float),
        ("num_samples", c.c_uint32),
        ("rx_mask", c.c_uint32),
        ("tx_mask", c.c_uint32),
        ("tx_power_level", c.c_uint32),
        ("lp_cutoff_Hz", c.c_int32),
        ("hp_cutoff_Hz", c.c_int32),
        ("if_gain_dB", c.c_int8),
    )


class FmcwSimpleSequenceConfig(c.Structure):
    _fields_ = (
        ("frame_repetition_time_s", c.c_float),
        ("chirp_repetition_time_s", c.c_float),
        ("num_chirps", c.c_uint32),
        ("tdm_mimo", c.c_bool),
        ("chirp", FmcwSequenceChirp),
    )


class Element(c.Structure):
    pass


class Loop(c.Structure):
    _fields_ = (("sub_sequence", c.POINTER(Element)), ("num_repetitions", c.c_uint32), ("repetition_time_s", c.c_float))


Element._fields_ = (("loop", Loop), ("chirp", FmcwSequenceChirp))


class GeneralError(Exception):
    pass


errors = SimpleNamespace(
    GeneralError=GeneralError,
    **{
        name: type(name, (GeneralError,), {})
        for name in (
            "Error",
            "ErrorCommunicationError",
            "ErrorFifoOverflow",
            "ErrorFrameAcquisitionFailed",
            "ErrorIfGainOutOfRange",
            "ErrorNoDevice",
            "ErrorRfOutOfRange",
            "ErrorTimeout",
        )
    },
)


class Board:
    """Gives `frames` of ADC codes, and then times out. An error's name in their place is raised, and "unplug" pulls
    the cable until the board has been looked for twice. `modules` belong in `sys.modules`."""

    def __init__(self, frames=(), period_s=0.0):
        self.frames, self.period_s = iter(frames), period_s
        self.absent, self.handle, self.running, self.broken, self.sequence = 0, None, False, False, None
        self.modules = {"ifxradarsdk": ModuleType("ifxradarsdk")} | {
            f"ifxradarsdk.{name}": module
            for name, module in {
                "fmcw": SimpleNamespace(DeviceFmcw=lambda uuid=None, port=None: Device(self, uuid, port)),
                "fmcw.types": SimpleNamespace(
                    FmcwSimpleSequenceConfig=FmcwSimpleSequenceConfig, FmcwSequenceChirp=FmcwSequenceChirp
                ),
                "common.exceptions": errors,
            }.items()
        }
        for module in self.modules.values():
            module.__spec__ = None

    @property
    def chirp(self):
        return self.sequence.loop.sub_sequence.contents.loop.sub_sequence.contents.chirp


class Device:
    def __init__(self, board, uuid, port):
        board.absent -= (absent := board.absent > 0)
        if absent or board.handle or port not in (None, "COM5") or uuid not in (None, UUID, UUID.replace("-", "")):
            raise errors.ErrorNoDevice("no compatible device found")
        self._board, board.handle = board, self

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._board.handle = None

    @property
    def board(self):
        if self._board.handle is not self:
            raise errors.ErrorCommunicationError("the board is gone")
        return self._board

    def get_board_uuid(self):
        return UUID

    def get_sensor_type(self):
        return 0

    @classmethod
    def create_simple_sequence(cls, config):
        chirps = Loop(c.pointer(Element(chirp=config.chirp)), config.num_chirps, config.chirp_repetition_time_s)
        return Element(Loop(c.pointer(Element(chirps)), 0, config.frame_repetition_time_s))

    def set_acquisition_sequence(self, sequence):
        self.board.sequence = sequence
        chirp = self.board.chirp
        if not 58e9 <= chirp.start_frequency_Hz < chirp.end_frequency_Hz <= 63.5e9:
            raise errors.ErrorRfOutOfRange("RF frequency out of range")
        if chirp.if_gain_dB not in (18, 23, 28, 30, 33, 35, 38, 40, 43, 45, 48, 50, 55, 60):
            raise errors.ErrorIfGainOutOfRange("IF gain out of range")
        if not (chirp.tx_mask == 1 and chirp.lp_cutoff_Hz == 500_000 and chirp.hp_cutoff_Hz and chirp.sample_rate_Hz):
            raise errors.Error("a field was left at 0")
        chirp.sample_rate_Hz = 80e6 / round(80e6 / chirp.sample_rate_Hz)

    def get_acquisition_sequence(self):
        return self.board.sequence

    def start_acquisition(self):
        self.board.running = True

    def stop_acquisition(self):
        self.board.running = self.board.broken = False

    def get_next_frame(self, timeout_ms=None):
        board = self.board
        c.c_uint16(timeout_ms or 10_000)
        self.start_acquisition()
        if board.period_s:
            time.sleep(board.period_s)
        codes = next(board.frames, "ErrorTimeout")
        if isinstance(codes, str):
            board.broken = True
            if codes == "unplug":
                board.absent, board.handle, board.running, board.broken = 2, None, False, False
            raise getattr(errors, codes, errors.ErrorCommunicationError)(codes)
        if board.broken:  # frames are found by counting bytes, and the count is off until a stop
            codes = np.roll(codes, 1, axis=0)
        return [codes * np.float32(2 / 4095) - np.float32(1)]
