"""A TI board that runs the out-of-box demo: commands on one serial port, point packets on the other."""

import os
import re
import time
from collections import deque
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from radargest.devices.driver import TIMEOUT_S, DeviceError, Driver, import_extra
from radargest.errors import RadargestError
from radargest.formats.reporting import StrPath, about
from radargest.formats.ti_cfg import TiConfig, parse_cfg
from radargest.formats.ti_packets import Packet, PacketParser
from radargest.points import possible
from radargest.radar import PointRadar
from radargest.recording import Frame

BUNDLED = Path(__file__).with_name("ti_settings")
_BRIDGES = {(0x0451, 0xBEF3), (0x10C4, 0xEA70)}
"""USB ids of the XDS110 and the CP2105, one of which each of TI's boards carries."""
_COMMAND_BAUD, _DATA_BAUD = 115_200, 921_600
_VERDICT = re.compile(rb"Done|Error|not recognized")
_PROMPT = b":/>"
_NOT_IN_EVERY_SDK = ("bpmCfg", "calibData")
_MOST_LOST_FRAMES = 1000
_RESET = "press the board's reset button, and check that it is in functional mode and runs the out-of-box demo"


class Ti(Driver):
    """`address` is `COMMAND_PORT,DATA_PORT`, or an xWRL6432's one port; without it, the board is found by its USB id.

    `settings` is a `.cfg`, or the name of a board that has bundled ones.
    """

    def __init__(self, address: str, settings: StrPath | None):
        self._serial, self._list_ports = import_extra("serial", "ti"), import_extra("serial.tools.list_ports", "ti")
        self._config = config = load_config(settings)
        self.radar = PointRadar(frame_period_s=config.frame_period_s, has_z=_sees_elevation(config))
        self._ports = [port.strip() for port in address.split(",") if port.strip()]
        if self._ports and len(self._ports) != 2 - config.low_power:
            wanted = "its one port, as in ti:COM3" if config.low_power else "both its ports, as in ti:COM3,COM4"
            raise RadargestError(f"ti:{address}: give {wanted}, or none to have the board found")
        self._stop = next((line for line in config.commands if line.startswith("sensorStop")), "sensorStop")
        self._parser, self._packets = PacketParser(config), deque[Packet]()
        self._parser.feed(b"")  # compile now, not while the port's buffer fills
        self._number: int | None = None
        self._serial_number: str | None = None
        self._held, self._count = ExitStack(), 0
        self._commands: Any = None
        self.open()

    def open(self) -> None:
        ports = self._ports or self._find()
        real = os.path.realpath(ports[0])
        listed = (port for port in self._list_ports.comports() if os.path.realpath(port.device) == real)
        self._serial_number = next((port.serial_number for port in listed), None)
        self.name = f"ti:{self._serial_number or ports[0]}"
        with ExitStack() as held:
            commands = held.enter_context(self._open_port(ports[0], _COMMAND_BAUD))
            self._data = (
                commands if self._config.low_power else held.enter_context(self._open_port(ports[1], _DATA_BAUD))
            )
            # Noise may have spoilt the first line, and an xWRL6432 keeps the speed that it was last given.
            faster = self._config.find("baudRate")
            for commands.baudrate in _COMMAND_BAUD, int(faster.values(1)[0]) if faster else _COMMAND_BAUD:
                if "Done" in _ask(commands, self._stop):
                    self._commands, self._held = commands, held.pop_all()
                    return
        raise DeviceError(f"no answer on {ports[0]}, which must be the command port; {_RESET}")

    def start(self) -> None:
        lines = [line for line in self._config.commands if not line.startswith(("sensorStop", "sensorStart"))]
        start = next((line for line in self._config.commands if line.startswith("sensorStart")), "sensorStart")
        for line in self._stop, *lines:
            self._send(line)
        self._data.read(self._data.in_waiting)
        self._parser.finish()
        self._packets.clear()
        self._number = None
        self._send(start)

    def read(self) -> Frame:
        due_s = time.monotonic() + self.radar.frame_period_s + TIMEOUT_S
        while not self._packets:
            data = b""
            if not self._data.in_waiting:
                data = self._data.read(1)
                time.sleep(0.004)  # USB hands a packet over in crumbs, and each wake-up costs
            self._packets += self._parser.feed(data + self._data.read(self._data.in_waiting))
            if not self._packets and time.monotonic() > due_s:
                raise DeviceError(f"no whole point packet came in time; check the data port, or {_RESET}")
        number, cloud, _ = self._packets.popleft()
        step = 1 if self._number is None else (number - self._number) % 2**32
        self._number, self._count = number, self._count + (step if 0 < step <= _MOST_LOST_FRAMES else 2)
        return Frame(self._count * self.radar.frame_period_s, cloud[possible(cloud)])

    def stop(self) -> None:
        if self._commands is not None:
            self._send(self._stop)

    def close(self) -> None:
        self._commands = None
        self._held.close()

    def _find(self) -> list[str]:
        """The command port and the data port of the only board, or of the one that was open before."""
        found = [
            port
            for port in self._list_ports.comports()
            if (port.vid, port.pid) in _BRIDGES and self._serial_number in (None, port.serial_number)
        ]
        if not found:
            raise DeviceError("no board found; plug it in with a data cable, or give its ports, as in ti:COM3,COM4")
        found.sort(
            key=lambda port: (
                not re.search("Enhanced|Application", f"{port.description} {port.interface}"),
                port.location or "",
                port.device,
            )
        )
        ports = [port.device for port in found]
        if len(ports) != 2:
            raise DeviceError(f"found the ports {', '.join(ports)}; give those of one board, as in ti:COM3,COM4")
        return ports

    def _open_port(self, port: str, baud: int) -> Any:
        try:
            return self._serial.Serial(port, baud, timeout=0.05, write_timeout=TIMEOUT_S, exclusive=True)
        except Exception as error:  # pyserial lets the terminal driver's own errors through
            raise DeviceError(
                f"cannot open {port} ({error}); close any other program that uses it, "
                "and on Linux see that you are in the group dialout"
            ) from None

    def _send(self, line: str) -> None:
        name, *arguments = line.split()
        if name == "baudRate":  # its answer comes at the new speed
            self._commands.write(f"{line}\n".encode())
            time.sleep(0.1)
            self._commands.baudrate = int(float(arguments[0]))
        elif not _VERDICT.search((answer := _ask(self._commands, line)).encode()):
            raise DeviceError(f"no answer to {name}; {_RESET}")
        elif "Error" in answer or ("not recognized" in answer and name not in _NOT_IN_EVERY_SDK):
            said = " ".join(answer.replace(line, "", 1).replace("mmwDemo:/>", "").split())[:200]
            raise DeviceError(f"the board refuses {line!r}, saying {said!r}; give a .cfg for its chip and SDK version")


