"""Gives a new copy the user's git history: commits alone, without remotes, hooks or stashes.

The commits are packed once, into a repository inside the project's record, and the copy borrows
its objects. The user's own `.git` is only read.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from cody.base.core.errors import CodyError
from cody.base.core.files import KB, MB, size_label
from cody.base.core.text import printable
from cody.base.messages import msg
from cody.workspace.copy.create import Workspace
from cody.workspace.copy.selection import withheld_part
from cody.workspace.git.calls import Git, make_repository, own_git, users_git
from cody.workspace.git.stored import explained, load, locked, save

SIZE_LIMIT = 1024 * MB
TRUNKS = tuple(f"refs/heads/{name}" for name in ("main", "master", "trunk", "develop"))
_STATE = "state.json"
_MARK = "has-history"
_TIPS_KEPT = 50
_IDENTITY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "cody"), ("EMAIL", ""))
}


@dataclass
class _Packed:
    """What the history repository holds."""

    tips: list[str] = field(default_factory=list)  # with all that they reach
    shallow: str = ""  # where a shallow clone's history is cut off
    withheld: dict[str, str] = field(default_factory=dict)  # by commit: a secret that it touches


def history_objects(workspace: Workspace) -> Path:
    """The folder that a copy with history needs to read."""
    return workspace.start.record / "history" / "objects"


def share_history(workspace: Workspace) -> str | None:
    """Returns why the copy goes without, if it does. No worker may have touched the copy yet."""
    if not workspace.head or not (workspace.root / ".git").exists():
        return None  # the history of a repository around the project holds other projects too
    record, user = workspace.start.record, users_git(workspace.root)
    asked = ("--git-common-dir", "--symbolic-full-name", "HEAD")
    try:
        with explained(msg("workspace.doing_history")):
            common, branch = (user.line("rev-parse", *asked) or "").rsplit("\n", 1)
            with locked(record.parent, record.stem):
                packer = _Packer(workspace, user, workspace.root / common)
                refs = packer.pack(workspace.head)
            _borrow_objects(workspace, packer.packed.shallow)
            head = _commit_start(workspace, workspace.head, crlf=_converts_line_ends(user))
            _write_refs(workspace.copy / ".git", refs, head, branch)
            (workspace.folder / _MARK).touch()
    except CodyError as error:
        return msg("context.no_history", reason=str(error))
    return None


def renew_history(old: Workspace, new: Workspace) -> None:
    """Give a run's new copy the history, if its first copy had it."""
    if (old.folder / _MARK).exists():
        share_history(new)


class _Packer:
    def __init__(self, workspace: Workspace, user: Git, users_git_dir: Path) -> None:
        self.user = user
        self.folder = history_objects(workspace).parent
        self.kept_out = {name.lower() for name in workspace.withheld}
        shallow = users_git_dir / "shallow"
        self.packed = self._open(shallow.read_bytes().decode() if shallow.exists() else "")
        # With none of the user's settings: no fetch, no replaced commits, no file in their `.git`.
        objects = (users_git_dir / "objects").as_posix().replace('"', '\\"')
        self.git = own_git(self.folder, "core.packedGitLimit=256m").with_variables(
            GIT_ALTERNATE_OBJECT_DIRECTORIES=f'"{objects}"'
        )

    def pack(self, head: str) -> dict[str, str]:
        """Add what is new of HEAD and the trunks. Returns the trunks, and the tags on any of it."""
        fields = "--format=%(refname) %(objectname) %(*objectname)"
        listed = self.user.line("for-each-ref", fields, *TRUNKS, "refs/tags") or ""
        refs = {name: ids for name, *ids in (line.split(" ") for line in listed.splitlines())}
        tips = {head, *(refs[name][0] for name in TRUNKS if name in refs)}
        if new := sorted(tips - set(self.packed.tips)):
            self._require_no_secret(new)
            self._add("--revs", feed=self._range(new))
            self.packed.tips = [*self.packed.tips[-_TIPS_KEPT:], *new]
            self._save()
        return self._within_history(refs)

    def _within_history(self, refs: dict[str, list[str]]) -> dict[str, str]:
        """`refs` has each one's object and, for an annotated tag, what that points at."""
        asked = "".join(f"{each}\n" for ids in refs.values() for each in ids if each).encode()
        found = own_git(self.folder).run("cat-file", "--batch-check=%(objectname)", feed=asked)
        present = set(found.decode().splitlines())
        kept = {name: own for name, (own, target) in refs.items() if (target or own) in present}
        if annotations := set(kept.values()) - present:
            self._add(feed="\n".join([*annotations, ""]).encode())
        return kept

    def _open(self, shallow: str) -> _Packed:
        packed = _Packed()
        if (self.folder / _STATE).exists():
            packed = _Packed(**load(self.folder / _STATE))
        else:
            self._require_modest_size()
            make_repository(self.folder)
        if packed.shallow != shallow:
            packed = _Packed(shallow=shallow)
            _write_shallow(self.folder, shallow)
        return packed

    def _require_modest_size(self) -> None:
        counts = (line.split() for line in self.user.run("count-objects", "-v").splitlines())
        if KB * sum(int(it[1]) for it in counts if it[0] in (b"size:", b"size-pack:")) > SIZE_LIMIT:
            raise CodyError(msg("context.large_history", limit=size_label(SIZE_LIMIT)))

    def _require_no_secret(self, tips: list[str]) -> None:
        path = self._known_secret(tips) or self._new_secret(tips)
        if path:
            raise CodyError(msg("context.secret_in_history", path=printable(path)))

    def _known_secret(self, tips: list[str]) -> str | None:
        """Found before, in a commit that is still part of the history."""
        for commit, path in self.packed.withheld.items():
            asked = (self.git.attempt("merge-base", "--is-ancestor", commit, tip) for tip in tips)
            if any(answer.returncode == 0 for answer in asked):
                return path
        return None

    def _new_secret(self, tips: list[str]) -> str | None:
        options = ("--stdin", "--root", "-c", "--no-renames", "--name-only", "-z", "--format=")
        paths = set(self.git.names("log", *options, feed=self._range(tips)))
        path = min((it for it in paths if withheld_part(it, self.kept_out)), default=None)
        if path:
            # The newest commit that touches it, so that the next look is short.
            finding = ("-1", "--full-history", *tips, "--", f":(literal){path}")
            self.packed.withheld = {self.git.line("rev-list", *finding) or tips[0]: path}
            self._save()
        return path

    def _add(self, *options: str, feed: bytes) -> None:
        packing = ("pack-objects", "-q", "--non-empty", "--delta-base-offset", "--window=0")
        self.git.run(*packing, *options, "objects/pack/pack", feed=feed)

    def _range(self, tips: Iterable[str]) -> bytes:
        return "\n".join([*tips, *(f"^{tip}" for tip in self.packed.tips), ""]).encode()

    def _save(self) -> None:
        save(self.folder / _STATE, asdict(self.packed), durable=False)


