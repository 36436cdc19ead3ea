"""Testing a model on whole recordings: Sun's tables IV and V."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from radargest.formats.dataset import Clip
from radargest.learning.evaluation import trial
from radargest.learning.scoring import Trial, pair_up, score
from radargest.learning.takes import Take
from radargest.learning.windows.tails import Timeline
from radargest.recognition.model import Model

THRESHOLDS = (0.2, 0.4, 0.6, 0.8, 0.9)


def _trials(model: Model, clips: Sequence[Clip]) -> list[Trial]:
    return [trial(clip.load(), clip.labels, model, model.names, clip.person) for clip in clips]


def with_best_threshold(model: Model, validation: Sequence[Clip]) -> Model:
    def errors(model: Model) -> int:
        counts = score(_trials(model, validation), model.names)
        return counts.false + counts.missed

    choices = (tuple(replace(gesture, threshold=value) for gesture in model.gestures) for value in THRESHOLDS)
    return min((replace(model, gestures=gestures) for gestures in choices), key=errors)


def test(model: Model, clips: Sequence[Clip], takes: Sequence[Take], groups: Mapping[str, list[str]]) -> dict[str, Any]:
    trials = _trials(model, clips)
    scores = {
        name: score([one for one in trials if people is None or one.person in people], model.names).to_dict()
        for name, people in [("all", None), *groups.items()]
    }
    facts = {"threshold": model.gestures[0].threshold, "detector": model.window and model.window.detector}
    return facts | {"scores": scores} | detection(model, trials, takes)


def detection(model: Model, trials: Sequence[Trial], takes: Sequence[Take]) -> dict[str, Any]:
    """Whether gestures gave an event of any name, and if not, which stage lost them. `stream` has one stage."""
    unanswered: list[bool] = []
    false_alarms = 0
    for one, take in zip(trials, takes, strict=True):
        pairs = list(pair_up(one, [*model.names, *(label.gesture for label in one.labels)]))
        answered = {label for label, event in pairs if event}
        unanswered += [label not in answered for label in one.labels] if take.labels else []
        false_alarms += sum(label is None for label, _ in pairs)
    missed = sum(unanswered)
    matrix: dict[str, Any] = {
        "gestures": len(unanswered),
        "detected": len(unanswered) - missed,
        "false_alarms": false_alarms,
        "miss_rate": missed / max(len(unanswered), 1),
    }
    if model.window is None:
        return {"detection": matrix, "tails": None}

    timeline = Timeline(takes, model.window)
    steps, of_labels, split = timeline.tails(model.window.settings)
    by_detector = int((unanswered & (of_labels < 0)).sum())
    negatives = max(len(steps) - (len(unanswered) - by_detector), false_alarms)
    matrix |= {
        "missed_by_detector": by_detector,
        "missed_by_classifier": missed - by_detector,
        "negatives": negatives,
        "false_alarm_rate": false_alarms / max(negatives, 1),
    }
    counts = {"gestures": [True] * len(split), "missed": of_labels < 0, "split": split}
    tallies = {
        key: Counter(name for name, flag in zip(timeline.names, flags, strict=True) if flag)  # type: ignore[call-overload]
        for key, flags in counts.items()
    }
    tails = {name: {key: tally[name] for key, tally in tallies.items()} for name in sorted(set(timeline.names))}
    return {"detection": matrix, "tails": tails}
