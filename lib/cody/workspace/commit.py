"""`apply --commit`: the user's earlier edits and the worker's, each in a commit of its own."""

from __future__ import annotations

from cody.core.errors import Refused
from cody.workspace.apply import drift, listed
from cody.workspace.copy import Workspace
from cody.workspace.entries import parents
from cody.workspace.git import (
    GitError,
    current_head,
    empty_tree,
    is_repository,
    nul_separated,
    users_git,
)
from cody.workspace.patch import Patch

_FROM_INPUT = ("--pathspec-from-file=-", "--pathspec-file-nul")
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")


def commit_earlier_edits(workspace: Workspace, patch: Patch) -> str | None:
    """Before apply. Refuses now what would keep `commit_patch` from working afterwards."""
    if obstacle := _obstacle(workspace, patch):
        raise Refused(f"Cannot commit: {obstacle}, or apply without --commit.")
    return commit_patch(workspace, patch, "Keep the edits made before applying a patch")


def commit_patch(workspace: Workspace, patch: Patch, message: str) -> str | None:
    """Commits the touched files as they are, as the user, with their hooks, and nothing else."""
    git, head, touched = users_git(workspace.root), current_head(workspace.root), set(patch.paths)
    untracked = touched.intersection(git.names("ls-files", "-z", "-o", "--exclude-standard"))
    base = head or empty_tree(git)
    differs = ("diff", "-z", "--name-only", "--no-renames", "--no-ext-diff", base, "--")
    paths = untracked | touched.intersection(git.names(*differs))
    if not paths:
        return None
    new, all_paths = (nul_separated(f":(literal){p}" for p in some) for some in (untracked, paths))
    if untracked:
        git.run("add", "--intent-to-add", *_FROM_INPUT, feed=new)
    try:
        text = f"--message={message.replace(chr(0), '')}"
        git.run("commit", "--quiet", "--only", text, *_FROM_INPUT, feed=all_paths)
    except GitError:
        if untracked:
            git.run("rm", "--quiet", "--cached", "--force", *_FROM_INPUT, feed=new)
        raise
    return current_head(workspace.root)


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
