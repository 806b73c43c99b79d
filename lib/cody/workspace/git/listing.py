"""Which files make up a project, and which of them git stores encrypted."""

from __future__ import annotations

import os
import re
import stat
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from cody.base.core.errors import CodyError
from cody.base.core.files import MB
from cody.base.core.roots import is_repository, project_root
from cody.base.messages import msg
from cody.workspace.git.calls import (
    Git,
    nul_separated,
    own_git,
    repository_of,
    scratch_repository,
    users_git,
)
from cody.workspace.git.entries import is_folder, is_link, mode_of, status_of
from cody.workspace.git.ignoring import CACHES, DEPENDENCIES, ENVIRONMENTS

# In a filter's name or commands: git-crypt, transcrypt, git-agecrypt, strongbox, sops and the like.
_ENCRYPTS = re.compile(
    r"crypt|cipher|sops|vault|strongbox|openssl|secret|secure|redact"
    r"|(?<![a-z])(r?age|gpg|pgp|kms|enc)(?![a-z])",
    re.IGNORECASE,
)
# How stored contents begin that are unlike their file and hide nothing: pointers and archives.
_OPEN_FORMS = (b"version https://", b"/annex/objects/", b"#$# git-fat", b"\x1f\x8b", b"PK\x03\x04")
_WORD = re.compile(rb"\w{4,}")
_SAMPLES = 5


def find_root(folder: Path) -> Path:
    """The project that `folder` belongs to. A folder that the project ignores is its own."""
    folder = folder.resolve()
    if not folder.is_dir():
        raise CodyError(msg("workspace.not_a_folder", folder=folder))
    root = Path(project_root(folder))
    is_ignored = root != folder and repository_of(root) and not repository_of(folder)
    return folder if is_ignored else root


def copied_root(project: Path) -> Path:
    """The repository that tracks the project's files, or else the project alone.

    A repository of the home folder is never copied for the sake of a project in it.
    """
    top = repository_of(project)
    if not top or top == project or Path.home().resolve().is_relative_to(top):
        return project
    return top if users_git(project).run("ls-files", "-z") else project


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


def encrypted_files(git: Git, names: Sequence[str]) -> list[str]:
    """Return those of one repository's files whose filter encrypts them."""
    fields = git.names("check-attr", "-z", "--stdin", "filter", feed=nul_separated(names))
    by_filter = defaultdict(list)
    for name, driver in zip(fields[::3], fields[2::3], strict=True):
        if driver not in ("unspecified", "unset", "set", "lfs"):
            by_filter[driver].append(name)
    return [
        name
        for driver, files in by_filter.items()
        if _encrypts(git, driver, files)
        for name in files
    ]


def _encrypts(git: Git, driver: str, files: Sequence[str]) -> bool:
    """Judge a filter by its name and programs, or else by what it has stored."""
    commands = (git.line("config", f"filter.{driver}.{it}") for it in ("clean", "process"))
    # A word with a slash may be any path, of which only the program's own name tells something.
    words = [os.path.basename(word) for line in commands if line for word in line.split()]
    if _ENCRYPTS.search(" ".join([driver, *words])):
        return True
    samples = [_is_hidden(git, name) for name in files[:_SAMPLES]]
    return bool(words) and True in samples and False not in samples


def _is_hidden(git: Git, name: str) -> bool | None:
    """Whether the stored form has hardly a word of the file's. None if there is none to compare."""
    file = Path(git.cwd, name)
    if file.is_symlink() or not file.is_file() or file.stat().st_size > MB:
        return None
    stored, plain = git.attempt("cat-file", "blob", f":./{name}").stdout, file.read_bytes()
    if not stored or not plain:
        return None
    if stored == plain or stored.startswith(_OPEN_FORMS):
        return False
    words = set(_WORD.findall(stored))
    return len(words.intersection(_WORD.findall(plain))) <= len(words) / 10
