"""Which folder `init` and `trust` are about."""

from __future__ import annotations

from pathlib import Path

from cody.policy.places import project_roots
from cody.workspace.listing import find_root


def own_root(folder: str) -> Path:
    """The nearest project inside this folder's repository, or else the repository."""
    top = find_root(Path(folder))
    roots = map(Path, project_roots(folder))
    return next((r for r in roots if r.is_relative_to(top) or not (top / ".git").exists()), top)
