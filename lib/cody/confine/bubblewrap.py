"""The back end for Linux with user namespaces: a command gets its own file tree and network."""

from __future__ import annotations

import contextlib
import os
import socket
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from cody.confine.access import Confinement, Right, Wrapped, as_words, bare_python, right_at
from cody.confine.gateway import proxy_variables, serving
from cody.confine.programs import find_program

_PROXY_PORTS = range(3128, 3228)  # the sandbox has a loopback of its own, where all are free


@contextlib.contextmanager
def wrap(
    command: Sequence[str] | str, confinement: Confinement, cwd: Path, env: Mapping[str, str]
) -> Iterator[Wrapped]:
    start = [
        find_program("bwrap") or "bwrap",
        "--unshare-all",
        "--die-with-parent",
        "--new-session",
        "--cap-drop",
        "ALL",
        "--dev",
        "/dev",
        "--proc",
        "/proc",
        *(["--share-net"] if confinement.network else []),
        *_mounts(confinement),
        "--chdir",
        str(cwd),
        "--",
    ]
    if confinement.network or not (confinement.ports or confinement.domains):
        yield Wrapped([*start, *as_words(command)], env)
        return
    proxy = next(port for port in _PROXY_PORTS if port not in confinement.ports)
    ports = ",".join(map(str, [*confinement.ports, *([proxy] if confinement.domains else [])]))
    script = Path(__file__).with_name("inside").joinpath("listen.py").read_text(encoding="utf-8")
    ours, theirs = socket.socketpair()
    with ours, serving(lambda: _receive_listeners(ours), confinement), theirs:
        listening = bare_python("-c", script, str(theirs.fileno()), ports)
        env = {**env, **proxy_variables(proxy, confinement)}
        yield Wrapped([*start, *listening, *as_words(command)], env, (theirs.fileno(),))


def _receive_listeners(channel: socket.socket) -> list[socket.socket]:
    """Empty if the sandbox did not start."""
    descriptors: list[int] = []
    if sys.platform != "win32":
        descriptors = socket.recv_fds(channel, 1, 250)[1]
    return [socket.socket(fileno=descriptor) for descriptor in descriptors]


def _mounts(confinement: Confinement) -> list[str]:
    """The root starts empty, so that what is not mounted is not there."""
    rights, words, masks = confinement.rights(), ["--dir", "/tmp"], [Path("/")]
    for path, right in rights.items():
        stand_in = confinement.stand_ins.get(path)
        if right == right_at(path.parent, rights) and not stand_in:
            continue
        words += _mount(path, right, stand_in)
        if right == "hide" and path.is_dir():
            masks.append(path)
    words += _links(confinement, rights)
    return words + [word for mask in masks for word in ("--remount-ro", str(mask))]


def _links(confinement: Confinement, rights: Mapping[Path, Right]) -> list[str]:
    """The links that lead to what is open, such as /bin, and that no mount has brought along."""
    words = []
    links = {link for path in confinement.opened for link in _links_on_the_way(path)}
    for link in links:
        is_stood_in = not confinement.stand_ins.keys().isdisjoint(link.parents)
        if right_at(link.parent, rights) == "hide" and not is_stood_in:
            words += ["--symlink", os.readlink(link), str(link)]
    return words


def _mount(path: Path, right: Right, stand_in: Path | None) -> list[str]:
    if right != "hide":
        return ["--bind" if right == "write" else "--ro-bind", str(path), str(path)]
    if not path.is_dir():
        return ["--ro-bind", os.devnull, str(path)]
    return ["--bind", str(stand_in), str(path)] if stand_in else ["--tmpfs", str(path)]


def _links_on_the_way(path: Path) -> Iterator[Path]:
    for place in (path, *path.parents) if os.path.exists(path) else ():
        if place.is_symlink():
            yield (link := place.parent.resolve() / place.name)
            yield from _links_on_the_way(link.parent / os.readlink(link))
