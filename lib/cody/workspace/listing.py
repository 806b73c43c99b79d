"""Which files make up a project: those that git lists, in submodules and without git too."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from cody.core.errors import CodyError
from cody.core.roots import is_repository, project_root
from cody.messages import msg
from cody.workspace.encrypted import encrypted_files
from cody.workspace.entries import is_folder, is_link, mode_of, status_of
from cody.workspace.git import Git, own_git, repository_of, scratch_repository, users_git
from cody.workspace.ignoring import CACHES, DEPENDENCIES, ENVIRONMENTS


def find_root(folder: Path) -> Path:
    """The project that `folder` belongs to. A folder that the project ignores is its own."""
    folder = folder.resolve()
    if not folder.is_dir():
        raise CodyError(msg("workspace.not_a_folder", folder=folder))
    root = Path(project_root(folder))
    is_ignored = root != folder and repository_of(root) and not repository_of(folder)
    return folder if is_ignored else root


def project_files(root: Path) -> list[str]:
    return sorted(path for path, _ in Listing(root).files())


@contextmanager
def _lister(root: Path) -> Iterator[tuple[Git, list[str]]]:
    """The git that lists `root`, and the options that say what it ignores."""
    if repository_of(root):
        unwanted = [f"--exclude={name}" for name in ENVIRONMENTS]
        yield users_git(root), ["--exclude-standard", *unwanted]
        return
    with scratch_repository() as git_dir:
        unwanted = [f"--exclude={name}" for name in (*CACHES, *DEPENDENCIES)]
        yield own_git(git_dir, tree=root), ["--exclude-standard", *unwanted]


@dataclass
class Listing:
    root: Path
    repositories: list[str] = field(default_factory=list)  # prefixes, as `files` meets them
    _names: dict[str, list[str]] = field(default_factory=dict)  # by prefix, as git listed them
    _real_folders: dict[str, bool] = field(default_factory=lambda: {"": True})

    def files(self, prefix: str = "") -> Iterator[tuple[str, os.stat_result]]:
        self.repositories.append(prefix)
        with _lister(self.root / prefix) as (git, ignoring):
            # A file with a merge conflict is listed once for each side.
            names = dict.fromkeys(git.names("ls-files", "-z", "--cached", "--others", *ignoring))
        self._names[prefix] = list(names)
        base = os.path.join(self.root, "")
        for name in names:
            path = prefix + name.removesuffix("/")
            status = status_of(base + path)
            if status is None or not self._is_real(path.rpartition("/")[0]):
                continue
            if mode_of(status):
                yield path, status
            elif stat.S_ISDIR(status.st_mode) and self._is_nested(path, status):
                yield from self.files(path + "/")

    def encrypted(self) -> list[str]:
        """Return the files that git stores encrypted, of those that `files` has listed."""
        found = []
        for prefix, names in self._names.items():
            with _lister(self.root / prefix) as (git, _):
                found += [prefix + name for name in encrypted_files(git, names)]
        return found

    def ignored(self, prefix: str) -> list[str]:
        """What one repository ignores. A folder stands for all that is in it."""
        with _lister(self.root / prefix) as (git, ignoring):
            return _matches(git, prefix, ignoring)

    def untracked_matches(self, prefix: str, options: Sequence[str]) -> list[str]:
        with _lister(self.root / prefix) as (git, _):
            return _matches(git, prefix, options)

    def _is_nested(self, path: str, status: os.stat_result) -> bool:
        return not is_link(status) and is_repository(self.root / path)

    def _is_real(self, folder: str) -> bool:
        """The index still lists the files of a folder that has since become a link."""
        if folder not in self._real_folders:
            above = self._is_real(folder.rpartition("/")[0])
            self._real_folders[folder] = above and is_folder(status_of(self.root / folder))
        return self._real_folders[folder]


def _matches(git: Git, prefix: str, options: Sequence[str]) -> list[str]:
    names = git.names("ls-files", "-z", "--others", "--ignored", "--directory", *options)
    return [prefix + name.removesuffix("/") for name in names]
