"""Infineon's "60 GHz FMCW Radar Gesture Dataset", by Seifi, Sukianto and Carbonelli (doi 10.5281/zenodo.15178095).

One edition is `.npz` files of many recordings with a marker in each; the other, a `.npy` for each recording, which its
name describes. Neither says when a stroke begins and ends, so opening it reads the samples and keeps what it finds.
"""

import math
import os
import re
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radargest.errors import RadargestError, notice
from radargest.formats import npy, npz, zipped
from radargest.formats.dataset import cache
from radargest.formats.dataset.archives import MAX_MEMBER_BYTES
from radargest.formats.dataset.clip import Clip, Options, digest
from radargest.formats.dataset.motion import Motion, stroke
from radargest.formats.kinds import Kind, with_suffixes
from radargest.formats.names import our_gesture
from radargest.formats.reader import mount
from radargest.formats.reporting import about, tell
from radargest.formats.settings import ASSUMED_PRESET, radar_for, resolve_radar, settings_beside
from radargest.points import Floats
from radargest.radar import Radar
from radargest.recording import Label, RawRecording

GESTURES = {1: "push", 2: "swipe_left", 3: "swipe_right", 6: "swipe_up", 7: "swipe_down"}

_NPZ = re.compile(r"(?i)user(?P<person>\d+)_e\d+(?!\d).*\.npz")
_NPY = re.compile(
    r"(?i)(?P<gesture>push|swipe_?(?:left|right|up|down))_(?=(?:.*_)?e\d+_)(?:.*_)?(?:p|u|user)(?P<person>\d+)[_.](?:.*\.)?npy"
)
_RULE = 1
"""Raise it when `stroke` changes, so that kept labels are found anew."""
_SLOW_BYTES = 2**26
_FILES_PER_JOB = 200

Found = list[list[list[Label]]]
"""By source, then by recording."""


def find(path: Path) -> list[npz.Source]:
    """The set's files: `path` itself, or below it, or else in the zip archives that it is or holds."""
    files = sorted(file for file in path.rglob("*") if _match(file.name)) if path.is_dir() else [path]
    if sources := [npz.Source.at(file) for file in files if _match(file.name)]:
        return sources
    for archive in with_suffixes(path, ".zip") if path.is_dir() else files * (path.suffix.lower() == ".zip"):
        with about(archive):
            whole = npz.Source.at(archive)
            sources += [whole._replace(entry=e) for e in zipped.entries(archive) if _match(e.name.rpartition("/")[2])]
    return sources


def clips(path: Path, sources: list[npz.Source], options: Options) -> list[Clip]:
    given = options.radar or settings_beside(sources[0].path, Kind.NPZ)
    radar = mount(resolve_radar(given or ASSUMED_PRESET), options.rotate, options.mirror)
    used = {folder for source in sources for folder in source.path.absolute().parents}
    for folder in path.iterdir() if path.is_dir() else ():
        if folder.is_dir() and folder.absolute() not in used and not folder.name.startswith("."):
            tell(folder, "left out, as %s is taken as Infineon's dataset; give a folder with one dataset", path)
    unique: dict[str, npz.Source] = {}
    for source in sources:
        if unique.setdefault(source.name.stem, source) != source:
            tell(source.name, "left out, as a second copy of %s", source.name.name)
    stacks = [[source] for source in unique.values() if _NPZ.fullmatch(source.name.name)]
    singles = [source for source in unique.values() if not _NPZ.fullmatch(source.name.name)]
    jobs = stacks + [singles[first : first + _FILES_PER_JOB] for first in range(0, len(singles), _FILES_PER_JOB)]

    found = []
    settings = digest(radar)
    for job, labels in zip(jobs, _label_all(path, jobs, radar), strict=True):
        for source, recordings in zip(job, labels, strict=True):
            match, stem = _match(source.name.name), source.name.stem
            assert match
            for index, marked in enumerate(recordings):
                name = f"{stem}/{index:04}" if match.re is _NPZ else stem
                load = partial(_load, source, index, radar)
                found.append(
                    Clip(name, f"user{int(match['person'])}", tuple(marked), load, digest(source, index, settings))
                )
    return found


def _match(name: str) -> re.Match[str] | None:
    return _NPZ.fullmatch(name) or _NPY.fullmatch(name) if len(name) < 256 else None


