"""The results as the papers' tables and figures, with the published numbers beside them."""

from collections.abc import Iterable, Iterator, Mapping
from statistics import mean, stdev
from typing import Any

from radargest.learning.convergence import PLATEAU
from radargest.learning.papers.page import Line, Shaded, chart, document, image, table, tag
from radargest.learning.papers.published import GESTURES, PUBLISHED
from radargest.recognition.methods import STREAM

MISSING = "not available"
Rows = Mapping[str, Any]


def render(results: Mapping[str, Any]) -> str:
    sections = {
        "accuracy": ("Accuracy on pre-cut gestures (Sun, table II and figure 10)", _accuracy),
        "points": ("The number of points, K (Sun, figure 9)", _points),
        "groups": ("Careful and untaught people (Sun, figure 11)", _groups),
        "streaming": ("On whole recordings (Sun, tables IV and V)", _streaming),
        "series": ("Time series against spectrograms (Stadelmayer)", _series),
        "costs": ("Size, operations and run time (Sun, tables III and VI; Stadelmayer)", _costs),
    }
    parts = list(_opening(results))
    for name, (title, section) in sections.items():
        if rows := results["experiments"].get(name):
            parts += [tag("h2", title), *section(rows)]
    parts += [tag("h2", "Protocol"), _protocol(results["protocol"])]
    return document("Sun et al. 2020 and Stadelmayer et al. 2021, beside radargest", parts)


def _opening(results: Mapping[str, Any]) -> Iterator[str]:
    if not results["protocol"]["evidence"]:
        yield tag("p", "This run only shows that everything works. None of its accuracies is a result.", "warning")
    for data in results["data"]:
        origin = "simulated people, on the radar" if data["simulated"] else "people of the dataset"
        about = f"{data['gestures']:,} gestures by {data['people']} {origin} {data['name']}"
        yield tag("p", f"Data: {about}. Experiments with one split test on {', '.join(data['tested'])}.")
    yield tag(
        "p",
        "Every method starts from random weights. Rows in blue italics are the papers' own, from their real people and "
        "gestures, so compare trends and not decimals. A row marked † has not converged, and supports no finding: its "
        f"validation accuracy stayed near chance, or still rose by {100 * PLATEAU:g} points before its learning rate "
        "fell.",
    )
    yield tag("h2", "Findings")
    columns = ["claim", "verdict", "reason", "rule"]
    lines = [Line([finding[key] for key in columns], finding["verdict"]) for finding in results["findings"]]
    yield table(columns, lines, style="words")


def _percent(share: float | None) -> str:
    return MISSING if share is None else f"{100 * share:.1f}"


def _measured(name: str, row: Rows, *cells: object) -> Line:
    return Line([name, *cells]) if row["converged"] else Line([f"{name} †", *cells], "unconverged")


def _published(name: str, *cells: object) -> Line:
    return Line([f"{name}, published", *cells], "published")


def _ordered(names: Iterable[str]) -> list[str]:
    """As Sun has them."""
    return sorted(set(names), key=lambda name: (GESTURES.index(name) if name in GESTURES else len(GESTURES), name))


def _shares(shares: Mapping[str, float], names: Iterable[str]) -> list[str]:
    return [_percent(shares[name]) if name in shares else "-" for name in names]


def _curves(rows: Rows) -> str:
    def of(key: str, scale: float) -> dict[str, Any]:
        return {n: ([c["update"] for c in r["curve"]], [scale * c[key] for c in r["curve"]]) for n, r in rows.items()}

    losses = chart(of("loss", 1), "updates", "training loss (stream's is per frame)")
    return image(losses) + image(chart(of("accuracy", 100), "updates", "validation accuracy (%)"))


def _accuracy(rows: Rows) -> Iterator[str]:
    names, lines = ["all", *_ordered(name for row in rows.values() for name in row["per_gesture"])], []
    for method, row in rows.items():
        lines.append(_measured(method, row, *_shares(row["per_gesture"] | {"all": row["accuracy"]}, names)))
        if method in PUBLISHED["accuracy"]:
            lines.append(_published(method, *_shares(PUBLISHED["accuracy"][method], names)))
    yield table(
        ["method", *names], lines, f"Accuracy in %, on {rows['cube']['gestures']:,} gestures of people left out"
    )
    yield _curves(rows)


def _trials(rows: Rows, title: str, published: Mapping[str, float | None]) -> str:
    lines = []
    for name, row in rows.items():
        spread = _percent(stdev(row["trials"])) if len(row["trials"]) > 1 else "-"
        theirs = "-" if name not in published else f"about {share:.0%}" if (share := published[name]) else MISSING
        lines.append(_measured(name, row, _percent(row["accuracy"]), spread, len(row["trials"]), theirs))
    return table([title, "accuracy %", "standard deviation", "trials", "published"], lines)


def _points(rows: Rows) -> Iterator[str]:
    counts = list(map(int, rows))
    axes = chart({"mean": (counts, [100 * row["accuracy"] for row in rows.values()])}, "K", "accuracy (%)")
    axes.plot(counts, [[100 * share for share in row["trials"]] for row in rows.values()], "x", color="grey")
    axes.plot(25, 100 * PUBLISHED["points"]["25"], "*", label="published")
    yield image(axes)
    yield _trials(rows, "K", dict.fromkeys(rows) | PUBLISHED["points"])


