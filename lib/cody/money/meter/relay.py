"""The meter's HTTP side: one route, one token, and replies passed on as they arrive."""

from __future__ import annotations

import contextlib
import hmac
import json
import socket
import threading
from collections.abc import Callable, Mapping
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from cody.base.core.files import MB
from cody.base.core.secrets import mask

REQUEST_LIMIT = 32 * MB  # the API's own
_PER_HOP = {"host", "connection", "keep-alive", "content-length", "transfer-encoding"}
_NOT_FORWARDED = _PER_HOP | {"x-api-key", "authorization", "accept-encoding"}
_NOT_RELAYED = _PER_HOP | {"content-encoding", "set-cookie"}


class Client:
    """One request of the worker, and the way back to it."""

    def __init__(self, handler: BaseHTTPRequestHandler, body: bytes = b"") -> None:
        self.path = handler.path
        self.body = body
        self.headers = {"accept-encoding": "identity"} | {
            name.lower(): value
            for name, value in handler.headers.items()
            if name.lower() not in _NOT_FORWARDED
        }
        self._handler = handler
        self._begun = False

    def begin(self, status: int, headers: Mapping[str, str]) -> None:
        self._begun = True
        self._handler.send_response_only(status)
        for name, value in headers.items():
            if name.lower() not in _NOT_RELAYED:
                self._handler.send_header(name, value)
        self._handler.send_header("transfer-encoding", "chunked")
        self._handler.end_headers()

    def write(self, piece: bytes) -> None:
        self._handler.wfile.write(_chunk(piece))

    def end(self, last: bytes) -> None:
        self._handler.wfile.write(_chunk(last) + b"0\r\n\r\n")

    def send(self, status: int, headers: Mapping[str, str], body: bytes) -> None:
        self.begin(status, headers)
        self.end(body)

    def fail(self, status: int, message: str) -> None:
        """An error in the API's form. Once a reply has begun, the connection is cut instead."""
        self._handler.close_connection = True
        if not self._begun:
            kind = {401: "authentication_error", 402: "billing_error"}.get(status, "api_error")
            body = {"type": "error", "error": {"type": kind, "message": mask(message)}}
            headers = {"content-type": "application/json"}
            self.send(status, headers, json.dumps(body).encode())


def _chunk(piece: bytes) -> bytes:
    return b"%x\r\n%s\r\n" % (len(piece), piece) if piece else b""


class LoopbackServer(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, token: str, serve: Callable[[Client], None]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.token = token
        self.serve = serve
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self._stopping = False
        self._acceptor = threading.Thread(target=self._accept, daemon=True)

    def start(self) -> None:
        self._acceptor.start()

    def stop(self) -> None:
        """At once: `serve_forever` would notice only at its next poll."""
        self._stopping = True
        with contextlib.suppress(OSError):
            socket.create_connection(self.socket.getsockname(), timeout=1).close()
        self._acceptor.join(1)
        self.server_close()

    def _accept(self) -> None:
        while not self._stopping:
            self.handle_request()


class _Handler(BaseHTTPRequestHandler):
    server: LoopbackServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def handle(self) -> None:
        with contextlib.suppress(OSError):  # a worker that is killed hangs up mid-reply
            super().handle()

    def do_POST(self) -> None:
        length = self.headers.get("content-length", "0")
        if not length.isdecimal() or int(length) > REQUEST_LIMIT:
            return Client(self).fail(413, "The request is too large.")
        client = Client(self, self.rfile.read(int(length)))
        bearer = self.headers.get("authorization", "").removeprefix("Bearer ")
        offered = self.headers.get("x-api-key") or bearer
        if not hmac.compare_digest(offered.encode(), self.server.token.encode()):
            return client.fail(401, "This meter serves one run, and that is not its token.")
        if (self.command, self.path.partition("?")[0]) != ("POST", "/v1/messages"):
            return client.fail(404, "cody relays only POST /v1/messages, whose price it knows.")
        return self.server.serve(client)

    do_GET = do_HEAD = do_PUT = do_DELETE = do_POST
