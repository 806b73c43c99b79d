"""Reading lcov, Cobertura and Go coverage into one shape."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from cody.base.messages import msg
from cody.gauntlet.report import SOURCE_LIMIT, parsing, read_plain, relative
from cody.workspace.git.entries import is_plain_file


class Piece(NamedTuple):
    """What is measured as one: a line or, in Go, a block of statements."""

    line: int
    column: int = 0  # only blocks have one
    statements: int = 1


Coverage = dict[str, dict[Piece, bool]]  # for each source file, whether each piece ran
Row = tuple[str, Piece, bool]
_GO_BLOCK = re.compile(r"(.+):(\d+)\.(\d+),\d+\.\d+ (\d+) (\d+)")


def read_coverage(reports: Iterable[str], root: Path, sources: Collection[str]) -> Coverage:
    """Reports are merged. Files that are no source are left out."""
    coverage: Coverage = defaultdict(dict)
    with parsing(msg("gauntlet.coverage_report")):
        for text in reports:
            for path, piece, ran in _rows(text.lstrip(), root, sources):
                if path in sources:
                    coverage[path][piece] = ran or coverage[path].get(piece, False)
    return dict(coverage)


def _rows(text: str, root: Path, sources: Collection[str]) -> Iterator[Row]:
    if text.startswith("<"):
        return _cobertura(text, root, sources)
    if text.startswith("mode:"):
        return _go_profile(text, root, _go_modules(root, sources))
    return _lcov(text, root)


def _lcov(text: str, root: Path) -> Iterator[Row]:
    path = ""
    for row in text.split("\n"):
        if row.startswith("SF:"):
            path = relative(row[3:].strip(), root)
        elif row.startswith("DA:"):
            line, hits = row[3:].split(",")[:2]
            yield path, Piece(int(line)), float(hits) > 0


def _cobertura(text: str, root: Path, sources: Collection[str]) -> Iterator[Row]:
    report = ElementTree.fromstring(text)
    bases = [(base.text or "").strip() for base in report.iter("source")]
    for unit in report.iter("class"):
        name = unit.attrib["filename"]
        paths = (relative(posixpath.join(base, name), root) for base in [*bases, ""])
        path = next((path for path in paths if path in sources), "")
        for line in unit.iter("line"):
            yield path, Piece(int(line.attrib["number"])), float(line.attrib["hits"]) > 0


def _go_profile(text: str, root: Path, modules: Mapping[str, str]) -> Iterator[Row]:
    paths: dict[str, str] = {}
    for row in text.split("\n"):
        if block := _GO_BLOCK.fullmatch(row.strip()):
            name = block[1]
            line, column, statements, hits = map(int, block.groups()[1:])
            if name not in paths:
                paths[name] = relative(_in_module(name, modules), root)
            yield paths[name], Piece(line, column, statements), hits > 0


def _in_module(name: str, modules: Mapping[str, str]) -> str:
    module = max((m for m in modules if name.startswith(m + "/")), key=len, default=None)
    return modules[module] + name.removeprefix(module) if module else name


def _go_modules(root: Path, sources: Collection[str]) -> dict[str, str]:
    """The folder of each module that holds source, by the module's name."""
    folders = {parent for path in sources if path.endswith(".go") for parent in Path(path).parents}
    modules = {}
    for folder in folders:
        if is_plain_file(root, name := (folder / "go.mod").as_posix()):
            text = read_plain(root, name, SOURCE_LIMIT)
            if found := re.search(r'^module\s+"?([^\s"]+)', text, re.MULTILINE):
                modules[found[1]] = folder.as_posix()
    return modules
