"""Keeps out other sites that the user's browser has open, and other machines."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 2**20
_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}


class Guard:
    """Without a `token`, a request must name one of `hosts`, which defeats DNS rebinding. With one, it must carry it.

    The token comes once in the link, and from then on in a cookie, which a browser gives to that host name only.
    """

    def __init__(self, app: ASGIApp, hosts: set[str], token: str | None):
        self._app, self._hosts, self._token = app, hosts, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._answer(HTTPConnection(scope))
        if answer and scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await (answer or self._app)(scope, receive, send_with_headers)

    def _answer(self, request: HTTPConnection) -> Response | None:
        """What to say in the studio's place, if anything."""
        headers = request.headers
        host = headers.get("host", "").lower()
        name = host if host.endswith("]") else host.rsplit(":", 1)[0]
        if not self._token and name not in self._hosts:
            return PlainTextResponse("The studio answers only as localhost.", 403)
        embedded = headers.get("sec-fetch-site") in ("cross-site", "same-site") and request.scope["path"] != "/"
        if embedded or headers.get("origin", f"http://{host}").lower() != f"http://{host}":
            return PlainTextResponse("The studio answers only its own page.", 403)
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return PlainTextResponse(f"A request must state its length, of at most {MAX_BODY_BYTES} bytes.", 413)
        if not self._token:
            return None
        cookie = f"radargest-{request.scope['server'][1]}"
        if self._is_token(request.query_params.get("token", "")):
            response = RedirectResponse("/", 303)
            response.set_cookie(cookie, self._token, httponly=True)
            return response
        if not self._is_token(request.cookies.get(cookie, "")):
            return PlainTextResponse("Open the whole link that radargest studio printed, with its token.", 403)
        return None

    def _is_token(self, text: str) -> bool:
        return secrets.compare_digest(text.encode(), str(self._token).encode())
