"""The versions of the programs that a run needs. Each is asked only when its file changes."""

from __future__ import annotations

import contextlib
import json
import os
import re
import sys
from pathlib import Path

from cody.base.core.errors import CodyError
from cody.base.core.files import stamp, write_atomically
from cody.base.core.text import one_line
from cody.base.messages import msg
from cody.confine.programs import find_program
from cody.confine.shell import Shell
from cody.confine.variables import system_environment

OLDEST_GIT = "2.33"  # 2.31 lists ignored files differently, so a copy lacks some


def require_recent_git(state: Path) -> str:
    version = version_of(find_program("git") or "git", state, msg("doctor.install_git"))
    if is_older(version, OLDEST_GIT):
        raise CodyError(msg("doctor.old_git", version=version, oldest=OLDEST_GIT), code="too_old")
    return version


def version_of(program: str, state: Path, fix: str) -> str:
    """What `--version` prints."""
    cache = state / "versions" / f"{Path(program).name}.json"
    key = [os.path.realpath(program), stamp(program)]
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        if (known := json.loads(cache.read_bytes()))["key"] == key:
            return str(known["version"])
    env = system_environment() | {"HOME": os.devnull}
    finished = Shell(Path(sys.prefix), env).run([program, "--version"], 30)
    version = one_line(finished.output)
    if not finished.ok:
        raise CodyError(msg("doctor.does_not_start", program=program, output=version, fix=fix))
    write_atomically(cache, json.dumps({"key": key, "version": version}).encode())
    return version


def is_older(version: str, oldest: str) -> bool:
    """Whether what `--version` printed is below `oldest`. Text without a number is not."""
    found = re.search(r"\d+(\.\d+)+", version)
    return found is not None and _numbers(found[0]) < _numbers(oldest)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
