"""The command that runs the papers' experiments."""

import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from radargest.cli import options
from radargest.cli.console import Item, print_table, progress
from radargest.errors import RadargestError


def reproduce(
    out: Annotated[Path, Option(metavar="FOLDER", help="For results.json, report.html and the finished runs.")],
    quick: Annotated[bool, Option("--quick", help="Only try every method and experiment, in minutes.")] = False,
    full: Annotated[bool, Option("--full", help="The papers' own protocol, for a cluster.")] = False,
    dataset: Annotated[Path | None, Option(metavar="PATH", help="Your data, in place of simulated people.")] = None,
    model: Annotated[str, Option(metavar="hand|arm", help="What the dataset's gestures are made with.")] = "hand",
    only: Annotated[
        str | None, Option(metavar="a,b", help="Some of accuracy, points, groups, streaming, series and costs.")
    ] = None,
    retries: Annotated[
        int, Option(min=0, max=8, help="How often to train a row again, twice as long, if it has not converged.")
    ] = 0,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Train on this Dask cluster.")] = None,
    radar: options.Radar = None,
    rotate: options.Rotate = None,
    mirror: options.Mirror = None,
    seed: options.Seed = 0,
) -> None:
    """Run both papers' experiments beside our method: about two hours on two cores. Run it again to resume."""
    if quick and full:
        raise RadargestError("give --quick or --full, not both")
    if dataset is None and (model != "hand" or any(option is not None for option in (radar, rotate, mirror))):
        raise RadargestError(
            "--model, --radar, --rotate and --mirror describe a --dataset; give one, or leave them out"
        )
    from radargest.formats.dataset import open_dataset
    from radargest.learning.papers import data, experiments, protocols

    protocol = protocols.QUICK if quick else protocols.FULL if full else protocols.DEFAULT
    if only is not None:
        protocol = protocol.only(name.strip() for name in only.split(","))
    given = None
    if dataset is not None:
        clips = open_dataset(dataset, radar=radar, rotate=rotate, mirror=mirror)
        given = data.of_dataset(dataset.resolve().name, clips, model, seed)
    results = experiments.reproduce(replace(protocol, retries=retries, seed=seed), out, given, scheduler, _progress)
    print_table(["finding", "verdict"], [(finding["claim"], finding["verdict"]) for finding in results["findings"]], 2)
    print(f"\n{out / 'report.html'}")


def _progress(items: Iterable[Item], total: int, title: str, /) -> Iterable[Item]:
    """A run takes minutes, so a log gets a line for each."""
    for done, item in enumerate(progress(items, total, title), 1):
        if title == "Runs" and total < 100 and not sys.stderr.isatty():
            print(f"{title}: {done} of {total}", file=sys.stderr)
        yield item
