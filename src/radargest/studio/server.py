"""The socket that the studio listens on, and the web server behind it."""

import ipaddress
import secrets
import socket
import threading
from collections.abc import Callable
from typing import Self

import uvicorn
import websockets  # noqa: F401  uvicorn would miss it only at the first connection

from radargest.errors import RadargestError
from radargest.studio.guard import Guard
from radargest.studio.routes import make_app
from radargest.studio.session import Session


def token_for(address: str) -> str | None:
    """A new secret, unless only this machine can reach the address."""
    return None if ipaddress.ip_address(address).is_loopback else secrets.token_urlsafe(16)


class Server:
    """Takes the port at once, so that a clash is found before a board is opened."""

    def __init__(self, host: str = "127.0.0.1", port: int = 0):
        try:
            self._socket = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            raise RadargestError(
                f"cannot listen on {host}, port {port}: {error.strerror}; give another --port, or check --host"
            ) from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or small answers wait 40 ms
        address, self._port = self._socket.getsockname()[:2]
        self.token = token_for(address)
        self._name = f"[{address}]" if ":" in address else address
        if ipaddress.ip_address(address).is_unspecified:
            self._name = socket.gethostname()
        self._server: uvicorn.Server | None = None

    @property
    def url(self) -> str:
        return f"http://{self._name}:{self._port}/" + (f"?token={self.token}" if self.token else "")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def run(self, session: Session, meanwhile: Callable[[], object] | None = None) -> None:
        """Serve until Ctrl-C or `stop`. `meanwhile` gets a thread, as a text browser does not return."""
        config = uvicorn.Config(
            Guard(make_app(session), {"localhost", "127.0.0.1", "[::1]", self._name}, self.token),
            ws="websockets-sansio",
            ws_max_size=1024,
            ws_per_message_deflate=False,
            lifespan="off",
            proxy_headers=False,
            log_level="warning",
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(config)
        threading.Thread(target=meanwhile, daemon=True).start()
        self._server.run([self._socket])

    def stop(self) -> None:
        if self._server:
            self._server.should_exit = True
