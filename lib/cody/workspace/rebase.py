"""Merges a patch three-way onto the user's tree as it is now, in a new copy."""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from cody.core.errors import Refused
from cody.core.files import replace
from cody.workspace.apply import drift, listed
from cody.workspace.blobs import Blobs
from cody.workspace.copy import DESCRIPTION, Workspace, copy_files, open_workspace
from cody.workspace.entries import LINK, Entry, entry_at, same_content
from cody.workspace.git import own_git
from cody.workspace.links import link_shared
from cody.workspace.patch import DIFF, MANIFEST, Change, Patch, freeze, load_patch, overwrite
from cody.workspace.removal import remove_folder
from cody.workspace.safety import differing
from cody.workspace.stored import explained


class _Conflict(Exception):
    """Both sides changed the same thing."""


def rebase(
    workspace: Workspace,
    patch: Patch,
    records: Path,
    *,
    limit_mb: float,
    share: Sequence[str] = (),
    keep_out: Iterable[str | Path] = (),
) -> tuple[Workspace, Patch]:
    """The new copy takes the place of the old one, which a conflict leaves as it is."""
    trial_folder = workspace.folder / "rebase"
    remove_folder(trial_folder)
    try:
        with explained("rebase the patch"):
            trial = copy_files(workspace.root, trial_folder, records, limit_mb, share, keep_out)
            if patch.changes:
                shutil.copytree(Blobs(workspace.folder).folder, Blobs(trial_folder).folder)
            # The drift that is left lies in files that no copy shows, such as ignored ones.
            if conflicts := _merge_all(trial, patch) or drift(trial, freeze(trial)):
                raise Refused(
                    f"The patch conflicts with later edits in {listed(conflicts)}. Nothing was "
                    "changed. Take those edits back, or start a new run."
                )
            _take_over(workspace, trial)
    finally:
        remove_folder(trial_folder)
    rebased = open_workspace(workspace.folder)
    return rebased, load_patch(rebased)


def _merge_all(trial: Workspace, patch: Patch) -> list[str]:
    """Writes the merged files into the copy, and returns the paths in conflict."""
    conflicts = []
    merged: dict[str, Entry | None] = {}
    for change in patch.changes:
        try:
            merged |= _merge_change(trial, patch, change)
        except _Conflict:
            conflicts.append(change.old_path or change.path)
    coming = {path: entry for path, entry in merged.items() if entry}
    present = {path: entry for path in merged if (entry := entry_at(trial.copy, path))}
    if conflicts := conflicts + differing(trial.copy, present, coming):
        return sorted(conflicts)
    for path in present:
        (trial.copy / path).unlink()
    for path, entry in coming.items():
        overwrite(trial.copy, path, Blobs(trial.folder).path(entry), entry.mode)
    return []


def _merge_change(trial: Workspace, patch: Patch, change: Change) -> dict[str, Entry | None]:
    def users(path: str) -> Entry | None:
        entry = entry_at(trial.copy, path)
        return entry and Blobs(trial.folder).keep(trial.copy / path, entry.mode)

    old_path, path = change.old_path or change.path, change.path
    theirs = users(old_path)
    if old_path != path and (at_new_name := users(path)):
        if theirs:
            raise _Conflict
        theirs = at_new_name  # the user made the same move
    result = _merge(trial, patch.before.get(old_path), patch.after.get(path), theirs)
    return {old_path: None, path: result}


def _merge(
    trial: Workspace, base: Entry | None, ours: Entry | None, theirs: Entry | None
) -> Entry | None:
    if theirs in (base, ours):
        return ours
    if base is None or ours is None or theirs is None:
        raise _Conflict
    mode = theirs.mode if ours.mode == base.mode else ours.mode
    if LINK in (base.mode, ours.mode, theirs.mode):
        raise _Conflict
    if same_content(ours, base):
        return theirs._replace(mode=mode)
    if same_content(theirs, base) or same_content(theirs, ours):
        return ours._replace(mode=mode)
    blobs, result = Blobs(trial.folder), trial.folder / "merged"
    shutil.copyfile(blobs.path(ours), result)
    sides = map(str, (result, blobs.path(base), blobs.path(theirs)))
    if own_git(trial.start.record).attempt("merge-file", "--quiet", *sides).returncode:
        raise _Conflict
    return blobs.keep(result, mode)


def _take_over(workspace: Workspace, trial: Workspace) -> None:
    """A kill in here leaves a whole patch and no copy, which the next rebase mends."""
    for blob in Blobs(trial.folder).folder.glob("*"):
        replace(blob, Blobs(workspace.folder).folder / blob.name)
    if workspace.copy.exists():
        replace(workspace.copy, trial.folder / "old")
    for name in (DESCRIPTION, DIFF, MANIFEST):
        replace(trial.folder / name, workspace.folder / name)
    replace(trial.copy, workspace.copy)
    link_shared(trial.root, workspace.copy, trial.shared)
