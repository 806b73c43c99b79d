"""Serving the page on loopback, until the user stops it."""

from __future__ import annotations

import contextlib
import secrets
import socket
from collections.abc import Callable

import uvicorn
from starlette.applications import Starlette

from cody.client import Client
from cody.core.errors import CodyError
from cody.messages import msg
from cody.web.access import HOST, Access
from cody.web.pages import PUBLIC, Pages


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