def _load(source: npz.Source, index: int, radar: Radar) -> RawRecording:
    with about(source.name):
        frames = npz.open_inputs(source)[0].frames
    samples = npz.Samples(source, (index + 1) * frames)[index * frames :]
    return RawRecording(radar, np.arange(frames) * radar.frame_period_s, samples)


def _label_all(path: Path, jobs: list[list[npz.Source]], radar: Radar) -> list[Found]:
    """On all cores. A large set's labels are kept job by job, so an interrupted run carries on."""
    size = sum(source.entry.stored_bytes if source.entry else source.stamp[0] for job in jobs for source in job)
    keys = [digest(_RULE, job, mount(radar, 0, False)) for job in jobs] if size > _SLOW_BYTES else []
    if keys and not all(map(cache.holds, keys)):
        notice(
            "%s: reading its %.1f GB to find each gesture's bounds, which are then kept in %s",
            path,
            size / 1e9,
            cache.folder(),
        )

    def run(index: int) -> Found:
        def make() -> Found:
            return [_label(source, radar) for source in jobs[index]]

        found = cache.kept(keys[index], make) if keys else make()
        return [[[Label(*label) for label in labels] for labels in recordings] for recordings in found]

    context, pool = copy_context(), ThreadPoolExecutor(os.cpu_count())
    try:
        return list(pool.map(lambda index: context.copy().run(run, index), range(len(jobs))))
    finally:
        pool.shutdown(cancel_futures=True)


def _label(source: npz.Source, radar: Radar) -> list[list[Label]]:
    """In one pass: the markers are stored after the samples, so the motion is measured before they are known."""
    motions, targets = None, None
    with about(source.name):
        for name, stream, crc in source.arrays():
            if name == npz.INPUTS:
                motions = _measure(source, _Checked(stream), crc, radar)
            elif name == npz.TARGETS:
                targets = _targets(stream)
        if motions is None:
            raise npz.no_inputs()
        if match := _NPY.fullmatch(source.name.name):
            return [[stroke(our_gesture(match["gesture"]), motions[0], radar.frame_period_s)]]
        if targets is None or targets.shape != motions.shape[:2]:
            raise RadargestError(
                f"has no targets of shape {list(motions.shape[:2])}, a label a frame; download it again"
            )
        if unknown := set(np.unique(targets).tolist()) - {0, *GESTURES}:
            raise RadargestError(
                f"has the label {min(unknown)}, and Infineon's set only 0 to 3, 6 and 7; mend its targets"
            )
    return [_marked(row, motion, radar) for row, motion in zip(targets, motions, strict=True)]


def _marked(targets: NDArray[Any], motion: Floats, radar: Radar) -> list[Label]:
    edges = np.flatnonzero(np.diff(targets, prepend=0, append=0)).tolist()
    runs = [(first, stop - 1) for first, stop in pairwise(edges) if targets[first]]
    labels = {stroke(GESTURES[int(targets[run[0]])], motion, radar.frame_period_s, run) for run in runs}
    return sorted(labels, key=lambda label: (label.start_s, label))


class _Checked:
    def __init__(self, stream: zipped.Stream) -> None:
        self._stream, self.crc = stream, 0

    def read(self, size: int, /) -> bytes:
        self.crc = zlib.crc32(data := self._stream.read(size), self.crc)
        return data


def _measure(source: npz.Source, stream: _Checked, crc: int | None, radar: Radar) -> Floats:
    """`[recording, frame, 2]`, as `Motion` gives it."""
    stack = npz.Stack.from_header(stream)
    radar_for(source.name, radar, stack.shape, stack.dtype.kind == "c")
    if (size := stack.frames * stack.frame_bytes) > MAX_MEMBER_BYTES:
        raise RadargestError(f"a recording has {size:,} bytes, past the limit of {MAX_MEMBER_BYTES:,}; split it")
    measure = Motion(radar)
    motions = np.array([measure(stack.decode(stream.read(size), stack.frames)) for _ in range(stack.recordings)])
    if crc not in (None, stream.crc):
        raise RadargestError(zipped.DAMAGED)
    return motions


def _targets(stream: zipped.Stream) -> NDArray[Any] | None:
    shape, fortran, dtype = npy.read_header(stream)
    if (size := math.prod(shape) * dtype.itemsize) > MAX_MEMBER_BYTES or len(data := stream.read(size)) < size:
        return None
    return np.frombuffer(data, dtype).real.reshape(shape, order="F" if fortran else "C")
