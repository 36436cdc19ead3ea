"""Each board's saved mounting: a small JSON file in the user's settings folder."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from urllib.parse import quote

import typer

from radargest.errors import RadargestError
from radargest.files import write_whole
from radargest.formats.reporting import about
from radargest.radar import Mounting

FORMAT_VERSION = 1
FOLDER_VARIABLE = "RADARGEST_CONFIG_DIR"


def path_of(device: str) -> Path:
    """`device` is a sensor's `name`."""
    folder = os.environ.get(FOLDER_VARIABLE) or typer.get_app_dir("radargest")
    return Path(folder, "calibrations", f"{quote(device.replace(':', '-'), safe='')}.json")


def load(device: str) -> Mounting | None:
    if not (path := path_of(device)).is_file():
        return None
    with about(path):
        try:
            document = json.loads(path.read_bytes())
            if (version := document["format_version"]) == FORMAT_VERSION:
                from pydantic import TypeAdapter  # slow to import

                return TypeAdapter(Mounting).validate_python(document["mounting"])
        except (ValueError, KeyError, TypeError, RecursionError):
            raise RadargestError("not a whole calibration; delete it, or run radargest calibrate again") from None
        raise RadargestError(f"has format_version {version!r}; this radargest reads {FORMAT_VERSION}, so upgrade it")


def save(device: str, mounting: Mounting) -> Path:
    """The calibration before is replaced only by a whole one."""
    path, document = path_of(device), {"format_version": FORMAT_VERSION, "device": device, "mounting": asdict(mounting)}
    with about(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, json.dumps(document, indent=2).encode() + b"\n")
    return path
