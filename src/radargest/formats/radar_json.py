"""Our own settings file: the fields of `Radar`, and a format version."""

from typing import Any

from pydantic import BaseModel

from radargest.errors import RadargestError
from radargest.formats.schema import Count, Positive, validate
from radargest.radar import BGT60_ANTENNAS_M, Mounting, Position, Radar


class _Settings(BaseModel, extra="forbid"):
    format_version: int
    center_frequency_hz: Positive
    bandwidth_hz: Positive
    samples: Count
    chirps: Count
    chirp_period_s: Positive
    frame_period_s: Positive
    antennas_m: tuple[Position, ...] = BGT60_ANTENNAS_M
    complex_samples: bool = False
    mounting: Mounting = Mounting()
    antenna_delays_s: tuple[float, ...] = ()
    antenna_signs: tuple[int, ...] = ()


def parse(document: dict[str, Any], version: int) -> Radar:
    if (found := document.get("format_version", version)) not in (version, str(version)):
        raise RadargestError(f"has format_version {found!r}, and this radargest reads {version}; upgrade radargest")
    fields = dict(validate(_Settings, document))
    del fields["format_version"]
    return Radar(**fields)
