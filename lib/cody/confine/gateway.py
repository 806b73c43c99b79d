"""Opens a confinement's ports and domains for as long as one command runs."""

from __future__ import annotations

import contextlib
import select
import socket
import threading
from collections.abc import Callable, Iterator

from cody.confine.access import Confinement
from cody.confine.proxy import forward_port, serve_proxy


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
