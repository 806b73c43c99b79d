"""A run's patch as files, hunks and numbered lines, for the pages."""

from __future__ import annotations

import fnmatch
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from cody.base.core.secrets import mask
from cody.base.core.text import printable
from cody.base.store.records import Run
from cody.suites.layout import is_test_file
from cody.workspace.git.objects import Blobs
from cody.workspace.patch.frozen import Change, Patch
from cody.workspace.patch.reading import last_read, readable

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
    """Lines that are shown together."""

    lines: list[Line]
    hidden: range  # the new numbers of the unchanged lines just above, which are not shown
    heading: str = ""  # git's guess at the function that it is in


@dataclass(frozen=True)
class FileDiff:
    number: int  # its place in the patch, from 0
    file: Change
    version: str  # the same for the same change
    is_generated: bool
    mode: str | None  # git's, if the patch sets one that is worth a word
    hunks: list[Hunk] | None  # None if it was not read; the last may have hidden lines only
    is_cut: bool
    unexecuted: frozenset[int]
    findings: dict[int, list[str]]  # the reviewer's, by new line

    @property
    def urgency(self) -> tuple[bool, bool, bool, bool]:
        """Sorts source before tests, and what needs a person's eyes before the rest."""
        is_test = is_test_file(self.file.path)
        return self.is_generated, is_test, not self.findings, not self.unexecuted


def file_diffs(run: Run, most_lines: int, *, since_read: bool = False) -> list[FileDiff]:
    """Every file, in the order to read them. Generated ones, and those past `most_lines`, are
    not read."""
    diffs = []
    for number, patch, lines in _sections(run, since_read):
        is_read = not _is_generated(patch.changes[number], lines) and len(lines) <= most_lines
        if is_read:
            most_lines -= len(lines)
        diffs.append(_file_diff(run, patch, number, lines, () if is_read else None))
    return sorted(diffs, key=lambda diff: diff.urgency)


def file_diff(
    run: Run, number: int, more: Sequence[range] = (), *, since_read: bool = False
) -> FileDiff | None:
    """One file, read whatever it is, with `more` of its unchanged lines."""
    for at, patch, lines in _sections(run, since_read):
        if at == number:
            return _file_diff(run, patch, number, lines, more)
    return None


def _sections(run: Run, since_read: bool) -> Iterator[tuple[int, Patch, list[bytes]]]:
    """git lists a patch's files in the order in which it writes their diffs."""
    if not run.patch or not run.has_patch or not run.files:
        return
    folder = Path(run.patch).parent
    since = last_read(folder, run.patch_hash) if since_read else None
    with readable(Path(run.root), folder, since) as patch, patch.diff.open("rb") as diff:
        sections = itertools.groupby(_with_headers(diff), key=lambda it: it[0])
        for number, (_, section) in enumerate(itertools.islice(sections, len(patch.changes))):
            yield number, patch, [line for _, line in itertools.islice(section, FILE_LINES + 1)]


