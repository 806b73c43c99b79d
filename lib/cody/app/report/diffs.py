"""A run's stored diff as files, hunks and numbered lines, for the pages."""

from __future__ import annotations

import fnmatch
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from cody.base.core.secrets import mask
from cody.base.core.text import printable
from cody.base.store.records import ChangedFile, Run

FILE_LINES = 20_000  # of one file; `cody diff` has the rest
LINE_LENGTH = 2_000  # characters
_GENERATED_NAMES = (
    "*.lock",
    "*.lockb",
    "*-lock.json",
    "*-lock.yaml",
    "*.lock.json",
    "*.lockfile",
    "go.sum",
    "npm-shrinkwrap.json",
    "pylock*.toml",
    "*.min.js",
    "*.min.css",
    "*.js.map",
    "*.css.map",
    "*.snap",
    "*_pb2.py",
    "*_pb2_grpc.py",
    "*.pb.go",
    "*.generated.*",
    "*.g.dart",
)
_GENERATED_FOLDERS = {"dist", "vendor", "node_modules", "generated", "__generated__"}
_GENERATED_MARK = re.compile(rb"@generated|[Gg]enerated .{0,100}DO NOT EDIT")
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")
_MODE = re.compile(rb"(?:new|new file) mode (?!100644)(\d+)|new mode (100644)")
_KINDS: dict[str, LineKind] = {"+": "added", "-": "removed", " ": "same"}

LineKind = Literal["same", "added", "removed"]


class Line(NamedTuple):
    kind: LineKind
    old: int | None  # its number before the patch
    new: int | None
    text: str
    is_unended: bool = False  # the file ends here, without a line break


class Hunk(NamedTuple):
    header: str
    lines: list[Line]


@dataclass(frozen=True)
class FileDiff:
    number: int  # its place in the patch, from 0
    file: ChangedFile
    is_generated: bool
    mode: str | None  # git's, if the patch sets one that is worth a word
    hunks: list[Hunk] | None  # None if it was not read
    is_cut: bool


def file_diffs(run: Run, most_lines: int) -> list[FileDiff]:
    """Every file of the patch. Those that are generated, or past `most_lines`, are not read."""
    diffs = []
    for number, file, lines in _files(run):
        is_read = not _is_generated(file, lines) and len(lines) <= most_lines
        most_lines -= len(lines) * is_read
        diffs.append(_file_diff(number, file, lines, is_read))
    return diffs


def file_diff(run: Run, number: int) -> FileDiff | None:
    """One file of the patch, read whatever it is."""
    return next((_file_diff(*it, is_read=True) for it in _files(run) if it[0] == number), None)


def _files(run: Run) -> Iterator[tuple[int, ChangedFile, list[bytes]]]:
    """git lists a patch's files in the order in which it writes their diffs."""
    if not run.patch or not run.has_patch:
        return
    with open(run.patch, "rb") as patch:
        sections = itertools.groupby(_with_headers(patch), key=lambda it: it[0])
        for number, (file, (_, section)) in enumerate(zip(run.files, sections, strict=False)):
            yield number, file, [line for _, line in itertools.islice(section, FILE_LINES + 1)]


def _with_headers(lines: Iterable[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """Each line with its file's header. A file that becomes a link has the same header twice."""
    header = b""
    for line in lines:
        header = line if line.startswith(b"diff --git ") else header
        yield header, line


def _is_generated(file: ChangedFile, lines: list[bytes]) -> bool:
    *folders, name = file.path.lower().split("/")
    return (
        any(fnmatch.fnmatchcase(name, pattern) for pattern in _GENERATED_NAMES)
        or not _GENERATED_FOLDERS.isdisjoint(folders)
        or bool(_GENERATED_MARK.search(b"".join(line[:300] for line in lines[:12])))
    )


def _file_diff(number: int, file: ChangedFile, lines: list[bytes], is_read: bool) -> FileDiff:
    mode = next((it[it.lastindex or 0].decode() for it in map(_MODE.match, lines) if it), None)
    hunks = [*_hunks(b"".join(lines[:FILE_LINES]).decode(errors="replace"))] if is_read else None
    return FileDiff(number, file, _is_generated(file, lines), mode, hunks, len(lines) > FILE_LINES)


def _hunks(text: str) -> Iterator[Hunk]:
    for part in re.split(r"^(?=@@ |diff --git )", text, flags=re.MULTILINE):
        if start := _HUNK.match(part):
            header, *rows = part.removesuffix("\n").split("\n")
            numbers = itertools.count(int(start[1])), itertools.count(int(start[2]))
            yield Hunk(printable(mask(header.rstrip())), _lines(rows, *numbers))


def _lines(rows: list[str], old: Iterator[int], new: Iterator[int]) -> list[Line]:
    lines: list[Line] = []
    for row, text in zip(rows, _shown(rows), strict=True):
        if kind := _KINDS.get(row[:1]):
            before = None if kind == "added" else next(old)
            lines.append(Line(kind, before, None if kind == "removed" else next(new), text))
        elif lines:
            lines[-1] = lines[-1]._replace(is_unended=True)
    return lines


def _shown(rows: list[str]) -> Iterator[str]:
    """The rows' texts, masked and bounded. A carriage return is shown where only some have one."""
    texts = mask("\n".join(row[1:] for row in rows), keep_lines=True).split("\n")
    is_mixed = len({row.endswith("\r") for row in rows if row[:1] in _KINDS}) > 1
    for text in texts:
        text = text.removesuffix("\r") + "␍" * (is_mixed and text.endswith("\r"))
        yield printable(text if len(text) <= LINE_LENGTH else text[:LINE_LENGTH] + "…")
