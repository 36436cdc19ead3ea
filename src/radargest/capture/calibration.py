"""How a board is mounted, from a swipe to the right and a swipe up.

The hand's way to the board and back can outweigh the swipe itself. The bundled model has learnt to tell them apart, so
it is shown each swipe under every mounting, and the one under which it sees what was asked for is the answer.
"""

import math
from dataclasses import replace

import numpy as np

from radargest.capture.prompts import Attempt, Prompter
from radargest.capture.strokes import HAND_VIEW, follow
from radargest.errors import RadargestError
from radargest.points import Floats
from radargest.radar import Mounting, Radar
from radargest.recognition.frontend import all_steps
from radargest.recognition.model import load_model
from radargest.recognition.stream import Stream
from radargest.recording import Recording

_MOUNTINGS = [Mounting(rotate_deg, mirror) for mirror in (False, True) for rotate_deg in (0, 90, 180, 270)]
_LEAST_LEAD = 0.5
"""In probability, of the best mounting over any that disagrees with it."""


def calibrate(prompter: Prompter) -> Mounting:
    """Ask for the swipes. A board with one row of antennas needs only the first, and must have that row level."""
    radar = prompter.sensor.radar
    sees = replace(radar, mounting=Mounting()).sees
    if not any(sees):
        raise RadargestError(f"{prompter.sensor.name}: these settings measure no angle; switch on two or more antennas")
    advice = "swipe wide and straight" + ("" if all(sees) else ", with the board's row of antennas level")
    candidates = [mounting for mounting in _MOUNTINGS if mounting.upright(*sees)[0]]

    def ask(gesture: str, axis: int) -> Floats:
        """Keeps the candidates that agree with the swipe about this upright axis, and gives the swipe's middle."""

        def objection(attempt: Attempt) -> str | None:
            x, z = _middle(attempt)
            odds = {mounting: _probability(attempt, replace(mounting, boresight=(x, z))) for mounting in candidates}
            best = max(odds, key=odds.__getitem__)
            rival = max(odd for mounting, odd in odds.items() if mounting.matrix[axis] != best.matrix[axis])
            if odds[best] - rival < _LEAST_LEAD:
                return f"its direction was unclear; {advice}"
            candidates[:] = [mounting for mounting in candidates if mounting.matrix[axis] == best.matrix[axis]]
            return None

        return _middle(prompter.ask(gesture, objection))

    boresight = ask("swipe_right", 0)
    if all(sees):
        # Each swipe holds still across its own direction, and is the surer one there.
        boresight = np.where(candidates[0].matrix[0], ask("swipe_up", 1), boresight)
    x, z = (np.round(boresight * sees, 3) + 0.0).tolist()
    return replace(candidates[0], boresight=(x, z))


def describe(mounting: Mounting) -> str:
    x, z = mounting.boresight
    across, up = (round(math.degrees(math.asin(from_x * x + from_z * z))) for from_x, from_z in mounting.matrix)
    return (
        f"turned by {mounting.rotate_deg} degrees, {'' if mounting.mirror else 'not '}mirrored, "
        f"offset by {across:+} degrees in azimuth and {up:+} in elevation"
    )


def _mounted(recording: Recording, mounting: Mounting) -> Recording:
    return replace(recording, radar=replace(recording.radar, mounting=mounting))  # type: ignore[arg-type]


def _middle(attempt: Attempt) -> Floats:
    """Where a stroke passes, as sines along the board's own x and z."""
    trail, (_, start_s, end_s) = follow(_mounted(attempt.recording, Mounting()), HAND_VIEW), attempt.label
    weights = 10 ** (trail.activity_db / 20) * ((start_s <= trail.times_s) & (trail.times_s <= end_s))
    return np.angle(weights @ trail.directions) / np.pi


def _probability(attempt: Attempt, mounting: Mounting) -> float:
    """How sure the model gets that this is the gesture asked for, were the board mounted so."""
    model, recording = load_model("hand"), _mounted(attempt.recording, mounting)
    radar = recording.radar
    stream = Stream(model, (*radar.sees, isinstance(radar, Radar)), radar.frame_period_s, ())
    stream.feed(all_steps(recording, model.view))
    return float(stream.probabilities[:, 1 + model.names.index(attempt.label.gesture)].max(initial=0))
