"""The experiments as rows of runs, and doing them."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np

from radargest.errors import RadargestError, notice
from radargest.files import write_whole
from radargest.learning.convergence import Check, converged
from radargest.learning.papers import costs, report
from radargest.learning.papers.data import Data, of_stadelmayer, of_sun
from radargest.learning.papers.findings import BLIND_CUBE, judge
from radargest.learning.papers.protocols import Protocol
from radargest.learning.papers.published import PUBLISHED
from radargest.learning.papers.runs import FORMAT_VERSION, Job, Result, perform
from radargest.learning.progress import Progress, quietly
from radargest.learning.recipes import recipe_of
from radargest.learning.training import Run
from radargest.learning.windows.examples import shared_part
from radargest.radar import Radar
from radargest.recognition.methods import STREAM, WINDOW_METHODS


class Row(NamedTuple):
    """One line of a table: the runs behind it, and the test people that count, if not all."""

    experiment: str
    name: str
    jobs: list[Job]
    people: Sequence[str] | None = None


def reproduce(
    protocol: Protocol,
    folder: Path,
    dataset: Data | None = None,
    scheduler: str | None = None,
    progress: Progress = quietly,
) -> dict[str, Any]:
    """Do the runs that `folder` does not hold yet, and write `results.json` and `report.html` there."""
    with _workers(scheduler):
        folder = folder.resolve()
        (folder / "runs").mkdir(parents=True, exist_ok=True)
        rows, summaries = list(plan(protocol, dataset)), dict[str, dict[str, Any]]()
        used = {job.data.name: job.data for row in rows for job in row.jobs}
        for _ in range(protocol.retries + 1):
            _run([job for row in rows for job in row.jobs], folder, progress)
            for row in rows:
                summaries.setdefault(row.experiment, {})[row.name] = summarise(row, folder)
            unfinished = [row for row in rows if not summaries[row.experiment][row.name]["converged"]]
            rows = [row._replace(jobs=[job.longer() for job in row.jobs]) for row in unfinished]
    if "costs" in protocol.experiments:
        summaries["costs"] = costs.measure(protocol.courses)
    results = {
        "format_version": FORMAT_VERSION,
        "protocol": asdict(protocol),
        "data": [data.describe() for data in used.values()],
        "experiments": summaries,
        "published": PUBLISHED,
    }
    results["findings"] = judge(results)
    write_whole(folder / "results.json", json.dumps(results, indent=1).encode())
    write_whole(folder / "report.html", report.render(results).encode())
    return results


def plan(protocol: Protocol, dataset: Data | None) -> Iterator[Row]:
    """Rows share a run wherever they ask for the same one."""
    wanted, seed = set(protocol.experiments), protocol.seed
    raw = dataset is None or isinstance(dataset.radar, Radar)
    methods = [name for name in protocol.courses if raw or name == STREAM or WINDOW_METHODS[name].encoding == "points"]
    if not raw:
        notice("the dataset holds points, so the methods that need raw frames are left out")

    def jobs(data: Data, method: str, folds: Iterable[tuple[int, ...]], trials: int = 1, **changes: Any) -> list[Job]:
        course = protocol.courses[method]
        return [Job(data, method, course, fold, seed + trial, **changes) for fold in folds for trial in range(trials)]

    if wanted - {"series", "costs"}:
        data = dataset or of_sun(protocol)
        folds = data.folds(protocol.folds)
        compared = folds[: protocol.folds_compared]
        if "accuracy" in wanted:
            yield from (Row("accuracy", m, jobs(data, m, compared)) for m in methods if m not in _STADELMAYER)
            yield Row("accuracy", BLIND_CUBE, jobs(data, "cube", compared, angles=False))
        for count in protocol.points if "points" in wanted else ():
            yield Row("points", str(count), jobs(data, "cube", compared, protocol.points_trials, points=count))
        for name, people in data.groups.items() if "groups" in wanted else ():
            yield Row("groups", name, jobs(data, "cube", folds), people)
        how = recipe_of(data.family).variation
        for method in (m for m in methods if "streaming" in wanted and m in ("cube", *_STADELMAYER, STREAM)):
            [job] = jobs(data, method, [data.tested], variation=shared_part(how) if raw else how, streamed=True)
            course = replace(job.course, updates=protocol.streaming_factor * job.course.updates)
            yield Row("streaming", method, [replace(job, course=course)])
    if "series" in wanted and raw:
        data = dataset or of_stadelmayer(protocol)
        for method in (m for m in methods if m in (*_STADELMAYER, STREAM)):
            yield Row("series", method, jobs(data, method, [data.tested], protocol.series_trials))


_STADELMAYER = ("series", "spectrogram")


@contextmanager
def _workers(scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        yield
        return
    from distributed import Client

    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise RadargestError(f"{scheduler}: no Dask scheduler answers ({error}); check the address") from error
    with client, joblib.parallel_config("dask"):
        if sum(client.nthreads().values()) == 1:
            notice("%s has a single worker thread, so joblib trains here instead; start more workers", scheduler)
        yield


def _run(jobs: Sequence[Job], folder: Path, progress: Progress) -> None:
    distinct = {job.path(folder): job for job in jobs}
    left = [job for path, job in distinct.items() if not path.exists()]
    if len(left) < len(distinct):
        notice("%d of %d runs are done already", len(distinct) - len(left), len(distinct))
    if not left:
        return
    for job in {(job.data.name, job.method): job for job in left}.values():  # or workers would race to fill the cache
        job.takes(Run(folder=folder / "cache", progress=progress))
    # The longest runs go first, so that no core is left waiting for one at the end.
    left.sort(key=lambda job: not ("lstm" in job.method or job.streamed))
    parallel = joblib.Parallel(-1, return_as="generator_unordered", batch_size=1)
    for _ in progress(parallel(joblib.delayed(perform)(job, folder) for job in left), len(left), "Runs"):
        pass


def summarise(row: Row, folder: Path) -> dict[str, Any]:
    """Accuracy is the mean over gestures, as Sun's is. Convergence is judged on the runs' mean curve."""
    results: list[Result] = [json.loads(job.path(folder).read_bytes()) for job in row.jobs]

    def tally(chosen: Iterable[Result]) -> dict[str, Counter[str]]:
        confusion: dict[str, Counter[str]] = {}
        for person, done, said, count in sorted(outcome for result in chosen for outcome in result["outcomes"]):
            if row.people is None or person in row.people:
                confusion.setdefault(done, Counter())[said] += count
        return dict(sorted(confusion.items()))

    def shares(confusion: dict[str, Counter[str]]) -> dict[str, float]:
        return {done: said[done] / said.total() for done, said in confusion.items()}

    confusion, seeds = tally(results), sorted({result["seed"] for result in results})
    checks = [Check(round(u), *rest) for u, *rest in np.mean([result["checks"] for result in results], axis=0).tolist()]
    trials = [float(np.mean([*shares(tally(r for r in results if r["seed"] == seed)).values()])) for seed in seeds]
    return {
        "accuracy": float(np.mean(trials)),
        "trials": trials,
        "per_gesture": shares(confusion),
        "confusion": {done: dict(said) for done, said in confusion.items()},
        "gestures": sum(said.total() for said in confusion.values()) // len(seeds),
        "converged": converged(checks, results[0]["classes"]),
        "updates": row.jobs[0].course.updates,
        "curve": [check._asdict() for check in checks],
        "runs": [job.path(folder).name for job in row.jobs],
        "seconds": sum(result["seconds"] for result in results),
        **results[0].get("stream", {}),
    }
