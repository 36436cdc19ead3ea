"""Labelled recordings: a folder with `labels.csv`, or a public set as it is downloaded."""

from pathlib import Path

from radargest.formats.dataset import labelled, public
from radargest.formats.dataset.clip import Clip, Options
from radargest.formats.dataset.labels import LABELS
from radargest.formats.dataset.writer import DatasetWriter
from radargest.formats.point_csv import SUFFIXES, write_points
from radargest.formats.reporting import StrPath, about, once_for
from radargest.radar import Radar

__all__ = ["Clip", "DatasetWriter", "open_dataset", "write_points"]


def open_dataset(
    path: StrPath, *, radar: Radar | StrPath | None = None, rotate: int | None = None, mirror: bool | None = None
) -> list[Clip]:
    """The clips of a dataset, in order of name. The options are those of `read`, for every recording."""
    source, options = Path(path), Options(radar, rotate, mirror)
    with about(path), once_for(options.group):
        labels = source / LABELS if source.is_dir() else source
        is_labelled = labels.is_file() and labels.suffix.lower() in SUFFIXES
        clips = labelled.clips(labels, options) if is_labelled else public.clips(source, options)
    return sorted(clips, key=lambda clip: clip.name)
