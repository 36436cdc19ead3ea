"""Chooses the format of a path."""

from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from radargest.errors import RadargestError
from radargest.formats import infineon, npy, point_csv
from radargest.formats.reporting import StrPath, about, tell
from radargest.radar import Mounting, PointRadar, Radar
from radargest.recording import Recording

AnyRadar = TypeVar("AnyRadar", Radar, PointRadar)


def read(
    path: StrPath, *, radar: Radar | StrPath | None = None, rotate: int | None = None, mirror: bool | None = None
) -> Recording:
    """Opens an Infineon recording folder, a `.npy` of raw frames or a point CSV.

    `radar` is a `Radar`, a preset's name or a settings file, and overrides the settings beside raw frames.
    `rotate` (degrees) and `mirror` override the mounting.
    """
    with about(path):
        file = locate(Path(path))
        if is_raw(file):
            raw = npy.read(file, radar)
            return replace(raw, radar=mount(raw.radar, rotate, mirror))
        if radar is not None:
            tell(path, "--radar is ignored, as points are already in physical units")
        points = point_csv.read(file)
        return replace(points, radar=mount(points.radar, rotate, mirror))


def locate(path: Path) -> Path:
    """The file that holds a recording's frames."""
    if path.is_dir():
        return infineon.find_samples(path)
    if not path.exists():
        raise RadargestError("no such file or folder; check the path")
    if not is_raw(path) and path.suffix.lower() not in point_csv.SUFFIXES:
        raise RadargestError("not a known format; give an Infineon recording folder, a .npy of frames or a point .csv")
    return path


def is_raw(file: Path) -> bool:
    return file.suffix.lower() == ".npy"


def mount(radar: AnyRadar, rotate: int | None, mirror: bool | None) -> AnyRadar:
    """The radar with its mounting changed; None keeps what it has."""
    old = radar.mounting
    new = Mounting(
        old.rotate_deg if rotate is None else rotate, old.mirror if mirror is None else mirror, old.boresight
    )
    return replace(radar, mounting=new)
