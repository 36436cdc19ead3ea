"""The clock of raw frames: `<stem>_timestamp.csv`, a time in seconds per line, as ifxdaq writes it."""

from pathlib import Path

import numpy as np

from radargest.errors import RadargestError
from radargest.formats.infineon import SAMPLES
from radargest.formats.reporting import about, tell
from radargest.formats.table import Table
from radargest.points import Floats
from radargest.recording import RawRecording

ENDING = "_timestamp.csv"
_MAX_STEP_BACK_S = 1.0


def beside(samples: Path) -> Path | None:
    names = [samples.stem + ENDING] + ["time.csv"] * (samples.name == SAMPLES)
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
        bad = ~np.isfinite(times_s) | (times_s < np.maximum.accumulate(times_s) - _MAX_STEP_BACK_S)
        if bad.any():
            raise RadargestError(
                f"the time of frame {bad.argmax()} is missing or goes back; "
                "mend it, or remove the file to count frames from 0 s"
            )
    if (np.diff(times_s) <= 0).any():
        # The SDK hands over frames in bundles, which can share a stamp.
        tell(path, "some times do not rise; spacing those frames slightly apart")
        nudge_s = np.arange(frames) * frame_period_s / 100
        times_s = np.maximum.accumulate(times_s - nudge_s) + nudge_s
    return times_s


def write(samples: Path, recording: RawRecording) -> None:
    """Keeps the clock, unless counting frames from 0 gives the same."""
    counted_s = np.arange(len(recording)) * recording.radar.frame_period_s
    if not np.allclose(recording.times_s, counted_s, rtol=0, atol=1e-9):
        np.savetxt(samples.with_name(samples.stem + ENDING), recording.times_s, fmt="%s")
