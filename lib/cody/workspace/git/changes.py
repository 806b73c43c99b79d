"""Change sets for the checks: what is staged, a range of commits, or all work since a commit."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path

from cody.base.core.errors import CodyError
from cody.base.core.files import MB, size_label
from cody.base.core.text import as_text
from cody.base.messages import msg
from cody.confine.variables import inherited
from cody.workspace.git.calls import Git, current_head, empty_tree, repository_of, users_git
from cody.workspace.git.entries import LINK, chunks, length, mode_of, open_content, status_within
from cody.workspace.git.objects import read_blobs
from cody.workspace.git.stored import explained

Lines = list[tuple[int, str]]  # each with its number, from 1
_MOST_PAIRS = 200_000  # of equal lines; aligning takes time in their number, and more
TEXT_LIMIT = 100 * MB
_NO_FILE = ("000000", "160000")  # the modes of nothing, and of a submodule's commit


def is_binary(content: bytes) -> bool:
    """By git's own rule."""
    return b"\0" in content[:8000]


def is_text(content: bytes) -> bool:
    """Unlike git, it takes UTF-16 for text."""
    return "\0" not in as_text(content[:8000])


def compare_lines(before: bytes | None, after: bytes | None) -> tuple[Lines, Lines]:
    """The removed and the added lines. Another kind of line end makes no line new."""
    old, new = _split(before), _split(after)
    head = _common_start(old, new)
    tail = _common_start(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    counts = Counter(old)
    if sum(counts[line] for line in new) > _MOST_PAIRS:
        removed, added = _surplus(old, new), _surplus(new, old)
    else:
        edits = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        removed = [
            n for tag, first, end, _, _ in edits if tag != "equal" for n in range(first, end)
        ]
        added = [n for tag, _, _, first, end in edits if tag != "equal" for n in range(first, end)]
    return [(head + n + 1, old[n]) for n in removed], [(head + n + 1, new[n]) for n in added]


def _split(content: bytes | None) -> list[str]:
    return as_text(content).removesuffix("\n").split("\n") if content and is_text(content) else []


def _common_start(one: Sequence[str], other: Sequence[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _surplus(lines: Sequence[str], others: Sequence[str]) -> list[int]:
    """Takes linear time, at the price that a line which only moved does not count."""
    left, found = Counter(others), []
    for number, line in enumerate(lines):
        left[line] -= 1
        if left[line] < 0:
            found.append(number)
    return found


@dataclass(frozen=True)
class FileChange:
    """A side is None where there is no file. Of a large binary file it holds only the start."""

    path: str
    before: bytes | None
    after: bytes | None
    renamed_from: str | None = None
    is_link: bool = False

    def added_lines(self) -> Lines:
        return self._lines[1]

    def removed_lines(self) -> Lines:
        return self._lines[0]

    @cached_property
    def _lines(self) -> tuple[Lines, Lines]:
        return compare_lines(self.before, self.after)


def staged_changes(root: Path) -> list[FileChange]:
    # `git commit -a` shows its hooks what it is about to commit in an index of its own.
    index = {name: os.path.abspath(file) for name, file in inherited(["GIT_INDEX_FILE"]).items()}
    git = _git(root).with_variables(**index)
    return _compare(git, "diff-index", "--cached", current_head(root) or empty_tree(git))


def range_changes(root: Path, commits: str) -> list[FileChange]:
    """What B has done since it parted from A, for `A..B`."""
    first, dots, last = commits.strip().replace("...", "..").partition("..")
    if not dots:
        raise CodyError(msg("workspace.not_a_range", commits=commits))
    git = _git(root)
    old, new = _commit(git, first or "HEAD"), _commit(git, last or "HEAD")
    return _compare(git, "diff-tree", "-r", git.line("merge-base", old, new) or old, new)


def changes_since(root: Path, base: str | None) -> list[FileChange]:
    """The files as they are now, untracked ones too, against a commit or against nothing."""
    git = _git(root)
    with explained(msg("workspace.doing_read_changes")):
        tracked = _compare(git, "diff-index", _commit(git, base) if base else empty_tree(git))
        changes = _with_untracked(git, tracked)
    return [change for _, change in sorted(changes.items()) if _is_real(change)]


def base_commit(root: Path, name: str = "HEAD") -> str | None:
    """Where HEAD parted from `name`. None without git, and before the first commit."""
    head = current_head(root)
    if head is None or name == "HEAD":
        return head
    git = users_git(root)
    other = _commit(git, name)
    return git.line("merge-base", other, head) or other


def content_from(pieces: Iterator[bytes]) -> bytes:
    """Takes all the pieces, but keeps only the first of a binary file."""
    content = bytearray(first := next(pieces, b""))
    for piece in pieces:
        if is_text(first):
            content += piece
        if len(content) > TEXT_LIMIT:
            raise CodyError(msg("workspace.text_too_large", limit=size_label(TEXT_LIMIT)))
    return bytes(content)


def _git(root: Path) -> Git:
    if not repository_of(root):
        raise CodyError(msg("workspace.nothing_to_compare", root=root))
    return users_git(root)


def _commit(git: Git, name: str) -> str:
    found = git.line("rev-parse", "--quiet", "--verify", "--end-of-options", name + "^{commit}")
    if found is None:
        raise CodyError(msg("workspace.no_such_commit", root=git.cwd, name=name))
    return found


def _with_untracked(git: Git, tracked: list[FileChange]) -> dict[str, FileChange]:
    changes = {change.path: change for change in tracked}
    deleted = {c.before: c.path for c in tracked if c.after is None and c.before}
    for path in git.names("ls-files", "-z", "--others", "--exclude-standard"):
        content, is_link = _read(git.cwd, path)
        if path in changes:  # taken out of the index, but still there
            changes[path] = replace(changes[path], after=content, is_link=is_link)
        elif content in deleted and not os.path.lexists(git.cwd / deleted[content]):
            old = changes.pop(deleted.pop(content))
            changes[path] = FileChange(path, old.before, content, old.path, is_link)
        else:
            changes[path] = FileChange(path, None, content, None, is_link)
    return changes


def _rows(raw: list[str]) -> Iterator[tuple[str, str | None, bool, str | None, str | None]]:
    """Of each file: its path, its old path, whether it is a link, and its ids before and after."""
    fields = iter(raw)
    for facts in fields:
        old_mode, new_mode, old, new, status = facts[1:].split()
        old_path = next(fields) if status.startswith("R") else None
        blobs = (None if old_mode in _NO_FILE else old, None if new_mode in _NO_FILE else new)
        yield (next(fields), old_path, new_mode == LINK, *blobs)


def _compare(git: Git, command: str, *sides: str) -> list[FileChange]:
    options = ("-z", "--raw", "--find-renames", "--relative")
    rows = list(_rows(git.names(command, *options, *sides, "--")))
    # An id of zeros stands for a file of the working tree that git has not hashed.
    stored = {blob for row in rows for blob in row[3:] if blob and blob.strip("0")}
    contents = {blob: content_from(pieces) for blob, pieces in read_blobs(git, stored)}

    def content(blob: str | None, path: str) -> bytes | None:
        if blob is None:
            return None
        return contents[blob] if blob in contents else _read(git.cwd, path)[0]

    return [
        FileChange(path, content(before, path), content(after, path), old_path, is_link)
        for path, old_path, is_link, before, after in rows
        if before or after
    ]


def _read(root: Path, path: str) -> tuple[bytes | None, bool]:
    status = status_within(root, path)
    mode = mode_of(status) if status else None
    if mode is None:
        return None, False
    with open_content(root / path, mode) as file:
        return content_from(chunks(file, length(file))), mode == LINK


def _is_real(change: FileChange) -> bool:
    """git also names files that were only touched, or checked out with other line ends."""
    if change.before is None or change.after is None:
        return change.before is not change.after
    before, after = (side.replace(b"\r\n", b"\n") for side in (change.before, change.after))
    only_the_start = len(change.after) == MB
    return before != after or change.renamed_from is not None or only_the_start
