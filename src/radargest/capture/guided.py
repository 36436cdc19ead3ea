"""A labelled dataset from prompted repetitions."""

import itertools
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from radargest.capture.prompts import Attempt, Missed, Prompter
from radargest.capture.storage import SessionWriter, as_upright, upright
from radargest.formats.dataset import DatasetWriter
from radargest.recording import PointRecording

UNFINISHED = ".unfinished-take"


def record_takes(
    prompter: Prompter, dataset: DatasetWriter, gestures: Sequence[str], repeats: int, person: str
) -> Iterator[tuple[Path, Attempt]]:
    """Ask for each gesture `repeats` times, giving each take once it is saved.

    The take under way is streamed to a hidden folder in the dataset, which only a crash or a full disk leaves behind.
    """
    unfinished = dataset.folder / UNFINISHED
    for gesture, number in itertools.product(gestures, range(1, repeats + 1)):
        session, keep = SessionWriter(unfinished, prompter.sensor.radar), True
        prompter.watchers.append(session.add)
        try:
            with session:
                attempt = prompter.ask(gesture)
            path, keep = save_take(dataset, f"{gesture}_{number:02}", person, attempt), False
        except Missed:
            keep = False
            raise
        finally:
            prompter.watchers.remove(session.add)
            if not (keep and session.frames):
                shutil.rmtree(unfinished)
        yield path, attempt


def save_take(dataset: DatasetWriter, name: str, person: str, attempt: Attempt) -> Path:
    recording = attempt.recording
    if isinstance(recording, PointRecording):
        recording = replace(
            recording, cloud=upright(recording.cloud, recording.radar), radar=as_upright(recording.radar)
        )
    return dataset.add(name, person, recording, [attempt.label])
