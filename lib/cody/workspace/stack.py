"""Puts patches on a tree, one after another, without writing the tree's files.

A run that builds on others, a rebase, a landing and a branch all begin with this.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from cody.core.errors import Refused
from cody.messages import msg
from cody.workspace.blobs import Blobs
from cody.workspace.entries import PLAIN, Entry, parents
from cody.workspace.git import own_git
from cody.workspace.merge import FileMerger
from cody.workspace.objects import read_tree, write_tree
from cody.workspace.record import Start
from cody.workspace.stored import listed

if TYPE_CHECKING:
    from cody.workspace.patch import Patch


@dataclass(frozen=True)
class FileEdit:
    """What a patch does to one file. The paths differ if it renames the file."""

    old_path: str
    path: str
    before: Entry | None
    after: Entry | None


@dataclass(frozen=True)
class Layer:
    """A run's patch, or a part of it, with the folder that holds its contents."""

    run_id: str
    edits: Sequence[FileEdit]
    folder: Path

    @classmethod
    def of(cls, run_id: str, patch: Patch, folder: Path) -> Layer:
        names = [(change.old_path or change.path, change.path) for change in patch.changes]
        edits = [
            FileEdit(old, new, patch.before.get(old), patch.after.get(new)) for old, new in names
        ]
        return cls(run_id, edits, folder)

    @property
    def paths(self) -> list[str]:
        return sorted({path for edit in self.edits for path in (edit.old_path, edit.path)})


@dataclass(frozen=True)
class Stack:
    """A tree with some layers on it."""

    files: Mapping[str, Entry]
    authors: Mapping[str, str] = field(default_factory=dict)  # the last run to touch each path
    moved: Mapping[str, str] = field(default_factory=dict)  # where renamed files are now


@dataclass(frozen=True)
class Attempt:
    """One more layer on a stack. After conflicts, the stack holds a draft for a worker to mend."""

    stack: Stack
    conflicts: list[str]
    unmergeable: list[str]  # the conflicts that no draft can show, such as binary files


class Conflict(Refused):
    """A patch cannot be merged."""

    code = "conflict"

    def __init__(self, run_id: str, paths: Sequence[str], unmergeable: Sequence[str] = ()) -> None:
        if unmergeable:
            message = msg("land.unmergeable", run=run_id, paths=listed(unmergeable))
        else:
            message = msg("land.conflict", run=run_id, paths=listed(paths))
        super().__init__(message, run_id=run_id, paths=list(paths))
        self.run_id, self.paths, self.unmergeable = run_id, list(paths), list(unmergeable)


def start_with(root: Path, start: Start, layers: Sequence[Layer], blobs: Blobs) -> Start:
    """Record `start` plus the layers as a new start. The caller holds the record's lock."""
    stacker = Stacker.on_start(root, start, blobs, layers)
    stack = stacker.base
    for layer in layers:
        attempt = stacker.put(stack, layer)
        if attempt.conflicts:
            raise Conflict(layer.run_id, attempt.conflicts, attempt.unmergeable)
        stack = attempt.stack
    before, after = stacker.sides(stack)
    tree = own_git(start.record).line("rev-parse", start.commit + "^{tree}")
    with write_tree(start.record, tree) as writer:
        for path in before.keys() - after.keys():
            writer.remove(path)
        for path, entry in after.items():
            with blobs.path(entry).open("rb") as content:
                writer.put(path, entry.mode, content)
    return Start(start.record, writer.commit)


