"""Merges a patch three-way onto the user's tree as it is now, in a new copy."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress

from cody.base.core.faults import fault_point
from cody.base.core.files import replace
from cody.base.messages import msg
from cody.workspace.apply.writing import drift
from cody.workspace.copy.create import (
    DESCRIPTION,
    CopyOptions,
    Workspace,
    copy_files,
    open_workspace,
)
from cody.workspace.copy.history import renew_history
from cody.workspace.copy.record import Start
from cody.workspace.copy.removal import remove_folder
from cody.workspace.copy.safety import differing
from cody.workspace.copy.stack import Conflict, Layer, Stacker
from cody.workspace.git.calls import own_git
from cody.workspace.git.entries import (
    is_folder,
    make_parents,
    mode_of,
    parents,
    status_within,
)
from cody.workspace.git.objects import Blobs
from cody.workspace.git.stored import explained
from cody.workspace.patch.frozen import (
    DIFF,
    MANIFEST,
    Patch,
    freeze,
    load_patch,
    restore_copy,
    write_changes,
)


def rebase(
    workspace: Workspace,
    patch: Patch,
    options: CopyOptions,
    *,
    on: Sequence[Layer] = (),
    with_markers: bool = False,
    only_if_moved: bool = False,
    before_swap: Callable[[], object] = lambda: None,
) -> tuple[Workspace, Patch]:
    """Replace the run's start, patch and copy by merged ones. A conflict changes nothing.

    The new start is the tree plus the patches `on`. `with_markers` lets conflicts in text through.
    `before_swap` must void all evidence: from then on, a kill may leave either patch.
    """
    trial_folder = workspace.folder / "rebase"
    remove_folder(trial_folder)
    try:
        with explained(msg("workspace.doing_rebase")):
            trial = copy_files(workspace.root, trial_folder, options, on)
            renew_history(workspace, trial)
            if only_if_moved and _tree_of(trial.start) == _tree_of(workspace.start):
                return workspace, patch
            layer = patch.as_layer(workspace.folder.name, workspace.folder)
            _merge(trial, layer, with_markers=with_markers)
            carry_over(workspace, trial, patch.ignored)
            if hidden := _in_the_way(trial, on):
                raise Conflict(layer.run_id, hidden, hidden)
            fault_point("rebase.merged")
            before_swap()
            _take_over(workspace, trial)
            fault_point("rebase.swapped")
    finally:
        remove_folder(trial_folder)
    rebased = open_workspace(workspace.folder)
    return rebased, load_patch(rebased)


def _tree_of(start: Start) -> str | None:
    if not start.record.is_dir():
        return None
    return own_git(start.record).line("rev-parse", "--quiet", "--verify", start.commit + "^{tree}")


def _merge(trial: Workspace, layer: Layer, *, with_markers: bool) -> None:
    """Write the merged files into the copy."""
    stacker = Stacker.on_start(trial.root, trial.start, Blobs(trial.folder), [layer], relocks=True)
    attempt = stacker.put(stacker.base, layer)
    if attempt.unmergeable or (attempt.conflicts and not with_markers):
        raise Conflict(layer.run_id, attempt.conflicts, attempt.unmergeable)
    write_changes(trial, *stacker.sides(attempt.stack))


def _in_the_way(trial: Workspace, on: Sequence[Layer]) -> list[str]:
    """The user's files that the patch would replace and no copy shows, such as ignored ones."""
    if trial.branch:  # the user's files are those of another branch
        freeze(trial)
        return []
    below = {path for layer in on for path in layer.paths}
    changed = drift(trial, freeze(trial))
    return [path for path in changed if below.isdisjoint([path, *parents(path)])]


def carry_over(workspace: Workspace, trial: Workspace, ignored: Sequence[str]) -> None:
    """Bring along what the worker wrote and the patch lacks, since the old copy will be deleted."""
    if workspace.copy.exists():
        restore_copy(workspace)
    for path in (name.removesuffix("/") for name in ignored):
        status = status_within(workspace.copy, path)
        if status is None or path in trial.shared or differing(trial.copy, {}, [path]):
            continue
        make_parents(trial.copy, path)
        if is_folder(status):
            # Sockets and pipes hold nothing, and nor do folders nested by the hundred.
            with suppress(shutil.Error, RecursionError):
                shutil.copytree(workspace.copy / path, trial.copy / path, symlinks=True)
        elif mode_of(status):
            shutil.copy2(workspace.copy / path, trial.copy / path, follow_symlinks=False)


def _take_over(workspace: Workspace, trial: Workspace) -> None:
    """Move the trial into the run's folder. A kill leaves a whole patch for the next rebase."""
    Blobs(workspace.folder).folder.mkdir(exist_ok=True)
    for blob in Blobs(trial.folder).folder.glob("*"):
        replace(blob, Blobs(workspace.folder).folder / blob.name)
    if workspace.copy.exists():
        replace(workspace.copy, trial.folder / "old")
    # The manifest goes first: its hash then differs from the run's, and `check` refuses.
    for name in (MANIFEST, DIFF, DESCRIPTION):
        fault_point("rebase.swapping")
        replace(trial.folder / name, workspace.folder / name)
    replace(trial.copy, workspace.copy)
