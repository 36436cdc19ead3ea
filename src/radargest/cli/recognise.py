"""Commands that look at recordings."""

import json
import os
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import radargest
from radargest.cli import options
from radargest.cli.console import complain, event_json, event_text, print_table
from radargest.errors import RadargestError

if TYPE_CHECKING:
    from radargest.recording import Event


def demo(
    model: options.Model = "hand",
    gestures: options.Gestures = None,
    radar: options.Radar = None,
    seed: options.Seed = 0,
) -> None:
    """Play a simulated performer, and print what they did beside what was recognised."""
    import numpy as np

    from radargest.formats import load_radar
    from radargest.learning.evaluation import trial
    from radargest.learning.scoring import pair_up
    from radargest.simulation.gestures import GESTURES

    recognizer = radargest.Recognizer(settings := load_radar(radar or "infineon-gesture"), model, gestures=gestures)
    names = [name for name in recognizer.gestures if name in GESTURES]
    if recognizer.model.family != "hand" or not names:
        raise RadargestError(f"{model}: the simulated performer knows only the hand model's gestures; try --model hand")
    session = radargest.simulate(np.random.default_rng(seed).permutation(names * 2).tolist(), radar=settings, seed=seed)
    result = trial(session.recording, session.labels, recognizer.model, recognizer.gestures)
    rows = sorted(
        (
            label.end_s if label else event.time_s if event else 0,
            label.gesture if label else "-",
            event.gesture if event else "-",
            f"{event.confidence:.2f}" if event else "",
        )
        for label, event in pair_up(result, recognizer.gestures)
    )
    print(f"A simulated person, {session.person.distance_m:.2f} m from the sensor, with everyday motion in between:\n")
    print_table(
        ["time", "performed", "recognised", "confidence"], [(f"{t:5.1f} s", *rest) for t, *rest in rows], left=3
    )
    right = sum(done == said for _, done, said, _ in rows)
    print(f"\n{right} of {len(session.labels)} recognised, {len(result.events) - right} false")


def detect(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Recordings, or folders of them.")],
    model: options.Model = "hand",
    gestures: options.Gestures = None,
    radar: options.Radar = None,
    rotate: options.Rotate = None,
    mirror: options.Mirror = None,
    as_json: options.Json = False,
) -> None:
    """Print the gestures in recordings, on all cores. A bad file does not stop the others."""
    from concurrent.futures import ThreadPoolExecutor

    from radargest.formats.finding import recordings_at
    from radargest.formats.reporting import about, once_for
    from radargest.recognition.recognizer import choose_gestures

    loaded, failed = radargest.load_model(model), False
    names = choose_gestures(loaded, gestures)

    def run(path: str, folder: str) -> "list[Event] | RadargestError":
        try:
            with about(path), nullcontext() if path == folder else once_for(folder):
                recording = radargest.read(path, radar=radar, rotate=rotate, mirror=mirror)
                return radargest.detect(recording, loaded, gestures=names)
        except RadargestError as error:
            return error

    found = [(path, given) for given in paths for path in recordings_at(given, radar)]
    named = len(paths) > 1 or found[0][0] != paths[0]
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        # One file stays on this thread, where Ctrl-C reaches it.
        results = (pool.map if len(found) > 1 else map)(run, *zip(*found, strict=True))
        for (path, _), events in zip(found, results, strict=True):
            if isinstance(events, RadargestError):
                complain(str(events))
                failed = True
                continue
            for event in events:
                print(event_json(event, path) if as_json else f"{path}  " * named + event_text(event))
    finally:
        pool.shutdown(cancel_futures=True)
    if failed:
        raise typer.Exit(2)


def info(
    path: Annotated[str, typer.Argument(help="A recording, or a model's name or file.")],
    radar: options.Radar = None,
    rotate: options.Rotate = None,
    mirror: options.Mirror = None,
    as_json: options.Json = False,
) -> None:
    """Say what a recording or a model is."""
    from radargest.recognition.model import is_model

    if is_model(path):
        facts = {"kind": "model", **radargest.load_model(path).describe()}
    else:
        facts = _describe(radargest.read(path, radar=radar, rotate=rotate, mirror=mirror))
    if as_json:
        print(json.dumps(facts))
        return
    if gestures := facts.pop("gestures", None):
        facts["reports"] = ", ".join(gesture["name"] for gesture in gestures if gesture["reported"])
        facts["also knows"] = ", ".join(gesture["name"] for gesture in gestures if not gesture["reported"]) or "-"
    for name, value in facts.items():
        for key, entry in value.items() if isinstance(value, dict) else [(name, value)]:
            print(
                f"{key:<20} {entry:.{13 if key == 'start_s' else 6}g}"
                if isinstance(entry, float)
                else f"{key:<20} {entry}"
            )


def _describe(recording: Any) -> dict[str, Any]:
    radar, times_s = recording.radar, recording.times_s
    if isinstance(radar, radargest.Radar):
        axes = "range_bin_m", "max_range_m", "velocity_bin_m_s", "max_speed_m_s"
        facts = {"kind": "raw", "shape": list(radar.shape)} | {name: getattr(radar, name) for name in axes}
    else:
        facts = {"kind": "points", "points": len(recording.cloud), "dropped_points": recording.dropped}
    return facts | {
        "frames": len(recording),
        "start_s": float(times_s[0]) if len(times_s) else 0.0,
        "duration_s": recording.duration_s,
        "sees_azimuth": radar.sees[0],
        "sees_elevation": radar.sees[1],
        "radar": asdict(radar),
    }


def plot(
    path: Annotated[str, typer.Argument(help="A recording.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: the recording's name, as a PNG here.")
    ] = None,
    model: options.Model = "hand",
    gestures: options.Gestures = None,
    radar: options.Radar = None,
    rotate: options.Rotate = None,
    mirror: options.Mirror = None,
) -> None:
    """Draw range, velocity and angles over time, with the events."""
    from radargest import display
    from radargest.formats.reporting import about

    out = out or Path(f"{Path(path).resolve().stem}.png")
    options.require_writable(out, path, model)
    recording, loaded = radargest.read(path, radar=radar, rotate=rotate, mirror=mirror), radargest.load_model(model)
    with about(path):
        events = radargest.detect(recording, loaded, gestures=gestures)
    display.save(display.timeline({Path(path).resolve().name: (recording, events)}, loaded.view), out)
    print(out)
