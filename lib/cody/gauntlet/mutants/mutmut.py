"""mutmut, for Python."""

from __future__ import annotations

import configparser
import io
import json
import os
import re
from collections.abc import Collection, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import tomlkit

from cody.base.core.files import write_atomically
from cody.base.core.text import one_line
from cody.base.messages import msg
from cody.gauntlet.context import GateContext
from cody.gauntlet.functions import is_test
from cody.gauntlet.mutants.formats import Fate, Mutant
from cody.gauntlet.report import SOURCE_LIMIT, CannotJudge, last_error, parsing, read_plain
from cody.gauntlet.scope import Scope
from cody.workspace.git.entries import is_plain_file

_IMPORTED = re.compile(r"^[ \t]*(?:from|import) ([\w.]+)", re.MULTILINE)
SUFFIXES = (".py",)
_FOLDER = "cody-mutants"
_NOTHING_COVERED = "could not find any test case for any mutant"
_TESTS_FAILED = re.compile("failed to collect stats|Failed to run clean test|BadTestExecution")
_NARROWING = """paths_to_mutate only_mutate do_not_mutate do_not_mutate_patterns
    disable_mutation_types mutate_only_covered_lines"""
_FATES: dict[int | None, Fate] = {  # by the exit code of the mutant's tests
    0: "survived",
    **dict.fromkeys((1, 3, 37, -9, -11), "killed"),
    **dict.fromkeys((24, -24, 36, 152, 255), "timeout"),
    **dict.fromkeys((5, 33), "uncovered"),
    34: "void",
}


def run(context: GateContext, scope: Scope, files: list[str]) -> list[Mutant]:
    program = context.tool("mutmut")
    places = move_to_src(context, files)
    with parsing(msg("gauntlet.mutmut_config")):
        _configure(context, [*places.values()])
    finished = context.run([program, "run", *_names(scope, files)])
    if not all(is_plain_file(context.root, _results(place)) for place in places.values()):
        raise CannotJudge(msg("gauntlet.no_report", tool="mutmut"), last_error(finished.output))
    unrun: Fate = "uncovered" if _NOTHING_COVERED in finished.output else "unknown"
    with parsing(msg("gauntlet.mutmut_report")):
        mutants = [
            mutant._replace(path=path)
            for path, place in places.items()
            for mutant in _read(context.root, place, unrun)
        ]
    if any(m.fate == "unknown" and scope.holds(m.path, m.line) for m in mutants):
        raise CannotJudge(_why_unfinished(finished.output), last_error(finished.output))
    return mutants


def _why_unfinished(output: str) -> str:
    if _TESTS_FAILED.search(output):
        return msg("gauntlet.mutmut_tests_fail")
    return msg("gauntlet.mutmut_unfinished")


def _names(scope: Scope, files: list[str]) -> list[str]:
    """Patterns for the mutants of the changed functions. mutmut knows only outermost ones."""
    if scope.everything:
        return []
    names = {f.name.split(".")[0] for path in files for f in scope.functions[path]}
    return [f"*[_ǁ]{name}__mutmut_*" for name in sorted(names)]


def _configure(context: GateContext, files: list[str]) -> None:
    """The project's own config says how to test. What is mutated is for cody to say."""
    # mutmut tests in a folder of its own, which needs all that the tests may read.
    root, tops = context.root, sorted({path.split("/")[0] for path in (*context.files, *files)})
    lists = {"source_paths": files, "also_copy": [t for t in tops if not os.path.islink(root / t)]}
    project = tomlkit.parse(_text(root, "pyproject.toml"))
    table: Any = project.get("tool", {}).get("mutmut")
    if table is not None:
        _override(table, lists)
        write_atomically(root / "pyproject.toml", tomlkit.dumps(project).encode())
        return
    setup = configparser.ConfigParser(interpolation=None, strict=False)
    setup.read_string(_text(root, "setup.cfg") + "\n[mutmut]\n")
    _override(setup["mutmut"], {k: "\n".join(v).replace("%", "%%") for k, v in lists.items()})
    setup.write(text := io.StringIO())
    write_atomically(root / "setup.cfg", text.getvalue().encode())


def _override(table: Any, values: dict[str, Any]) -> None:
    for key in _NARROWING.split():
        table.pop(key, None)
    table.update({**values, "mutants_dir": _FOLDER})


