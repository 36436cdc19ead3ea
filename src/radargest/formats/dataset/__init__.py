"""Labelled recordings: a folder with `labels.csv`, DEEPCRAFT Studio's sessions, or a public set as it is downloaded."""

from pathlib import Path

from radargest.errors import RadargestError
from radargest.formats.dataset import infineon_set, labelled, public
from radargest.formats.dataset.clip import Clip, Options
from radargest.formats.dataset.labels import find_labels
from radargest.formats.dataset.writer import DatasetWriter
from radargest.formats.point_csv import write_points
from radargest.formats.reporting import StrPath, about, once_for
from radargest.radar import Radar

__all__ = ["Clip", "DatasetWriter", "open_dataset", "write_points"]


def open_dataset(
    path: StrPath, *, radar: Radar | StrPath | None = None, rotate: int | None = None, mirror: bool | None = None
) -> list[Clip]:
    """The clips of a dataset, in order of name. The options are those of `read`, for every recording."""
    source, options = Path(path), Options(radar, rotate, mirror)
    with about(path), once_for(options.group):
        if not source.exists():
            raise RadargestError("no such file or folder; check the path")
        if labels := find_labels(source):
            clips = labelled.clips(labels, options)
        elif sources := infineon_set.find(source):
            clips = infineon_set.clips(source, sources, options)
        else:
            clips = labelled.sessions(source, options) or public.clips(source, options)
    return sorted(clips, key=lambda clip: clip.name)
