"""Writes patches as the commits of a new branch, and leaves the user's files and index alone."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from cody.base.core.errors import CodyError, Refused
from cody.base.messages import msg
from cody.workspace.copy.stack import Layer, Stack, Stacker
from cody.workspace.git.calls import Git, current_head, git_aside, nul_separated, users_git
from cody.workspace.git.changes import is_binary
from cody.workspace.git.entries import LINK, Entry, entry_at, parents
from cody.workspace.git.objects import Blobs
from cody.workspace.git.stored import explained, listed
from cody.workspace.patch.frozen import overwrite

_SUBMODULE = "160000"


def require_new_branch(root: Path, name: str) -> None:
    """Refuse, before anything is tested, what would keep `write_branch` from working."""
    if current_head(root) is None:
        raise CodyError(msg("branch.no_commit", root=root), code="no_commit")
    git = users_git(root)
    # git answers with the name, or with what a shorthand such as `@{-1}` stands for.
    if git.attempt("check-ref-format", "--branch", name).stdout != os.fsencode(name) + b"\n":
        raise CodyError(msg("branch.bad_name", name=name[:80]), code="bad_branch")
    for other in (
        git.line("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads") or ""
    ).split():
        if other in (name, *parents(name)) or name in parents(other):  # a name is also a path
            raise CodyError(msg("branch.exists", name=other), code="branch_exists")
    require_identity(root)


def require_identity(root: Path) -> None:
    if users_git(root).attempt("var", "GIT_AUTHOR_IDENT").returncode:
        raise CodyError(msg("branch.no_identity"), code="no_identity")


def has_uncommitted_work(root: Path) -> bool:
    return bool(users_git(root).run("status", "--porcelain", "--untracked-files=normal", "."))


def write_branch(
    root: Path,
    name: str,
    tip: str,
    commits: Sequence[tuple[Layer, str]],
    blobs: Blobs,
    *,
    dry_run: bool,
) -> list[str]:
    """Commit each layer with its message, from `tip`. Return the ids, or none for a dry run."""
    made = make_commits(root, tip, commits, blobs, dry_run=dry_run)
    if made:
        users_git(root).run("branch", "--no-track", name, made[-1])
    return made


def make_commits(
    root: Path,
    tip: str,
    commits: Sequence[tuple[Layer, str]],
    blobs: Blobs,
    *,
    dry_run: bool = False,
) -> list[str]:
    """The same from any commit, and under no name."""
    with (
        explained(msg("workspace.doing_branch")),
        tempfile.TemporaryDirectory(prefix="cody-") as folder,
    ):
        git = git_aside(root, Path(folder))
        git.run("read-tree", tip)
        touched = {path for layer, _ in commits for path in layer.paths}
        stacker = Stacker(root, _committed_files(git, root, touched, blobs), blobs)
        stacks = [stacker.base]
        for layer, _ in commits:
            stacks.append(_put(stacker, stacks[-1], layer))
        if dry_run:
            return []
        made = []
        for old, new, (_, message) in zip(stacks, stacks[1:], commits, strict=False):
            _stage(git, old.files, new, blobs)
            made.append(tip := _commit(git, tip, message))
        return made


def _committed_files(git: Git, root: Path, touched: set[str], blobs: Blobs) -> dict[str, Entry]:
    """HEAD's files. The touched ones are read as a checkout has them, as patches do."""
    files = {}
    for line in git.names("ls-files", "-z", "--stage"):
        facts, _, path = line.partition("\t")
        mode, blob, _ = facts.split()
        files[path] = Entry(mode, blob, 0)
    wanted = [path for path in touched & files.keys() if files[path].mode != _SUBMODULE]
    git.run("checkout-index", "-z", "--stdin", feed=nul_separated(wanted))
    for path in wanted:
        committed, users = entry_at(git.cwd, path) or files[path], entry_at(root, path)
        if users and LINK not in (committed.mode, users.mode):
            _match_line_ends(git.cwd / path, root / path)
        files[path] = blobs.keep(git.cwd / path, committed.mode)
    return files


def _match_line_ends(checked_out: Path, users: Path) -> None:
    """With `core.autocrlf`, an unchanged file may have other line ends than a checkout gives."""
    content, wanted = checked_out.read_bytes(), b"\r\n" in users.read_bytes()
    if not is_binary(content) and (b"\r\n" in content) != wanted:
        old, new = (b"\n", b"\r\n") if wanted else (b"\r\n", b"\n")
        checked_out.write_bytes(content.replace(old, new))


def _put(stacker: Stacker, stack: Stack, layer: Layer) -> Stack:
    attempt = stacker.put(stack, layer)
    if attempt.conflicts:
        raise Refused(
            msg("branch.needs_uncommitted", run=layer.run_id, paths=listed(attempt.conflicts)),
            code="needs_uncommitted",
            run_id=layer.run_id,
            paths=attempt.conflicts,
        )
    return attempt.stack


def _stage(git: Git, old: Mapping[str, Entry], stack: Stack, blobs: Blobs) -> None:
    gone = old.keys() - stack.files.keys()
    written = {path: entry for path, entry in stack.files.items() if entry != old.get(path)}
    for path, entry in written.items():
        overwrite(git.cwd, path, blobs.path(entry), entry.mode)
    git.run("update-index", "--force-remove", "-z", "--stdin", feed=nul_separated(gone))
    git.run("update-index", "--add", "-z", "--stdin", feed=nul_separated(written))


def _commit(git: Git, parent: str, message: str) -> str:
    signed = ["-S"] if git.line("config", "--bool", "commit.gpgSign") == "true" else []
    text = message.replace("\0", "").encode(errors="replace")
    tree = git.line("write-tree") or ""
    return git.run("commit-tree", *signed, "-p", parent, tree, feed=text).decode().strip()
