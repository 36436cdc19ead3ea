"""The `radargest` command. Each command imports what it needs when it runs, which keeps `--help` quick."""

import atexit
import gc
import logging
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from radargest.cli import capture, learn, listen, papers, recognise, studio
from radargest.cli.console import complain
from radargest.errors import RadargestError, notices_once

app = typer.Typer(
    help="Hand gestures as events from a millimetre-wave radar.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_COMMANDS: list[Callable[..., None]] = [
    recognise.demo,
    recognise.detect,
    recognise.info,
    recognise.plot,
    studio.studio,
    listen.listen,
    capture.record,
    capture.calibrate,
    learn.simulate,
    learn.train,
    learn.evaluate,
    learn.teach,
    learn.export,
    papers.reproduce,
]
for command in _COMMANDS:
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"radargest {version('radargest')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    pass


_EXTRAS = {"torch": "train", "onnx": "train", "matplotlib": "plot", "paho": "mqtt", "pynput": "keys"}
_EXTRAS |= dict.fromkeys(["fastapi", "starlette", "uvicorn", "websockets"], "studio")
_EXTRAS |= {"distributed": "cluster"}


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, since a progress bar replaces the stream to keep itself below what is printed.
        print(f"note: {record.getMessage()}", file=sys.stderr)


def main() -> None:
    # Our matrices are small: a pool of BLAS threads only spins.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and little garbage. Sweeping them, then and at exit, would be a third of a short run.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    logger = logging.getLogger("radargest")
    logger.handlers = [_Notices()]
    logger.setLevel(logging.INFO)
    try:
        with notices_once():
            app(prog_name="radargest")
    except RadargestError as error:
        complain(str(error))
    except ModuleNotFoundError as error:
        if error.name not in _EXTRAS:
            raise
        complain(f"this needs {error.name}; in radargest's folder, run: pip install '.[{_EXTRAS[error.name]}]'")
    except OSError as error:
        complain(f"{error.filename or 'writing'}: {error.strerror}; check the path, its permissions and the free space")
    sys.exit(2)
