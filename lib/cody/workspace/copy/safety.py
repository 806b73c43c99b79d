"""What may be written into the user's tree: nothing over their edits, outside it or in `.git`."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from cody.workspace.git.entries import (
    Entry,
    entry_at,
    is_folder,
    parents,
    same_content,
    status_of,
    status_within,
)

# NTFS and HFS+ take several spellings for `.git`.
_GIT = re.compile(r"(?i)(\.git|git~\d)[. ]*(:.*)?")
_UNSEEN = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_NOT_ON_WINDOWS = re.compile(r'(?i)[\\:*?"<>|]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)')


def is_safe_path(path: str) -> bool:
    parts = path.split("/")
    if os.name == "nt" and any(map(_NOT_ON_WINDOWS.search, parts)):
        return False
    return not any(part in ("", ".", "..") or _is_git(part) for part in parts)


def is_safe_link(root: Path, path: str, target: str) -> bool:
    """A `..` counts only at the start: after a name, another link could decide where it leads."""
    parts = [part for part in target.split("/") if part not in ("", ".")]
    ups = parts.count("..")
    if os.path.isabs(target) or target.startswith("/") or ups > path.count("/"):
        return False
    if not all(map(is_safe_path, parts[ups:])):
        return False
    reached = Path(os.path.realpath((root / path).parents[ups].joinpath(*parts[ups:])))
    return reached.is_relative_to(root) and not any(map(_is_git, reached.relative_to(root).parts))


def differing(root: Path, expected: Mapping[str, Entry], coming: Collection[str]) -> list[str]:
    """The paths that are not as `expected`, and those of `coming` with something in the way."""
    leaving = {path for path in expected if path not in coming}
    changed = [p for p, entry in expected.items() if not same_content(entry_at(root, p), entry)]
    blocked = [p for p in coming if p not in expected and not _is_free(root, p, leaving)]
    return sorted(changed + blocked)


def _is_git(name: str) -> bool:
    return bool(_GIT.fullmatch(_UNSEEN.sub("", name)))


def _is_free(root: Path, path: str, leaving: Collection[str]) -> bool:
    for parent in parents(path):
        status = status_of(root / parent)
        if not is_folder(status):
            return status is None or parent in leaving
    return status_within(root, path) is None or _is_leaving(root, path, leaving)


def _is_leaving(root: Path, path: str, leaving: Collection[str]) -> bool:
    status = os.lstat(root / path)
    if is_folder(status):
        names = os.listdir(root / path)
        return bool(names) and all(_is_leaving(root, f"{path}/{name}", leaving) for name in names)
    if path in leaving:
        return True
    # Where letter case does not count, the old name of a renamed file answers for the new one.
    twins = (status_of(root / other) for other in leaving if other.lower() == path.lower())
    return any(twin and os.path.samestat(twin, status) for twin in twins)
