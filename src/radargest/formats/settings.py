"""Radar settings from a preset's name, a JSON file or TI's `.cfg`, and where they lie beside a recording."""

import json
import re
from dataclasses import asdict
from pathlib import Path

from radargest.errors import RadargestError
from radargest.formats import ti_boards
from radargest.formats.kinds import Kind, with_suffixes
from radargest.formats.reporting import StrPath, about, tell
from radargest.formats.ti_cfg import TiConfig, parse_cfg
from radargest.radar import PRESETS, Radar

FORMAT_VERSION = 1
MAX_SETTINGS_BYTES = 2**20
ASSUMED_PRESET = "infineon-gesture"

Settings = Radar | StrPath

# What editing by hand leaves in JSON. Line breaks stay, so that errors name the right line.
_COMMENT_LINE = re.compile(r"(?m)^[ \t]*(?://|#|```).*")
_TRAILING_COMMA = re.compile(r",(\s*[}\]])")


def load_radar(preset_or_file: StrPath) -> Radar:
    """The radar of a preset, or of a settings file: Infineon's JSON, TI's `.cfg` or our own.

    >>> load_radar("dreamhat").shape
    (3, 64, 128)
    """
    return resolve_radar(preset_or_file)


def resolve_radar(settings: Settings, shape: tuple[int, ...] | None = None) -> Radar:
    """`shape`, the recording's `[rx, chirps, samples]`, completes settings that leave the counts open."""
    if isinstance(settings, Radar):
        return settings
    found = read_settings(settings, shape)
    with about(settings):
        return found if isinstance(found, Radar) else ti_boards.describe(found, settings).radar


def read_settings(settings: Settings, shape: tuple[int, ...] | None = None) -> Radar | TiConfig:
    """As `resolve_radar`, but a `.cfg` stays as it is, since points need no antennas."""
    if isinstance(settings, Radar):
        return settings
    if isinstance(settings, str) and settings in PRESETS:
        return PRESETS[settings]
    with about(settings):
        if not (path := Path(settings)).is_file():
            raise RadargestError(f"neither a settings file nor a preset; the presets are {', '.join(PRESETS)}")
        if (size := path.stat().st_size) > MAX_SETTINGS_BYTES:
            raise RadargestError(f"has {size:,} bytes, past the limit of {MAX_SETTINGS_BYTES:,} for a settings file")
        text = path.read_text(encoding="utf-8-sig")
        if not text.lstrip().startswith("{") and (path.suffix.lower() == ".cfg" or "frameCfg" in text):
            return parse_cfg(text)
        return _from_json(text, shape)


def radar_for(path: Path, settings: Settings | None, shape: tuple[int, ...], is_complex: bool = False) -> Radar:
    """The radar of a file whose frames are `shape`. Without settings, only Infineon's gesture frames are known."""
    if settings is None:
        if shape != PRESETS[ASSUMED_PRESET].shape or is_complex:
            raise RadargestError(
                f"no settings found for its {_frames(shape, is_complex)}; "
                f"give --radar, with a settings file or one of {', '.join(PRESETS)}"
            )
        tell(path, "no settings found, so taken as %s from its shape; give --radar to change that", ASSUMED_PRESET)
        settings = ASSUMED_PRESET
    radar = resolve_radar(settings, shape)
    if (shape, is_complex) != (radar.shape, radar.complex_samples):
        raise mismatch(_frames(shape, is_complex), settings, radar)
    return radar


def mismatch(held: str, settings: Settings, radar: Radar, size: str = "") -> RadargestError:
    """For a file that holds frames other than those of its settings."""
    return RadargestError(
        f"holds {held}, but {name_of(settings)} has {_frames(radar.shape, radar.complex_samples)} "
        f"(rx, chirps, samples){size and ', which is ' + size}; give the settings it was recorded with as --radar"
    )


def name_of(settings: Settings) -> str:
    return "the radar" if isinstance(settings, Radar) else str(settings)


def settings_beside(file: Path, kind: Kind) -> Path | None:
    """A file of the recording's name, or one that serves the whole folder."""
    suffixes = {Kind.TI_PACKETS: [".cfg"], Kind.DREAMHAT: [".json"]}.get(kind, [".json", ".cfg"])
    if kind is Kind.BARE_BIN:
        suffixes.reverse()
    stems = dict.fromkeys(
        [file.stem, re.sub(r"(?i)(_raw)?_\d+$", "", file.stem) if kind is Kind.BARE_BIN else file.stem]
    )
    names = [stem + cased for stem in stems for suffix in suffixes for cased in (suffix, suffix.upper())]
    shared = ["radar.json", "config.json"] * (".json" in suffixes)
    if found := next(filter(Path.is_file, map(file.with_name, names + shared * (kind is not Kind.BARE_BIN))), None):
        return found
    if kind in (Kind.NPY, Kind.NPZ):  # thousands share a folder, which must not be listed for each
        return None

    # TI's and Infineon's tools put a date in the name. A file named after another recording is not this one's.
    files = with_suffixes(file.parent, *suffixes, file.suffix.lower())
    recorded = {other.stem for other in files if other.suffix.lower() not in suffixes}
    for suffix in suffixes:
        fitting = [
            other
            for other in files
            if other.suffix.lower() == suffix
            and other.stem not in recorded
            and (suffix == ".cfg" or "settings" in other.name.lower() or other.name.lower() in shared)
        ]
        if len(fitting) > 1:
            raise RadargestError(
                f"could belong to {fitting[0].name} or {fitting[1].name}; give its settings as --radar, "
                f"or name them {file.stem}{suffix}"
            )
        if fitting:
            return fitting[0]
    return None


def write_radar(path: Path, radar: Radar) -> None:
    fields = {name: value for name, value in asdict(radar).items() if not (isinstance(value, tuple) and not value)}
    text = json.dumps({"format_version": FORMAT_VERSION, **fields}, indent=2, default=lambda scalar: scalar.item())
    path.write_text(text + "\n", encoding="utf-8")


def _frames(shape: tuple[int, ...], is_complex: bool) -> str:
    return f"{'complex' if is_complex else 'real'} frames of {list(shape)}"


def _from_json(text: str, shape: tuple[int, ...] | None) -> Radar:
    try:
        document = json.loads(_TRAILING_COMMA.sub(r"\1", _COMMENT_LINE.sub("", text)))
    except (ValueError, RecursionError) as error:
        raise RadargestError(f"not valid JSON ({error}); mend it, or export the settings again") from None
    if not isinstance(document, dict):
        raise RadargestError("not radar settings; give a file that holds one JSON object")

    # Importing pydantic takes longer than opening most recordings.
    from radargest.formats import infineon_json, radar_json

    if document.keys() & {"format_version", "bandwidth_hz"}:
        return radar_json.parse(document, FORMAT_VERSION)
    return infineon_json.parse(document, shape)
