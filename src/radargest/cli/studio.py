"""The command that opens the studio."""

import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

import radargest
from radargest.cli import capture, options
from radargest.errors import notice


def studio(
    device: capture.Device = "sim",
    folder: Annotated[
        Path, Option("--folder", metavar="FOLDER", help="Where it finds and keeps recordings, takes and models.")
    ] = Path(),
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 8760,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="0.0.0.0 lets in other machines, if they have the link with its token.")
    ] = "127.0.0.1",
    browser: Annotated[bool, Option(help="Open the page.")] = True,
    model: options.Model = "hand",
    gestures: options.Gestures = None,
    radar: capture.Settings = None,
    rotate: options.Rotate = None,
    mirror: options.Mirror = None,
    speed: capture.Speed = 1.0,
    updates: options.Updates = None,
) -> None:
    """See what the radar sees, teach it a gesture and review recordings, in the browser."""
    from radargest.studio.server import Server
    from radargest.studio.session import Session

    with (
        Server(host, port) as server,
        radargest.connect(device, radar=radar, rotate=rotate, mirror=mirror, speed=speed, queue_s=3) as sensor,
        Session(sensor, folder, model=model, gestures=gestures, updates=updates) as session,
        suppress(KeyboardInterrupt),
    ):
        if server.token:
            notice("anyone with this link can use the studio, and the connection is not encrypted")
        print(f"The studio is at {server.url}\nIt works in {session.folder.root}. Ctrl-C stops it.", flush=True)
        server.run(session, (lambda: webbrowser.open(server.url)) if browser else None)
