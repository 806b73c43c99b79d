"""The patch: the copy now against the copy at the start, frozen with the bytes of both sides."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from cody.core.errors import CodyError
from cody.core.faults import reached
from cody.core.files import MB, size_label
from cody.core.text import printable
from cody.messages import msg
from cody.workspace.blobs import Blobs
from cody.workspace.changes import FileChange, content_from
from cody.workspace.copy import Workspace
from cody.workspace.diff import Change, describe
from cody.workspace.entries import (
    LINK,
    PLAIN,
    Entry,
    chunks,
    is_folder,
    make_parents,
    mode_of,
    parents,
    place,
    remove_if_empty,
    status_of,
)
from cody.workspace.objects import read_tree
from cody.workspace.removal import remove_folder
from cody.workspace.scan import DEPTH_LIMIT, Scan, scan
from cody.workspace.set_aside import bring_back, is_set_aside, set_aside
from cody.workspace.stored import explained, load, save

__all__ = ["Change", "Patch", "empty_patch", "freeze", "load_patch", "patch_changes", "reset_copy"]

SIZE_LIMIT = 100 * MB
FILE_LIMIT = 20_000
MANIFEST = "patch.json"
DIFF = "patch.diff"


@dataclass(frozen=True)
class Patch:
    hash: str
    changes: Sequence[Change]
    ignored: Sequence[str]  # new, but not in the patch; a folder ends in a slash
    diff: Path
    before: Mapping[str, Entry]  # each touched file that was there at the start
    after: Mapping[str, Entry]  # each touched file that is there in the end

    @property
    def paths(self) -> list[str]:
        """All that it touches, with both names of a renamed file."""
        return sorted({*self.before, *self.after})


def freeze(workspace: Workspace) -> Patch:
    """Store the copy's changes as the patch. No process may still be writing in the copy."""
    restore_copy(workspace)
    blobs = Blobs(workspace.folder)
    with explained(msg("workspace.doing_read_work")):
        start = _start_of(workspace)
        found = scan(workspace, start)
        _require_within_limits(found, workspace.copy)
        after = {
            path: blobs.keep(workspace.copy / path, mode_of(status) or PLAIN)
            for path, status in sorted(found.changed.items())
        }
        before = {path: start[path] for path in sorted([*after, *found.missing]) if path in start}
        blobs.fetch(workspace.start.record, before.values())
    return store_patch(workspace, before, after, found.ignored)


def empty_patch(workspace: Workspace) -> Patch:
    """What `freeze` gives for a copy that was only just made, without reading it."""
    return store_patch(workspace, {}, {}, [])


def load_patch(workspace: Workspace) -> Patch:
    fields = load(workspace.folder / MANIFEST)
    before, after = (
        {path: Entry(*entry) for path, entry in fields[side].items()}
        for side in ("before", "after")
    )
    digest = hashlib.sha256(json.dumps([before, after], sort_keys=True).encode()).hexdigest()
    changes = [Change(**change) for change in fields["changes"]]
    return Patch(digest, changes, fields["ignored"], workspace.folder / DIFF, before, after)


def reset_copy(workspace: Workspace, patch: Patch) -> None:
    """Puts the copy back to the frozen patch. The ignored files that the patch lists stay."""
    blobs = Blobs(workspace.folder)
    with explained(msg("workspace.doing_tidy")):
        wanted = {p: entry for p, entry in _start_of(workspace).items() if p not in patch.before}
        wanted |= patch.after
        found = scan(workspace, wanted)
        spared = set(patch.ignored)
        emptied: set[str] = set()
        for path in (*found.changed, *found.ignored, *found.too_deep):
            if spared.isdisjoint([path, *(parent + "/" for parent in parents(path))]):
                remove_folder(workspace.copy / path)
                emptied.update(parents(path))
        remove_if_empty(workspace.copy, emptied)
        lost = {path: wanted[path] for path in (*found.changed, *found.missing) if path in wanted}
        blobs.fetch(workspace.start.record, lost.values())
        for path, entry in lost.items():
            overwrite(workspace.copy, path, blobs.path(entry), entry.mode)


