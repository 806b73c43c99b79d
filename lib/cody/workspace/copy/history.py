"""Gives a new copy the user's git history: commits alone, without remotes, hooks or stashes.

The commits are packed once, into a repository inside the project's record, and the copy borrows
its objects. The user's own `.git` is only read.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from cody.base.core.errors import CodyError
from cody.base.core.files import KB, MB
from cody.base.messages import msg
from cody.workspace.copy.create import Workspace
from cody.workspace.copy.removal import remove_folder
from cody.workspace.copy.selection import withheld_part
from cody.workspace.git.calls import Git, make_repository, own_git, users_git
from cody.workspace.git.stored import explained, load, locked, save

SIZE_LIMIT = 1024 * MB  # a larger repository gives only its latest commits and its small files
DEPTH = 1_000
LARGEST_FILE = MB
_STAND_IN = b"This version of the file is not available in this copy.\n"
TRUNKS = tuple(f"refs/heads/{name}" for name in ("main", "master", "trunk", "develop"))
_STATE = "packed.json"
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
    cuts: list[str] = field(default_factory=list)  # where cody has cut it
    lacking: list[str] = field(default_factory=list)  # secrets, and what the clone does not have
    stand_in: str = ""  # the object that is shown in their place

    @property
    def boundary(self) -> str:
        return self.shallow + "".join(f"{commit}\n" for commit in self.cuts)


def history_objects(workspace: Workspace) -> Path:
    """The folder that a copy with history needs to read."""
    return workspace.start.record / "history" / "objects"


def share_history(workspace: Workspace) -> str | None:
    """Returns why the copy goes without, if it does. No worker may have touched the copy yet."""
    if not workspace.head or not (workspace.root / ".git").exists():
        return None
    record, user = workspace.start.record, users_git(workspace.root)
    asked = ("--git-common-dir", "--show-object-format", "--symbolic-full-name", "HEAD")
    try:
        with explained(msg("workspace.doing_history")):
            common, hashing, branch = (user.line("rev-parse", *asked) or "").rsplit("\n", 2)
            branch = f"refs/heads/{workspace.branch}" if workspace.branch else branch
            with locked(record.parent, record.stem):
                packer = _Packer(workspace, user, workspace.root / common, hashing)
                refs = packer.pack(workspace.head)
            head = _commit_start(workspace, packer.packed, hashing, crlf=_converts_line_ends(user))
            refs |= _stand_ins(workspace, packer.packed)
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
    def __init__(self, workspace: Workspace, user: Git, users_git_dir: Path, hashing: str) -> None:
        self.user = user
        self.folder = history_objects(workspace).parent
        self.kept_out = {name.lower() for name in workspace.withheld}
        shallow = users_git_dir / "shallow"
        self.packed = self._open(shallow.read_bytes().decode() if shallow.exists() else "", hashing)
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
            self._add_commits(new)
            self.packed.tips = [*self.packed.tips[-_TIPS_KEPT:], *new]
            save(self.folder / _STATE, asdict(self.packed), durable=False)
        return self._within_history(refs)

    def _within_history(self, refs: dict[str, list[str]]) -> dict[str, str]:
        """`refs` has each one's object and, for an annotated tag, what that points at."""
        present = _present(own_git(self.folder), (it for ids in refs.values() for it in ids if it))
        kept = {name: own for name, (own, target) in refs.items() if (target or own) in present}
        if annotations := set(kept.values()) - present:
            self._add(_rows(annotations))
        return kept

    def _open(self, shallow: str, hashing: str) -> _Packed:
        packed = _Packed()
        if (self.folder / _STATE).exists():
            packed = _Packed(**load(self.folder / _STATE))
        else:
            make_repository(self.folder, hashing)
        if packed.shallow != shallow or not packed.stand_in:
            stand_in = own_git(self.folder).run("hash-object", "-w", "--stdin", feed=_STAND_IN)
            packed = _Packed(shallow=shallow, stand_in=stand_in.decode().strip())
        _write_shallow(self.folder, packed.boundary)
        return packed

    def _add_commits(self, tips: list[str]) -> None:
        """With their files, less the secrets and those that a partial clone has never fetched."""
        options = ["--objects", "--missing=print", "--stdin"]
        if self._is_large():
            self._cut(tips, DEPTH)
            options += [f"--filter=blob:limit={LARGEST_FILE}", "--filter-print-omitted"]
        try:
            secrets = self._secrets(tips)
        except CodyError:  # a partial clone that lacks the older trees too
            self._cut(tips, 1)
            secrets = self._secrets(tips)
        rows = os.fsdecode(self.git.run("rev-list", *options, feed=self._range(tips))).split("\n")
        absent = {row[1:] for row in rows if row.startswith(("?", "~"))}
        lacking = {*self.packed.lacking, *absent, *secrets}
        wanted = (row for row in rows if row[:1].isalnum() and row.split(" ")[0] not in secrets)
        self._add(_rows(wanted))
        self.packed.lacking = sorted(lacking)

    def _is_large(self) -> bool:
        counts = (line.split() for line in self.user.run("count-objects", "-v").splitlines())
        return (
            KB * sum(int(it[1]) for it in counts if it[0] in (b"size:", b"size-pack:")) > SIZE_LIMIT
        )

    def _cut(self, tips: list[str], depth: int) -> None:
        """Make the history end that many commits before each tip."""
        parents_of: dict[str, set[str]] = {}
        for tip in tips:
            asked = ("--parents", f"--max-count={depth}", "--stdin")
            rows = self.git.run("rev-list", *asked, feed=self._range([tip])).decode().splitlines()
            parents_of |= {commit: {*others} for commit, *others in map(str.split, rows)}
        wanted = {parent for parents in parents_of.values() for parent in parents}
        known = parents_of.keys() | _present(own_git(self.folder), wanted)
        self.packed.cuts += [it for it, parents in parents_of.items() if not parents <= known]
        _write_shallow(self.folder, self.packed.boundary)

    def _secrets(self, tips: list[str]) -> set[str]:
        """Every version of each file that is withheld, or would be."""
        options = "--stdin --root -m --no-renames --raw --no-abbrev -z --format="
        fields = self.git.names("log", *options.split(), feed=self._range(tips))
        found = set()
        for facts, path in zip(fields[::2], fields[1::2], strict=True):
            _, mode, _, blob, _ = facts.split()
            if mode.startswith("10") and withheld_part(path, self.kept_out):
                found.add(blob)
        return found

    def _add(self, objects: bytes) -> None:
        packing = ("pack-objects", "-q", "--non-empty", "--delta-base-offset", "--window=0")
        self.git.run(*packing, "objects/pack/pack", feed=objects)

    def _range(self, tips: Iterable[str]) -> bytes:
        return _rows([*tips, *(f"^{tip}" for tip in self.packed.tips)])


