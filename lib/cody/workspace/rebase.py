"""Merges a patch three-way onto the user's tree as it is now, in a new copy."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from cody.core.errors import Refused
from cody.core.faults import reached
from cody.core.files import replace
from cody.messages import msg
from cody.workspace.apply import drift, listed
from cody.workspace.blobs import Blobs
from cody.workspace.copy import DESCRIPTION, Workspace, copy_files, open_workspace
from cody.workspace.entries import (
    LINK,
    Entry,
    entry_at,
    is_folder,
    make_parents,
    mode_of,
    same_content,
    status_within,
)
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
    before_swap: Callable[[], object] = lambda: None,
) -> tuple[Workspace, Patch]:
    """Replace the run's start, patch and copy by merged ones. A conflict changes nothing.

    `before_swap` must void all evidence: from then on, a kill may leave either patch.
    """
    trial_folder = workspace.folder / "rebase"
    remove_folder(trial_folder)
    try:
        with explained(msg("workspace.doing_rebase")):
            trial = copy_files(workspace.root, trial_folder, records, limit_mb, share, keep_out)
            if patch.changes:
                shutil.copytree(Blobs(workspace.folder).folder, Blobs(trial_folder).folder)
            conflicts = _merge_all(trial, patch)
            _carry_over(workspace, trial, patch.ignored)
            # The drift that is left lies in files that no copy shows, such as ignored ones.
            if conflicts := conflicts or drift(trial, freeze(trial)):
                raise Refused(msg("workspace.conflict", paths=listed(conflicts)), code="conflict")
            reached("rebase.merged")
            before_swap()
            _take_over(workspace, trial)
            reached("rebase.swapped")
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


def _carry_over(workspace: Workspace, trial: Workspace, ignored: Sequence[str]) -> None:
    """Bring along what the worker wrote and the patch lacks, since the old copy will be deleted."""
    for path in (name.removesuffix("/") for name in ignored):
        status = status_within(workspace.copy, path)
        if status is None or path in trial.shared or differing(trial.copy, {}, [path]):
            continue
        make_parents(trial.copy, path)
        if is_folder(status):
            with suppress(shutil.Error):  # sockets and pipes, which hold nothing
                shutil.copytree(workspace.copy / path, trial.copy / path, symlinks=True)
        elif mode_of(status):
            shutil.copy2(workspace.copy / path, trial.copy / path, follow_symlinks=False)


def _take_over(workspace: Workspace, trial: Workspace) -> None:
    """A kill in here leaves a whole patch and no copy, which the next rebase mends."""
    Blobs(workspace.folder).folder.mkdir(exist_ok=True)
    for blob in Blobs(trial.folder).folder.glob("*"):
        replace(blob, Blobs(workspace.folder).folder / blob.name)
    if workspace.copy.exists():
        replace(workspace.copy, trial.folder / "old")
    # The manifest goes first: its hash then differs from the run's, and `check` refuses.
    for name in (MANIFEST, DIFF, DESCRIPTION):
        reached("rebase.swapping")
        replace(trial.folder / name, workspace.folder / name)
    replace(trial.copy, workspace.copy)
    link_shared(trial.root, workspace.copy, trial.shared)