class Stacker:
    """Merges layers onto `base`. `blobs` must hold the base's files that they touch."""

    def __init__(self, root: Path, base: Mapping[str, Entry], blobs: Blobs) -> None:
        self.base = Stack(base)
        self.blobs = blobs
        self._merger = FileMerger(root, blobs)

    @classmethod
    def on_start(cls, root: Path, start: Start, blobs: Blobs, layers: Iterable[Layer]) -> Stacker:
        """For putting these layers on a recorded tree."""
        base = read_tree(start.record, start.commit)
        touched = {path for layer in layers for path in layer.paths}
        blobs.fetch(start.record, [base[path] for path in touched if path in base])
        return cls(root, base, blobs)

    def put(self, stack: Stack, layer: Layer) -> Attempt:
        self._take_contents(layer)
        written: dict[str, Entry | None] = {}
        moved, conflicts, unmergeable = dict(stack.moved), [], []
        for edit in layer.edits:
            source, target, agreed = _places(stack, edit)
            entry, clean = self._merger.merge(
                target, edit.before, stack.files.get(source), edit.after
            )
            if not (clean and agreed):
                conflicts.append(source)
                if entry is None or (target != source and target in stack.files):
                    unmergeable.append(source)
            if source != target:
                written.setdefault(source, None)
                moved = _after_move(moved, source, target)
            written[target] = entry
        files = _changed(stack.files, written)
        blocked = _blocked(stack, files, written)
        authors = {**stack.authors, **dict.fromkeys(written, layer.run_id)}
        return Attempt(
            Stack(files, authors, moved), sorted({*conflicts, *blocked}), unmergeable + blocked
        )

    def sides(self, stack: Stack) -> tuple[dict[str, Entry], dict[str, Entry]]:
        """The files in which a stack differs from the base: as they were, and as they are."""
        old, new = self.base.files, stack.files
        paths = sorted(path for path in stack.authors if old.get(path) != new.get(path))
        return {p: old[p] for p in paths if p in old}, {p: new[p] for p in paths if p in new}

    def _take_contents(self, layer: Layer) -> None:
        theirs = Blobs(layer.folder)
        for entry in {side for edit in layer.edits for side in (edit.before, edit.after) if side}:
            file = theirs.path(entry)
            if self.blobs.path(entry).exists():
                continue
            if not file.is_file() or self.blobs.keep(file, PLAIN).blob != entry.blob:
                raise Refused(msg("land.damaged", run=layer.run_id), code="damaged_patch")


def _places(stack: Stack, edit: FileEdit) -> tuple[str, str, bool]:
    """Where the edited file is now, where it goes, and whether both sides agree on its name."""
    source = edit.old_path
    if edit.before and source not in stack.files:
        # An earlier layer has renamed it, or the user has made the same move as this one.
        source = stack.moved.get(source, edit.path)
    if edit.old_path == edit.path:
        return source, source, source == edit.path or edit.after is not None
    if source == edit.path:
        return source, source, source in stack.files
    return source, edit.path, source == edit.old_path and edit.path not in stack.files


def _after_move(moved: Mapping[str, str], source: str, target: str) -> dict[str, str]:
    return {old: target if new == source else new for old, new in moved.items()} | {source: target}


def _changed(files: Mapping[str, Entry], written: Mapping[str, Entry | None]) -> dict[str, Entry]:
    return {path: entry for path, entry in {**files, **written}.items() if entry}


def _blocked(stack: Stack, files: Mapping[str, Entry], written: Iterable[str]) -> list[str]:
    """New files whose place is taken: by a folder, by a file above, or in another letter case."""
    added = {path for path in written if path in files and path not in stack.files}
    if not added:
        return []
    return sorted(
        added & _folders(files) | _under_files(added, files) | _twins(added, stack, files)
    )


def _folders(files: Iterable[str]) -> set[str]:
    lowest = {path.rpartition("/")[0] for path in files}
    return lowest | {parent for folder in lowest for parent in parents(folder)}


def _under_files(paths: set[str], files: Mapping[str, Entry]) -> set[str]:
    return {path for path in paths if any(parent in files for parent in parents(path))}


def _twins(paths: set[str], stack: Stack, files: Mapping[str, Entry]) -> set[str]:
    """On Windows and macOS, one of two names that differ only in case would replace the other."""
    taken = {path.lower() for path in stack.authors if path in files}
    return {path for path in paths if path.lower() in taken}
