"""Three-way merging of one file, as git does it. A changelog keeps every line that is added."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from cody.workspace.blobs import Blobs
from cody.workspace.entries import LINK, Entry
from cody.workspace.git import own_git, repository_of, scratch_repository, users_git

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
            text, conflicts = _merge_file(scratch, sides, *["--union"] * (driver == "union"))
            if conflicts > _MOST_CONFLICTS:  # binary
                return Merged(None, False)
            if conflicts and _CHANGELOG.fullmatch(path):
                text, conflicts = _keep_added_lines(scratch, sides) or (text, conflicts)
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
