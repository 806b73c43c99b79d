"""Carries a confined command's connections to a loopback port, or by proxy to a named host."""

from __future__ import annotations

import contextlib
import fnmatch
import ipaddress
import select
import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from urllib.parse import urlsplit

from cody.base.core.files import KB
from cody.confine.access import Confinement

CONNECT_TIMEOUT = 30  # seconds
_HEAD_END = b"\r\n\r\n"


@contextlib.contextmanager
def on_shared_loopback(confinement: Confinement) -> Iterator[tuple[list[int], dict[str, str]]]:
    """For a back end that has no loopback of its own: the ports to open, and the variables."""
    if confinement.network or not confinement.domains:
        yield [*confinement.ports], {}
        return
    with socket.create_server(("127.0.0.1", 0)) as proxy, serving(lambda: [proxy], confinement):
        port = proxy.getsockname()[1]
        yield [*confinement.ports, port], proxy_variables(port, confinement)


def proxy_variables(port: int, confinement: Confinement) -> dict[str, str]:
    if not confinement.domains:
        return {}
    url = f"http://127.0.0.1:{port}"
    variables = {"HTTP_PROXY": url, "HTTPS_PROXY": url, "NO_PROXY": "localhost,127.0.0.1,::1"}
    lowered = {name.lower(): value for name, value in variables.items()}
    return {**variables, **lowered, "NODE_USE_ENV_PROXY": "1"}


@contextlib.contextmanager
def serving(
    listeners: Callable[[], list[socket.socket]], confinement: Confinement
) -> Iterator[None]:
    stop, stopped = socket.socketpair()
    threading.Thread(target=_accept, args=(listeners, confinement, stopped), daemon=True).start()
    with stop:
        yield


def _accept(
    listeners: Callable[[], list[socket.socket]], confinement: Confinement, stopped: socket.socket
) -> None:
    with stopped, contextlib.ExitStack() as closing, contextlib.suppress(OSError, ValueError):
        watched = [stopped, *map(closing.enter_context, listeners())]
        while stopped not in (ready := select.select(watched, [], [])[0]):
            for listener in ready:
                arguments = (listener.accept()[0], listener.getsockname()[1], confinement)
                threading.Thread(target=_serve, args=arguments, daemon=True).start()


def _serve(client: socket.socket, port: int, confinement: Confinement) -> None:
    if port in confinement.ports:
        forward_port(client, port)
    else:
        serve_proxy(client, confinement.domains)


class _Denied(Exception):
    """The host is not one that the user has opened."""


def forward_port(client: socket.socket, port: int) -> None:
    with client, contextlib.suppress(OSError), _connect("localhost", port) as server:
        _relay(client, server)


def serve_proxy(client: socket.socket, domains: Sequence[str]) -> None:
    """Serve one connection: a CONNECT tunnel, or a plain HTTP request."""
    with client, contextlib.suppress(OSError):
        try:
            host, port, for_client, for_server = _parse(_read_head(client))
            server = _connect_to_any(_addresses(host, port, domains), port)
        except _Denied as denied:
            client.sendall(_reply("403 Forbidden by cody's sandbox", str(denied)))
        except (ValueError, OSError) as error:
            client.sendall(_reply("502 Bad Gateway", str(error)))
        else:
            with server:
                client.sendall(for_client)
                server.sendall(for_server)
                _relay(client, server)


def is_listed(host: str, domains: Sequence[str]) -> bool:
    return any(fnmatch.fnmatchcase(host.lower().rstrip("."), domain) for domain in domains)


def is_local(address: str) -> bool:
    """Whether an address is this machine's or its link's, which a name must not lead to."""
    parsed = ipaddress.ip_address(address.removeprefix("::ffff:"))
    return parsed.is_loopback or parsed.is_link_local or parsed.is_unspecified


def _addresses(host: str, port: int, domains: Sequence[str]) -> list[str]:
    if not is_listed(host, domains):
        raise _Denied(f"{host} is not in sandbox.domains")
    found = [str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    if any(map(is_local, found)):
        raise _Denied(f"{host} leads to this machine; name its port in sandbox.ports")
    return found


def _read_head(client: socket.socket) -> bytes:
    received = b""
    while _HEAD_END not in received:
        if len(received) > 64 * KB or not (chunk := client.recv(16 * KB)):
            raise ValueError("not an HTTP request")
        received += chunk
    return received


def _parse(received: bytes) -> tuple[str, int, bytes, bytes]:
    """The host and port, and what to send first to the client and to the server."""
    head, _, body = received.partition(_HEAD_END)
    first, *headers = head.decode("latin-1").split("\r\n")
    method, target, version = first.split()
    if method == "CONNECT":
        url = urlsplit("//" + target)
        return url.hostname or "", url.port or 443, b"HTTP/1.1 200 OK" + _HEAD_END, body
    url = urlsplit(target)
    path = url._replace(scheme="", netloc="", path=url.path or "/").geturl()
    kept = [line for line in headers if not line.lower().startswith(("proxy-", "connection:"))]
    # The client's next request may be for another host, so the connection must not be reused.
    request = "\r\n".join([f"{method} {path} {version}", *kept, "Connection: close"])
    return url.hostname or "", url.port or 80, b"", request.encode("latin-1") + _HEAD_END + body


def _reply(status: str, text: str) -> bytes:
    return f"HTTP/1.1 {status}\r\nConnection: close\r\n\r\n{text}\n".encode()


def _connect_to_any(addresses: Sequence[str], port: int) -> socket.socket:
    for address in addresses[:-1]:
        with contextlib.suppress(OSError):
            return _connect(address, port)
    return _connect(addresses[-1], port)


def _connect(host: str, port: int) -> socket.socket:
    server = socket.create_connection((host, port), CONNECT_TIMEOUT)
    server.settimeout(None)
    return server


def _relay(client: socket.socket, server: socket.socket) -> None:
    upload = threading.Thread(target=_pump, args=(client, server), daemon=True)
    upload.start()
    _pump(server, client)
    upload.join()


def _pump(source: socket.socket, sink: socket.socket) -> None:
    with contextlib.suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while chunk := source.recv(64 * KB):
            sink.sendall(chunk)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_WR)
