"""Commands that record and calibrate, and what every live command shares."""

import math
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, confirm

import radargest
from radargest.cli import options
from radargest.errors import RadargestError, notice

if TYPE_CHECKING:
    from radargest.capture.prompts import Cue
    from radargest.devices import Sensor

Device = Annotated[
    str, Argument(help="infineon, spi, ti, sim, or a recording to replay. Pick one of several as in ti:COM3,COM4.")
]
Settings = Annotated[
    str | None,
    Option(
        "--radar",
        metavar="PRESET|FILE",
        help="A preset or a settings file. For spi, the register file. For ti, the board's name or a .cfg.",
    ),
]
Speed = Annotated[float, Option(help="Play sim or a recording this many times faster; inf is as fast as can be.")]


def record(
    device: Device,
    out: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="A new folder, or a dataset to add to. Default: named by the time."),
    ] = None,
    seconds: Annotated[float | None, Option(help="How long to record. Default: until Ctrl-C.")] = None,
    gestures: Annotated[
        str | None, Option(metavar="a,b|all", help="Prompt for these, and write a dataset for teach and train.")
    ] = None,
    repeats: Annotated[int, Option(min=1, max=1000, help="Of each gesture.")] = 5,
    person: Annotated[str, Option(metavar="NAME", help="Who gestures.")] = "me",
    model: Annotated[str, Option(metavar="NAME|FILE", help="What the gestures are for: hand, or arm.")] = "hand",
    radar: Settings = None,
    rotate: options.Rotate = None,
    mirror: options.Mirror = None,
    speed: Speed = 1.0,
) -> None:
    """Store what a sensor sees, or with --gestures a dataset of prompted repetitions. Never overwrites."""
    out = out or Path(time.strftime("recording-%Y%m%d-%H%M%S"))
    if seconds is not None and (gestures is not None or not seconds > 0):
        raise RadargestError("--seconds must be above 0, and is for recording without --gestures")
    if gestures is None and (repeats, person, model) != (5, "me", "hand"):
        raise RadargestError("--repeats, --person and --model are for prompts; add --gestures, or leave them out")
    # Nothing here is urgent, so a disk that stalls may keep frames waiting for long.
    with open_sensor(device, radar=radar, rotate=rotate, mirror=mirror, speed=speed, queue_s=10) as sensor:
        if gestures is None:
            _record_session(sensor, out, seconds or math.inf)
        else:
            _record_dataset(sensor, out, gestures, repeats, person, model)


def _record_session(sensor: "Sensor", out: Path, seconds: float) -> None:
    from radargest.capture.storage import SessionWriter

    first_s, duration_s = None, 0.0
    with SessionWriter(out, sensor.radar) as session:
        _say(f"Recording {sensor.name}. Ctrl-C stops.")
        for frame in sensor:
            session.add(frame)
            first_s = frame.time_s if first_s is None else first_s
            if (duration_s := frame.time_s - first_s + sensor.radar.frame_period_s) > seconds - 1e-6:
                break
    if session.frames:
        print(f"{session.path}: {session.frames} frames, {duration_s:.1f} s")
    else:
        notice("no frame came, so nothing was saved")


def _record_dataset(sensor: "Sensor", out: Path, gestures: str, repeats: int, person: str, model: str) -> None:
    from radargest.capture.guided import record_takes
    from radargest.capture.prompts import Prompter, Stopped
    from radargest.formats.dataset import DatasetWriter
    from radargest.simulation.gestures import require_known

    loaded = radargest.load_model(model)
    names = loaded.names if gestures == "all" else [name.strip() for name in gestures.split(",")]
    if not all(names) or len({name.casefold() for name in names}) < len(names):
        raise RadargestError(f"--gestures {gestures!r}: give each name once, with commas between")
    _require_person(sensor)
    if sensor.performer:
        require_known(names)
    prompter, dataset, count = Prompter(sensor, _show, loaded.view), DatasetWriter(out, extend=True), 0
    _say("Rest your hand during each count. At the word, gesture once, then lower your hand and keep still.")
    with suppress(Stopped):
        for count, (path, attempt) in enumerate(record_takes(prompter, dataset, names, repeats, person), 1):
            stroke_s = attempt.label.end_s - attempt.label.start_s
            _say(f"  {count} of {len(names) * repeats}: {path.name}, a stroke of {stroke_s:.2f} s")
    print(f"{out}: {count} of {len(names) * repeats} takes")


