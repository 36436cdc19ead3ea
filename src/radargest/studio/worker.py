"""The process that `Trainer` starts. It reports in JSON lines, and stops when nobody reads them any more."""

import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from radargest.errors import RadargestError
from radargest.formats.dataset import open_dataset
from radargest.learning.progress import Item
from radargest.recognition.model import load_model

_SPANS = [(0.0, 0.05), (0.05, 0.25), (0.25, 0.58), (0.58, 1.0)]
"""Of the whole bar, for each round of teaching: encoding, simulating, a draft and the final tuning."""


def _teach(report: Callable[..., None], dataset: str, base: str, out: str, updates: int | None) -> None:
    from radargest.learning import teaching, training  # slow, so only once the priority is lowered

    spans = iter(_SPANS)

    def progress(items: Iterable[Item], total: int, title: str, /) -> Iterable[Item]:
        first, last = next(spans, (1.0, 1.0))
        report(title=title, share=first)
        for done, item in enumerate(items, 1):
            yield item
            report(title=title, share=round(first + (last - first) * done / total, 3))

    with tempfile.TemporaryDirectory(prefix=".", dir=Path(out).parent, ignore_cleanup_errors=True) as folder:
        run = training.Run(folder=Path(folder), updates=updates, progress=progress)
        taught, outlooks = teaching.teach(open_dataset(dataset), load_model(base), run)
    taught.save(out)
    report(outlooks=[asdict(outlook) | {"verdict": outlook.verdict} for outlook in outlooks])


def main() -> None:
    pipe = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints must not get among the reports

    def report(**facts: object) -> None:
        os.write(pipe, json.dumps(facts).encode() + b"\n")

    if hasattr(os, "nice"):
        os.nice(5)
    with suppress(BrokenPipeError, KeyboardInterrupt):
        try:
            _teach(report, **json.loads(sys.argv[1]))
        except (RadargestError, OSError) as error:
            report(error=str(error))


if __name__ == "__main__":
    main()
