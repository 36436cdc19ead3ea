"""Public sets as they are downloaded, told apart by their files' paths.

Their labels come from their points, so every file is parsed on opening and its clip holds the result.
"""

import hashlib
import io
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from radargest.errors import RadargestError
from radargest.formats.dataset import archives, mhomeges, ti_hand
from radargest.formats.dataset.clip import Clip, Imported, Options, digest
from radargest.formats.reader import mount
from radargest.formats.reporting import about, tell
from radargest.recording import PointRecording

Importer = Callable[[re.Match[str], str], Imported | None]
_IMPORTERS: dict[str, tuple[re.Pattern[str], Importer]] = {
    "ti-hand": (ti_hand.PATH, ti_hand.parse),
    "mHomeGes": (mhomeges.PATH, mhomeges.parse),
}


def clips(source: Path, options: Options) -> list[Clip]:
    found: dict[str, Clip] = {}
    kinds, left_out = set(), []
    for path, content in archives.members(source, _recognise):
        kind, match = _recognise(path)[0]
        kinds.add(kind)
        if len(kinds) > 1:
            raise RadargestError(f"holds both {' and '.join(sorted(kinds))}; give the folder of one")
        name = match["name"]
        if name in found:
            tell(path, "left out, as a second copy of %s", name)
            continue
        with about(path):
            imported = _IMPORTERS[kind][1](match, io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read())
        if imported is None:
            left_out.append(name)
            continue
        recording = imported.recording
        points = hashlib.sha256(recording.times_s.tobytes() + recording.offsets.tobytes() + recording.cloud.tobytes())
        radar = mount(recording.radar, options.rotate, options.mirror)
        load = partial(_mounted, recording, options)
        fingerprint = digest(points.hexdigest(), radar)
        found[name] = Clip(name, imported.person, imported.labels, load, fingerprint, imported.split)
    if not found:
        raise RadargestError(
            "not a dataset; give a folder of recordings with labels.csv (file,person,gesture,start_s,end_s), "
            f"sessions of DEEPCRAFT Studio, or the download of Infineon's gesture dataset, {' or '.join(_IMPORTERS)}"
        )
    if left_out:
        tell(source, "files left out, as their gestures cannot be marked: %d, such as %s", len(left_out), left_out[0])
    if options.radar is not None:
        tell(source, "--radar is ignored, as points are already in physical units")
    return list(found.values())


def _recognise(path: str) -> list[tuple[str, re.Match[str]]]:
    return [(kind, match) for kind, (pattern, _) in _IMPORTERS.items() if (match := pattern.search(path))]


def _mounted(recording: PointRecording, options: Options) -> PointRecording:
    """A copy, so that what one caller does to the points does not reach the next."""
    return replace(
        recording, radar=mount(recording.radar, options.rotate, options.mirror), cloud=recording.cloud.copy()
    )
