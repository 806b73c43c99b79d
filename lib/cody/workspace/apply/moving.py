"""Recognising a project that has been moved, and pointing a run's files at its new place."""

from __future__ import annotations

import dataclasses
from pathlib import Path

from cody.base.core.files import replace
from cody.workspace.apply.journal import Journal
from cody.workspace.apply.writing import journal_file
from cody.workspace.copy.create import DESCRIPTION, Workspace
from cody.workspace.git.entries import entry_at, same_content
from cody.workspace.git.objects import read_tree
from cody.workspace.git.stored import load, save
from cody.workspace.patch.frozen import load_patch

_SAMPLE = 50  # files


def resembles_start(workspace: Workspace, root: Path) -> bool:
    """Whether half of a sample of the start's files are in `root`, unchanged or patched."""
    start = sorted(read_tree(workspace.start.record, workspace.start.commit).items())
    sample, patch = start[:: len(start) // _SAMPLE + 1], load_patch(workspace)
    alike = 0
    for path, entry in sample:
        present = entry_at(root, path)
        alike += any(same_content(present, it) for it in (entry, patch.after.get(path, entry)))
    return alike > 0 and 2 * alike >= len(sample)


def move_workspace(workspace: Workspace, root: Path, journals: Path) -> None:
    """Rewrite the journal and, last, the description: after a kill the move is found again."""
    old, new = journal_file(journals, workspace.root), journal_file(journals, root)
    if old.exists() and not new.exists():
        dataclasses.replace(Journal.read(old), root=root).write(old)
        replace(old, new)
    description = workspace.folder / DESCRIPTION
    save(description, {**load(description), "root": str(root), "inode": root.stat().st_ino})
