"""Finding the files that patterns name."""

from __future__ import annotations

import os

from cody.policy.globs import matches, may_lie_below

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator, Sequence

# They hold other people's files, often under the same names as the project's own.
NOT_SEARCHED = {".git", "node_modules", ".venv", "venv", "__pycache__", ".tox"}


def walk(
    root: str, patterns: Sequence[str], start: str = "", known: Container[str] = ()
) -> Iterator[tuple[str, bool]]:
    """Each folder that is searched and each file that matches, with whether it is a file.

    The `known` folders below the start are left out.
    """
    pending = [start] if NOT_SEARCHED.isdisjoint(start.split("/")) else []
    for folder in pending:
        if not may_lie_below(folder, patterns):
            continue
        yield folder, False
        try:
            entries = sorted(os.scandir(os.path.join(root, folder)), key=lambda entry: entry.name)
        except OSError:
            continue
        for entry in entries:
            path = f"{folder}/{entry.name}".lstrip("/")
            if not entry.is_dir(follow_symlinks=False):
                if matches(path, patterns):
                    yield path, True
            elif entry.name not in NOT_SEARCHED and path not in known:
                pending.append(path)
