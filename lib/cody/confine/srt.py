"""The back end for Windows: Anthropic's sandbox-runtime runs a command as another account."""

from __future__ import annotations

import contextlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from cody.confine.access import Confinement, Wrapped, bare_python, own_python_folders
from cody.confine.programs import find_program
from cody.confine.variables import inherited, system_environment

# It has no switch for the whole network, so `setup` gets these and the user's own mirrors.
_REGISTRIES = """pypi.org files.pythonhosted.org *.npmjs.org *.yarnpkg.com nodejs.org *.golang.org
    crates.io *.crates.io *.maven.org *.apache.org *.gradle.org github.com *.github.com
    *.githubusercontent.com storage.googleapis.com *.anaconda.org"""
_PACKAGE = "node_modules/@anthropic-ai/sandbox-runtime"


@contextlib.contextmanager
def wrap(
    command: Sequence[str] | str, confinement: Confinement, cwd: Path, env: Mapping[str, str]
) -> Iterator[Wrapped]:
    """On Windows no variable reaches the other account, so a file hands them over."""
    with tempfile.TemporaryDirectory(prefix="cody-srt-") as name:
        folder = Path(name).resolve()
        (folder / "handed").mkdir()
        order = folder / "handed" / "order.json"
        order.write_text(json.dumps({"command": command, "cwd": str(cwd), "env": dict(env)}))
        readable = [*confinement.readable, *own_python_folders(), order.parent, *_own_files()]
        rules = settings(replace(confinement, readable=readable), env)
        (folder / "settings.json").write_text(json.dumps(rules))
        inner = bare_python(str(Path(__file__).with_name("inside") / "start.py"), str(order))
        line = subprocess.list2cmdline(inner) if sys.platform == "win32" else shlex.join(inner)
        # srt itself runs unconfined, so it gets nothing of the command's: no hook, no PATH.
        own = system_environment() | inherited(["HOME", "USERPROFILE", "LOCALAPPDATA", "TEMP"])
        yield Wrapped([*_program(), "--settings", str(folder / "settings.json"), "-c", line], own)


def settings(confinement: Confinement, env: Mapping[str, str]) -> dict[str, Any]:
    rights = confinement.rights()
    paths = {it: [str(path) for path in rights if rights[path] == it] for it in {*rights.values()}}
    # The other account has no right to the user's profile. On Linux there is no other account.
    closed = [] if sys.platform == "win32" else ["/"]
    return {
        "network": {"allowedDomains": _domains(confinement, env), "deniedDomains": []},
        "filesystem": {
            "denyRead": [*closed, *paths.get("hide", ())],
            "allowRead": [*filter(_needs_a_grant, paths.get("read", ())), *paths.get("write", ())],
            "allowWrite": paths.get("write", []),
            "denyWrite": [],
        },
    }


def _domains(confinement: Confinement, env: Mapping[str, str]) -> list[str]:
    domains = [*confinement.domains, *(f"127.0.0.1:{port}" for port in confinement.ports)]
    if confinement.network:
        addresses = (word for value in env.values() for word in value.split() if "://" in word)
        mirrors = (urlsplit(address).hostname or "" for address in addresses)
        domains += [*_REGISTRIES.split(), *(host for host in mirrors if "." in host)]
    return domains


def _needs_a_grant(path: str) -> bool:
    """Every account can read Windows' own folders, and only an administrator could grant that."""
    system = inherited(["SYSTEMROOT", "PROGRAMFILES", "PROGRAMFILES(X86)", "PROGRAMDATA"]).values()
    return not any(Path(path).is_relative_to(folder) for folder in system)


def _program() -> list[str]:
    """npm's `srt.cmd` goes through cmd.exe, which would read `%` and quotes in arguments."""
    for package in _own_files():
        return [find_program("node") or "node", str(package / "dist" / "cli.js")]
    return ["srt"]


def _own_files() -> list[Path]:
    if not (found := find_program("srt")):
        return []
    beside = (Path(found).parent, Path(found).parent.parent.parent, *Path(found).resolve().parents)
    return [place / _PACKAGE for place in beside if os.path.isdir(place / _PACKAGE)][:1]
