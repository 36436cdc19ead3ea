"""Opens a path in whichever format it is."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from radargest.errors import RadargestError
from radargest.formats import (
    dca1000,
    dca1000_stream,
    deepcraft,
    deepcraft_session,
    dreamhat,
    infineon,
    npy,
    npz,
    point_csv,
    ti_dat,
    timestamps,
)
from radargest.formats.kinds import Kind, kind_of
from radargest.formats.reporting import StrPath, about, tell
from radargest.formats.settings import Settings, read_settings, settings_beside
from radargest.radar import PointRadar, Radar
from radargest.recording import RawRecording, Recording

AnyRadar = TypeVar("AnyRadar", Radar, PointRadar)

_KNOWN = "a recording folder of Infineon's tools, or a .npy, .npz, .data, .bin, .dat or point .csv"


def read(
    path: StrPath, *, radar: Radar | StrPath | None = None, rotate: int | None = None, mirror: bool | None = None
) -> Recording:
    """Opens a recording of Infineon's or TI's tools, a `.npy` of raw frames or a point CSV.

    `radar` is a `Radar`, a preset's name or a settings file, and overrides the settings beside the recording.
    `rotate` (degrees) and `mirror` override the mounting.

    >>> for frame in read("take.npy", radar="dreamhat", rotate=90):  # doctest: +SKIP
    ...     print(frame.time_s, frame.data.shape)
    """
    with about(path):
        file, kind = locate(Path(path))
        if kind is Kind.POINT_CSV:
            if radar is not None:
                tell(path, "--radar is ignored, as points are already in physical units")
            recording: Recording = point_csv.read(file)
            if (rotate, mirror) != (None, None):
                from radargest.formats import points_json  # pydantic is slow to import

                rest = points_json.remaining(file, rotate, mirror)
                rotate, mirror = rest.rotate_deg, rest.mirror
        else:
            recording = _READERS[kind](file, settings_beside(file, kind) if radar is None else radar)
            if isinstance(recording, RawRecording):
                recording = timestamps.at_own_pace(path, recording)
        return replace(recording, radar=mount(recording.radar, rotate, mirror))  # type: ignore[arg-type, type-var]


def locate(path: Path) -> tuple[Path, Kind]:
    """The file that holds a recording's frames, or the first of them, and its format."""
    if not path.exists():
        raise RadargestError("no such file or folder; check the path")
    if (path / point_csv.IN_SESSION).is_file():
        path /= point_csv.IN_SESSION
    elif path.is_dir() or path.suffix.lower() == ".imsession":
        found = (infineon.find_samples(path) if path.is_dir() else None) or deepcraft_session.find_data(path)
        if found is None:
            raise RadargestError(
                f"this folder is not a recording: it has no Radar*/{infineon.SAMPLES} and no .data of DEEPCRAFT Studio "
                f"(older Radar Fusion GUI formats cannot be read); give {_KNOWN}"
            )
        path = found
    path = dca1000_stream.parts(path)[0]
    if (kind := kind_of(path)) is None:
        raise RadargestError(f"not a known format of one recording; give {_KNOWN}")
    return path, kind


def mount(radar: AnyRadar, rotate: int | None, mirror: bool | None) -> AnyRadar:
    """The radar with its mounting changed; None keeps what it has."""
    return replace(radar, mounting=radar.mounting.changed(rotate, mirror))


def _read_bare_bin(file: Path, settings: Settings | None) -> Recording:
    if settings is None:
        raise RadargestError(
            f"no settings found for its {file.stat().st_size:,} bytes; put the .cfg of a DCA1000 capture beside it, "
            "or give its settings as --radar"
        )
    if isinstance(settings, Radar) or isinstance(config := read_settings(settings), Radar):
        return dreamhat.read_bare(file, settings)
    return dca1000.read(file, config, settings)


_READERS: dict[Kind, Callable[[Path, Settings | None], Recording]] = {
    Kind.NPY: npy.read,
    Kind.NPZ: npz.read,
    Kind.DEEPCRAFT: deepcraft.read,
    Kind.TI_PACKETS: ti_dat.read,
    Kind.DREAMHAT: dreamhat.read,
    Kind.BARE_BIN: _read_bare_bin,
}