def _with_headers(lines: Iterable[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """Each line with its file's header. A file that becomes a link has the same header twice."""
    header = b""
    for line in lines:
        header = line if line.startswith(b"diff --git ") else header
        yield header, line


def _is_generated(file: Change, lines: list[bytes]) -> bool:
    *folders, name = file.path.lower().split("/")
    return (
        any(fnmatch.fnmatchcase(name, pattern) for pattern in _GENERATED_NAMES)
        or not _GENERATED_FOLDERS.isdisjoint(folders)
        or bool(_GENERATED_MARK.search(b"".join(line[:300] for line in lines[:12])))
    )


def _file_diff(
    run: Run, patch: Patch, number: int, lines: list[bytes], more: Sequence[range] | None
) -> FileDiff:
    """With `more` as None, the lines are not read."""
    file, is_cut, hunks = patch.changes[number], len(lines) > FILE_LINES, None
    after, findings = patch.after.get(file.path), _findings(run, file.path)
    if more is not None:
        hunks = [*_hunks(b"".join(lines[:FILE_LINES]).decode(errors="replace"))]
        if hunks and after and _has_unchanged_lines(patch, file) and not is_cut:
            whole = Blobs(Path(run.patch or "").parent).path(after).read_bytes()
            hunks = _widened(hunks, whole, [*more, *(range(it - 2, it + 3) for it in findings)])
    return FileDiff(
        number=number,
        file=file,
        version=after.blob if after else "deleted",
        is_generated=_is_generated(file, lines),
        mode=_mode_in(lines),
        hunks=hunks,
        is_cut=is_cut,
        unexecuted=frozenset((run.unexecuted or {}).get(file.path, ())),
        findings=findings,
    )


def _mode_in(lines: list[bytes]) -> str | None:
    return next((it[it.lastindex or 0].decode() for it in map(_MODE.match, lines) if it), None)


def _has_unchanged_lines(patch: Patch, file: Change) -> bool:
    """Whether it is there before and after, and of the same kind: a file or a link."""
    before, after = patch.before.get(file.old_path or file.path), patch.after.get(file.path)
    return bool(before and after and before.mode[:2] == after.mode[:2])


def _findings(run: Run, path: str) -> dict[int, list[str]]:
    """Those of an earlier patch are left out, since its lines have moved."""
    review, found = run.standing_review, dict[int, list[str]]()
    for finding in review.findings if review and review.patch_hash == run.patch_hash else ():
        if finding.line and finding.path.removeprefix("./") == path:
            found.setdefault(finding.line, []).append(finding.message)
    return found


def _hunks(text: str) -> Iterator[Hunk]:
    for part in re.split(r"^(?=@@ |diff --git )", text, flags=re.MULTILINE):
        if start := _HUNK.match(part):
            header, *rows = part.removesuffix("\n").split("\n")
            numbers = itertools.count(int(start[1])), itertools.count(int(start[2]))
            heading = printable(mask(header[start.end() :].strip()))
            yield Hunk(_lines(rows, *numbers), range(0), heading)


def _lines(rows: list[str], old: Iterator[int], new: Iterator[int]) -> list[Line]:
    lines: list[Line] = []
    is_mixed = len({row.endswith("\r") for row in rows if row[:1] in _KINDS}) > 1
    for row, text in zip(rows, _shown([row[1:] for row in rows], is_mixed), strict=True):
        if kind := _KINDS.get(row[:1]):
            before = None if kind == "added" else next(old)
            lines.append(Line(kind, before, None if kind == "removed" else next(new), text))
        elif lines:
            lines[-1] = lines[-1]._replace(is_unended=True)
    return lines


def _shown(texts: list[str], marks_returns: bool = False) -> Iterator[str]:
    """Masked and bounded. A carriage return is worth a mark where only some lines have one."""
    for text in mask("\n".join(texts), keep_lines=True).split("\n"):
        text = text.removeprefix("\ufeff")
        if text.endswith("\r"):
            text = text[:-1] + ("␍" if marks_returns else "")
        yield printable(text if len(text) <= LINE_LENGTH else text[:LINE_LENGTH] + "…")


def _widened(hunks: list[Hunk], whole: bytes, more: Sequence[range]) -> list[Hunk]:
    """The hunks with those unchanged lines that are asked for, and with the gaps that remain."""
    texts = whole.decode(errors="replace").removesuffix("\n").split("\n") if whole else []
    wanted = _wanted(more, len(texts))
    texts = list(_shown(texts)) if wanted else texts
    widened, old, new = [Hunk([], range(0))], 1, 1
    for hunk in (*hunks, Hunk([], range(0))):
        until = next((line.new for line in hunk.lines if line.new), len(texts) + 1)
        for is_wanted, group in itertools.groupby(range(new, until), key=wanted.__contains__):
            numbers = list(group)
            if is_wanted:
                widened[-1].lines.extend(
                    Line("same", it + old - new, it, texts[it - 1]) for it in numbers
                )
            else:
                widened.append(Hunk([], range(numbers[0], numbers[-1] + 1), hunk.heading))
        widened[-1].lines.extend(hunk.lines)
        old += until - new + sum(line.old is not None for line in hunk.lines)
        new = until + sum(line.new is not None for line in hunk.lines)
    return widened if widened[0].lines else widened[1:]


def _wanted(more: Sequence[range], last: int) -> set[int]:
    numbers = {it for lines in more for it in range(lines.start, min(lines.stop, last + 1))}
    return set(sorted(numbers)[:FILE_LINES])
