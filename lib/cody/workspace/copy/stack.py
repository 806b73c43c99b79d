"""Puts patches on a tree, one after another, without writing the tree's files.

A run that builds on others, a rebase, a landing and a branch all begin with this.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from cody.base.core.errors import Refused
from cody.base.messages import msg
from cody.workspace.copy.manifests import is_lock_file, lists_by_line, merged_manifest
from cody.workspace.copy.record import Start
from cody.workspace.git.calls import own_git, repository_of, scratch_repository, users_git
from cody.workspace.git.entries import LINK, PLAIN, Entry, parents
from cody.workspace.git.objects import Blobs, read_tree, write_tree
from cody.workspace.git.stored import listed

_CHANGELOG = re.compile(
    r"(?i)(.*/)?(change[-_]?log|changes|history|news|release[-_]?notes)"
    r"(\.[a-z]{2}(-[a-z]{2})?(?=\.))?(\.(md|markdown|rst|txt|adoc))?"
)
_AS_TEXT = ("unspecified", "set", "text")  # values of the `merge` attribute
_LONG_MARKER = 41
# In a conflict shown with its base, the base's part is empty where both sides only added lines.
_REPLACED_LINES = re.compile(rb"(?m)^\|{%d} .*\n(?!={%d})" % (_LONG_MARKER, _LONG_MARKER))
_LABELS = ("-L", "today's files", "-L", "start", "-L", "this run")
_MOST_CONFLICTS = 127  # `git merge-file` exits with their number, and above this on an error


class Merged(NamedTuple):
    """After a conflict, `entry` has markers, or is None if the file cannot be merged as text."""

    entry: Entry | None
    clean: bool


class FileMerger:
    """Merges contents that are in `blobs`, and keeps the results there."""

    def __init__(self, root: Path, blobs: Blobs) -> None:
        self._root, self._blobs = root, blobs
        self._drivers: dict[str, str] = {}
        self._texts: dict[tuple[str, Entry | None, Entry, Entry], Merged] = {}

    def merge(
        self, path: str, base: Entry | None, ours: Entry | None, theirs: Entry | None
    ) -> Merged:
        """`ours` is the tree's file, and `theirs` the patch's. None stands for no file."""
        if ours in (base, theirs):
            return Merged(theirs, True)
        if theirs == base:
            return Merged(ours, True)
        if ours is None or theirs is None:
            return Merged(ours or theirs, False)
        if any(side and side.mode == LINK for side in (base, ours, theirs)):
            return Merged(None, False)
        return self._merge_files(path, base, ours, theirs)

    def _merge_files(self, path: str, base: Entry | None, ours: Entry, theirs: Entry) -> Merged:
        if base is None and ours.mode != theirs.mode:
            return Merged(None, False)
        mode = ours.mode if base and theirs.mode == base.mode else theirs.mode
        old = base.blob if base else None
        if ours.blob in (old, theirs.blob):
            return Merged(theirs._replace(mode=mode), True)
        if theirs.blob == old:
            return Merged(ours._replace(mode=mode), True)
        key = (path, base, ours, theirs)
        if key not in self._texts:  # a search merges the same files many times
            self._texts[key] = self._merge_text(path, [ours, base, theirs], mode)
        return self._texts[key]

    def _merge_text(self, path: str, entries: list[Entry | None], mode: str) -> Merged:
        sides = [self._blobs.path(entry).read_bytes() if entry else b"" for entry in entries]
        driver = self._driver(path)
        if driver not in (*_AS_TEXT, "union"):
            return Merged(None, False)
        with scratch_repository() as scratch:
            options = ["--union"] if driver == "union" else []
            text, conflicts = _merge_file(scratch, sides, *options)
            if conflicts > _MOST_CONFLICTS:  # binary
                return Merged(None, False)
            if conflicts and (_CHANGELOG.fullmatch(path) or lists_by_line(path)):
                text, conflicts = _keep_added_lines(scratch, sides) or (text, conflicts)
            elif conflicts and (by_keys := merged_manifest(path, *sides)):
                text, conflicts = by_keys, 0
            (scratch / "merged").write_bytes(text)
            return Merged(self._blobs.keep(scratch / "merged", mode), not conflicts)

    def _driver(self, path: str) -> str:
        """The `merge` attribute that the user's tree gives this path."""
        if path not in self._drivers:
            root = self._root
            with scratch_repository() as scratch:
                git = users_git(root) if repository_of(root) else own_git(scratch, tree=root)
                self._drivers[path] = git.names("check-attr", "-z", "merge", "--", path)[2]
        return self._drivers[path]