def _ask(port: Any, line: str) -> str:
    """What the board says to a command, up to its next prompt, before which it would lose what it is sent."""
    port.read(port.in_waiting)
    if port.baudrate == _COMMAND_BAUD:
        port.write(f"{line}\n".encode())
    else:
        for byte in f"{line}\n".encode():  # it polls its port, and cannot keep up
            port.write(bytes([byte]))
            time.sleep(0.001)
    answer, due_s = b"", time.monotonic() + TIMEOUT_S * (5 if line.startswith("sensorStart") else 1)
    while time.monotonic() < due_s:
        answer += port.read(port.in_waiting or 1)
        if verdict := _VERDICT.search(answer):
            if _PROMPT in answer[verdict.end() :]:
                break
            due_s = min(due_s, time.monotonic() + 0.1)
    return answer.decode("ascii", "replace")


def load_config(settings: StrPath | None) -> TiConfig:
    bundled = {path.stem: path for path in sorted(BUNDLED.glob("*.cfg"))}
    path = bundled.get(re.sub(r"[\W_]", "", str(settings)).lower()) or Path(settings or "")
    if not path.is_file():
        raise RadargestError(f"{settings or 'ti'}: give --radar, with a .cfg file or one of {', '.join(bundled)}")
    with about(path):
        config = parse_cfg(path.read_text(encoding="utf-8-sig"))
        if config.frames:
            raise RadargestError(f"its frameCfg stops after {config.frames} frames; make that 0, for no end")
        if faster := config.find("baudRate"):
            faster.whole("the speed", faster.values(1)[0], 9600, 4_000_000)
    return config


def _sees_elevation(config: TiConfig) -> bool:
    """The ODS and AOP boards have a square of receivers. The others need their third transmitter, which is raised."""
    square = re.search("ODS|AOP", f"{config.board} {config.platform}", re.IGNORECASE)
    return config.low_power or bool(square) or {1, 2, 4} <= set(config.tx_order)
