"""Results on standard output; progress and complaints on standard error."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from radargest.learning.scoring import Counts, Score
    from radargest.recording import Event

Item = TypeVar("Item")


def complain(message: str) -> None:
    print(f"error: {message}", file=sys.stderr)


def event_text(event: "Event") -> str:
    return f"{event.time_s:8.2f} s  {event.gesture:<12} {event.confidence:.2f}"


def event_json(event: "Event", source: str) -> str:
    time_s, gesture, confidence = event
    return json.dumps(
        {"source": source, "time_s": round(time_s, 6), "gesture": gesture, "confidence": round(confidence, 4)}
    )


def progress(items: Iterable[Item], total: int, title: str, /) -> Iterable[Item]:
    """A bar on a terminal, and a line at each tenth of long work in a log."""
    if sys.stderr.isatty() and total > 1:
        from rich.console import Console
        from rich.progress import track

        yield from track(items, title, total, console=Console(stderr=True), transient=True)
        return
    for done, item in enumerate(items, 1):
        yield item
        if total >= 100 and done * 10 // total > (done - 1) * 10 // total:
            print(f"{title}: {done * 100 // total} %", file=sys.stderr)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> None:
    """The first `left` columns are aligned left. No cell is wrapped, cut or read as markup."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, title in enumerate(header):
        table.add_column(Text(title), justify="left" if index < left else "right")
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    Console(width=10_000).print(table)


def print_score(score: "Score") -> None:
    def row(name: str, counts: "Counts") -> list[object]:
        shares = (counts.precision, counts.events), (counts.recall, counts.labels), (counts.f1, counts.labels)
        return [name, counts.labels, counts.false, *(f"{100 * share:.1f}" if total else "-" for share, total in shares)]

    columns = ["labels", "false", "precision %", "recall %", "F1 %"]
    print_table(["gesture", *columns], [*(row(*entry) for entry in score.per_gesture.items()), row("all", score)])
    print()
    print_table(["person", *columns], [row(person or "(unnamed)", c) for person, c in score.per_person.items()])
    print()
    print_table(
        ["done \\ recognised", *score.confusion], [[done, *said.values()] for done, said in score.confusion.items()]
    )
    print(f"\nFalse events: {score.false} in {60 * score.hours:.1f} minutes, {score.false_per_hour or 0:.1f} an hour")
    if score.delay_median_s is not None and score.delay_p90_s is not None:
        median_ms, p90_ms = 1000 * score.delay_median_s, 1000 * score.delay_p90_s
        print(f"Delay after the stroke: median {median_ms:.0f} ms, 90 % by {p90_ms:.0f} ms")