def _converts_line_ends(user: Git) -> bool:
    return user.line("config", "--type=bool-or-str", "core.autocrlf") == "true"


def _borrow_objects(workspace: Workspace, shallow: str) -> None:
    git_dir = workspace.copy / ".git"
    (git_dir / "objects/info").mkdir(exist_ok=True)
    borrowed = os.fsencode(history_objects(workspace).as_posix())
    (git_dir / "objects/info/alternates").write_bytes(borrowed + b"\n")
    _write_shallow(git_dir, shallow)


def _commit_start(workspace: Workspace, head: str, *, crlf: bool) -> str:
    """Put the start on top of the user's HEAD, so that `git diff` shows the worker's work alone."""
    git_dir = workspace.copy / ".git"
    git = own_git(git_dir, tree=workspace.copy).with_variables(**_IDENTITY)
    if crlf:
        _index_with_line_feeds(git, git_dir, head)
    start = git.line("write-tree") if crlf else f"{workspace.start.commit}^{{tree}}"
    before, now = git.run("rev-parse", f"{head}^{{tree}}", str(start)).decode().split()
    if before == now:
        return head
    message = "Uncommitted work at the start of the task"
    return git.run("commit-tree", "-p", head, "-m", message, now).decode().strip()


def _write_refs(git_dir: Path, refs: dict[str, str], head: str, branch: str) -> None:
    on_branch = branch.startswith("refs/heads/")
    refs = refs | ({branch: head} if on_branch else {})
    lines = "".join(f"{commit} {name}\n" for name, commit in sorted(refs.items()))
    (git_dir / "packed-refs").write_bytes(os.fsencode(lines))
    (git_dir / "HEAD").write_bytes(os.fsencode(f"ref: {branch}\n" if on_branch else f"{head}\n"))
    shutil.rmtree(git_dir / "refs/heads")
    (git_dir / "refs/heads").mkdir()


def _index_with_line_feeds(git: Git, git_dir: Path, head: str) -> None:
    """As the user's git does, or every line of a CRLF file would differ from its history."""
    (git_dir / "info/attributes").write_bytes(b"* -filter -ident -working-tree-encoding\n")
    git.run("config", "core.autocrlf", "true")
    copied = git.run("ls-files", "-z")
    git.run("read-tree", head)
    git.run("add", "--update")
    git.run("update-index", "--add", "--replace", "-z", "--stdin", feed=copied)


def _write_shallow(git_dir: Path, cuts: str) -> None:
    (git_dir / "shallow").unlink(missing_ok=True)
    if cuts:
        (git_dir / "shallow").write_bytes(cuts.encode())
