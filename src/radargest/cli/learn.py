"""Commands that make datasets and models."""

import json
import shutil
import tempfile
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import radargest
from radargest.cli import options
from radargest.cli.console import print_score, print_table, progress
from radargest.errors import RadargestError, notice
from radargest.recognition.methods import STREAM, WINDOW_METHODS, window_method


def simulate(
    out: Annotated[Path, Argument(help="A new or empty folder.")],
    gestures: Annotated[str, Option(metavar="a,b|all", help="What is performed.")] = "all",
    people: Annotated[int, Option(min=1, max=100_000)] = 4,
    repeats: Annotated[int, Option(min=1, max=10_000, help="Of each gesture, by each person.")] = 5,
    radar: options.Radar = None,
    sensor: Annotated[str, Option(metavar="raw|cfar|tracker", help="Raw frames, or a point sensor's CSV.")] = "raw",
    seed: options.Seed = 0,
) -> None:
    """Write a labelled dataset of simulated people."""
    from radargest.formats import load_radar
    from radargest.formats.dataset import DatasetWriter
    from radargest.simulation.cast import Cast

    cast = Cast(gestures, people, repeats, load_radar(radar or "infineon-gesture"), sensor, seed)
    with DatasetWriter(out) as writer:
        for entry in progress(cast, len(cast), "Simulating"):
            writer.add(*entry)
    print(f"{out}: {people * repeats * len(cast.gestures)} gestures by {people} simulated people")


class Split(StrEnum):
    person = "person"
    file = "file"
    none = "none"


def train(
    out: options.Out,
    dataset: Annotated[Path | None, Argument(help="Leave it out to rebuild the hand model from simulation.")] = None,
    model: Annotated[str, Option(metavar="NAME|FILE", help="What to start from: hand, arm, or a model file.")] = "hand",
    scratch: Annotated[
        bool, Option("--scratch", help="Take only the design of hand or arm, with random weights.")
    ] = False,
    method: Annotated[
        str, Option(metavar="NAME", help=f"stream, or a paper's, from random weights: {', '.join(WINDOW_METHODS)}.")
    ] = STREAM,
    field_of_view: Annotated[
        tuple[float, float] | None, Option(metavar="NEAR FAR", help="For series: the ranges to pass, in metres.")
    ] = None,
    split: Annotated[Split, Option(help="What to hold out for the test.")] = Split.person,
    updates: options.Updates = None,
    cache: Annotated[
        Path | None, Option(metavar="FOLDER", help="Keep the encoded features here for later runs.")
    ] = None,
    radar: options.Radar = None,
    rotate: options.Rotate = None,
    mirror: options.Mirror = None,
    seed: options.Seed = 0,
) -> None:
    """Train a model of a dataset's gestures, and score it on people left out. Run it again to resume."""
    from radargest.formats.dataset import Clip, open_dataset
    from radargest.learning import evaluation, training
    from radargest.learning.recipes import RECIPES
    from radargest.learning.windows import training as windows

    options.require_writable(out, dataset)
    run = training.Run(
        folder=cache or out.with_name(f".{out.name}.work"), seed=seed, updates=updates, progress=progress
    )
    tested: list[Clip] = []
    if field_of_view and method != "series":
        raise RadargestError("--field-of-view sets the filter of --method series, and no other method has one")
    if method != STREAM:
        window_method(method)
        if dataset is None or model not in RECIPES:
            raise RadargestError(f"{method} starts from random weights; give a dataset, and hand or arm as --model")
    if dataset is None:
        if not scratch or model != "hand":
            raise RadargestError("give a dataset, or --scratch alone to rebuild the hand model from simulation")
        trained = training.train_hand(run)
    else:
        base = model if scratch or method != STREAM else radargest.load_model(model)
        clips, tested = evaluation.hold_out(
            open_dataset(dataset, radar=radar, rotate=rotate, mirror=mirror), split.value, seed
        )
        if method == STREAM:
            trained = training.train(clips, base, run)
        else:
            trained = windows.train(clips, method, model, run, field_of_view)
    trained.save(out)
    if cache is None:
        shutil.rmtree(run.folder)
    print(f"{out}: {trained.parameters:,} parameters, trained on {trained.trained_on}")
    if tested:
        print("\nOn what was held out:\n")
        print_score(evaluation.evaluate(tested, trained, progress=progress))


def evaluate(
    dataset: options.Dataset,
    model: options.Model = "hand",
    gestures: options.Gestures = None,
    people: Annotated[str | None, Option(metavar="a,b|all", help="Default: the dataset's test part, or all.")] = None,
    radar: options.Radar = None,
    rotate: options.Rotate = None,
    mirror: options.Mirror = None,
    as_json: options.Json = False,
) -> None:
    """Score a model on a dataset, as a stream of events."""
    from radargest.formats.dataset import open_dataset
    from radargest.learning import evaluation

    loaded, clips = radargest.load_model(model), open_dataset(dataset, radar=radar, rotate=rotate, mirror=mirror)
    if people is None and 0 < len(tested := [clip for clip in clips if clip.split == "test"]) < len(clips):
        notice(
            "scoring the dataset's test part, %d of %d recordings; --people all takes the rest too",
            len(tested),
            len(clips),
        )
        clips = tested
    elif people not in (None, "all"):
        clips = evaluation.of_people(clips, map(str.strip, str(people).split(",")))
    score = evaluation.evaluate(clips, loaded, gestures, progress)
    if as_json:
        print(json.dumps(score.to_dict()))
    else:
        print_score(score)


def teach(
    dataset: options.Dataset,
    out: options.Out,
    model: Annotated[str, Option(metavar="NAME|FILE", help="What to add to: hand, arm, or a model file.")] = "hand",
    updates: options.Updates = None,
    radar: options.Radar = None,
    rotate: options.Rotate = None,
    mirror: options.Mirror = None,
    seed: options.Seed = 0,
) -> None:
    """Add a dataset's gestures to a model, from about five examples of each."""
    from radargest.formats.dataset import open_dataset
    from radargest.learning import teaching, training

    options.require_writable(out, dataset)
    base, clips = radargest.load_model(model), open_dataset(dataset, radar=radar, rotate=rotate, mirror=mirror)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        run = training.Run(folder=Path(folder), seed=seed, updates=updates, progress=progress)
        taught, outlooks = teaching.teach(clips, base, run)
    taught.save(out)
    print_table(
        ["gesture", "outlook", "examples", "held-back copies recognised"],
        [(o.gesture, o.verdict, o.examples, "-" if o.recognised is None else f"{o.recognised:.0%}") for o in outlooks],
        left=2,
    )
    print(f"\n{out}: reports {', '.join(gesture.name for gesture in taught.gestures if gesture.reported)}")


def export(
    out: options.Out,
    source: Annotated[str | None, Argument(metavar="[MODEL]", help="The same as --model.")] = None,
    model: options.Model = "hand",
) -> None:
    """Write a model as plain ONNX, from a frame's points to probabilities, with its metadata."""
    from radargest.files import write_whole
    from radargest.learning.export import to_plain_onnx

    if source and model not in ("hand", source):
        raise RadargestError(f"give one model, not both {source} and {model}")
    options.require_writable(out, source or model)
    write_whole(out, to_plain_onnx(radargest.load_model(source or model)))
    print(out)
