"""Radar settings from a preset's name or a JSON file."""

import json
from dataclasses import asdict
from pathlib import Path

from radargest.errors import RadargestError
from radargest.formats.reporting import StrPath, about
from radargest.radar import PRESETS, Radar

FORMAT_VERSION = 1


def load_radar(preset_or_file: StrPath) -> Radar:
    """The radar of a preset, of one of Infineon's JSON settings files or of one of ours.

    >>> load_radar("dreamhat").shape
    (3, 64, 128)
    """
    return resolve_radar(preset_or_file)


def resolve_radar(settings: Radar | StrPath, shape: tuple[int, ...] | None = None) -> Radar:
    """`shape`, the recording's `[rx, chirps, samples]`, completes settings that leave the counts open."""
    if isinstance(settings, Radar):
        return settings
    if isinstance(settings, str) and settings in PRESETS:
        return PRESETS[settings]
    with about(settings):
        if not Path(settings).is_file():
            raise RadargestError(f"neither a settings file nor a preset; the presets are {', '.join(PRESETS)}")
        text = Path(settings).read_text(encoding="utf-8-sig")
        try:
            document = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise RadargestError(f"not valid JSON ({error}); mend it, or export the settings again") from None
        if not isinstance(document, dict):
            raise RadargestError("not radar settings; give a file that holds one JSON object")

        # Importing pydantic takes longer than opening most recordings.
        from radargest.formats import infineon_json, radar_json

        if document.keys() & {"format_version", "bandwidth_hz"}:
            return radar_json.parse(document, FORMAT_VERSION)
        return infineon_json.parse(document, shape)


def write_radar(path: Path, radar: Radar) -> None:
    document = {"format_version": FORMAT_VERSION, **asdict(radar)}
    path.write_text(json.dumps(document, indent=2, default=lambda scalar: scalar.item()) + "\n", encoding="utf-8")
