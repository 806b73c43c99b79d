"""Serving the page on loopback, and deciding who may reach it."""

from __future__ import annotations

import contextlib
import secrets
import socket
from collections.abc import Callable, Collection

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cody.app.client.facade import Client
from cody.base.core.errors import CodyError
from cody.base.messages import localized, msg
from cody.web.pages import PUBLIC, Pages

HOST = "127.0.0.1"
_OWN_ONLY = ("script-src", "style-src", "connect-src", "img-src")
_NONE = ("default-src", "base-uri", "form-action", "frame-ancestors")
_HEADERS = {
    "content-security-policy": "; ".join(
        [*(f"{it} 'none'" for it in _NONE), *(f"{it} 'self'" for it in _OWN_ONLY)]
    ),
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


def serve(client: Client, port: int, on_listening: Callable[[str], None]) -> None:
    """Port 0 takes a free one. `on_listening` gets the address, which is good for one use."""
    pages = Pages(client)
    try:
        listener = socket.create_server((HOST, port))
    except OSError:
        raise CodyError(msg("web.port_taken", port=str(port)), code="port_taken") from None
    with listener, contextlib.suppress(KeyboardInterrupt):
        port, token = listener.getsockname()[1], secrets.token_hex(16)
        app = Access(Starlette(routes=pages.routes), port, token, PUBLIC)
        # An access log would hold the token.
        config = uvicorn.Config(
            app, access_log=False, log_level="error", ws="none", lifespan="off", proxy_headers=False
        )
        on_listening(f"http://{HOST}:{port}/?token={token}")
        uvicorn.Server(config).run([listener])


class Access:
    """The address holds a ticket, which the first browser to bring it trades for a credential.

    That travels in a header. A cookie would also go to every other program on this machine's
    loopback, whatever its port. The empty page and its assets hold nothing, and need neither.
    """

    def __init__(self, app: ASGIApp, port: int, ticket: str, public: Collection[str]) -> None:
        self._app, self._public = app, public
        self._ticket: str | None = ticket
        self._credential = secrets.token_hex(16)
        self._hosts = {f"{HOST}:{port}", f"localhost:{port}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                added = [(name.encode(), value.encode()) for name, value in _HEADERS.items()]
                message["headers"] = [*message["headers"], *added]
            await send(message)

        if self._admits(Request(scope)):
            await self._app(scope, receive, send_with_headers)
        else:
            refusal = PlainTextResponse(localized(msg("web.forbidden")), 403)
            await refusal(scope, receive, send_with_headers)

    def _admits(self, request: Request) -> bool:
        host = request.headers.get("host")
        if host not in self._hosts or request.headers.get("origin") not in (None, f"http://{host}"):
            return False
        if request.url.path == "/" and _same(request.query_params.get("token"), self._ticket):
            self._ticket, request.scope["credential"] = None, self._credential
        given = request.headers.get("authorization", "").removeprefix("Bearer ")
        return request.url.path in self._public or _same(given, self._credential)


def _same(given: str | None, secret: str | None) -> bool:
    if not (given and secret):
        return False
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
