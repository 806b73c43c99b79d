"""`apply --commit`: the user's earlier edits and the worker's, each in a commit of its own."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from cody.core.errors import Refused
from cody.workspace.apply import drift, listed
from cody.workspace.copy import Workspace
from cody.workspace.entries import entry_at, parents
from cody.workspace.git import (
    Git,
    current_head,
    empty_tree,
    is_repository,
    nul_separated,
    users_git,
)
from cody.workspace.patch import Patch
from cody.workspace.stored import explained

_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")


def commit_earlier_edits(workspace: Workspace, patch: Patch) -> str | None:
    """Before apply. Refuses now what would keep `commit_patch` from working afterwards."""
    if obstacle := _obstacle(workspace, patch):
        raise Refused(f"Cannot commit: {obstacle}, or apply without --commit.")
    return commit_patch(workspace, patch, "Keep the edits made before applying a patch")


def commit_patch(workspace: Workspace, patch: Patch, message: str) -> str | None:
    """Commits the touched files as they are, as the user, with their hooks, and nothing else."""
    root, git = workspace.root, users_git(workspace.root)
    base = current_head(root) or empty_tree(git)
    with explained("commit"), tempfile.TemporaryDirectory(prefix="cody-") as folder:
        # `git commit --only` would do, but it fails on a file that has become a folder.
        index = Path(folder, "index")
        with suppress(FileNotFoundError):  # its times spare git from reading every file again
            shutil.copy2(root / (git.line("rev-parse", "--git-path", "index") or ""), index)
        aside = git.with_variables(GIT_INDEX_FILE=str(index))
        aside.run("read-tree", "--reset", base)
        _stage(aside, patch.paths)
        paths = aside.names("diff-index", "-z", "--cached", "--name-only", base, "--")
        if not paths:
            return None
        aside.run("commit", "--quiet", "--file=-", feed=message.replace("\0", "").encode())
    literal = nul_separated(f":(literal){path}" for path in paths)
    git.run("reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", feed=literal)
    return current_head(root)


def _stage(git: Git, paths: Sequence[str]) -> None:
    not_ignored = set(users_git(git.cwd).names("ls-files", "-z", "-co", "--exclude-standard"))
    present = {path for path in paths if entry_at(git.cwd, path)}
    gone, kept = set(paths) - present, present & not_ignored
    git.run("update-index", "--force-remove", "-z", "--stdin", feed=nul_separated(gone))
    git.run("update-index", "--add", "-z", "--stdin", feed=nul_separated(kept))


def _obstacle(workspace: Workspace, patch: Patch) -> str | None:
    root = workspace.root
    if not is_repository(root):
        return f"{root} has no git repository. Run `git init` there"
    if changed := drift(workspace, patch):
        return f"{listed(changed)} changed since the copy was made. Run `cody rebase`"
    folders = {parent for path in patch.paths for parent in parents(path)}
    if nested := sorted(folder for folder in folders if is_repository(root / folder)):
        return f"the patch reaches into the submodule {listed(nested)}. Leave that part out"
    git = users_git(root)
    if any(git.line("rev-parse", "--quiet", "--verify", name) for name in _UNFINISHED):
        return "a merge, cherry-pick or revert is under way. Finish it"
    if git.attempt("var", "GIT_AUTHOR_IDENT").returncode:
        return "git does not know who you are. Set user.name and user.email"
    return None
