"""Every git call: in the user's repository with their settings, or in cody's own with none."""

from __future__ import annotations

import errno
import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from cody.base.core.errors import CodyError
from cody.base.core.files import MB
from cody.base.core.roots import repository_root
from cody.base.core.secrets import mask
from cody.base.core.text import one_line, printable
from cody.base.messages import msg
from cody.confine.programs import find_program
from cody.confine.variables import system_environment, without_secrets

# Other GIT_ variables, such as those that a git hook inherits, would point at another repository.
_USERS_OWN = ("GIT_CONFIG", "GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_EXEC_PATH")
_SETTINGS = f"""\
[core]
\tsymlinks = true
\tlongpaths = true
\tquotepath = false
\tfilemode = {os.name != "nt"}
\tbigFileThreshold = 8m
\tpackedGitWindowSize = 8m
\tpackedGitLimit = 32m
[gc]
\tauto = 0
"""
# This file outranks every .gitattributes, so bytes go in and come out as they are.
_NO_CONVERSION = "* -text -eol -filter -ident -working-tree-encoding\n"


@dataclass(frozen=True)
class Git:
    cwd: Path
    env: Mapping[str, str]
    settings: Sequence[str] = ()

    def with_variables(self, **variables: str) -> Git:
        return Git(self.cwd, {**self.env, **variables}, self.settings)

    def run(self, *arguments: str, feed: bytes = b"", ok: Iterable[int] = (0,)) -> bytes:
        done = self.attempt(*arguments, feed=feed)
        if done.returncode not in ok:
            raise self._failure(arguments, done.stderr or done.stdout)
        return done.stdout

    def attempt(self, *arguments: str, feed: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            self._command(arguments), cwd=self.cwd, env=self.env, input=feed, capture_output=True
        )

    def line(self, *arguments: str) -> str | None:
        """The answer to a question to which git may say no."""
        return os.fsdecode(self.run(*arguments, ok=(0, 1))).rstrip("\n") or None

    def names(self, *arguments: str, feed: bytes = b"", ok: Iterable[int] = (0,)) -> list[str]:
        """The fields that a command prints with `-z`."""
        return os.fsdecode(self.run(*arguments, feed=feed, ok=ok)).split("\0")[:-1]

    @contextmanager
    def talk(self, *arguments: str) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """The input and output of a command, for content that need not fit in memory."""
        with tempfile.TemporaryFile() as errors:
            child = subprocess.Popen(
                self._command(arguments),
                cwd=self.cwd,
                env=self.env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                bufsize=1 << 16,
            )
            assert child.stdin and child.stdout
            # When git gives up, its own words say more than the pipe that it leaves broken.
            try:
                with suppress(BrokenPipeError, EOFError), child:
                    yield child.stdin, child.stdout
            except OSError as error:
                if error.errno != errno.EINVAL or not child.wait():  # Windows's broken pipe
                    raise
            if child.wait():
                errors.seek(0)
                raise self._failure(arguments, errors.read())

    def _command(self, arguments: Sequence[str]) -> list[str]:
        program = find_program("git")
        if program is None:
            raise CodyError(msg("workspace.no_git"), code="no_git")
        settings = [word for setting in self.settings for word in ("-c", setting)]
        return [program, "--no-optional-locks", *settings, *arguments]

    def _failure(self, arguments: Sequence[str], said: bytes) -> CodyError:
        reason = one_line(printable(mask(said.decode(errors="replace"))), 400)
        reason = reason or msg("workspace.no_reason")
        failed = msg("workspace.git_failed", command=arguments[0], folder=self.cwd, reason=reason)
        return CodyError(failed, code="git_failed")


def users_git(root: Path) -> Git:
    env = {name: value for name, value in without_secrets().items() if name[:4] != "GIT_"}
    env |= {name: value for name, value in os.environ.items() if name.startswith(_USERS_OWN)}
    # A file monitor is a program from the repository's config, and it writes into .git.
    return Git(root, env, ["core.fsmonitor="])


