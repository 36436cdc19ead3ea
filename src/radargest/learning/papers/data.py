"""Whose gestures the experiments use, and who is tested."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from radargest.errors import RadargestError
from radargest.formats.dataset import Clip
from radargest.formats.dataset.clip import digest
from radargest.learning.evaluation import hold_out
from radargest.learning.papers.protocols import Protocol
from radargest.learning.recipes import recipe_of
from radargest.learning.windows.design import usual_radar
from radargest.radar import PRESETS, PointRadar, Radar
from radargest.recording import Recording
from radargest.simulation.people import random_person
from radargest.simulation.session import simulate

_PER_RECORDING = 30


@dataclass(frozen=True, eq=False)
class Data:
    name: str
    simulated: bool
    family: str
    radar: Radar | PointRadar
    clips: Sequence[Clip]
    tested: tuple[int, ...]
    """The clips of the test people, for experiments that have one split."""
    groups: dict[str, list[str]] = field(default_factory=dict)
    """Who is careful and who untaught, where that is known."""

    @cached_property
    def fingerprint(self) -> str:
        return digest(self.family, [(clip.fingerprint, clip.person, clip.labels) for clip in self.clips])

    @property
    def people(self) -> list[str]:
        return sorted({clip.person for clip in self.clips if clip.labels})

    def folds(self, count: int | None) -> list[tuple[int, ...]]:
        """The clips that each fold tests. Careful and untaught people alternate, so a fold has as many of each."""
        people = self.people
        parts = np.array_split(np.arange(len(people)), min(count or len(people), len(people)))
        return [_of_people(self.clips, [people[index] for index in part]) for part in parts]

    def describe(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "simulated": self.simulated,
            "raw": isinstance(self.radar, Radar),
            "people": len(self.people),
            "gestures": sum(len(clip.labels) for clip in self.clips),
            "tested": sorted({self.clips[index].person for index in self.tested}),
        }


def of_dataset(name: str, clips: Sequence[Clip], family: str, seed: int) -> Data:
    recipe_of(family)
    if len({clip.person for clip in clips if clip.labels}) < 3:
        raise RadargestError(f"{name}: the experiments test on people left out, and need 3 or more in labels.csv")
    held = {clip.name for clip in hold_out(clips, "person", seed)[1]}
    if not held:
        raise RadargestError(f"{name}: no one can be left out for the test; have everyone perform every gesture")
    tested = tuple(index for index, clip in enumerate(clips) if clip.name in held)
    return Data(name, False, family, usual_radar(clips), clips, tested)


def of_sun(protocol: Protocol) -> Data:
    return _simulated("sun2020", protocol.gestures, protocol.people, protocol.repeats, [protocol.seed, 2020])


def of_stadelmayer(protocol: Protocol) -> Data:
    gestures = [name for name in protocol.gestures if name not in ("check", "cross")]
    people, repeats = protocol.series_people, protocol.series_repeats
    return _simulated("stadelmayer2021", gestures, people, repeats, [protocol.seed, 2021])


def _simulated(preset: str, gestures: Sequence[str], people: int, repeats: int, seed: list[int]) -> Data:
    """The first fifth of the people, in whole pairs, are tested. A clip holds only its recipe, so it travels light."""
    radar, clips, names = PRESETS[preset], [], [f"sim{number + 1:02}" for number in range(people)]
    for number, name in enumerate(names):
        rng = np.random.default_rng([*seed, number])
        person = random_person(rng, careful=number % 2 == 0, radar=radar)
        script = rng.permutation([*gestures] * repeats)
        for sitting, part in enumerate(np.array_split(script, math.ceil(len(script) / _PER_RECORDING)), 1):
            play = partial(simulate, part.tolist(), radar=radar, person=person, seed=[*seed, number, sitting])
            load, fingerprint = partial(_recording, play), digest(play.args, play.keywords)
            clips.append(Clip(f"{name}_{sitting:02}", name, play().labels, load, fingerprint))
    tested = _of_people(clips, names[: 2 * math.ceil(people / 10)])
    return Data(preset, True, "hand", radar, clips, tested, {"careful": names[::2], "untaught": names[1::2]})


def _recording(play: partial[Any]) -> Recording:
    recording: Recording = play().recording
    return recording


def _of_people(clips: Sequence[Clip], people: Sequence[str]) -> tuple[int, ...]:
    return tuple(index for index, clip in enumerate(clips) if clip.person in people)
