"""Which project, and which repository, a folder belongs to."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

PROJECT_FILE = "cody.toml"
PROJECT_RULES = ".cody/rules"
GUARDED_MARK = ".cody/guarded"
MARKS = (PROJECT_FILE, PROJECT_RULES, GUARDED_MARK)


def project_root(folder: str | os.PathLike[str]) -> str:
    """The nearest folder with a policy in the repository, else the repository, else `folder`."""
    found = (place for place in _upwards(folder) if has_policy(place) or is_repository(place))
    return next(found, None) or os.path.realpath(folder)


def repository_root(folder: str | os.PathLike[str]) -> str | None:
    return next(filter(is_repository, _upwards(folder)), None)


def in_main_worktree(folder: str | os.PathLike[str]) -> str:
    """The same folder in the repository's first worktree, which stands for all linked ones."""
    top = repository_root(folder) or ""
    try:
        with open(os.path.join(top, ".git"), "rb") as file:
            git_dir = os.path.join(top, os.fsdecode(file.read()).removeprefix("gitdir:").strip())
    except OSError:  # it is a folder, or there is none
        return os.fspath(folder)
    worktrees = os.path.dirname(os.path.realpath(git_dir))
    if not top or os.path.basename(worktrees) != "worktrees":  # a submodule
        return os.fspath(folder)
    main = os.path.dirname(worktrees).removesuffix(os.sep + ".git")
    return os.path.normpath(os.path.join(main, os.path.relpath(os.path.realpath(folder), top)))


def project_roots(folder: str | os.PathLike[str]) -> Iterator[str]:
    """Each folder with a policy, from this one upwards. The guards of all of them hold here."""
    return filter(has_policy, _upwards(folder))


def has_policy(folder: str) -> bool:
    return any(os.path.lexists(os.path.join(folder, mark)) for mark in MARKS)


def is_repository(folder: str | os.PathLike[str]) -> bool:
    """Whether this is the top of a repository, a linked worktree or a submodule."""
    git = os.path.join(folder, ".git")
    return os.path.isfile(git) or os.path.isfile(os.path.join(git, "HEAD"))


def _upwards(folder: str | os.PathLike[str]) -> Iterator[str]:
    place, below = os.path.realpath(folder), None
    while place != below:
        yield place
        place, below = os.path.dirname(place), place
