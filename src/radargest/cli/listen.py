"""The command that turns a live sensor's gestures into actions."""

import shlex
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import radargest
from radargest.cli import capture, options
from radargest.cli.console import event_json, event_text
from radargest.errors import RadargestError, notice

if TYPE_CHECKING:
    from radargest.devices import Sensor
    from radargest.outputs import Dispatcher
    from radargest.recognition.model import Model
    from radargest.recognition.recognizer import Recognizer


def listen(
    device: capture.Device,
    config: Annotated[Path | None, Option(metavar="FILE", help="Outputs, as TOML. Options override it.")] = None,
    media: Annotated[bool, Option("--media", help="Swipe for track and volume, push to play or pause.")] = False,
    key: Annotated[
        list[str] | None, Option(metavar="GESTURE=KEYS", help="Press keys, as in push=ctrl+l. Repeat for more.")
    ] = None,
    command: Annotated[
        list[str] | None,
        Option(metavar="GESTURE=COMMAND", help="Run a program, with no shell: 'all=notify-send {gesture}'."),
    ] = None,
    mqtt: Annotated[
        str | None,
        Option(metavar="mqtt[s]://[USER@]HOST[:PORT]", help="Publish here. Password: $RADARGEST_MQTT_PASSWORD."),
    ] = None,
    mqtt_ca: Annotated[str | None, Option(metavar="FILE", help="Trust this CA instead of the system's.")] = None,
    mqtt_name: Annotated[
        str | None, Option(metavar="NAME", help="This sensor in topics and Home Assistant. Default: the host name.")
    ] = None,
    mqtt_discovery: Annotated[bool | None, Option(help="Announce the sensor to Home Assistant. Default: yes.")] = None,
    mqtt_discovery_prefix: Annotated[str | None, Option(metavar="TOPIC", help="Default: homeassistant.")] = None,
    mqtt_allow_unencrypted_password: Annotated[
        bool | None, Option("--mqtt-allow-unencrypted-password", help="Send it to another machine without TLS.")
    ] = None,
    max_age: Annotated[
        float | None, Option(metavar="SECONDS", help="Drop a gesture rather than act this late. Default: 1.")
    ] = None,
    model: options.Model = "hand",
    gestures: options.Gestures = None,
    radar: capture.Settings = None,
    rotate: options.Rotate = None,
    mirror: options.Mirror = None,
    speed: capture.Speed = 1.0,
    as_json: options.Json = False,
) -> None:
    """Print gestures as they happen, and send them to keys, commands or MQTT."""
    from radargest.outputs import Dispatcher, Settings, build_outputs, load_settings
    from radargest.outputs.keys import MEDIA
    from radargest.outputs.lines import Lines

    changes = _given(
        max_age_s=max_age,
        keys=(MEDIA if media else {}) | _by_gesture("--key", key, "push=space"),
        commands={name: _words(line) for name, line in _by_gesture("--command", command, "'push=mpc toggle'").items()},
        mqtt=_given(
            broker=mqtt,
            ca_file=mqtt_ca,
            name=mqtt_name,
            discovery=mqtt_discovery,
            discovery_prefix=mqtt_discovery_prefix,
            allow_unencrypted_password=mqtt_allow_unencrypted_password,
        ),
    )
    settings = (load_settings(config) if config else Settings()).updated(changes)
    actions = build_outputs(settings)
    loaded = radargest.load_model(model)
    names = _reported(loaded, gestures, settings.gestures)

    with capture.open_sensor(device, radar=radar, rotate=rotate, mirror=mirror, speed=speed) as sensor:
        recognizer = radargest.Recognizer(sensor.radar, loaded, gestures=names)
        _warm_up(recognizer)
        lines = Lines(
            partial(event_json, source=device) if as_json else event_text,
            on_closed=partial(notice, "standard output was closed; the other outputs go on")
            if actions
            else sensor.stop,
        )
        print(f"Listening to {device} for {', '.join(recognizer.gestures)}. Ctrl-C stops.", file=sys.stderr)
        with Dispatcher([lines, *actions], recognizer.gestures, settings.max_age_s) as dispatcher:
            _relay(sensor, recognizer, dispatcher)
    for name, count in dispatcher.undelivered.items():
        notice("%s: gestures not delivered: %d", name, count)


def _relay(sensor: "Sensor", recognizer: "Recognizer", dispatcher: "Dispatcher") -> None:
    for frame in sensor:
        for event in recognizer.push(frame):
            # The first frame after an outage can complete a gesture from before it.
            dispatcher.send(event, age_s=sensor.delay_s + frame.time_s - event.time_s)
    if not sensor.is_board:  # what a board last saw is a hand on its way to Ctrl-C
        for event in recognizer.flush():
            dispatcher.send(event)


def _warm_up(recognizer: "Recognizer") -> None:
    """Compile now, not while the first frames pile up."""
    import numpy as np

    radar = recognizer.radar
    if isinstance(radar, radargest.Radar):
        for dtype in [np.complex64] if radar.complex_samples else [np.uint16, np.float32]:
            recognizer.push(np.zeros(radar.shape, dtype))
    else:
        recognizer.push(np.zeros((0, 5), np.float32))
    recognizer.flush()


def _reported(model: "Model", gestures: str | None, bound: tuple[str, ...]) -> tuple[str, ...]:
    """Giving a gesture a key or a command switches it on, unless --gestures says otherwise."""
    from radargest.recognition.recognizer import choose_gestures

    names, bound = choose_gestures(model, gestures), choose_gestures(model, bound)
    if gestures is None:
        return tuple(dict.fromkeys(names + bound))
    if off := [name for name in bound if name not in names]:
        notice("--gestures leaves out %s, which will do nothing", ", ".join(off))
    return names


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value not in (None, {})}


def _by_gesture(option: str, entries: list[str] | None, example: str) -> dict[str, str]:
    actions = {}
    for entry in entries or []:
        gesture, _, action = (part.strip() for part in entry.partition("="))
        if not (gesture and action):
            raise RadargestError(
                f"{option} {entry!r}: name a gesture, or all, and its action, as in {option} {example}"
            )
        if gesture in actions:
            raise RadargestError(f"{option} names {gesture} twice; give each gesture one")
        actions[gesture] = action
    return actions


def _words(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError as error:
        raise RadargestError(f"--command {line!r}: {str(error).lower()}; mend its quotes") from None
