"""Commands that record and calibrate, and what every live command shares."""

import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import radargest
from radargest.errors import notice

if TYPE_CHECKING:
    from radargest.devices import Sensor

Device = Annotated[
    str, Argument(help="infineon, spi, ti, sim, or a recording to replay. Pick one of several as in ti:COM3,COM4.")
]
Settings = Annotated[
    str | None,
    Option(
        "--radar",
        metavar="PRESET|FILE",
        help="A preset or a settings file. For spi, the register file. For ti, the board's name or a .cfg.",
    ),
]
Speed = Annotated[float, Option(help="Play sim or a recording this many times faster; inf is as fast as can be.")]


@contextmanager
def open_sensor(
    device: str,
    *,
    radar: str | None = None,
    rotate: int | None = None,
    mirror: bool | None = None,
    speed: float = 1.0,
    queue_s: float = 1.0,
) -> Iterator["Sensor"]:
    """A calibrated sensor, whose iteration simply ends at Ctrl-C or SIGTERM. Says afterwards what frames were missed."""
    with (
        radargest.connect(device, radar=radar, rotate=rotate, mirror=mirror, speed=speed, queue_s=queue_s) as sensor,
        _stopped_by_signals(sensor),
    ):
        yield sensor
    if sensor.dropped:
        notice("%s: dropped %d frames that were not taken in time", sensor.name, sensor.dropped)
    if sensor.lost:
        notice("%s: lost %d frames on their way from the board", sensor.name, sensor.lost)


@contextmanager
def _stopped_by_signals(sensor: "Sensor") -> Iterator[None]:
    def stop(*_: object) -> None:
        sensor.stop()
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a second Ctrl-C does not wait

    numbers = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        numbers.append(signal.SIGHUP)
    with ExitStack() as stack:
        for number in numbers:
            stack.callback(signal.signal, number, signal.signal(number, stop))
        yield
