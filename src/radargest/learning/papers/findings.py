"""Whether each claim holds, by a fixed rule on the results."""

from collections.abc import Callable, Mapping
from functools import partial
from statistics import mean
from typing import Any

from radargest.recognition.methods import STREAM

BLIND_CUBE = "cube without angles"
FEWEST_GESTURES = 100
"""In the test of any row that a finding rests on."""

Results = Mapping[str, Any]
Verdict = tuple[bool, str]


class _Unsupported(Exception):
    pass


def _rows(results: Results, experiment: str, *names: str) -> list[Any]:
    """The named rows, or else all, if they can bear a finding."""
    table = results["experiments"].get(experiment, {})
    if not table or (missing := [name for name in names if name not in table]):
        raise _Unsupported(f"{', '.join(missing) if table else f'The {experiment} experiment'} was not run.")
    names = names or tuple(table)
    if unfinished := [name for name in names if not table[name]["converged"]]:
        raise _Unsupported(f"These rows of the {experiment} experiment have not converged: {', '.join(unfinished)}.")
    if min(table[name]["gestures"] for name in names) < FEWEST_GESTURES:
        raise _Unsupported(f"Under {FEWEST_GESTURES} gestures were tested.")
    return [table[name] for name in names]


def _angles(results: Results) -> Verdict:
    names = "cnn3d-lstm-aoa", "cnn3d-lstm"
    try:
        rows = _rows(results, "accuracy", *names)
    except _Unsupported:
        rows = _rows(results, "accuracy", *(names := ("cube", BLIND_CUBE)))
    lines, holds = [], True
    for kind in "swipe", "circle":
        if len(gestures := [name for name in rows[0]["per_gesture"] if name.startswith(f"{kind}_")]) < 2:
            raise _Unsupported(f"The data has no {kind}s in opposite directions.")
        seeing, blind = (mean(row["per_gesture"][name] for name in gestures) for row in rows)
        holds &= seeing - blind >= 0.1
        lines.append(f"On {kind}s, {names[0]} has {seeing:.1%} and {names[1]} {blind:.1%}.")
    return holds, " ".join(lines)


def _points(results: Results) -> Verdict:
    rows = _rows(results, "points")
    accuracies = {
        int(count): row["accuracy"] for count, row in zip(results["experiments"]["points"], rows, strict=True)
    }
    best = max(accuracies.values())
    enough = min(count for count, accuracy in accuracies.items() if accuracy >= best - 0.01)
    return 15 <= enough <= 30, f"The best is {best:.1%}, and K = {enough} has {accuracies[enough]:.1%}."


def _untaught(results: Results) -> Verdict:
    careful, untaught = (row["accuracy"] for row in _rows(results, "groups", "careful", "untaught"))
    return careful - untaught >= 0.02, f"Careful people have {careful:.1%} and untaught people {untaught:.1%}."


def _detector(gesture: str, fault: str, results: Results) -> Verdict:
    tails = _rows(results, "streaming", "cube")[0]["tails"]
    others = [counts for name, counts in tails.items() if name != gesture]
    if gesture not in tails or not others:
        raise _Unsupported(f"The data has no {gesture} to compare with other gestures.")
    own, rest = (sum(c[fault] for c in part) / sum(c["gestures"] for c in part) for part in ([tails[gesture]], others))
    return own - rest >= 0.05, f"It {fault} {own:.1%} of {tails[gesture]['gestures']}, and {rest:.1%} of the others."


def _series(results: Results) -> Verdict:
    series, spectrogram = (row["accuracy"] for row in _rows(results, "series", "series", "spectrogram"))
    return series >= spectrogram - 0.02, f"The time series has {series:.1%} and the spectrograms {spectrogram:.1%}."


def _ours(results: Results) -> Verdict:
    _rows(results, "streaming", STREAM, "cube")
    scores = (row["scores"]["all"] for row in _rows(results, "streaming"))
    errors = {n: s["false"] + s["missed"] for n, s in zip(results["experiments"]["streaming"], scores, strict=True)}
    ours, best = errors.pop(STREAM), min(errors, key=errors.__getitem__)
    return 2 * ours <= errors[best], f"stream makes {ours} errors, and {best} {errors[best]}."


CLAIMS: dict[str, tuple[str, Callable[[Results], Verdict]]] = {
    "Angles are needed for swipes and circles": ("Angles add 10 points or more to both.", _angles),
    "Accuracy levels off near K = 25": ("The least K within 1 point of the best is from 15 to 30.", _points),
    "Untaught people are harder": ("They score 2 points or more below careful people.", _untaught),
    "The detector splits crosses": (
        "A tail falls in mid-stroke 5 points more often than for other gestures.",
        partial(_detector, "cross", "split"),
    ),
    "The detector misses pinches": (
        "No tail ends the stroke 5 points more often than for other gestures.",
        partial(_detector, "pinch", "missed"),
    ),
    "The time series matches the spectrograms": ("It is at most 2 points below them.", _series),
    "stream makes at most half the errors of the best paper method": (
        "Errors are false events and missed gestures, on whole recordings.",
        _ours,
    ),
}


def judge(results: Results) -> list[dict[str, str]]:
    """Each claim with its rule, its verdict ("holds", "fails" or "unsupported") and the reason."""
    findings = []
    for claim, (rule, test) in CLAIMS.items():
        try:
            if not results["protocol"]["evidence"]:
                raise _Unsupported("This protocol only shows that everything runs.")
            holds, reason = test(results)
            verdict = "holds" if holds else "fails"
        except _Unsupported as lack:
            verdict, reason = "unsupported", str(lack)
        findings.append({"claim": claim, "rule": rule, "verdict": verdict, "reason": reason})
    return findings