def own_git(git_dir: Path, *settings: str, tree: Path | None = None) -> Git:
    # git knows /dev/null on Windows too.
    env = system_environment() | {"GIT_DIR": str(git_dir), "GIT_CONFIG_GLOBAL": "/dev/null"}
    env |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}
    # zlib takes and frees 256 kB for each file; glibc would go to the kernel for it each time.
    env["MALLOC_TOP_PAD_"] = str(4 * MB)
    if tree is not None:
        env["GIT_WORK_TREE"] = str(tree)
    return Git(tree or git_dir, env, settings)


def make_repository(git_dir: Path, hashing: str = "sha1") -> None:
    """What `git init` makes, without a process and without the user's templates."""
    for name in ("objects/pack", "refs/heads", "info"):
        (git_dir / name).mkdir(parents=True, exist_ok=True)
    other_hash = (
        f"[core]\n\trepositoryFormatVersion = 1\n[extensions]\n\tobjectFormat = {hashing}\n"
    )
    settings = _SETTINGS if hashing == "sha1" else _SETTINGS + other_hash
    (git_dir / "config").write_bytes(settings.encode())
    (git_dir / "info/attributes").write_bytes(_NO_CONVERSION.encode())
    (git_dir / "HEAD").write_bytes(b"ref: refs/heads/main\n")


@contextmanager
def scratch_repository() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="cody-") as folder:
        make_repository(Path(folder))
        yield Path(folder)


def repository_of(folder: Path) -> Path | None:
    """The top of the repository that holds `folder`. One that ignores it does not hold it."""
    found = repository_root(folder)
    if found is None:
        return None
    top = Path(found)
    below = folder.resolve().relative_to(top)
    # A repository of dotfiles in the home folder ignores the projects below it.
    return None if below.parts and users_git(top).line("check-ignore", f"./{below}") else top


def current_head(root: Path) -> str | None:
    """None without git, and before the first commit."""
    if not repository_of(root):
        return None
    return users_git(root).line("rev-parse", "--quiet", "--verify", "HEAD")


def current_branch(root: Path) -> str | None:
    """None without git, and on a detached HEAD."""
    if not repository_root(root):
        return None
    return users_git(root).line("symbolic-ref", "--quiet", "--short", "HEAD")


def branch_tip(root: Path, branch: str) -> str | None:
    return users_git(root).line("rev-parse", "--quiet", "--verify", f"refs/heads/{branch}")


def tip_if_elsewhere(root: Path, branch: str) -> str | None:
    """The commit of a branch that exists, and is not the one checked out here."""
    is_elsewhere = branch and repository_root(root) and current_branch(root) != branch
    return branch_tip(root, branch) if is_elsewhere else None


def worktree_with(root: Path, branch: str) -> Path | None:
    """The worktree of this repository in which the branch is checked out."""
    found = users_git(root).line("for-each-ref", "--format=%(worktreepath)", f"refs/heads/{branch}")
    return Path(found) if found and os.path.isdir(found) else None


def git_aside(root: Path, folder: Path) -> Git:
    """The user's repository with another index and tree, so that their filters still apply."""
    git, tree = users_git(root), folder / "tree"
    project = tree / (git.line("rev-parse", "--show-prefix") or "")
    project.mkdir(parents=True)
    return Git(project, git.env, [*git.settings, "core.splitIndex=false"]).with_variables(
        GIT_DIR=git.line("rev-parse", "--absolute-git-dir") or "",
        GIT_WORK_TREE=str(tree),
        GIT_INDEX_FILE=str(folder / "index"),
    )


def empty_tree(git: Git) -> str:
    """What stands in for HEAD before the first commit. Its id depends on the hash in use."""
    return git.run("hash-object", "-t", "tree", "--stdin").decode().strip()


def nul_separated(names: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(name) + b"\0" for name in names)