@contextlib.contextmanager
def under_test(workspace: Workspace, only: Collection[str] | None = None) -> Iterator[None]:
    """Make the copy the start plus the stored patch, or `only` some of its paths, and no more.

    Shared dependencies stay. Afterwards the copy is again as the worker left it.
    """
    restore_copy(workspace)
    patch = load_patch(workspace)
    try:
        with explained(msg("workspace.doing_tidy")):
            set_aside(workspace, patch.ignored)
        if only is not None and patch.changes:
            before = {path: it for path, it in patch.before.items() if path in only}
            after = {path: it for path, it in patch.after.items() if path in only}
            reset_copy(workspace, replace(patch, before=before, after=after, ignored=[]))
        reached("tests.set_aside")
        yield
    finally:
        restore_copy(workspace)


def restore_copy(workspace: Workspace) -> None:
    """Undo `under_test`, also after a kill, which may leave the copy without the patch."""
    if is_set_aside(workspace):
        reset_copy(workspace, load_patch(workspace))
        with explained(msg("workspace.doing_tidy")):
            bring_back(workspace)


def write_changes(
    workspace: Workspace, before: Collection[str], after: Mapping[str, Entry]
) -> None:
    """Put a patch's files, whose contents the run's folder holds, into a fresh copy."""
    for path in before:
        remove_folder(workspace.copy / path)
    remove_if_empty(workspace.copy, {parent for path in before for parent in parents(path)})
    for path, entry in after.items():
        overwrite(workspace.copy, path, Blobs(workspace.folder).path(entry), entry.mode)


def overwrite(copy: Path, path: str, blob: Path, mode: str) -> None:
    """Write a file into a copy, removing whatever is in the way."""
    for parent in parents(path):
        if not is_folder(status_of(copy / parent)):
            remove_folder(copy / parent)
    remove_folder(copy / path)
    make_parents(copy, path)
    place(blob, mode, copy / path, f".cody-{os.urandom(4).hex()}.tmp")


def patch_changes(workspace: Workspace, patch: Patch) -> list[FileChange]:
    blobs = Blobs(workspace.folder)

    def content(entry: Entry | None) -> bytes | None:
        if entry is None:
            return None
        with blobs.path(entry).open("rb") as file:
            return content_from(chunks(file, entry.size))

    changes = []
    with explained(msg("workspace.doing_read_patch")):
        for change in patch.changes:
            old, new = (
                patch.before.get(change.old_path or change.path),
                patch.after.get(change.path),
            )
            is_link = new is not None and new.mode == LINK
            changes.append(
                FileChange(change.path, content(old), content(new), change.old_path, is_link)
            )
    return changes


def store_patch(
    workspace: Workspace, before: dict[str, Entry], after: dict[str, Entry], ignored: list[str]
) -> Patch:
    with explained(msg("workspace.doing_keep")):
        changes = describe(before, after, Blobs(workspace.folder), workspace.folder / DIFF)
        fields = {"before": before, "after": after, "ignored": ignored}
        save(workspace.folder / MANIFEST, {**fields, "changes": [asdict(c) for c in changes]})
    return load_patch(workspace)


def _start_of(workspace: Workspace) -> dict[str, Entry]:
    if not is_folder(status_of(workspace.copy)) or not workspace.start.record.is_dir():
        raise CodyError(msg("workspace.copy_gone", folder=workspace.folder), code="no_copy")
    os.chmod(workspace.copy, 0o755)  # a worker's `chmod 000 .` must not cost the user the patch
    return read_tree(workspace.start.record, workspace.start.commit)


def _require_within_limits(found: Scan, copy: Path) -> None:
    sizes = {path: status.st_size for path, status in found.changed.items()}
    fix = msg("workspace.trim_the_copy", copy=copy, run=copy.parent.name)
    if found.too_deep:
        path = printable("/".join(found.too_deep[0].split("/")[:4]))
        said = msg("workspace.patch_too_deep", path=path, limit=DEPTH_LIMIT, fix=fix)
    elif len(sizes) > FILE_LIMIT:
        said = msg("workspace.patch_too_many", files=len(sizes), limit=FILE_LIMIT, fix=fix)
    elif sum(sizes.values()) > SIZE_LIMIT:
        largest = max(sizes, key=sizes.__getitem__)
        path, size, limit = printable(largest), size_label(sizes[largest]), size_label(SIZE_LIMIT)
        said = msg("workspace.patch_too_large", limit=limit, path=path, size=size, fix=fix)
    else:
        return
    raise CodyError(said, code="patch_too_large")
