"""What hooks need to know of the session's project, found cheaply."""

from __future__ import annotations

import os

from cody.base.core.errors import CodyError
from cody.base.core.files import MB, stamp
from cody.base.core.roots import project_root, repository_root
from cody.hooks.launch import full_python

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from cody.hooks.session import Session

GAUNTLET_NOTE = "gauntlet"
MOST_FILES = 20_000


def session_root(session: Session) -> str:
    return project_root(session.payload.get("cwd") or ".")


def project_facts(session: Session) -> dict[str, Any]:
    """Whether the project `has_test`. It is remembered until `cody.toml` or the trust changes."""
    root = session_root(session)
    if not os.path.exists(os.path.join(root, "cody.toml")):
        return {"has_test": False}
    facts = session.recall("project")
    stamps = facts.get("stamps", {})
    if facts.get("root") != root or any(stamp(path) != seen for path, seen in stamps.items()):
        facts = _read_facts(session, root)
        session.remember("project", facts)
    return facts


def _read_facts(session: Session, root: str) -> dict[str, Any]:
    full_python()
    from pathlib import Path

    from cody.base.config.project import POLICY_GLOBS, load_project, trust_record

    place = Path(root)
    sources = [trust_record(place, session.folders), *place.glob(".cody/*"), place / ".cody"]
    sources += [path for pattern in POLICY_GLOBS for path in place.glob(pattern)]
    facts = {"root": root, "stamps": {str(path): stamp(path) for path in sources}}
    try:
        return {**facts, "has_test": bool(load_project(place, session.folders).test)}
    except CodyError:
        return {**facts, "has_test": False}


def is_too_big_to_copy(root: str, limit_mb: float) -> bool:
    """Whether a folder without git is over the limit, or has too many files to count."""
    if repository_root(root):
        return False
    files, size = 0, 0
    for folder, _, names in os.walk(root):
        files += len(names) + 1
        size += sum(os.lstat(os.path.join(folder, name)).st_size for name in names[:MOST_FILES])
        if files > MOST_FILES or size > limit_mb * MB:
            return True
    return False


def gauntlet_may_be_on(root: str) -> bool:
    """Whether `cody.toml` seems to set `stop_hook`. Parsing it would cost more than the hook."""
    try:
        with open(os.path.join(root, "cody.toml"), "rb") as file:
            return b"stop_hook=true" in file.read(MB).translate(None, b" \t\"'")
    except OSError:
        return False
