"""Sorts a project's files into those that are copied, shared and withheld."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from cody.base.core.errors import CodyError
from cody.base.core.files import MB, read_text, size_label
from cody.base.messages import msg
from cody.workspace.git.calls import repository_of
from cody.workspace.git.entries import mode_of, parents, status_of
from cody.workspace.git.ignoring import DEPENDENCIES, VERSION_FILES, matching_rules
from cody.workspace.git.listing import Listing

FILE_LIMIT = 500_000
UNSETTLED = 0  # the stamp of a file that is too fresh for its times to vouch for it
INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")
_SECRET = re.compile(r"(?i)\.secrets|\.env\..*|.*\.env")
_SAMPLE = re.compile(r"(?i)\b(example|sample|template|dist)\b")


@dataclass
class SortedFiles:
    stamps: dict[str, int] = field(default_factory=dict)  # of each file to copy
    size: int = 0
    shared: list[str] = field(default_factory=list)
    withheld: set[str] = field(default_factory=set)
    encrypted: list[str] = field(default_factory=list)  # the withheld files that git encrypts
    is_outdated: bool = False  # a file had vanished by the time it was recorded


def select(
    root: Path,
    limit_mb: float,
    share: Sequence[str],
    keep_out: Collection[str],
    open_encrypted: Sequence[str] = (),
) -> SortedFiles:
    selection, listing = SortedFiles(), Listing(root)
    kept_out = {name.lower() for name in keep_out}
    with ThreadPoolExecutor(1) as meanwhile:
        ignored_at_top = meanwhile.submit(listing.ignored, "")
        _take(selection, _admitted(listing.files(), kept_out, selection.withheld), root, limit_mb)
    _withhold_encrypted(selection, listing, open_encrypted)
    kept_out.update(name.lower() for name in selection.encrypted)
    ignored = _all_ignored(listing, ignored_at_top.result())
    selection.withheld.update(filter(None, (withheld_part(name, kept_out) for name in ignored)))
    selection.withheld.update(name for name in keep_out if os.path.lexists(root / name))
    instructions = _admitted(_instructions(root, ignored), kept_out, selection.withheld)
    _take(selection, instructions, root, limit_mb)
    venvs = _venvs(root, ignored, selection.stamps)
    wanted = _dependencies(listing, ignored, share, venvs) - selection.stamps.keys()
    selection.shared = sorted(name for name in wanted if not withheld_part(name, kept_out))
    return selection


def is_secret(name: str) -> bool:
    """By the name of a file or folder. `.env.example` is documentation."""
    return bool(_SECRET.fullmatch(name)) and not _SAMPLE.search(name)


def stamp_of(status: os.stat_result) -> int:
    return hash(
        (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino, status.st_mode)
    )


def _take(
    selection: SortedFiles, files: Iterator[tuple[str, os.stat_result]], root: Path, limit_mb: float
) -> None:
    limit = float("inf") if repository_of(root) else limit_mb * MB
    now = time.time_ns()
    for path, status in files:
        selection.stamps[path] = _stamp(status, now)
        selection.size += status.st_size
        if selection.size > limit or len(selection.stamps) > FILE_LIMIT:
            raise _too_large(root, limit if selection.size > limit else None)


def _withhold_encrypted(selection: SortedFiles, listing: Listing, opened: Sequence[str]) -> None:
    found = [name for name in listing.encrypted() if name in selection.stamps]
    selection.encrypted = still_closed(found, opened)
    selection.withheld.update(selection.encrypted)
    for name in selection.encrypted:
        del selection.stamps[name]


def still_closed(encrypted: Sequence[str], opened: Sequence[str]) -> list[str]:
    rules = "\n".join(pattern.replace("\\", "/").removeprefix("./") for pattern in opened)
    return sorted(set(encrypted) - matching_rules(encrypted, rules))


def _all_ignored(listing: Listing, at_top: list[str]) -> list[str]:
    nested = (name for prefix in listing.repositories[1:] for name in listing.ignored(prefix))
    ignored = {*at_top, *nested}
    # git also names a folder that merely holds nothing but ignored files, and then those files.
    return sorted(ignored - {parent for name in ignored for parent in parents(name)})


def _admitted(
    files: Iterator[tuple[str, os.stat_result]], kept_out: Collection[str], withheld: set[str]
) -> Iterator[tuple[str, os.stat_result]]:
    suspects = re.compile("|".join(map(re.escape, [".env", ".secrets", *kept_out])))
    for path, status in files:
        if suspects.search(path.lower()) and (part := withheld_part(path, kept_out)):
            withheld.add(part)
        else:
            yield path, status


def withheld_part(path: str, kept_out: Collection[str]) -> str | None:
    for part in (*parents(path), path):
        name = part.rpartition("/")[2]
        # A folder such as the Java package `app.env` holds source, not secrets.
        could_be_secret = part == path or name.startswith(".")
        if part.lower() in kept_out or (could_be_secret and is_secret(name)):
            return part
    return None


def _stamp(status: os.stat_result, now: int) -> int:
    """A second edit within one tick of the file system's clock would leave the times alone."""
    touched = max(status.st_mtime_ns, status.st_ctime_ns)
    tick = 50_000_000 if status.st_mtime_ns % 10_000_000 else 2_000_000_000
    if abs(now - touched) < tick or touched > now:
        return UNSETTLED
    return stamp_of(status)


