"""The clock of frames: a counter in the file, or `<stem>_timestamp.csv`, seconds a line, as ifxdaq writes it."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from radargest.errors import RadargestError
from radargest.formats.infineon import SAMPLES
from radargest.formats.reporting import StrPath, about, tell
from radargest.formats.table import Table
from radargest.points import Floats, Ints
from radargest.recording import RawRecording

ENDING = "_timestamp.csv"
OLD_NAME = "time.csv"
MAX_GAP_S = 86_400.0
_MAX_STEP_BACK_S = 1.0


def beside(samples: Path) -> Path | None:
    names = [samples.stem + ENDING] + [OLD_NAME] * (samples.name == SAMPLES)
    return next(filter(Path.is_file, map(samples.with_name, names)), None)


def read(samples: Path, frames: int, frame_period_s: float) -> Floats:
    """Rising times `[frame]` for the array at `samples`, from 0 if it has no clock."""
    path = beside(samples)
    if path is None:
        return np.arange(frames) * frame_period_s
    with about(path), path.open(encoding="utf-8-sig") as file:
        times_s = Table(file, ["time_s"], separator=";").numbers(["time_s"])[:, 0]
        if len(times_s) != frames:
            tell(path, "has %d times for %d frames; matching them from the start", len(times_s), frames)
        times_s = times_s[:frames] if len(times_s) else np.zeros(1)
        times_s = np.append(times_s, times_s[-1] + frame_period_s * np.arange(1, frames - len(times_s) + 1))
        return rising(path, times_s, frame_period_s, "mend it, or remove the file to count frames from 0 s")


def rising(path: Path, times_s: Floats, frame_period_s: float, way_out: str) -> Floats:
    """A file's own times, checked, and each later than the one before."""
    bad = ~(np.abs(times_s) < 1e12) | (times_s < np.maximum.accumulate(times_s) - _MAX_STEP_BACK_S)
    if bad.any():
        raise RadargestError(f"the time of frame {bad.argmax()} is missing, not in seconds or goes back; {way_out}")
    require_short_gaps(times_s)
    if (np.diff(times_s) <= 0).any():
        # The SDK hands over frames in bundles, which can share a stamp.
        tell(path, "some times do not rise; spacing those frames slightly apart")
        nudge_s = np.arange(len(times_s)) * frame_period_s / 100
        times_s = np.maximum.accumulate(times_s - nudge_s) + nudge_s
    return times_s


def at_own_pace(path: StrPath, recording: RawRecording) -> RawRecording:
    """With its clock's frame period, if that is far longer than its settings say. Recognition then judges that one."""
    steps_s, period_s = np.diff(recording.times_s), recording.radar.frame_period_s
    # The lower quartile, since gaps and bundles of frames make long steps too.
    if len(steps_s) < 8 or (usual_s := float(np.quantile(steps_s, 0.25))) < 2.5 * period_s:
        return recording
    tell(path, "its frames are %g s apart, not the %g s of its settings; are its times in seconds?", usual_s, period_s)
    return replace(recording, radar=replace(recording.radar, frame_period_s=usual_s))


def counted(path: Path, numbers: Ints, frame_period_s: float) -> Floats:
    """Rising times from 0 for frames with a 32-bit counter. Frames that were lost leave a gap."""
    numbers = numbers.astype(np.int64)
    # One number out of line between its neighbours is a wrong bit, and no gap.
    between = np.flatnonzero(numbers[2:] - numbers[:-2] == 2)
    numbers[between + 1] = numbers[between] + 1
    steps = (np.diff(numbers) + 2**31) % 2**32 - 2**31
    if restarts := np.count_nonzero(steps <= 0):
        tell(path, "its frame counter starts again %d times; the clock runs on without a gap", restarts)
    steps = np.append(0, np.maximum(steps, 1))
    times_s: Floats = np.cumsum(steps) * frame_period_s
    require_short_gaps(times_s)
    if lost := steps.sum() + 1 - len(numbers):
        tell(path, "%d frames are missing between its %d whole ones", lost, len(numbers))
    return times_s


def require_short_gaps(times_s: Floats) -> None:
    with np.errstate(over="ignore"):
        steps_s = np.diff(times_s)
    if steps_s.max(initial=0) > MAX_GAP_S:
        before_s, after_s = times_s[steps_s.argmax() :][:2]
        raise RadargestError(
            f"its time jumps from {before_s} to {after_s}, past the limit of {MAX_GAP_S:,.0f} s for a gap; "
            "check that it is in seconds, or split the file there"
        )


def write(samples: Path, recording: RawRecording) -> None:
    """Keeps the clock, unless counting frames from 0 gives the same."""
    counted_s = np.arange(len(recording)) * recording.radar.frame_period_s
    if not np.allclose(recording.times_s, counted_s, rtol=0, atol=1e-9):
        np.savetxt(samples.with_name(samples.stem + ENDING), recording.times_s, fmt="%s")
