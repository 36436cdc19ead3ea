"""Running a model over takes, to find the motion that it wrongly takes for a gesture."""

from collections.abc import Sequence
from dataclasses import replace

import joblib
import numpy as np

from radargest.learning.progress import Progress
from radargest.learning.scoring import Trial, pair_up
from radargest.learning.takes import Take
from radargest.recognition.frontend import Steps
from radargest.recognition.model import Model
from radargest.recognition.stream import Stream
from radargest.recording import Event

_SUSPICION = 0.2
"""The threshold while looking, low enough to catch near misses."""


def events_in(take: Take, model: Model) -> list[Event]:
    """Of every gesture that the model knows."""
    stream = Stream(model, take.sensor, float(np.median(take.steps_s)), model.names)
    return stream.feed(Steps(take.clock_s, take.clock_s, take.points.astype(np.float32))) + stream.flush()


def look_alikes(takes: Sequence[Take], model: Model, progress: Progress) -> list[Take]:
    """The seconds around each false event. Such motion is too rare in life for training to get it right unaided."""
    eager = replace(model, gestures=tuple(replace(gesture, threshold=_SUSPICION) for gesture in model.gestures))

    def search(take: Take) -> list[Take]:
        pairs = pair_up(Trial("", 0, take.labels, events_in(take, eager)), model.names)
        return [take.part(event.time_s - 3, event.time_s + 1) for label, event in pairs if event and not label]

    found = joblib.Parallel(-1, "threading", "generator")(map(joblib.delayed(search), takes))
    return [part for parts in progress(found, len(takes), "Finding look-alikes") for part in parts]