def _keep_added_lines(scratch: Path, sides: list[bytes]) -> tuple[bytes, int] | None:
    """The union of both sides, unless they disagree about a line that was there before."""
    # Adding to a last line that has no line end would count as changing it.
    end = b"\r\n" if b"\r\n" in sides[0] else b"\n"
    sides = [side + end if side and not side.endswith(b"\n") else side for side in sides]
    marked, _ = _merge_file(scratch, sides, "--diff3", f"--marker-size={_LONG_MARKER}")
    return None if _REPLACED_LINES.search(marked) else _merge_file(scratch, sides, "--union")


def _merge_file(scratch: Path, sides: list[bytes], *options: str) -> tuple[bytes, int]:
    names = ("ours", "base", "theirs")
    for name, content in zip(names, sides, strict=True):
        (scratch / name).write_bytes(content)
    done = own_git(scratch).attempt("merge-file", "--stdout", *_LABELS, *options, *names)
    return done.stdout, done.returncode % 256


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

    @property
    def paths(self) -> list[str]:
        return sorted({path for edit in self.edits for path in (edit.old_path, edit.path)})


@dataclass(frozen=True)
class Stack:
    """A tree with some layers on it."""

    files: Mapping[str, Entry]
    authors: Mapping[str, str] = field(default_factory=dict)  # the last run to touch each path
    moved: Mapping[str, str] = field(default_factory=dict)  # where renamed files are now
    stale_locks: frozenset[str] = frozenset()  # both sides changed them, and they must be made anew


@dataclass(frozen=True)
class MergeResult:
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
    """Merges layers onto `base`. `blobs` must hold the base's files that they touch.

    For a caller that `relocks`, a lock file is never merged: the one below stays, as stale.
    """

    def __init__(
        self, root: Path, base: Mapping[str, Entry], blobs: Blobs, *, relocks: bool = False
    ) -> None:
        self._relocks = relocks
        self.base = Stack(base)
        self.blobs = blobs
        self._merger = FileMerger(root, blobs)

    @classmethod
    def on_start(
        cls,
        root: Path,
        start: Start,
        blobs: Blobs,
        layers: Iterable[Layer],
        *,
        relocks: bool = False,
    ) -> Stacker:
        """For putting these layers on a recorded tree."""
        base = read_tree(start.record, start.commit)
        touched = {path for layer in layers for path in layer.paths}
        blobs.fetch(start.record, [base[path] for path in touched if path in base])
        return cls(root, base, blobs, relocks=relocks)

    def put(self, stack: Stack, layer: Layer) -> MergeResult:
        self._take_contents(layer)
        written: dict[str, Entry | None] = {}
        moved, conflicts, unmergeable = dict(stack.moved), [], []
        stale = {edit.path for edit in layer.edits if self._outdates_lock(stack, edit)}
        for edit in (it for it in layer.edits if it.path not in stale):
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
        merged = Stack(files, authors, moved, stack.stale_locks | stale)
        return MergeResult(merged, sorted({*conflicts, *blocked}), unmergeable + blocked)

    def _outdates_lock(self, stack: Stack, edit: FileEdit) -> bool:
        is_changed_below = stack.files.get(edit.path) not in (None, edit.before, edit.after)
        return self._relocks and is_lock_file(edit.path) and is_changed_below and bool(edit.after)

    def sides(self, stack: Stack) -> tuple[dict[str, Entry], dict[str, Entry]]:
        """The files in which a stack differs from the base: as they were, and as they are."""
        return differing_sides(self.base.files, stack.files, stack.authors)

    def _take_contents(self, layer: Layer) -> None:
        theirs = Blobs(layer.folder)
        for entry in {side for edit in layer.edits for side in (edit.before, edit.after) if side}:
            file = theirs.path(entry)
            if self.blobs.path(entry).exists():
                continue
            if not file.is_file() or self.blobs.keep(file, PLAIN).blob != entry.blob:
                raise Refused(msg("land.damaged", run=layer.run_id), code="damaged_patch")


def differing_sides(
    old: Mapping[str, Entry], new: Mapping[str, Entry], among: Iterable[str] | None = None
) -> tuple[dict[str, Entry], dict[str, Entry]]:
    """The files in which two trees differ, as each has them."""
    candidates = {*old, *new} if among is None else among
    paths = sorted(path for path in candidates if old.get(path) != new.get(path))
    return {p: old[p] for p in paths if p in old}, {p: new[p] for p in paths if p in new}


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
