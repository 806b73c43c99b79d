"""`apply --commit`: the user's earlier edits and the worker's, each in a commit of its own."""

from __future__ import annotations

import os
import posixpath
import re
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from cody.base.core.errors import CodyError, Refused
from cody.base.core.faults import fault_point
from cody.base.core.roots import is_repository
from cody.base.messages import msg
from cody.workspace.apply.writing import drift, note_hook_edits
from cody.workspace.copy.create import Workspace
from cody.workspace.git.calls import (
    Git,
    current_head,
    empty_tree,
    nul_separated,
    repository_of,
    users_git,
)
from cody.workspace.git.entries import Entry, entry_at, parents
from cody.workspace.git.stored import explained, listed
from cody.workspace.patch.frozen import Patch

# What each unfinished command keeps in .git. Aborting it would drop a commit made meanwhile.
_UNDER_WAY = {
    "rebase-merge": "rebase",
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "REVERT_HEAD": "revert",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "sequencer": "cherry-pick",
    "BISECT_LOG": "bisect",
}
_SUMMARY = re.compile(rb"^\[.*? ([0-9a-f]{4,})\] ", re.MULTILINE)  # what `git commit` prints
_PATHS_FED = ("--pathspec-from-file=-", "--pathspec-file-nul")
_TRIES = 20


def commit_earlier_edits(workspace: Workspace, patch: Patch) -> str | None:
    """Before apply: refuse what `commit_patch` could not do, and commit the user's own edits."""
    root = workspace.root
    if obstacle := _patch_obstacle(workspace, patch) or _git_obstacle(root, patch.paths):
        raise Refused(msg("workspace.cannot_commit", obstacle=obstacle), code="cannot_commit")
    return _commit(root, patch.paths, "Keep the edits made before applying a patch")


def commit_patch(workspace: Workspace, patch: Patch, message: str) -> str | None:
    """After apply: commit the touched files, and nothing else, as the user and with their hooks."""
    applied = _files(workspace.root, patch.paths)
    try:
        return _commit(workspace.root, patch.paths, message)
    finally:
        now = _files(workspace.root, patch.paths)
        if edits := {path: entry for path, entry in now.items() if entry != applied[path]}:
            note_hook_edits(workspace, edits)


def _files(root: Path, paths: Sequence[str]) -> dict[str, Entry | None]:
    return {path: entry_at(root, path) for path in paths}


def _commit(root: Path, paths: Sequence[str], message: str) -> str | None:
    """A formatting hook mends the files and then refuses, so it gets a second try, as by hand."""
    with explained(msg("workspace.doing_commit")):
        before = _files(root, paths)
        try:
            return _commit_once(root, paths, message)
        except CodyError:
            if _files(root, paths) == before:
                raise
        return _commit_once(root, paths, message)


def _commit_once(root: Path, paths: Sequence[str], message: str) -> str | None:
    """Commit with `--only`, so that git builds on the HEAD of that moment, under its own locks."""
    git = users_git(root)
    if not (changed := _unlike_head(git, paths)):
        return None
    # git fails on a file that has become a folder, and drops it by itself for the files inside.
    folders = {parent for path in changed if entry_at(root, path) for parent in parents(path)}
    with tempfile.TemporaryDirectory(prefix="cody-") as folder, _announced(git, changed):
        names = Path(folder, "paths")
        names.write_bytes(_literal(path for path in changed if path not in folders))
        only = ("--only", f"--pathspec-from-file={names}", "--pathspec-file-nul")
        fault_point("commit.staged")
        said = _patiently(git, "commit", *only, "--file=-", feed=message.replace("\0", "").encode())
    fault_point("commit.made")
    # By now HEAD may be a later commit.
    named = _SUMMARY.search(said)
    commit = git.line("rev-parse", named[1].decode() if named else "HEAD") or ""
    # What a hook has staged is in the commit, and not yet in the user's index.
    if files := files_of_commit(root, commit):
        with suppress(CodyError):  # the commit stands
            _patiently(git, "reset", "--quiet", *_PATHS_FED, feed=_literal(files))
    return commit


def files_of_commit(root: Path, commit: str) -> list[str]:
    """Return the paths that a commit changes, from `root`."""
    git = users_git(root)
    names = git.names("diff-tree", "-r", "-z", "--root", "--no-commit-id", "--name-only", commit)
    prefix = git.line("rev-parse", "--show-prefix") or "."
    return [posixpath.relpath(name, prefix) for name in names]


