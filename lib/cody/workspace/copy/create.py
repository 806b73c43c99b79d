"""The worker's copy of the user's tree as it is now, with a git repository of its own."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cody.base.core.errors import CodyError
from cody.base.core.files import any_length, size_label
from cody.base.messages import msg
from cody.workspace.copy.record import Start, packs, record_start
from cody.workspace.copy.selection import SortedFiles, select
from cody.workspace.copy.stack import Layer, start_with
from cody.workspace.copy.tips import start_at_tip
from cody.workspace.git.calls import current_head, make_repository, own_git, tip_if_elsewhere
from cody.workspace.git.ignoring import CACHES, outer_ignore_rules
from cody.workspace.git.objects import Blobs
from cody.workspace.git.stored import explained, load, locked, save, short_name

DESCRIPTION = "workspace.json"
_FICLONE = 0x40049409


@dataclass(frozen=True)
class Workspace:
    root: Path  # the user's tree
    folder: Path  # the run's folder
    copy: Path  # the worker's tree, inside that folder
    shared: tuple[str, ...]  # ignored dependencies, linked in
    withheld: tuple[str, ...]  # secrets, kept out
    encrypted: tuple[str, ...]  # those of them that git stores encrypted
    head: str | None
    start: Start
    base: str  # the commit of the user's own files: the start, less the patches that it builds on
    ignore_rules: str  # those that come from outside the tree, as they were at the start
    place: str = ""  # the project's folder below the root
    branch: str = ""  # whose tip the start is, if that was not checked out

    @property
    def cwd(self) -> Path:
        """The project's folder in the copy, where commands run."""
        return self.copy / self.place

    def upwards(self, top: Path) -> list[Path]:
        """The project's folder and those above it, in the copy or in the user's tree."""
        return [top / folder for folder in (Path(self.place), *Path(self.place).parents)]


@dataclass(frozen=True)
class CopyOptions:
    records: Path  # the folder of cody's own repositories
    limit_mb: float
    share: Sequence[str] = ()  # patterns, as in .gitignore
    keep_out: Sequence[str | Path] = ()  # paths, absolute or from the root
    open_encrypted: Sequence[str] = ()  # patterns
    place: str = ""
    branch: str = ""  # to start from


def create_workspace(
    root: Path, folder: Path, options: CopyOptions, on: Sequence[Layer] = ()
) -> Workspace:
    """Copy the tree as it is now, plus the patches `on`."""
    with explained(msg("workspace.doing_copy")):
        return copy_files(root, folder, options, on)


def open_workspace(folder: Path) -> Workspace:
    fields = load(folder / DESCRIPTION)
    return Workspace(
        root=Path(fields["root"]),
        folder=folder,
        copy=folder / "copy",
        shared=tuple(fields["shared"]),
        withheld=tuple(fields["withheld"]),
        encrypted=tuple(fields.get("encrypted", ())),
        head=fields["head"],
        start=Start(Path(fields["record"]), fields["commit"]),
        base=fields.get("base", fields["commit"]),
        ignore_rules=fields["ignore_rules"],
        place=fields.get("place", ""),
        branch=fields.get("branch", ""),
    )


