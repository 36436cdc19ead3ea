"""A labelled dataset from prompted repetitions."""

import itertools
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from radargest.capture.prompts import Attempt, Missed, Prompter
from radargest.capture.storage import SessionWriter
from radargest.formats.dataset import DatasetWriter

UNFINISHED = ".unfinished-take"


def record_takes(
    prompter: Prompter, dataset: DatasetWriter, gestures: Sequence[str], repeats: int, person: str
) -> Iterator[tuple[Path, Attempt]]:
    """Ask for each gesture `repeats` times, giving each take once it is saved.

    The take under way is streamed to a hidden folder in the dataset, which only a crash or a full disk leaves behind.
    """
    unfinished = dataset.folder / UNFINISHED
    for gesture, _ in itertools.product(gestures, range(repeats)):
        name = next(itertools.filterfalse(dataset.has, (f"{gesture}_{number:02}" for number in itertools.count(1))))
        session, keep = SessionWriter(unfinished, prompter.sensor.radar), True
        prompter.watchers.append(session.add)
        try:
            with session:
                attempt = prompter.ask(gesture)
            path = dataset.add(name, person, attempt.recording, [attempt.label])
            keep = False
        except Missed:
            keep = False
            raise
        finally:
            prompter.watchers.remove(session.add)
            if not (keep and session.frames):
                shutil.rmtree(unfinished)
        yield path, attempt
