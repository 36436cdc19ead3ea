"""The `.dat` of TI's visualiser: the bytes of the demo's data port, with no settings and no times."""

from pathlib import Path

import numpy as np

from radargest.errors import RadargestError
from radargest.formats import timestamps
from radargest.formats.clouds import assemble, with_seen_axes
from radargest.formats.reporting import tell
from radargest.formats.settings import Settings, name_of, read_settings
from radargest.formats.ti_cfg import TiConfig
from radargest.radar import PointRadar
from radargest.recording import PointRecording

USUAL_FRAME_PERIOD_S = 0.1
"""What the visualiser starts with."""
_BLOCK_BYTES = 2**21


def read(path: Path, settings: Settings | None) -> PointRecording:
    from radargest.formats.ti_packets import PacketParser, has_elevation  # the compiler is slow to import

    config = None if settings is None else _config(settings)
    parser, batches = PacketParser(config), []
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            batches.append(parser.parse(block, more=True))
    batches.append(parser.parse(b"", last=True))
    numbers = np.concatenate([batch.frame_numbers for batch in batches])
    if not len(numbers):
        held = f"{parser.damaged:,} packets whose lengths disagree, as those of other firmware do"
        raise RadargestError(
            f"has no whole packet of TI's out-of-box demo in {path.stat().st_size:,} bytes"
            f"{', only ' + held if parser.damaged else ''}; record that demo's data port"
        )
    if parser.damaged:
        tell(path, "left out %d packets that are damaged or hold no points of the out-of-box demo", parser.damaged)
    if parser.cut_short:
        tell(path, "cut short; using its %d whole frames", len(numbers))
    if config is None:
        tell(path, "no .cfg found, so taken as %g frames/s; give it as --radar", 1 / USUAL_FRAME_PERIOD_S)

    platform = next(int(batch.platforms[0]) for batch in batches if len(batch.platforms))
    period_s = config.frame_period_s if config else USUAL_FRAME_PERIOD_S
    frame = np.repeat(np.arange(len(numbers)), np.concatenate([np.diff(batch.offsets) for batch in batches]))
    cloud = np.concatenate([batch.cloud for batch in batches])
    del batches
    radar = PointRadar(frame_period_s=period_s, has_z=has_elevation(platform))
    with np.errstate(invalid="ignore"):  # damaged floats
        return with_seen_axes(assemble(path, radar, timestamps.counted(path, numbers, period_s), frame, cloud))


def _config(settings: Settings) -> TiConfig:
    if not isinstance(config := read_settings(settings), TiConfig):
        raise RadargestError(f"holds TI's points, but {name_of(settings)} is no .cfg; give the one that the board ran")
    return config
