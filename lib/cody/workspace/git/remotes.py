"""Reads from and pushes to the user's remotes, with their own logins. No file of theirs changes."""

from __future__ import annotations

import re
from pathlib import Path

from cody.base.core.text import as_text
from cody.confine.variables import inherited
from cody.workspace.git.calls import Git, current_branch, users_git

GITHUB_LOGINS = ("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_TRANSPORT = ("GIT_SSH", "GIT_SSH_COMMAND", "GIT_SSH_VARIANT", "GIT_ASKPASS", "GIT_SSL_CAINFO")
_REPOSITORY = re.compile(r"[:/]([^/:]+/[^/]+?)(?:\.git)?/?$")


def remotes(root: Path) -> dict[str, str]:
    """Each remote's repository, as "owner/name"."""
    rows = users_git(root).names("config", "-z", "--get-regexp", r"^remote\..*\.url$", ok=(0, 1))
    found = ((key, _REPOSITORY.search(url)) for key, _, url in (it.partition("\n") for it in rows))
    return {key[len("remote.") : -len(".url")]: named[1] for key, named in found if named}


def chosen_for_pushing(root: Path) -> str | None:
    """The remote that the user's git config names for pushes."""
    git = users_git(root)
    own = git.line("config", f"branch.{current_branch(root)}.pushRemote")
    return own or git.line("config", "remote.pushDefault")


def fetched_tip(root: Path, remote: str, branch: str) -> str | None:
    """The commit of a branch on the remote, with its objects. No ref here moves."""
    git, ref = _online(root), f"refs/heads/{branch}"
    rows = (row.split("\t") for row in (git.line("ls-remote", remote, ref) or "").splitlines())
    tip = next((commit for commit, name in rows if name == ref), None)
    if tip and git.attempt("cat-file", "-e", tip).returncode:
        quietly = "--quiet --no-tags --no-write-fetch-head --no-recurse-submodules --refmap="
        git.run("fetch", *quietly.split(), remote, ref)
    return tip


def push(
    root: Path, remote: str, commit: str, branch: str, *, replacing: str | None = None
) -> None:
    """Only the commit `replacing` may be overwritten."""
    ref = f"refs/heads/{branch}"
    lease = [f"--force-with-lease={ref}:{replacing}"] if replacing else []
    alone = ("--quiet", "--no-follow-tags", "--recurse-submodules=no")
    _online(root).run("push", *alone, *lease, remote, f"{commit}:{ref}")


def is_ancestor(root: Path, commit: str, of: str) -> bool:
    return users_git(root).attempt("merge-base", "--is-ancestor", commit, of).returncode == 0


def has_same_files(root: Path, commit: str, other: str) -> bool:
    return users_git(root).attempt("diff-tree", "--quiet", commit, other).returncode == 0


def committed_text(root: Path, commit: str, wanted: re.Pattern[str]) -> str:
    """The first file of the commit whose path from the repository's top matches, or ""."""
    git = users_git(root)
    paths = git.names("ls-tree", "-r", "-z", "--name-only", "--full-tree", commit)
    path = next(filter(wanted.fullmatch, paths), None)
    return as_text(git.run("cat-file", "blob", f"{commit}:{path}")) if path else ""


def _online(root: Path) -> Git:
    logins = inherited([*_TRANSPORT, *GITHUB_LOGINS])
    return users_git(root).with_variables(**logins, GIT_TERMINAL_PROMPT="0")
