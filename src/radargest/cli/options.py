"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from radargest.errors import RadargestError

Dataset = Annotated[
    Path, Argument(help="A folder with labels.csv, DEEPCRAFT sessions, or Infineon's, ti-hand or mHomeGes.")
]
Model = Annotated[str, Option(metavar="NAME|FILE", help="hand, arm, or a model file.")]
Gestures = Annotated[str | None, Option(metavar="a,b|all", help="What to report. Default: the model's choice.")]
Radar = Annotated[
    str | None,
    Option(metavar="PRESET|FILE", help="infineon-gesture, dreamhat, sun2020, stadelmayer2021, a JSON or a .cfg."),
]
Rotate = Annotated[int | None, Option(metavar="DEGREES", help="How the board is turned: clockwise, as you face it.")]
Mirror = Annotated[bool | None, Option("--mirror/--no-mirror", help="Swap left and right.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="The same seed gives the same result.")]
Out = Annotated[Path, Option(metavar="FILE", help="Where to write, under exactly this name.")]
Updates = Annotated[int | None, Option(min=1, help="How long to train. Default: to suit the data.")]

_SIDE_FILES = (".json", ".cfg", ".label", ".imsession", ".zip", ".tar", ".gz", ".bz2")


def require_writable(out: Path, *inputs: str | Path | None) -> None:
    """Fail before long work rather than after it, and never write over what is being read."""
    from radargest.formats.kinds import kind_of
    from radargest.recognition.model import is_model

    if out.is_dir():
        raise RadargestError(f"{out}: this is a folder; give a file name")
    sources = [Path(path).resolve() for path in inputs if path]
    if out.resolve() in sources:
        raise RadargestError(f"{out}: this is also the input; give another name")
    inside = out.is_file() and any(map(out.parent.resolve().is_relative_to, sources))
    if inside and (kind_of(out) or out.suffix.lower() in _SIDE_FILES) and not is_model(out):
        raise RadargestError(f"{out}: this is part of the input; give another name")
    out.parent.mkdir(parents=True, exist_ok=True)
