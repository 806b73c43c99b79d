"""What happened lately: the runs' diffs, and the gate's and the guard's logs."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from cody.core.files import KB
from cody.core.logs import last_lines
from cody.core.paths import Folders

DIFF_LIMIT = 48 * KB
_LINE_KINDS = {"+": "added", "-": "removed", "@": "hunk", " ": ""}


class Diff(NamedTuple):
    text: str
    is_cut: bool


def read_diff(path: str | None) -> Diff | None:
    """Cut between lines, since half a secret would escape the mask. None after `cody clean`."""
    try:
        with open(path or "", "rb") as file:
            data = file.read(DIFF_LIMIT + 1)
    except OSError:
        return None
    is_cut = len(data) > DIFF_LIMIT
    return Diff((data.rpartition(b"\n")[0] if is_cut else data).decode(errors="replace"), is_cut)


def diff_lines(text: str) -> Iterator[tuple[str, str]]:
    """Each line after its kind. Within a hunk, `--- x` is a removed line and not a header."""
    in_hunk = False
    for line in text.removesuffix("\n").split("\n"):
        in_hunk = line.startswith("@@") or (in_hunk and not line.startswith("diff "))
        yield _LINE_KINDS.get(line[:1], "") if in_hunk else "header", line


def gate_decisions(folders: Folders, limit: int) -> list[dict[str, Any]]:
    """Newest first."""
    logs = (os.path.join(folders.state, name) for name in ("gate.log", "gate.log.1"))
    return list(
        islice(filter(_is_decision, (row for log in logs for row in last_lines(log))), limit)
    )


def _is_decision(row: Any) -> bool:
    return (
        isinstance(row, dict)
        and isinstance(row.get("at"), int | float)
        and row.get("decision") in ("deny", "pass")
    )