def _unlike_head(git: Git, paths: Sequence[str]) -> list[str]:
    """Return the paths whose files differ from HEAD's, after the user's filters."""
    base = current_head(git.cwd) or empty_tree(git)
    with tempfile.TemporaryDirectory(prefix="cody-") as folder:
        index = Path(folder, "index")
        with suppress(FileNotFoundError):  # its times spare git from reading every file again
            shutil.copy2(_git_folder(git) / "index", index)
        aside = git.with_variables(GIT_INDEX_FILE=str(index))
        aside.run("read-tree", "--reset", base)
        _stage(aside, paths)
        return aside.names("diff-index", "-z", "--cached", "--name-only", "--relative", base, "--")


@contextmanager
def _announced(git: Git, paths: Sequence[str]) -> Iterator[None]:
    """Make new files known to the index, as `git add -N`, and take that back if the block fails."""
    listing = ("ls-files", "-z", "--stage", "--full-name")
    earlier, known = git.names(*listing), set(git.names("ls-files", "-z"))
    new = [path for path in paths if path not in known and entry_at(git.cwd, path)]
    if new:
        _patiently(git, "add", "--intent-to-add", "--force", *_PATHS_FED, feed=_literal(new))
    displaced = set(earlier).difference(git.names(*listing)) if new else ()
    try:
        yield
    except CodyError:
        git.attempt("update-index", "--force-remove", "-z", "--stdin", feed=nul_separated(new))
        git.attempt("update-index", "-z", "--index-info", feed=nul_separated(displaced))
        raise


def _patiently(git: Git, *arguments: str, feed: bytes) -> bytes:
    """Run git, and again if the user's own git held the index or moved HEAD meanwhile."""
    for _ in range(_TRIES - 1):
        head = current_head(git.cwd)
        try:
            return git.run(*arguments, feed=feed)
        except CodyError as error:
            if "index.lock" not in str(error) and current_head(git.cwd) == head:
                raise
        time.sleep(0.1)
    return git.run(*arguments, feed=feed)


def _literal(paths: Iterable[str]) -> bytes:
    return nul_separated(f":(literal){path}" for path in paths)


def _stage(git: Git, paths: Sequence[str]) -> None:
    not_ignored = set(users_git(git.cwd).names("ls-files", "-z", "-co", "--exclude-standard"))
    present = {path for path in paths if entry_at(git.cwd, path)}
    gone, kept = set(paths) - present, present & not_ignored
    git.run("update-index", "--force-remove", "-z", "--stdin", feed=nul_separated(gone))
    git.run("update-index", "--add", "--replace", "-z", "--stdin", feed=nul_separated(kept))


def _git_folder(git: Git) -> Path:
    return Path(git.line("rev-parse", "--absolute-git-dir") or "")


def _patch_obstacle(workspace: Workspace, patch: Patch) -> str | None:
    root = workspace.root
    if not repository_of(root):
        return msg("workspace.no_repository", root=root)
    if changed := drift(workspace, patch):
        return msg("workspace.commit_drift", paths=listed(changed))
    folders = {parent for path in patch.paths for parent in parents(path)}
    if nested := sorted(folder for folder in folders if is_repository(root / folder)):
        return msg("workspace.in_submodule", paths=listed(nested))
    return None


def _git_obstacle(root: Path, paths: Sequence[str]) -> str | None:
    git = users_git(root)
    folder = _git_folder(git)
    for name, command in _UNDER_WAY.items():
        if os.path.exists(folder / name):
            return msg("workspace.under_way", command=command)
    if _stays(lock := folder / "index.lock"):
        return msg("workspace.index_locked", lock=lock)
    if git.attempt("var", "GIT_AUTHOR_IDENT").returncode:
        return msg("workspace.no_identity")
    return _index_obstacle(git, paths)


def _stays(lock: Path) -> bool:
    """An editor's `git status` takes the lock for a moment."""
    for _ in range(_TRIES):
        if not os.path.exists(lock):
            return False
        time.sleep(0.1)
    return True


def _index_obstacle(git: Git, paths: Sequence[str]) -> str | None:
    """Where the file on disk is not what the user means to commit."""
    tags = {row[2:]: row[0] for row in git.names("ls-files", "-z", "-v")}
    if unmerged := [path for path, tag in tags.items() if tag == "M"]:
        return msg("workspace.unmerged", paths=listed(unmerged))
    if unseen := _overlapping([path for path, tag in tags.items() if tag != "H"], set(paths)):
        return msg("workspace.not_checked_out", paths=listed(unseen))
    return None


def _overlapping(paths: Sequence[str], others: set[str]) -> list[str]:
    """Those of `paths` that are one of `others`, or lie above or below one."""
    above = {parent for other in others for parent in parents(other)}
    return [it for it in paths if it in above or not others.isdisjoint([it, *parents(it)])]
