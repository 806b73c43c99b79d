"""The patch: the copy now against the copy at the start, frozen with the bytes of both sides."""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
import json
import os
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from cody.base.core.errors import CodyError
from cody.base.core.faults import fault_point
from cody.base.core.files import MB, replace, size_label
from cody.base.core.text import printable
from cody.base.messages import msg
from cody.workspace.copy.create import Workspace
from cody.workspace.copy.removal import remove_folder
from cody.workspace.copy.safety import differing
from cody.workspace.copy.scan import DEPTH_LIMIT, Scan, scan
from cody.workspace.copy.stack import FileEdit, Layer
from cody.workspace.git.calls import own_git, scratch_repository
from cody.workspace.git.changes import FileChange, content_from
from cody.workspace.git.entries import (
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
    status_within,
)
from cody.workspace.git.objects import Blobs, read_tree, write_tree
from cody.workspace.git.stored import explained, load, save

Kind = Literal["added", "modified", "deleted", "renamed"]
SIZE_LIMIT = 100 * MB
FILE_LIMIT = 20_000
MANIFEST = "patch.json"
DIFF = "patch.diff"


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

    def as_layer(self, run_id: str, folder: Path) -> Layer:
        names = [(change.old_path or change.path, change.path) for change in self.changes]
        edits = [
            FileEdit(old, new, self.before.get(old), self.after.get(new)) for old, new in names
        ]
        return Layer(run_id, edits, folder)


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
    return read_manifest(workspace.folder / MANIFEST)


def read_manifest(manifest: Path) -> Patch:
    """The patch that a manifest describes. Its contents lie in the same run's folder."""
    fields = load(manifest)
    before, after = (
        {path: Entry(*entry) for path, entry in fields[side].items()}
        for side in ("before", "after")
    )
    digest = hashlib.sha256(json.dumps([before, after], sort_keys=True).encode()).hexdigest()
    changes = [Change(**change) for change in fields["changes"]]
    return Patch(digest, changes, fields["ignored"], manifest.with_name(DIFF), before, after)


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
            reset_copy(
                workspace, dataclasses.replace(patch, before=before, after=after, ignored=[])
            )
        fault_point("tests.set_aside")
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


def is_set_aside(workspace: Workspace) -> bool:
    """Whether the copy is being tested, or was when cody was killed."""
    return _list(workspace).exists()


def set_aside(workspace: Workspace, names: Sequence[str]) -> None:
    paths = [name.removesuffix("/") for name in names]
    _folder(workspace).mkdir(exist_ok=True)
    save(_list(workspace), {"paths": paths})
    for number, path in enumerate(paths):
        if status_within(workspace.copy, path):
            replace(workspace.copy / path, _folder(workspace) / str(number))
    remove_if_empty(workspace.copy, {parent for path in paths for parent in parents(path)})


def bring_back(workspace: Workspace) -> None:
    """Each file replaces whatever the tests have left under its name."""
    copy = workspace.copy
    for number, path in enumerate(load(_list(workspace))["paths"]):
        if os.path.lexists(kept := _folder(workspace) / str(number)):
            if status_within(copy, path):
                remove_folder(copy / path)
            if not differing(copy, {}, [path]):
                make_parents(copy, path)
                replace(kept, copy / path)
    remove_folder(_folder(workspace))


def _folder(workspace: Workspace) -> Path:
    return workspace.folder / "set-aside"


def _list(workspace: Workspace) -> Path:
    return _folder(workspace) / "paths.json"
