"""A patch as a person reads it: since they last did, and as text whatever a file's encoding."""

from __future__ import annotations

import contextlib
import dataclasses
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from cody.base.core.files import MB, replace, write_atomically
from cody.base.core.text import as_text
from cody.workspace.copy.stack import FileMerger, differing_sides
from cody.workspace.git.changes import is_binary, is_text
from cody.workspace.git.entries import Entry
from cody.workspace.git.objects import Blobs
from cody.workspace.patch.frozen import DIFF, MANIFEST, Patch, describe, read_manifest

LARGEST_CONVERTED = 10 * MB
_LAST_READ, _READ_BEFORE = "read.json", "read-before.json"


def note_read(folder: Path) -> None:
    """Remember that the user has had the run's present patch before them."""
    last = folder / _LAST_READ
    if last.exists():
        if read_manifest(last).hash == read_manifest(folder / MANIFEST).hash:
            return
        replace(last, folder / _READ_BEFORE)
    write_atomically(last, (folder / MANIFEST).read_bytes())


def last_read(folder: Path, patch_hash: str | None) -> Patch | None:
    """The latest form of the patch that the user has read, other than this one."""
    kept = (folder / name for name in (_LAST_READ, _READ_BEFORE))
    patches = (read_manifest(file) for file in kept if file.exists())
    return next((patch for patch in patches if patch.hash != patch_hash), None)


def sides_between(
    root: Path, blobs: Blobs, earlier: Patch, later: Patch
) -> tuple[dict[str, Entry], dict[str, Entry]]:
    """The files in which two forms of a patch differ, less what a rebase has brought in."""
    merger, old, new = FileMerger(root, blobs), dict(later.before), dict(later.after)
    touched = {*later.paths}
    for path in earlier.paths:
        start, entry = earlier.before.get(path), earlier.after.get(path)
        if path not in touched:  # the later form has dropped this change
            new |= {path: start} if start else {}
        else:
            entry, is_clean = merger.merge(path, start, later.before.get(path), entry)
            entry = entry if is_clean else later.before.get(path)
        old.pop(path, None)
        old |= {path: entry} if entry else {}
    return differing_sides(old, new)


@contextlib.contextmanager
def readable(root: Path, folder: Path, since: Patch | None = None) -> Iterator[Patch]:
    """The run's patch, or its difference from an earlier form. Its diff lasts for the block."""
    patch, blobs = read_manifest(folder / MANIFEST), Blobs(folder)
    if not since and _is_plain(patch):
        yield patch
        return
    sides = sides_between(root, blobs, since, patch) if since else (patch.before, patch.after)
    with tempfile.TemporaryDirectory(prefix="cody-") as scratch:
        before, after = (_in_utf8(side, blobs, Path(scratch)) for side in sides)
        # A file that changes nothing but its encoding is shown as it is.
        for path in [it for it in before if before[it] == after.get(it)]:
            before[path], after[path] = sides[0][path], sides[1][path]
        diff = Path(scratch, DIFF)
        changes = describe(before, after, blobs, diff)
        yield dataclasses.replace(patch, changes=changes, diff=diff, before=before, after=after)


def _is_plain(patch: Patch) -> bool:
    """Whether git's own diff shows all of its text, in UTF-8."""
    blobs = Blobs(patch.diff.parent)
    for change in (it for it in patch.changes if it.binary):
        entry = patch.after.get(change.path) or patch.before[change.path]
        with blobs.path(entry).open("rb") as file:
            if is_text(file.read(8_000)):
                return False
    return _is_utf8(patch.diff.read_bytes())


def _is_utf8(content: bytes) -> bool:
    return content.decode(errors="replace").encode() == content


def _in_utf8(files: Mapping[str, Entry], blobs: Blobs, scratch: Path) -> dict[str, Entry]:
    converted = dict(files)
    for path, entry in files.items():
        content = blobs.path(entry).read_bytes() if entry.size <= LARGEST_CONVERTED else b""
        if is_text(content) and (is_binary(content) or not _is_utf8(content)):
            (scratch / "text").write_bytes(as_text(content).encode())
            converted[path] = blobs.keep(scratch / "text", entry.mode)
    return converted