def copy_files(root: Path, folder: Path, options: CopyOptions, on: Sequence[Layer]) -> Workspace:
    """Record the tree, and write it into the copy. Its dependencies are linked later."""
    root, folder, records = root.resolve(), folder.resolve(), options.records.resolve()
    kept_out = _inside(root, options.keep_out)
    with ThreadPoolExecutor(1) as meanwhile:
        head = meanwhile.submit(current_head, root)
        rules = meanwhile.submit(outer_ignore_rules, root)
        unwanted = kept_out + _inside(root, [folder, records])
        choose = partial(
            select, root, options.limit_mb, options.share, unwanted, options.open_encrypted
        )
        selection = choose()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    require_room(folder, 3 * selection.size)
    # What is kept out is part of the name, so that no record holds it from an earlier start.
    project = short_name(root, *kept_out, *selection.encrypted)
    with locked(records, project):
        start = record_start(root, selection, records, project)
        if selection.is_outdated:  # a folder that was renamed meanwhile is under neither name
            start = record_start(root, selection := choose(), records, project)
        if tip := tip_if_elsewhere(root, options.branch):
            start = start_at_tip(root, start, tip, selection, options.open_encrypted)
        base = start.commit
        if on:
            start = start_with(root, start, on, Blobs(folder))
        own_rules = _own_rules(selection)
        fields = {
            "root": str(root),
            "inode": root.stat().st_ino,  # by which the project is recognised after a move
            "shared": selection.shared,
            "withheld": sorted(selection.withheld),
            "encrypted": selection.encrypted,
            "head": tip or head.result(),
            "place": options.place,
            "branch": options.branch if tip else "",
            "record": str(start.record),
            "commit": start.commit,
            "base": base,
            "ignore_rules": rules.result() + own_rules,
        }
        save(folder / DESCRIPTION, fields, durable=False)
        workspace = open_workspace(folder)
        workspace.copy.mkdir()
        objects = packs(start.record)
    check_out(workspace, objects)
    if os.name == "nt":
        _reach_longest(workspace.copy, selection.stamps)
    return workspace


def _reach_longest(copy: Path, names: Iterable[str]) -> None:
    """git writes long paths that cody may not reach on Windows. Learn it before spending."""
    for name in sorted(names, key=len, reverse=True):
        if os.path.lexists(any_length(copy / name)):  # a parent's patch may have removed it
            os.lstat(copy / name)
            return


def check_out(workspace: Workspace, objects: Iterable[Path]) -> None:
    """Write the start into the copy: from the record, so that the two cannot differ."""
    git_dir = workspace.copy / ".git"
    make_repository(git_dir)
    (git_dir / "refs/heads/main").write_bytes(workspace.start.commit.encode() + b"\n")
    (git_dir / "info/exclude").write_bytes(os.fsencode(workspace.ignore_rules))
    git = own_git(git_dir, "checkout.workers=0", tree=workspace.copy)
    git = git.with_variables(GIT_OBJECT_DIRECTORY=str(workspace.start.record / "objects"))
    with ThreadPoolExecutor(1) as meanwhile:
        checkout = meanwhile.submit(git.run, "read-tree", "--reset", "-u", "HEAD")
        for pack in objects:  # not hard links: the worker could write through those
            _clone(pack, git_dir / "objects/pack" / pack.name)
    checkout.result()


def _clone(source: Path, target: Path) -> None:
    """Copy a file. Btrfs, XFS, APFS and ReFS share its blocks until one of the two is written."""
    if sys.platform == "linux":
        import fcntl

        with source.open("rb") as old, target.open("wb") as new, suppress(OSError):
            fcntl.ioctl(new, _FICLONE, old.fileno())
            return
    elif sys.platform == "darwin":
        import ctypes

        if ctypes.CDLL(None).clonefile(os.fsencode(source), os.fsencode(target), 0) == 0:
            return
    shutil.copy2(source, target)  # which clones on Windows, from Python 3.12


def _inside(root: Path, paths: Iterable[str | Path]) -> list[str]:
    """A link is kept out together with the file that it leads to."""
    named = [root / path for path in paths]
    places = {place for p in named for place in (p.parent.resolve() / p.name, p.resolve())}
    return sorted(place.relative_to(root).as_posix() for place in places if root in place.parents)


def _own_rules(selection: SortedFiles) -> str:
    rules = [*CACHES, *map(literal_rule, selection.shared)]
    if ".tox" in selection.shared and not any(p.startswith("build/") for p in selection.stamps):
        rules.append("/build/lib*/")  # cody has tox build a wheel, which setuptools does there
    return "\n".join([*rules, ""])


def literal_rule(path: str) -> str:
    return "/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path)


def require_room(folder: Path, needed: int) -> None:
    free = shutil.disk_usage(folder).free
    if needed > free:
        sizes = {"needed": size_label(needed), "free": size_label(free)}
        raise CodyError(msg("workspace.no_room", folder=folder.parent, **sizes), code="no_room")
