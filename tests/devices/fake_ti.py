"""A stand-in for TI's out-of-box demo, on pseudo-terminals."""

import os
import select
import threading
import time
import tty
from contextlib import suppress

# What SDK 3 must be sent before it starts, with the number of arguments.
COMMANDS = {
    "dfeDataOutputMode": 1,
    "channelCfg": 3,
    "adcCfg": 2,
    "adcbufCfg": 5,
    "profileCfg": 14,
    "chirpCfg": 8,
    "frameCfg": 7,
    "lowPower": 2,
    "guiMonitor": 7,
    "cfarCfg": 9,
    "multiObjBeamForming": 3,
    "clutterRemoval": 2,
    "calibDcRangeSig": 5,
    "extendedMaxVelocity": 2,
    "bpmCfg": 4,
    "lvdsStreamCfg": 4,
    "compRangeBiasAndRxChanPhase": None,
    "measureRangeBiasAndRxChanPhase": 3,
    "CQRxSatMonitor": 5,
    "CQSigImgMonitor": 3,
    "analogMonitor": 2,
    "aoaFovCfg": 5,
    "cfarFovCfg": 4,
    "calibData": 3,
}


class Demo:
    """Once started, sends `chunks` of bytes, one each `period_s`. "unplug" in their place pulls the cable for a
    moment, and "hang" stops them until the next start. `address` names its ports, which are links in `folder`."""

    def __init__(self, folder, chunks=(), *, commands=COMMANDS, ports=2, period_s=0.001):
        self.paths = [folder / f"tty{number}" for number in range(ports)]
        self.address = "ti:" + ",".join(map(str, self.paths))
        self.heard, self.starts = [], 0
        self._chunks, self._commands, self._period_s, self._ended = iter(chunks), commands, period_s, False
        self._plug()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._ended = True
        self._thread.join()
        self._unplug()

    def _plug(self):
        self.running, self._given, self._typed, self._unsent = False, set(), b"", b""
        self._ends = [os.openpty() for _ in self.paths]
        for path, (ours, theirs) in zip(self.paths, self._ends, strict=True):
            tty.setraw(theirs)
            os.set_blocking(ours, False)
            path.symlink_to(os.ttyname(theirs))

    def _unplug(self):
        for path, ends in zip(self.paths, self._ends, strict=True):
            path.unlink()
            for end in ends:
                os.close(end)

    def _run(self):
        while not self._ended:
            command_port, data_port = self._ends[0][0], self._ends[-1][0]
            if select.select([command_port], [], [], self._period_s if self.running else 0.02)[0]:
                *lines, self._typed = (self._typed + os.read(command_port, 4096)).split(b"\n")
                for line in map(bytes.decode, lines):
                    os.write(command_port, f"{line}\n{self._obey(line)}\n\rmmwDemo:/>".encode())
            elif self.running:
                chunk = self._unsent or next(self._chunks, b"")
                if chunk == "unplug":
                    self._unplug()
                    time.sleep(0.2)
                    self._plug()
                elif chunk == "hang":
                    self.running = False
                else:
                    self._unsent = chunk
                    with suppress(BlockingIOError):
                        self._unsent = chunk[os.write(data_port, chunk) :]

    def _obey(self, line):
        self.heard.append(line)
        name, *arguments = line.split()
        if name == "sensorStop":
            was_running, self.running, self._unsent = self.running, False, b""
            return "Done" if was_running else "Ignored: Sensor is already stopped\n\rDone"
        if name == "sensorStart":
            if self._given != set(self._commands):
                return "Error: Full configuration must be provided before sensor can be started\n\rError -1"
            self.running, self.starts = True, self.starts + 1
            return "Debug: Init Calibration Status = 0x1ffe\n\rDone"
        if name == "flushCfg":
            self._given.clear()
        elif name not in self._commands:
            return f"'{name}' is not recognized as a CLI command"
        elif self._commands[name] not in (None, len(arguments)):
            return "Error: Invalid usage of the CLI command\n\rError -1"
        else:
            self._given.add(name)
        return "Done"
