"""The pieces of a self-contained HTML page. Every text that goes in is escaped."""

import base64
import io
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1b1f24; max-width: 76em; margin: 2em auto; padding: 0 1em }
h2 { margin: 1.8em 0 .3em; border-bottom: 1px solid #ccd }
p { max-width: 56em }
div { overflow-x: auto }
img { max-width: 100% }
table { border-collapse: collapse; margin: .6em 0; font-size: 13px; font-variant-numeric: tabular-nums }
caption { text-align: left; font-weight: 600; white-space: nowrap }
th, td { padding: .25em .55em; text-align: right; border-bottom: 1px solid #e4e6ea }
th:first-child, td:first-child { text-align: left; white-space: nowrap }
.words td, .words th { text-align: left; white-space: normal }
.published { color: #2458a6; font-style: italic }
.unconverged { color: #767676 }
.holds td:nth-child(2) { background: #d5f0d8 }
.fails td:nth-child(2) { background: #f8d7d5 }
.unsupported td:nth-child(2) { background: #e9e9ec }
.warning { background: #fff3cd; padding: .6em 1em }
"""


class Shaded(NamedTuple):
    """A cell that is darker for a larger share."""

    text: str
    share: float


class Line(NamedTuple):
    cells: Sequence[object]
    style: str = ""


def document(title: str, parts: Iterable[str]) -> str:
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width">{tag("title", title)}'
    body = "\n".join([tag("h1", title), *parts])
    return f'<!doctype html>\n<html lang="en">{head}<style>{_STYLE}</style>\n{body}\n</html>\n'


def tag(name: str, content: object, style: str = "") -> str:
    opening = f'{name} class="{style}"' if style else name
    return f"<{opening}>{escape(str(content))}</{name}>"


def table(header: Sequence[str], lines: Iterable[Line], caption: str = "", style: str = "") -> str:
    rows = [f'<tr class="{line.style}">{"".join(map(_cell, line.cells))}</tr>' for line in lines]
    top = tag("caption", caption) + f"<tr>{''.join(tag('th', title) for title in header)}</tr>"
    return "\n".join([f'<div><table class="{style}">{top}', *rows, "</table></div>"])


def _cell(content: object) -> str:
    if isinstance(content, Shaded):
        return f'<td style="background: rgba(70, 140, 220, {0.7 * content.share:.2f})">{escape(content.text)}</td>'
    return tag("td", content)


Curve = tuple[Sequence[float], Sequence[float]]


def chart(curves: Mapping[str, Curve], across: str, up: str, *, logs: str = "") -> Axes:
    """`logs` names the logarithmic axes, as in "xy"."""
    axes = Figure(figsize=(5.8, 3.6), layout="constrained").subplots()
    for name, (x, y) in curves.items():
        axes.plot(x, y, ".-", label=name)
    axes.set(xlabel=across, ylabel=up, **{f"{axis}scale": "log" for axis in logs})
    axes.grid(alpha=0.25)
    return axes


def image(axes: Axes) -> str:
    buffer, figure = io.BytesIO(), axes.figure
    assert isinstance(figure, Figure)
    axes.legend(fontsize=8)
    figure.savefig(buffer, format="svg", metadata={"Date": None})
    about = escape(f"{axes.get_ylabel()} against {axes.get_xlabel()}")
    return f'<img alt="{about}" src="data:image/svg+xml;base64,{base64.b64encode(buffer.getvalue()).decode()}">'
