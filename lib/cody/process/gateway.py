"""Opens a confinement's ports and domains for as long as one command runs."""

from __future__ import annotations

import contextlib
import os
import select
import socket
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from cody.process.proxy import forward_port, serve_proxy
from cody.process.sandbox import Confinement, confine

_PROXY_PORTS = range(3128, 3228)  # the sandbox has a loopback of its own, where all are free


@dataclass(frozen=True)
class Confined:
    command: list[str]
    env: dict[str, str] = field(default_factory=dict)
    inherited: tuple[int, ...] = ()  # file descriptors


@contextlib.contextmanager
def confined(words: Sequence[str], walls: Confinement, cwd: Path) -> Iterator[Confined]:
    if not (walls.ports or walls.domains) or walls.network:
        yield Confined(confine(words, walls, cwd))
    elif sys.platform == "darwin":  # Seatbelt shares the machine's loopback
        with socket.create_server(("127.0.0.1", 0)) as proxy, _serving(lambda: [proxy], walls):
            port = proxy.getsockname()[1]
            opened = replace(walls, ports=(*walls.ports, port))
            yield Confined(confine(words, opened, cwd), _proxy_variables(port, walls))
    else:
        port = next(port for port in _PROXY_PORTS if port not in walls.ports)
        ports = ",".join(map(str, [*walls.ports, *([port] if walls.domains else [])]))
        script = Path(__file__).with_name("listen.py").read_text(encoding="utf-8")
        ours, theirs = socket.socketpair()
        with ours, _serving(lambda: _receive_listeners(ours), walls), theirs:
            python = [os.path.realpath(sys.executable), "-I", "-S", "-c", script]
            command = confine([*python, str(theirs.fileno()), ports, *words], walls, cwd)
            yield Confined(command, _proxy_variables(port, walls), (theirs.fileno(),))


def _proxy_variables(port: int, walls: Confinement) -> dict[str, str]:
    if not walls.domains:
        return {}
    url = f"http://127.0.0.1:{port}"
    variables = {"HTTP_PROXY": url, "HTTPS_PROXY": url, "NO_PROXY": "localhost,127.0.0.1,::1"}
    lowered = {name.lower(): value for name, value in variables.items()}
    return {**variables, **lowered, "NODE_USE_ENV_PROXY": "1"}


def _receive_listeners(channel: socket.socket) -> list[socket.socket]:
    """Empty if the sandbox did not start."""
    descriptors: list[int] = []
    if sys.platform != "win32":
        descriptors = socket.recv_fds(channel, 1, 250)[1]
    return [socket.socket(fileno=descriptor) for descriptor in descriptors]


@contextlib.contextmanager
def _serving(listeners: Callable[[], list[socket.socket]], walls: Confinement) -> Iterator[None]:
    stop, stopped = socket.socketpair()
    threading.Thread(target=_accept, args=(listeners, walls, stopped), daemon=True).start()
    with stop:
        yield


def _accept(
    listeners: Callable[[], list[socket.socket]], walls: Confinement, stopped: socket.socket
) -> None:
    with stopped, contextlib.ExitStack() as closing, contextlib.suppress(OSError, ValueError):
        watched = [stopped, *map(closing.enter_context, listeners())]
        while stopped not in (ready := select.select(watched, [], [])[0]):
            for listener in ready:
                arguments = (listener.accept()[0], listener.getsockname()[1], walls)
                threading.Thread(target=_serve, args=arguments, daemon=True).start()


def _serve(client: socket.socket, port: int, walls: Confinement) -> None:
    if port in walls.ports:
        forward_port(client, port)
    else:
        serve_proxy(client, walls.domains)