def calibrate(device: Device, radar: Settings = None, speed: Speed = 1.0) -> None:
    """Find how a board is mounted from two swipes, and save that for listen and record."""
    with radargest.connect(device, radar=radar, calibration=False, speed=speed) as sensor:
        _require_person(sensor)
        print(_calibrate(sensor))


def _calibrate(sensor: "Sensor") -> str:
    from radargest.capture import calibration
    from radargest.capture.prompts import Missed, Prompter
    from radargest.devices import calibrations

    prompter = Prompter(sensor, _show)
    _say("Rest your hand during each count. At the word, swipe across the middle of the board, 0.2 to 0.4 m from it.")
    try:
        with _stopped_by_signals(sensor):
            mounting = calibration.calibrate(prompter)
    except Missed as error:
        raise RadargestError(f"{error}. Nothing was saved; try again, or give --rotate and --mirror instead") from None
    return f"{sensor.name}: {calibration.describe(mounting)}\nSaved as {calibrations.save(sensor.name, mounting)}"


@contextmanager
def open_sensor(
    device: str,
    *,
    radar: str | None = None,
    rotate: int | None = None,
    mirror: bool | None = None,
    speed: float = 1.0,
    queue_s: float = 1.0,
) -> Iterator["Sensor"]:
    """A calibrated sensor, whose iteration simply ends at Ctrl-C or SIGTERM. Says afterwards what frames it missed."""
    connect = partial(
        radargest.connect, device, radar=radar, rotate=rotate, mirror=mirror, speed=speed, queue_s=queue_s
    )
    with ExitStack() as stack:
        sensor = stack.enter_context(connect())
        if rotate is None and mirror is None and _wants_calibration(sensor):
            _say(_calibrate(sensor))
            stack.close()  # so that no frames pile up until the caller is ready
            sensor = stack.enter_context(connect())
        stack.enter_context(_stopped_by_signals(sensor))
        yield sensor
    if sensor.dropped:
        notice("%s: dropped %d frames that were not taken in time", sensor.name, sensor.dropped)
    if sensor.lost:
        notice("%s: lost %d frames on their way from the board", sensor.name, sensor.lost)


def _wants_calibration(sensor: "Sensor") -> bool:
    if not sensor.is_board or sensor.calibrated or not any(sensor.radar.sees):
        return False
    concern = f"{sensor.name} is not calibrated, and left and right depend on how it is mounted"
    if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty():
        return confirm(f"{concern}. Calibrate it now, with two swipes?", default=True, err=True)
    notice("%s; run radargest calibrate, or give --rotate", concern)
    return False


def _require_person(sensor: "Sensor") -> None:
    if not (sensor.is_board or sensor.performer):
        raise RadargestError(f"{sensor.name}: a recording cannot follow prompts; give a board, or sim")


def _show(cue: "Cue") -> None:
    if cue.stage == "ready":
        _say(f"{cue.gesture} in {cue.seconds}")
    elif cue.stage == "go":
        _say(f"{cue.gesture} now!")
    elif cue.stage == "again":
        _say(f"  Not taken: {cue.reason}.")


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@contextmanager
def _stopped_by_signals(sensor: "Sensor") -> Iterator[None]:
    def stop(*_: object) -> None:
        sensor.stop()
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a second Ctrl-C does not wait

    numbers = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        numbers.append(signal.SIGHUP)
    with ExitStack() as stack:
        for number in numbers:
            stack.callback(signal.signal, number, signal.signal(number, stop))
        yield
