"""Live sources of frames: one module per board, behind `connect`."""

import math
import os
from dataclasses import replace
from pathlib import Path
from typing import cast

from radargest.devices import calibrations
from radargest.devices.driver import DeviceError, Driver
from radargest.devices.sensor import Sensor
from radargest.errors import RadargestError
from radargest.formats.reader import mount, read
from radargest.formats.reporting import StrPath
from radargest.formats.settings import resolve_radar
from radargest.radar import Radar

__all__ = ["Sensor", "connect"]

BOARDS = ("infineon", "spi", "ti")


def connect(
    device: StrPath,
    *,
    radar: Radar | StrPath | None = None,
    rotate: int | None = None,
    mirror: bool | None = None,
    calibration: bool = True,
    speed: float = 1.0,
    queue_s: float = 1.0,
) -> Sensor:
    """Open `infineon`, `spi`, `ti`, `sim`, or a recording to replay. Use the result in a `with` block.

    An address after a colon picks one of several: `infineon:COM5`, `spi:0.1`, `ti:COM3,COM4`, `sim:7` (a seed).
    `radar` gives the settings. The device's saved `calibration` is applied, and then `rotate` and `mirror`.
    `sim` and recordings play at `speed` times their own pace; at `math.inf` they wait for the consumer instead.
    Up to `queue_s` of frames wait to be read.

    >>> with connect("sim") as sensor:
    ...     next(sensor).data.shape
    (3, 32, 64)
    """
    if not (speed > 0 and 0 < queue_s < math.inf):
        raise RadargestError(f"speed and queue_s must be positive numbers, not {speed} and {queue_s}")
    kind, _, address = device.partition(":") if isinstance(device, str) else ("", "", "")
    if (kind := kind.lower()) in (*BOARDS, "sim"):
        try:
            driver = _open(kind, address, radar, speed)
        except (DeviceError, OSError) as error:
            raise RadargestError(f"{device}: {error}") from None
    elif Path(device).exists():
        from radargest.devices.replay import Replay

        driver, calibration = Replay(os.fspath(device), read(device, radar=radar), speed), False
    else:
        raise RadargestError(f"{device}: no such device or recording; give {', '.join(BOARDS)}, sim, or a recording")

    sensor = Sensor(driver, queue_s if driver.is_board or speed < math.inf else None)
    try:
        if calibration and (saved := calibrations.load(sensor.name)):
            sensor.radar, sensor.calibrated = replace(sensor.radar, mounting=saved), True
        sensor.radar = mount(sensor.radar, rotate, mirror)  # type: ignore[type-var]
    except BaseException:
        sensor.close()
        raise
    return sensor


def _open(kind: str, address: str, settings: Radar | StrPath | None, speed: float) -> Driver:
    if kind == "infineon":
        from radargest.devices.infineon import Infineon

        return Infineon(address, settings or "infineon-gesture")
    if kind in BOARDS and isinstance(settings, Radar):
        raise RadargestError(f"{kind}: this board is set up from its maker's file; give that file's path as radar")
    if kind == "spi":
        from radargest.devices.spi import Spi

        return Spi(address, cast(StrPath | None, settings))
    if kind == "ti":
        from radargest.devices.ti import Ti

        return Ti(address, cast(StrPath | None, settings))
    if address and not address.isdecimal():
        raise RadargestError(f"sim:{address}: after the colon comes a seed; give a whole number, as in sim:7")
    from radargest.devices.sim import Simulated

    return Simulated(resolve_radar(settings or "infineon-gesture"), int(address or 0), speed)