def _rows(texts: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{text}\n" for text in texts))


def _present(git: Git, objects: Iterable[str]) -> set[str]:
    found = git.run("cat-file", "--batch-check=%(objectname)", feed=_rows(objects))
    return {row for row in found.decode().splitlines() if " " not in row}


def _converts_line_ends(user: Git) -> bool:
    return user.line("config", "--type=bool-or-str", "core.autocrlf") == "true"


def _commit_start(workspace: Workspace, packed: _Packed, hashing: str, *, crlf: bool) -> str:
    """Put the start on top of the user's HEAD, so that `git diff` shows the worker's work alone."""
    git_dir, head = workspace.copy / ".git", workspace.head or ""
    git = own_git(git_dir, tree=workspace.copy).with_variables(**_IDENTITY)
    start = f"{workspace.start.commit}^{{tree}}"
    copied = git.run("ls-files", "-z") if crlf or hashing != "sha1" else None
    if hashing != "sha1":  # the record's objects are of no use to a repository with another hash
        remove_folder(git_dir / "objects")
        remove_folder(git_dir / "index")
        remove_folder(git_dir / "refs")
        make_repository(git_dir, hashing)
    _borrow_objects(workspace, packed.boundary)
    if crlf:  # as the user's git does, or every line of a CRLF file would differ from its history
        (git_dir / "info/attributes").write_bytes(b"* -filter -ident -working-tree-encoding\n")
        git.run("config", "core.autocrlf", "true")
    if copied is not None:
        start = _index_anew(git, head, copied)
    before, now = git.run("rev-parse", f"{head}^{{tree}}", start).decode().split()
    if before == now:
        return head
    message = "Uncommitted work at the start of the task"
    return git.run("commit-tree", "-p", head, "-m", message, now).decode().strip()


def _borrow_objects(workspace: Workspace, shallow: str) -> None:
    git_dir = workspace.copy / ".git"
    (git_dir / "objects/info").mkdir(exist_ok=True)
    borrowed = os.fsencode(history_objects(workspace).as_posix())
    (git_dir / "objects/info/alternates").write_bytes(borrowed + b"\n")
    _write_shallow(git_dir, shallow)


def _index_anew(git: Git, head: str, copied: bytes) -> str:
    """Returns the tree. git decides by HEAD's files whether to convert their line ends."""
    git.run("read-tree", head)
    git.run("add", "--update")
    git.run("update-index", "--add", "--replace", "-z", "--stdin", feed=copied)
    return git.line("write-tree") or ""


def _stand_ins(workspace: Workspace, packed: _Packed) -> dict[str, str]:
    """The refs that let `git log -p` and `blame` pass the files that the history lacks."""
    lacking: Collection[str] = packed.lacking
    if lacking:
        lacking = {*lacking} - _present(own_git(workspace.copy / ".git"), lacking)
    return {f"refs/replace/{blob}": packed.stand_in for blob in lacking}


def _write_refs(git_dir: Path, refs: dict[str, str], head: str, branch: str) -> None:
    on_branch = branch.startswith("refs/heads/")
    refs = refs | ({branch: head} if on_branch else {})
    lines = "".join(f"{commit} {name}\n" for name, commit in sorted(refs.items()))
    (git_dir / "packed-refs").write_bytes(os.fsencode(lines))
    (git_dir / "HEAD").write_bytes(os.fsencode(f"ref: {branch}\n" if on_branch else f"{head}\n"))
    shutil.rmtree(git_dir / "refs/heads")
    (git_dir / "refs/heads").mkdir()


def _write_shallow(git_dir: Path, cuts: str) -> None:
    (git_dir / "shallow").unlink(missing_ok=True)
    if cuts:
        (git_dir / "shallow").write_bytes(cuts.encode())
