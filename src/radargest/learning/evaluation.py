"""Running a model over a dataset, and choosing which clips to keep out of training for that."""

from collections.abc import Iterable, Sequence
from typing import Literal

import joblib

from radargest.errors import RadargestError, notice, notices_once
from radargest.formats.dataset import Clip
from radargest.formats.reporting import about
from radargest.learning.progress import Progress, quietly
from radargest.learning.scoring import Score, Trial, score
from radargest.recognition.model import Model
from radargest.recognition.recognizer import choose_gestures, detect
from radargest.recording import Label, Recording

Split = Literal["person", "file", "none"]


def trial(
    recording: Recording, labels: Sequence[Label], model: Model, gestures: Sequence[str], person: str = ""
) -> Trial:
    return Trial(person, recording.duration_s, labels, detect(recording, model, gestures=gestures))


def evaluate(
    clips: Sequence[Clip], model: Model, gestures: str | Iterable[str] | None = None, progress: Progress = quietly
) -> Score:
    """Stream each clip through the model, and score the gestures that it is asked to report."""
    names = choose_gestures(model, gestures)

    def run(clip: Clip) -> Trial:
        recording = clip.load()
        with about(clip.name):
            return trial(recording, clip.labels, model, names, clip.person)

    with notices_once():
        trials = joblib.Parallel(-1, "threading", "generator")(map(joblib.delayed(run), clips))
        result = score(progress(trials, len(clips), "Evaluating"), names)
    if unscored := sorted({label.gesture for clip in clips for label in clip.labels} - set(names)):
        notice("labels of %s are not scored, and any event during them is false", ", ".join(unscored))
    return result


def of_people(clips: Sequence[Clip], people: Iterable[str]) -> list[Clip]:
    known = {clip.person for clip in clips}
    spelt = {person.casefold(): person for person in known}
    wanted = {spelt.get(person.casefold(), person) for person in people}
    if unknown := wanted - known:
        raise RadargestError(f"the dataset has no person {min(unknown)!r}; it has {', '.join(sorted(known - {''}))}")
    return [clip for clip in clips if clip.person in wanted]


def hold_out(clips: Sequence[Clip], split: Split = "person", seed: int = 0) -> tuple[list[Clip], list[Clip]]:
    """Clips to train on and clips to test on: the dataset's own split, or else a fifth of the people or files."""
    from sklearn.model_selection import GroupShuffleSplit  # slow to import, and scoring does not need it

    labelled = [clip for clip in clips if clip.labels]
    if split == "person" and len({clip.person for clip in labelled}) == 1:
        notice("the dataset has only one person, so it is split by file; expect less from a new person than it scores")
        split = "file"
    groups = [clip.person if split == "person" else clip.name for clip in labelled]
    if split != "none" and {clip.split for clip in clips} >= {"train", "test"}:
        held = {clip.name for clip in clips if clip.split == "test"}
    elif split == "none" or len(set(groups)) < 2:
        held = set()
    else:
        _, chosen = next(GroupShuffleSplit(1, test_size=0.2, random_state=seed).split(groups, groups=groups))
        out = {groups[index] for index in chosen}
        held = {clip.name for clip in clips if (clip.person if split == "person" else clip.name) in out}
    training = [clip for clip in clips if clip.name not in held]
    if lost := _gestures(clips) - _gestures(training):
        notice("nothing is held out for testing, as that would leave no example of %s", ", ".join(sorted(lost)))
        return list(clips), []
    return training, [clip for clip in clips if clip.name in held]


def _gestures(clips: Sequence[Clip]) -> set[str]:
    return {label.gesture for clip in clips for label in clip.labels}
