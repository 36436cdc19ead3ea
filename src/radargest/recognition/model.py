"""The model file: a zip of `model.json`, `network.onnx`, and the arrays that fine-tuning starts from."""

import io
import json
import zipfile
import zlib
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radargest.errors import RadargestError
from radargest.files import write_whole
from radargest.recognition.methods import STREAM, WINDOW_METHODS, Window

FORMAT_VERSION = 1
BUNDLED = Path(__file__).with_name("models")
MAX_BYTES = 2**28
_MEMBERS = ("model.json", "network.onnx", "arrays.npz")


@dataclass(frozen=True)
class View:
    """Which points a model looks at, and how it weighs them (see `radargest.dsp.features`)."""

    slots: int
    max_range_m: float
    near_bias_db: float
    memory_s: float


@dataclass(frozen=True)
class GestureInfo:
    name: str
    reported: bool = True
    """Whether it is reported by default."""
    needs_azimuth: bool = False
    needs_elevation: bool = False
    threshold: float = 0.6


@dataclass(frozen=True, eq=False)
class Model:
    """A trained recogniser. The network's output 0 is background, and output i + 1 is `gestures[i]`."""

    family: str
    """The bundled model that this one is or descends from."""
    view: View
    gestures: tuple[GestureInfo, ...]
    parameters: int
    trained_on: str
    network: bytes = field(repr=False)
    arrays: bytes = field(repr=False)
    """An `.npz` of the weights, and of any examples that were taught."""
    method: str = STREAM
    window: Window | None = None
    """Every method but `stream` has one."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(gesture.name for gesture in self.gestures)

    def describe(self) -> dict[str, Any]:
        """Everything but the weights, as JSON values."""
        facts = {key: value for key, value in asdict(self).items() if not isinstance(value, bytes | None)}
        return {"format_version": FORMAT_VERSION, **facts}

    def require_stream(self, work: str) -> None:
        if self.method != STREAM:
            raise RadargestError(
                f"{work} needs a model of the stream method, and this one's is {self.method}; try hand"
            )

    def unpack(self) -> dict[str, NDArray[Any]]:
        return dict(np.load(io.BytesIO(self.arrays), allow_pickle=False))

    def save(self, path: str | PathLike[str]) -> None:
        """Write under exactly this name. A model already there is replaced only by a whole one."""
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            contents = (json.dumps(self.describe(), indent=1).encode(), self.network, self.arrays)
            for name, content in zip(_MEMBERS, contents, strict=True):
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        write_whole(Path(path), buffer.getvalue())


def bundled_names() -> list[str]:
    return sorted(path.stem for path in BUNDLED.glob("*.rgm"))


def is_model(name: str | PathLike[str]) -> bool:
    """Whether this names a bundled model or a model file, whatever its ending."""
    if not Path(name).is_file():
        return name in bundled_names()
    with Path(name).open("rb") as file:
        return file.read(64)[30:].startswith(_MEMBERS[0].encode())


def load_model(model: "Model | str | PathLike[str]" = "hand") -> Model:
    """A bundled model by its name, or a model file.

    >>> load_model("hand").names[0]
    'push'
    """
    if isinstance(model, Model):
        return model
    if model in bundled_names():
        return _bundled(model)
    if not Path(model).is_file():
        raise RadargestError(f"{model}: no such model; give a model file or one of {', '.join(bundled_names())}")
    return _read(Path(model))


@cache
def _bundled(name: str) -> Model:
    return _read(BUNDLED / f"{name}.rgm")


def _read(path: Path) -> Model:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise ValueError(f"it unpacks to over {MAX_BYTES >> 20} MB")
            facts = json.loads(archive.read(_MEMBERS[0]))
            if (version := facts.pop("format_version")) == FORMAT_VERSION:
                view, gestures = (
                    View(**facts.pop("view")),
                    tuple(GestureInfo(**entry) for entry in facts.pop("gestures")),
                )
                network, arrays = map(archive.read, _MEMBERS[1:])
                window = _window(facts.get("method", STREAM), facts.pop("window", None))
                return Model(view=view, gestures=gestures, network=network, arrays=arrays, window=window, **facts)
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        TypeError,
        ValueError,
        AttributeError,
        RuntimeError,
    ) as error:
        raise RadargestError(f"{path}: not a whole radargest model ({error}); make one with train or teach") from error
    raise RadargestError(f"{path}: model format {version} is newer than this radargest; upgrade radargest")


def _window(method: str, facts: Any) -> Window | None:
    if method == STREAM:
        return None
    if method not in WINDOW_METHODS:
        raise ValueError(f"its method, {method!r}, may be that of a newer radargest")
    window = Window(**facts)
    span_m = window.field_of_view_m
    return replace(  # each conversion is also a check
        window,
        field_of_view_m=span_m and (float(span_m[0]), float(span_m[-1])),
        waveform={name: float(value) for name, value in window.waveform.items()},
        detector=asdict(window.settings),
    )
