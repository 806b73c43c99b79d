"""Who may reach the page, and what the browser may do with it."""

from __future__ import annotations

import secrets

from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cody.messages import localized, msg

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


class Access:
    """Every request brings the token in its address.

    A cookie would also go to every other program on this machine's loopback, whatever its port.
    """

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._token = app, token.encode()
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
        host, token = request.headers.get("host"), request.query_params.get("token", "")
        return (
            host in self._hosts
            and request.headers.get("origin") in (None, f"http://{host}")
            and secrets.compare_digest(token.encode(errors="replace"), self._token)
        )
