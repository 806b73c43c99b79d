"""The readable side of a patch: renames, line counts and the diff, the same under any config."""

from __future__ import annotations

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cody.core.files import replace
from cody.workspace.blobs import Blobs
from cody.workspace.entries import Entry
from cody.workspace.git import own_git, scratch_repository
from cody.workspace.objects import write_tree

Kind = Literal["added", "modified", "deleted", "renamed"]


@dataclass(frozen=True)
class Change:
    path: str
    kind: Kind
    old_path: str | None  # of a renamed file
    binary: bool
    added: int  # lines
    removed: int


def describe(
    before: Mapping[str, Entry], after: Mapping[str, Entry], blobs: Blobs, diff: Path
) -> list[Change]:
    """Writes the diff too."""
    if not before and not after:
        diff.write_bytes(b"")
        return []
    draft = diff.with_suffix(".draft")
    with scratch_repository() as git_dir:
        trees = [_tree(git_dir, side, blobs) for side in (before, after)]
        git, compare = own_git(git_dir), ("diff-tree", "-r", "--find-renames")
        fields = iter(git.names(*compare, "-z", "--numstat", *trees))
        with git.talk(*compare, "--patch", *trees) as (_, text), draft.open("wb") as file:
            shutil.copyfileobj(text, file)
    replace(draft, diff)
    changes = []
    for counted in fields:
        added, removed, path = counted.split("\t", 2)
        old_path, path = (None, path) if path else (next(fields), next(fields))
        kind: Kind = "deleted" if path not in after else "modified" if path in before else "added"
        lines = (0, 0) if added == "-" else (int(added), int(removed))
        changes.append(
            Change(path, "renamed" if old_path else kind, old_path, added == "-", *lines)
        )
    return changes


def _tree(git_dir: Path, entries: Mapping[str, Entry], blobs: Blobs) -> str:
    with write_tree(git_dir) as writer:
        for path, entry in entries.items():
            with blobs.path(entry).open("rb") as content:
                writer.put(path, entry.mode, content)
    return writer.tree
