"""A run that is not working needs no copy: the record of its start and its patch give it back."""

from __future__ import annotations

import dataclasses
import os
import re

from cody.base.core.errors import CodyError
from cody.base.core.faults import fault_point
from cody.base.core.files import replace
from cody.base.messages import msg
from cody.workspace.copy.built import SNAPSHOT, built_names, forget_built, hide_from_git
from cody.workspace.copy.create import Workspace, check_out, require_room
from cody.workspace.copy.history import renew_history
from cody.workspace.copy.record import packs
from cody.workspace.copy.removal import remove_folder
from cody.workspace.copy.scan import scan
from cody.workspace.git.objects import read_tree
from cody.workspace.git.stored import explained, locked
from cody.workspace.patch.frozen import Patch, load_patch, restore_copy, write_changes

_SPARE = "copy.partial"  # where a copy is built and taken apart, so that `copy` is whole or absent
# Ignored files that tools make again by themselves.
_REMADE = re.compile(
    r"(.*/)?((__pycache__|\.(pytest|mypy|ruff)_cache|\.hypothesis|\.nyc_output|htmlcov"
    r"|[^/]*\.egg-info)/|\.coverage(\.[^/]*)?|\.eslintcache|[^/]*\.(pyc|tsbuildinfo))"
)


def drop_copy(workspace: Workspace) -> None:
    """Delete the copy, unless it holds work that the patch lacks."""
    spare = workspace.folder / _SPARE
    remove_folder(spare)
    remove_folder(workspace.folder / "builds")
    if workspace.copy.exists():
        with explained(msg("workspace.doing_tidy")):
            if _holds_more_than_its_patch(workspace):
                return
            replace(workspace.copy, spare)
        fault_point("copy.dropping")
        remove_folder(spare)


def drop_built(workspace: Workspace) -> None:
    """Delete what `setup` built for a copy that is gone. It runs again if the run is revised."""
    if not workspace.copy.exists():
        forget_built(workspace)
        remove_folder(workspace.folder / SNAPSHOT)


def rebuild_copy(workspace: Workspace) -> bool:
    """Make the copy again, as the start plus the patch. Returns False if it was still there."""
    if workspace.copy.exists():
        return False
    patch, record = load_patch(workspace), workspace.start.record
    draft = dataclasses.replace(workspace, copy=workspace.folder / _SPARE)
    remove_folder(draft.copy)
    with explained(msg("workspace.doing_copy")):
        _require_start(workspace, patch)
        with locked(record.parent, record.stem):
            objects = packs(record)
        check_out(draft, objects)
        renew_history(workspace, draft)
        write_changes(draft, patch.before, patch.after)
        hide_from_git(draft.copy, built_names(workspace))
        fault_point("copy.rebuilt")
        replace(draft.copy, workspace.copy)
    return True


def _holds_more_than_its_patch(workspace: Workspace) -> bool:
    restore_copy(workspace)
    patch, start = load_patch(workspace), read_tree(workspace.start.record, workspace.start.commit)
    files = {path: entry for path, entry in start.items() if path not in patch.before}
    found = scan(workspace, {**files, **patch.after})
    has_stash = os.path.lexists(workspace.copy / ".git/refs/stash")
    if found.changed or found.missing or found.too_deep or has_stash:
        return True
    return not all(_is_remade(workspace, path) for path in found.ignored)


def _is_remade(workspace: Workspace, path: str) -> bool:
    return bool(_REMADE.fullmatch(path)) or os.path.isfile(workspace.copy / path / "CACHEDIR.TAG")


def _require_start(workspace: Workspace, patch: Patch) -> None:
    """After a kill in a rebase, the patch may be for another start than the one on record."""
    record = workspace.start.record
    start = read_tree(record, workspace.start.commit) if record.is_dir() else None
    if start is None or any(start.get(path) != patch.before.get(path) for path in patch.paths):
        raise CodyError(msg("workspace.copy_gone", folder=workspace.folder), code="no_copy")
    require_room(workspace.folder, 2 * sum(entry.size for entry in start.values()))
