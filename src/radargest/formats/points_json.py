"""The file beside a recorded point CSV, which says how its points were turned upright."""

import itertools
import json
from dataclasses import asdict
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from radargest.radar import Mounting, PointRadar

FORMAT_VERSION = 1


class _Session(BaseModel):
    upright: Literal[True]
    mounting: Mounting


def write(points: Path, radar: PointRadar) -> None:
    document = {"format_version": FORMAT_VERSION, "upright": True, **asdict(radar)}
    points.with_suffix(".json").write_text(json.dumps(document, indent=2) + "\n", encoding="utf-8")


def remaining(points: Path, rotate: int | None, mirror: bool | None) -> Mounting:
    """What is left to do to the points, for `rotate` and `mirror` to replace those that were applied."""
    try:
        applied = _Session.model_validate_json(points.with_suffix(".json").read_bytes()).mounting
    except (FileNotFoundError, ValidationError):  # not from `record`
        applied = Mounting()
    wanted = applied.changed(rotate, mirror).matrix
    choices = itertools.starmap(Mounting, itertools.product(range(0, 360, 90), (False, True)))
    return next(rest for rest in choices if np.array_equal(np.dot(rest.matrix, applied.matrix), wanted))
