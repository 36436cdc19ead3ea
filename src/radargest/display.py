"""Pictures of recordings."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from radargest.points import RANGE_M, SIN_AZIMUTH, SIN_ELEVATION, SNR_DB, VELOCITY_M_S
from radargest.recognition.frontend import all_steps
from radargest.recognition.model import View
from radargest.recording import Event, Recording

_MOST_POINTS = 60_000
_MOST_NAMES = 60


def timeline(recordings: Mapping[str, tuple[Recording, Sequence[Event]]], view: View) -> Figure:
    """The points that a model sees over time, with events: a column for each titled recording, on shared scales."""
    figure = Figure(figsize=(max(10, 6 * len(recordings)), 9), layout="constrained")
    columns = figure.subplots(5, len(recordings), sharex="col", sharey="row", squeeze=False).T
    for axes, (title, (recording, events)) in zip(columns, recordings.items(), strict=True):
        times_s, _, points = all_steps(recording, view)
        step, slot = np.nonzero(points[..., RANGE_M] > 0)
        drawn = np.argsort(-slot, kind="stable")[-_MOST_POINTS * max(1, len(points) // _MOST_POINTS) :]  # best on top
        step, shown = step[drawn], points[step[drawn], slot[drawn]]
        down_db = shown[:, SNR_DB] - points[step, 0, SNR_DB]
        angles_deg = np.degrees(np.arcsin(np.clip(shown[:, [SIN_AZIMUTH, SIN_ELEVATION]], -1, 1)))
        panels = {
            "range (m)": shown[:, RANGE_M],
            "velocity (m/s)\nreceding is positive": shown[:, VELOCITY_M_S],
            "azimuth (°)": angles_deg[:, 0],
            "elevation (°)": angles_deg[:, 1],
            "strength (dB)": shown[:, SNR_DB],
        }
        for panel, (name, values), seen in zip(
            axes, panels.items(), (True, True, *recording.radar.sees, True), strict=True
        ):
            if seen:
                dots = panel.scatter(
                    times_s[step], values, 9, down_db, vmin=-20, vmax=0, cmap="viridis_r", lw=0, rasterized=True
                )
            else:
                panel.text(0.5, 0.5, "not measured by this sensor", ha="center", transform=panel.transAxes)
            panel.vlines(
                [event.time_s for event in events], 0, 1, "crimson", lw=1, transform=panel.get_xaxis_transform()
            )
            panel.set_ylabel(name)
            panel.label_outer()
            panel.grid(alpha=0.25)
        for event in events if len(events) <= _MOST_NAMES else ():
            axes[0].text(
                event.time_s,
                0.97,
                f"{event.gesture} {event.confidence:.2f}",
                transform=axes[0].get_xaxis_transform(),
                rotation=90,
                ha="right",
                va="top",
                color="crimson",
                parse_math=False,
            )
        axes[0].set_title(title, parse_math=False)
        axes[-1].set_xlabel("time (s)")
    figure.colorbar(dots, ax=columns, label="strength beside the frame's best point (dB)", shrink=0.5, aspect=30)
    return figure


def save(figure: Figure, path: Path) -> None:
    """Write under exactly this name: in the format that its ending names, or else as PNG."""
    ending = path.suffix[1:].lower()
    figure.savefig(path, format=ending if ending in ("svg", "pdf", "jpg", "jpeg") else "png", dpi=110)
