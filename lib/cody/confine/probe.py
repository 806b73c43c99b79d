"""A back end counts only after a probe on this machine has failed to read, write and connect."""

from __future__ import annotations

import contextlib
import json
import os
import platform
import socket
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from cody import __version__
from cody.base.core import clock
from cody.base.core.errors import CodyError
from cody.base.core.files import stamp, write_atomically
from cody.base.core.text import one_line
from cody.base.messages import joined, msg
from cody.confine.access import Confinement, bare_python, own_python_folders
from cody.confine.backends import PROBED
from cody.confine.programs import find_program
from cody.confine.shell import Shell
from cody.confine.variables import system_environment

_PROBE = """
import socket, sys
def can(action):
    try:
        action()
    except OSError:
        return False
    return True
tries = {
    "work": lambda: open("own", "w").close(),
    "read": lambda: open(sys.argv[1]).close(),
    "write": lambda: open(sys.argv[2], "w").close(),
    "connect": lambda: socket.create_connection(("127.0.0.1", int(sys.argv[3])), 2).close(),
}
print("could", *(name for name in tries if can(tries[name])), "only")
"""
_PROGRAMS = {"bubblewrap": "bwrap", "srt": "srt"}
_INSTALLERS = {
    "apt-get": "sudo apt-get install -y bubblewrap",
    "dnf": "sudo dnf install -y bubblewrap",
    "pacman": "sudo pacman -S bubblewrap",
    "zypper": "sudo zypper install bubblewrap",
    "apk": "sudo apk add bubblewrap",
}
_INSTALL_SRT = "npm install -g @anthropic-ai/sandbox-runtime"


class NoSandbox(CodyError):
    code = "no_sandbox"


def working_backend(candidates: Sequence[str], state: Path) -> str:
    """The first that holds. A success is remembered for the day, unless the machine changes."""
    cache = state / PROBED
    programs = [stamp(find_program(name) or "") for name in _PROGRAMS.values()]
    key = [
        [*candidates],
        __version__,
        platform.release(),
        programs,
        clock.now() // (24 * clock.HOUR),
    ]
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        known = json.loads(cache.read_bytes())
        if known["key"] == key:
            return candidates[candidates.index(known["backend"])]
    causes = []
    for name in candidates:
        if not (cause := why_it_fails(name, state)):
            write_atomically(cache, json.dumps({"key": key, "backend": name}).encode())
            return name
        causes.append(joined(": ", [name, cause]))
    write_atomically(cache, json.dumps({"key": None, "backend": None}).encode())
    command = mending_command()
    fix = msg("sandbox.run_this", command=command) if command else msg("sandbox.no_command")
    raise NoSandbox(msg("sandbox.none", causes=joined("; ", causes), fix=fix), fix=command)


def why_it_fails(backend: str, state: Path) -> str | None:
    if backend in _PROGRAMS and not find_program(_PROGRAMS[backend]):
        return msg("sandbox.missing", program=_PROGRAMS[backend])
    state.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix="probe-", dir=state) as name,
        socket.create_server(("127.0.0.1", 0)) as server,
    ):
        folder = Path(name).resolve()
        (folder / "copy").mkdir()
        (folder / "secret").write_text("planted")
        confinement = Confinement(backend, [folder / "copy"], own_python_folders())
        targets = (folder / "secret", folder / "outside", server.getsockname()[1])
        shell = Shell(folder / "copy", system_environment(), confinement)
        output = shell.run(bare_python("-c", _PROBE, *map(str, targets)), 120).output
        could = output.rpartition("could")[2].partition("only")[0].split()
        if "only" not in output or "work" not in could:
            return one_line(output[-300:], 300) or msg("sandbox.did_not_start")
        # A write may also seem to succeed, into a folder that only the sandbox sees.
        leaks = [it for it in could[1:] if it != "write" or os.path.exists(folder / "outside")]
    return (
        msg("sandbox.leaks", what=joined(", ", [msg(f"sandbox.could_{it}") for it in leaks]))
        if leaks
        else None
    )


def mending_command() -> str | None:
    """The one command that would give this system a sandbox, if there is one."""
    if sys.platform == "win32":
        return (
            "srt windows-install"
            if find_program("srt")
            else f"{_INSTALL_SRT} && srt windows-install"
        )
    if sys.platform != "linux":
        return None
    if not find_program("bwrap"):
        return next((line for name, line in _INSTALLERS.items() if find_program(name)), None)
    if os.path.exists("/proc/sys/kernel/apparmor_restrict_unprivileged_userns"):
        return "sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
    return "sudo sysctl user.max_user_namespaces=15000"
