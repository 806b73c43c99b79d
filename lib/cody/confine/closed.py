"""Finds the paths that a failed command names and that its sandbox keeps closed."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from pathlib import Path

from cody.base.messages import msg
from cody.confine.access import Confinement

_DENIED = re.compile(
    r"No such file|ENOENT|EACCES|EPERM|not found|[Cc]an(not|'t) |denied|not permitted|not exist"
)
_PATH = re.compile(r"""(?<=['"`])(?:/|\w:\\)[^'"`\n]+|(?<![\w.])(?:/|\w:\\)[^\s'"`:,)]+""")
LINES_READ = 2_000


def closed_paths(output: str, confinement: Confinement | None) -> list[str]:
    """One line for each of the first few, with the way to open it. Secrets cannot be opened."""
    if not confinement:
        return []
    lines = filter(_DENIED.search, (line[:500] for line in output.splitlines()[-LINES_READ:]))
    named = dict.fromkeys(path for line in lines for path in _PATH.findall(line))
    there = [Path(path).resolve() for path in named if os.path.exists(path)]
    rights = confinement.rights() if there else {}
    closed = [path for path in there if _can_be_opened(path, rights)]
    return [msg("sandbox.closed_path", path=path.as_posix()) for path in closed[:3]]


def _can_be_opened(path: Path, rights: Collection[Path]) -> bool:
    """Whether no rule speaks of it, nor of anything inside it."""
    is_related = any(path.is_relative_to(it) or it.is_relative_to(path) for it in rights)
    return not is_related and not path.is_relative_to("/proc")
