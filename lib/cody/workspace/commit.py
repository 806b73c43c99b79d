"""`apply --commit`: the user's earlier edits and the worker's, each in a commit of its own."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from cody.core.errors import CodyError, Refused
from cody.core.faults import reached
from cody.core.roots import is_repository
from cody.messages import msg
from cody.workspace.apply import drift, listed, note_hook_edits
from cody.workspace.copy import Workspace
from cody.workspace.entries import Entry, entry_at, parents
from cody.workspace.git import (
    Git,
    current_head,
    empty_tree,
    nul_separated,
    repository_of,
    users_git,
)
from cody.workspace.patch import Patch
from cody.workspace.stored import explained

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
    git, head = users_git(root), current_head(root)
    base = head or empty_tree(git)
    with tempfile.TemporaryDirectory(prefix="cody-") as folder:
        # `git commit --only` would do, but it fails on a file that has become a folder.
        index = Path(folder, "index")
        with suppress(FileNotFoundError):  # its times spare git from reading every file again
            shutil.copy2(_git_folder(git) / "index", index)
        aside = git.with_variables(GIT_INDEX_FILE=str(index))
        aside.run("read-tree", "--reset", base)
        _stage(aside, paths)
        differences = ("diff-index", "-z", "--cached", "--name-only", "--relative", base, "--")
        if not (changed := aside.names(*differences)):
            return None
        with _staged(git, changed, head):
            reached("commit.staged")
            aside.run("commit", "--quiet", "--file=-", feed=message.replace("\0", "").encode())
            reached("commit.made")
        # Hooks may have staged more. The commit stands even if the index is busy now.
        literal = nul_separated(f":(literal){path}" for path in aside.names(*differences))
    if literal:
        git.attempt(
            "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", feed=literal
        )
    return current_head(root)


@contextmanager
def _staged(git: Git, paths: Sequence[str], head: str | None) -> Iterator[None]:
    """Stage `paths` in the user's own index, and take that back if no commit comes of it.

    Staged only afterwards, a kill or a busy index would have their next commit revert this one.
    """
    wanted = set(paths)
    listing = ("ls-files", "-z", "--stage")
    rows = zip(git.names(*listing), git.names(*listing, "--full-name"), strict=True)
    earlier = [from_top for row, from_top in rows if row.partition("\t")[2] in wanted]
    try:
        _stage(git, paths)
        yield
    finally:
        if current_head(git.cwd) == head:
            git.attempt(
                "update-index", "--force-remove", "-z", "--stdin", feed=nul_separated(paths)
            )
            git.attempt("update-index", "-z", "--index-info", feed=nul_separated(earlier))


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
    if os.path.exists(lock := folder / "index.lock"):
        return msg("workspace.index_locked", lock=lock)
    if git.attempt("var", "GIT_AUTHOR_IDENT").returncode:
        return msg("workspace.no_identity")
    return _index_obstacle(git, paths)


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
