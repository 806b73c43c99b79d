"""The meter's connection to the API, through the user's proxy and with their certificates."""

from __future__ import annotations

import contextlib
import os
import socket
import ssl
import weakref
from collections.abc import Iterator
from typing import Any

import httpx

from cody.base.core.errors import CodyError
from cody.base.messages import msg

# Claude Code gives up on a silent stream after 300 s, but waits longer for an unstreamed reply.
TIMEOUT = httpx.Timeout(900, connect=20)


class NeverSent(CodyError):
    """No connection was made, so the request cost nothing."""


class Cut(CodyError):
    """The request may have arrived, and its reply broke off."""


class Upstream:
    def __init__(self, base_url: str) -> None:
        self.base_url = base_url
        self._sockets: weakref.WeakSet[socket.socket] = weakref.WeakSet()
        # Plain HTTP is for a gateway nearby. The key never travels to a proxy unencrypted.
        secure = base_url.lower().startswith("https:")
        try:
            verify = _trusted_certificates() if secure else False
            self._client = httpx.Client(timeout=TIMEOUT, trust_env=secure, verify=verify)
        except (OSError, ValueError, ImportError, httpx.InvalidURL) as error:
            raise NeverSent(msg("meter.no_connection", error=error)) from None

    @contextlib.contextmanager
    def post(self, path: str, headers: dict[str, str], body: bytes) -> Iterator[httpx.Response]:
        url, trace = self.base_url + path, {"trace": self._trace}
        try:
            with self._client.stream(
                "POST", url, headers=headers, content=body, extensions=trace
            ) as response:
                yield response
            # A response and its stream refer to each other, which would keep the request's body.
            response.stream = httpx.ByteStream(b"")
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise NeverSent(msg("meter.cannot_reach", url=self.base_url, error=error)) from None
        except httpx.HTTPError as error:
            raise Cut(msg("meter.broke_off", error=error)) from None

    def close(self) -> None:
        """Also ends the replies under way, which closing the client alone would wait for."""
        for connection in list(self._sockets):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self._client.close()

    def _trace(self, event: str, detail: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._sockets.add(detail["return_value"].get_extra_info("socket"))


def _trusted_certificates() -> ssl.SSLContext:
    """Those of httpx, of the system, and the ones that the user gave Claude Code."""
    context = httpx.create_ssl_context()
    context.load_default_certs()
    if extra := os.environ.get("NODE_EXTRA_CA_CERTS"):
        context.load_verify_locations(extra)
    return context
