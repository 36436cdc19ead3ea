"""What every kind of dataset is made of."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from radargest.formats.reporting import StrPath
from radargest.radar import Radar
from radargest.recording import Label, PointRecording, Recording


@dataclass(frozen=True)
class Clip:
    """One recording of a dataset and its labels, in order of time. It can be sent to a worker process.

    `fingerprint` changes whenever `load` would give something else. `split` is "train" or "test" where the source
    says so.
    """

    name: str
    person: str
    labels: tuple[Label, ...]
    load: Callable[[], Recording] = field(repr=False, compare=False)
    fingerprint: str
    split: str | None = None


@dataclass(frozen=True)
class Options:
    """How the user asked for a dataset to be read. `group` ties its files' notices together."""

    radar: Radar | StrPath | None
    rotate: int | None
    mirror: bool | None
    group: str = field(default_factory=lambda: os.urandom(8).hex())


class Imported(NamedTuple):
    """What an importer makes of one file of a public set."""

    person: str
    labels: tuple[Label, ...]
    recording: PointRecording
    split: str | None


def digest(*parts: object) -> str:
    """A fingerprint of values that are told apart by their `repr`."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]
