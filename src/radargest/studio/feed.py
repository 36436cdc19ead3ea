"""One tab's WebSocket.

A tab asks for each message, and asks again when it has drawn it. So nothing queues up for a tab that is slow, hidden or
frozen: its next message holds the ticks that it missed, the newest map, and those parts of the state that changed.
"""

import asyncio
from contextlib import suppress

from fastapi import WebSocket, WebSocketDisconnect

from radargest.studio.scope import Json
from radargest.studio.session import Session

_QUIET_S = 0.25
"""Without frames, the state is still sent this often."""


async def feed(socket: WebSocket, session: Session) -> None:
    live, loop, news = session.live, asyncio.get_running_loop(), asyncio.Event()

    def wake() -> None:
        if not news.is_set():
            with suppress(RuntimeError):  # the server has just stopped
                loop.call_soon_threadsafe(news.set)

    await socket.accept()
    live.listeners.add(wake)
    news.set()
    seen = -1
    known: Json = {}
    try:
        while (await socket.receive())["type"] == "websocket.receive":
            with suppress(TimeoutError):
                async with asyncio.timeout(_QUIET_S):
                    await news.wait()
            news.clear()
            state = session.state()
            changes = {key: value for key, value in state.items() if key not in known or known[key] != value}
            ticks = [tick for tick in live.ticks.copy() if tick.number > seen]
            await socket.send_json({"state": changes, "ticks": [tick.facts for tick in ticks], **live.latest})
            seen, known = ticks[-1].number if ticks else seen, state
    except WebSocketDisconnect:
        pass
    finally:
        live.listeners.discard(wake)