def _groups(rows: Rows) -> Iterator[str]:
    for group, row in rows.items():
        confusion, lines = row["confusion"], []
        names = _ordered([*confusion, *(name for said in confusion.values() for name in said)])
        for done in _ordered(confusion):
            shares = [confusion[done].get(name, 0) / sum(confusion[done].values()) for name in names]
            lines.append(Line([done, *(Shaded(f"{100 * share:.0f}" if share else "", share) for share in shares)]))
        mark, theirs = "" if row["converged"] else " †", _percent(PUBLISHED["groups"][group])
        caption = f"cube on {group} people{mark}: {_percent(row['accuracy'])} % (published: {theirs} %)"
        yield table(["done \\ recognised, %", *names], lines, caption)


def _streaming(rows: Rows) -> Iterator[str]:
    yield tag("p", "All methods share the split and the augmentation. Errors are false events and missed gestures.")
    lines = []
    for method, row in rows.items():
        for group, score in row["scores"].items():
            shares = [_percent(score[key]) for key in ("precision", "recall", "f1")]
            lines.append(
                _measured(f"{method}, {group}", row, *shares, score["false"] + score["missed"], score["labels"])
            )
            if method == "cube" and (theirs := PUBLISHED["streaming"].get(group)):
                shares = [*map(_percent, (theirs["precision"]["all"], theirs["recall"]["all"], theirs["f1"]))]
                lines.append(_published(f"cube, {group}", *shares, MISSING, 720))
    yield table(["method, people", "precision %", "recall %", "F1 %", "errors", "gestures"], lines)

    names, lines = _ordered(rows["cube"]["scores"]["all"]["per_gesture"]), []
    for method, row in rows.items():
        for group in list(row["scores"])[1:] if method == "cube" and len(row["scores"]) > 1 else ["all"]:
            for key in "precision", "recall":
                own = {name: counts[key] for name, counts in row["scores"][group]["per_gesture"].items()}
                lines.append(_measured(title := f"{method}, {group}: {key}", row, *_shares(own, names)))
                if group != "all":
                    lines.append(_published(title, *_shares(PUBLISHED["streaming"][group][key], names)))
    yield table(["", *names], lines, "By gesture, in %")
    yield from _detection(rows, names)
    yield _curves(rows)


def _detection(rows: Rows, names: list[str]) -> Iterator[str]:
    keys = list(PUBLISHED["detection"])

    def cells(matrix: Rows) -> list[object]:
        return ["-" if key not in matrix else _percent(matrix[key]) if "rate" in key else matrix[key] for key in keys]

    lines = [_measured(method, row, *cells(row["detection"])) for method, row in rows.items()]
    lines.insert(1, _published("cube", *cells(PUBLISHED["detection"])))
    header = ["method", *(key.replace("_", " ").replace("rate", "rate %") for key in keys)]
    yield table(header, lines, "Detection, whatever the event's name. Negatives are the detector's other triggers")

    tails = rows["cube"]["tails"]
    shares = {key: {name: c[key] / c["gestures"] for name, c in tails.items()} for key in ("missed", "split")}
    lines = [Line([key, _percent(mean(own.values())), *_shares(own, names)]) for key, own in shares.items()]
    yield table(["", "all", *names], lines, "Strokes that cube's detector missed or split, in %")

    fitted = {method: {"threshold": row["threshold"], **(row["detector"] or {})} for method, row in rows.items()}
    lines = [
        Line([m, *(f"{own[key]:.4g}" if key in own else "-" for key in fitted["cube"])]) for m, own in fitted.items()
    ]
    yield table(["method", *fitted["cube"]], lines, "Fitted on the training people")


def _series(rows: Rows) -> Iterator[str]:
    yield _trials(rows, "method", PUBLISHED["series"])
    yield _curves(rows)


def _costs(costs: Rows) -> Iterator[str]:
    yield tag(
        "p",
        "Ours are processor times on one thread, from Python. Encoder and detector are for a frame. The network is for "
        "a window, or for stream a frame. Sun's times are on a Jetson Nano, with the network on its GPU.",
    )
    columns = {
        "parameters": ("parameters", ",.0f"),
        "megabytes": ("MB", ".3g"),
        "gflops": ("GFLOPs", ".3g"),
        "encoder_us": ("encoder µs", ",.1f"),
        "detector_us": ("detector µs", ",.1f"),
        "network_us": ("network µs", ",.0f"),
    }

    def cells(values: Rows, absent: str) -> list[str]:
        return [absent if values.get(key) is None else format(values[key], how) for key, (_, how) in columns.items()]

    lines = []
    for method, values in costs["methods"].items():
        lines.append(Line([method, *cells(values, "-")]))
        if method != STREAM:
            lines.append(_published(method, *cells(PUBLISHED["costs"].get(method, {}), MISSING)))
    yield table(["method", *(title for title, _ in columns.values())], lines)

    sizes, kinds = costs["front_ends"], ("series", "spectrogram")
    curves = {kind: ([s["chirps"] * s["samples"] for s in sizes], [s[f"{kind}_us"] for s in sizes]) for kind in kinds}
    yield image(chart(curves, "samples a frame, for each of 3 antennas", "front end (µs a frame)", logs="xy"))
    lines = [Line([f"{s['chirps']} x {s['samples']}", *(f"{s[f'{k}_us']:.1f}" for k in kinds), MISSING]) for s in sizes]
    yield table(["chirps x samples", "series µs", "spectrogram µs", "published"], lines)


def _protocol(protocol: Rows) -> str:
    def words(value: Any) -> str:
        return "all" if value is None else ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)

    lines = [Line([name.replace("_", " "), words(value)]) for name, value in protocol.items() if name != "courses"]
    for method, course in protocol["courses"].items():
        how = "" if method == STREAM else f" of {course['batch']} windows, from a rate of {course['rate']:g}"
        lines.append(Line([method, f"{course['updates']:,} updates{how}"]))
    return table(["setting", "value"], lines, style="words")
