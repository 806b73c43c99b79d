"""The back end for Linux without user namespaces. It needs no root, and nothing installed.

Landlock closes the files. `inside/warden.py` has seccomp close what Landlock does not cover.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from cody.confine.access import Confinement, Right, Wrapped, as_words, bare_python
from cody.confine.gateway import on_shared_loopback

# /dev/pts is left out: it also holds the user's own terminals.
_DEVICES = "/dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty /dev/shm"


@contextlib.contextmanager
def wrap(
    command: Sequence[str] | str, confinement: Confinement, cwd: Path, env: Mapping[str, str]
) -> Iterator[Wrapped]:
    rights = confinement.rights()
    grants = ["read=/proc", *(f"device={path}" for path in _DEVICES.split())]
    above_hidden = {it for path in rights if rights[path] == "hide" for it in path.parents}
    for path, right in rights.items():
        grants += _grants(path, right, rights, above_hidden) if right != "hide" else ()
    with on_shared_loopback(confinement) as (ports, variables):
        network = ["network=all"] if confinement.network else [f"port={port}" for port in ports]
        warden = bare_python(str(Path(__file__).with_name("inside") / "warden.py"))
        yield Wrapped([*warden, *grants, *network, "--", *as_words(command)], {**env, **variables})


def _grants(
    path: Path, right: Right, rights: Mapping[Path, Right], above_hidden: set[Path]
) -> Iterator[str]:
    """Landlock can only grant, so a folder with something hidden in it is granted in pieces."""
    if path not in above_hidden:
        yield f"{right}={path}"
        return
    yield f"list={path}"
    with contextlib.suppress(OSError):
        for inner in (path / name for name in os.listdir(path)):
            if inner not in rights and not inner.is_symlink():
                yield from _grants(inner, right, rights, above_hidden)