def _instructions(root: Path, ignored: Sequence[str]) -> Iterator[tuple[str, os.stat_result]]:
    """People keep their notes for agents out of git, and still want a worker to read them."""
    for path in ignored:
        status = status_of(root / path) if path.rpartition("/")[2] in INSTRUCTIONS else None
        if status and mode_of(status):
            yield path, status


def _venvs(root: Path, ignored: Sequence[str], copied: Collection[str]) -> set[str]:
    """Under any name. Of one that ignores itself, as uv's do, git names only the contents."""
    folders = {name.removesuffix("/pyvenv.cfg") for name in ignored}
    venvs = (name for name in folders if os.path.isfile(root / name / "pyvenv.cfg"))
    return {name for name in venvs if not any(path.startswith(name + "/") for path in copied)}


def _dependencies(
    listing: Listing, ignored: Sequence[str], share: Sequence[str], venvs: set[str]
) -> set[str]:
    known = (*DEPENDENCIES, *VERSION_FILES)
    found = venvs | {name for name in ignored if name.rpartition("/")[2] in known}
    if patterns := _share_patterns(listing.root, share):
        options = [os.fsdecode(f"--exclude={line}".encode()) for line in patterns]  # as UTF-8
        named = set(listing.untracked_matches("", options))
        found |= _within(named, set(ignored)) | _within(set(ignored), named)
    return {name for name in found if found.isdisjoint(parents(name))}


def _share_patterns(root: Path, share: Sequence[str]) -> list[str]:
    patterns = [pattern.replace("\\", "/").removeprefix("./") for pattern in share]
    return [*filter(None, patterns), *included_in_worktrees(root)]


def included_in_worktrees(folder: Path) -> list[str]:
    file = folder / ".worktreeinclude"
    lines = map(str.strip, read_text(file, MB).split("\n") if os.path.isfile(file) else ())
    return [line for line in lines if line and line[0] != "#"]


def _within(names: set[str], places: set[str]) -> set[str]:
    return {name for name in names if not places.isdisjoint([name, *parents(name)])}


def _too_large(root: Path, limit: float | None) -> CodyError:
    if limit is None:
        said = msg("workspace.too_many_files", root=root, limit=FILE_LIMIT)
    else:
        said = msg("workspace.folder_too_large", root=root, limit=size_label(int(limit)))
    return CodyError(said, code="too_large")
