"""Infineon's JSON settings for the BGT60: a single shape, its older flat form, a scene, or a sequence.

Each is brought to the keys of the single shape, so one place turns those into a `Radar`.
"""

import math
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BaseModel, Field

from radargest.errors import RadargestError
from radargest.formats.schema import Count, Positive, validate
from radargest.radar import BGT60_ANTENNAS_M, LIGHT_SPEED_M_S, MAX_FRAME_VALUES, Radar, bgt60_bandwidth_hz

_OWN_FORM = "describe the radar in radargest's own settings file"


class _Shape(BaseModel):
    start_hz: Positive = Field(validation_alias=AliasChoices("start_frequency_Hz", "lower_frequency_Hz"))
    end_hz: Positive = Field(validation_alias=AliasChoices("end_frequency_Hz", "upper_frequency_Hz"))
    samples: Count = Field(validation_alias=AliasChoices("num_samples_per_chirp", "num_samples"))
    num_chirps_per_frame: Count
    chirp_repetition_time_s: Positive
    frame_repetition_time_s: Positive
    sample_rate_Hz: Positive = 1e6
    rx_antennas: list[int] | None = None
    rx_mask: Annotated[int, Field(ge=0)] = 0
    mimo_mode: Literal["off"] = "off"


class _Scene(BaseModel):
    range_resolution_m: Positive
    max_range_m: Positive
    max_speed_m_s: Positive
    speed_resolution_m_s: Positive
    center_frequency_Hz: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0


class _Element(BaseModel, extra="allow"):
    type: Literal["loop", "chirp", "delay"]
    num_repetitions: int = 0
    repetition_time_s: float = 0
    sequence: list["_Element"] = []


class _Sequence(BaseModel):
    sequence: list[_Element]


def parse(document: dict[str, Any], shape: tuple[int, ...] | None) -> Radar:
    """`shape` is the recording's `[rx, chirps, samples]`, if there is one."""
    inner = document.get("device_config")
    keys = document | inner if isinstance(inner, dict) else document
    if "fmcw_single_shape" in keys:
        keys = keys["fmcw_single_shape"]
    elif "fmcw_scene" in keys:
        keys = _from_scene(keys["fmcw_scene"], shape)
    elif "sequence" in keys:
        keys = _from_sequence(keys)
    return _to_radar(validate(_Shape, keys))


def _to_radar(settings: _Shape) -> Radar:
    mask = settings.rx_mask
    numbers = sorted(set(settings.rx_antennas or [bit + 1 for bit in range(mask.bit_length()) if mask >> bit & 1]))
    if not numbers:
        raise RadargestError("rx_antennas (or rx_mask) is missing or empty; list the antennas used, such as [1, 2, 3]")
    if not set(numbers) <= {1, 2, 3}:
        raise RadargestError(f"rx_antennas are {numbers}, but a BGT60TR13C has 1, 2 and 3; for others, {_OWN_FORM}")
    if settings.end_hz <= settings.start_hz:
        raise RadargestError("end_frequency_Hz is not above start_frequency_Hz; record with a rising sweep")
    return Radar(
        center_frequency_hz=(settings.start_hz + settings.end_hz) / 2,
        bandwidth_hz=bgt60_bandwidth_hz(settings.end_hz - settings.start_hz, settings.samples, settings.sample_rate_Hz),
        samples=settings.samples,
        chirps=settings.num_chirps_per_frame,
        chirp_period_s=settings.chirp_repetition_time_s,
        frame_period_s=settings.frame_repetition_time_s,
        antennas_m=tuple(BGT60_ANTENNAS_M[number - 1] for number in numbers),
    )


def _from_scene(keys: dict[str, Any], shape: tuple[int, ...] | None) -> dict[str, Any]:
    scene = validate(_Scene, keys)
    center_hz = scene.center_frequency_Hz or 60.75e9  # the middle of the chip's band
    sweep_hz = LIGHT_SPEED_M_S / (2 * scene.range_resolution_m)  # the SDK's resolution is that of the whole sweep
    return keys | {
        "start_frequency_Hz": center_hz - sweep_hz / 2,
        "end_frequency_Hz": center_hz + sweep_hz / 2,
        "num_chirps_per_frame": shape[1] if shape else _bins(scene.max_speed_m_s, scene.speed_resolution_m_s),
        "num_samples_per_chirp": shape[2] if shape else _bins(scene.max_range_m, scene.range_resolution_m),
        "chirp_repetition_time_s": LIGHT_SPEED_M_S / 4 / center_hz / scene.max_speed_m_s,
    }


def _bins(limit: float, resolution: float) -> int:
    """The power of two that covers `limit` either way. The slack is for values typed with few digits."""
    return 1 << math.ceil(math.log2(min(max(0.99 * 2 * limit / resolution, 1), 2 * MAX_FRAME_VALUES)))


def _from_sequence(keys: dict[str, Any]) -> dict[str, Any]:
    chirps = list(_chirps(validate(_Sequence, keys).sequence, ()))
    if len(chirps) != 1:
        raise RadargestError(f"its sequence has {len(chirps)} chirp elements; record with exactly one")
    *loops, chirp = chirps[0]
    if len(loops) not in (1, 2) or not all(loop.repetition_time_s > 0 for loop in loops):
        raise RadargestError(
            "its sequence gives no frame and chirp periods; put the chirp in a loop inside the frame's loop, "
            "each with a repetition_time_s above 0"
        )
    return (chirp.model_extra or {}) | {
        "frame_repetition_time_s": loops[0].repetition_time_s,
        "chirp_repetition_time_s": loops[-1].repetition_time_s,
        "num_chirps_per_frame": loops[1].num_repetitions if len(loops) == 2 else 1,
    }


def _chirps(elements: list[_Element], loops: tuple[_Element, ...]) -> Iterator[tuple[_Element, ...]]:
    """Each chirp element, after the loops around it."""
    for element in elements:
        if element.type == "chirp":
            yield (*loops, element)
        yield from _chirps(element.sequence, (*loops, element))