def _text(root: Path, name: str) -> str:
    return read_plain(root, name, SOURCE_LIMIT) if is_plain_file(root, name) else ""


def _results(path: str) -> str:
    return f"{_FOLDER}/{path}.meta"


def _read(root: Path, path: str, unrun: Fate) -> list[Mutant]:
    results = json.loads(read_plain(root, _results(path)))
    versions = _versions(root, path) if results["exit_code_by_key"] else {}
    return [
        Mutant(
            path,
            results["source_span_by_key"][name][0],
            unrun if exit_code is None else _FATES.get(exit_code, "unknown"),
            _change(versions, name.rpartition(".")[2]),
        )
        for name, exit_code in results["exit_code_by_key"].items()
    ]


def _versions(root: Path, path: str) -> dict[str, list[str]]:
    """The lines of each version of each function, with mutmut's numbering taken out."""
    text = re.sub(r"\bx(?:_|ǁ\w+?ǁ)(\w+)__mutmut_\w+", r"\1", read_plain(root, f"{_FOLDER}/{path}"))
    lines = [line.strip() for line in text.split("\n")]
    spans = json.loads(read_plain(root, f"{_FOLDER}/{path}.spans"))["spans"]
    return {name: [*filter(None, lines[first - 1 : last])] for name, (first, last) in spans.items()}


def _change(versions: dict[str, list[str]], name: str) -> str:
    original = versions[name.rpartition("_")[0] + "_orig"]
    pairs = zip_longest(original, versions[name], fillvalue="")
    old, new = next(((old, new) for old, new in pairs if old != new), ("", ""))
    return f"`{one_line(old, 70)}` -> `{one_line(new, 70)}`"


def move_to_src(copy: GateContext, files: Sequence[str]) -> dict[str, str]:
    """Rearrange the copy, and return where each of the files now is."""
    imported = _imported_by_tests(copy)
    known = {*copy.files}
    roots = {path: _import_root(path, imported, known) for path in files}
    if any(path.startswith("src/") and not root for path, root in roots.items()):
        raise CannotJudge(msg("gauntlet.imported_as_src"))
    moved = sorted({*roots.values()} - {"", "src/"}, reverse=True)  # inner folders first
    for root in moved:
        _move_contents(copy, root)
    return {
        path: "src/" + path.removeprefix(root) if root in moved else path
        for path, root in roots.items()
    }


def _imported_by_tests(copy: GateContext) -> set[str]:
    """Each dotted name, with the packages above it."""
    tests = (path for path in copy.files if path.endswith(".py") and is_test(path, copy.settings))
    return {
        name.rsplit(".", cut)[0]
        for path in tests
        if is_plain_file(copy.root, path)
        for name in _IMPORTED.findall(read_plain(copy.root, path, SOURCE_LIMIT))
        for cut in range(name.count(".") + 1)
    }


def _import_root(path: str, imported: Collection[str], files: Collection[str]) -> str:
    """The folder above the outermost package, or else the one from which tests name most of it."""
    parts = path.removesuffix(".py").split("/")
    folders = ["".join(f"{part}/" for part in parts[:depth]) for depth in range(len(parts))]
    matched = {"src/" if path.startswith("src/") else "": 0}
    for depth, above in enumerate(folders):
        names = (".".join(parts[depth:end]) for end in range(depth + 1, len(parts) + 1))
        is_package = parts[depth] != "src" and f"{above}{parts[depth]}/__init__.py" in files
        matched[above] = 2 * sum(name in imported for name in names) + is_package
        if is_package:
            break
    return max(matched, key=matched.__getitem__)


def _move_contents(copy: GateContext, root: str) -> None:
    """Tests stay where they are, for the runner's settings name their place."""
    target = copy.root / "src"
    target.mkdir(exist_ok=True)
    for name in os.listdir(copy.root / root):
        entry = copy.root / root / name
        is_code = (name.endswith(".py") and name != "__init__.py") or entry.is_dir()
        if is_code and not entry.is_symlink() and not is_test(root + name, copy.settings):
            if os.path.lexists(target / name) or target.is_symlink():
                raise CannotJudge(msg("gauntlet.two_modules", name=name))
            entry.rename(target / name)
