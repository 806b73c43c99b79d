"""Settings that work for a project as it is, and the tools that they still need."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from cody.config.gauntlet import Gauntlet
from cody.core.files import MB, read_text
from cody.gauntlet.layout import is_source
from cody.gauntlet.mutants import gremlins, mutmut, stryker
from cody.gauntlet.suite import adds_cov
from cody.gauntlet.tools import INSTALL, VENV_PROGRAMS, find_tool, how_to_get
from cody.process.environment import without_secrets
from cody.process.shell import Shell
from cody.workspace.listing import project_files

_SIDE_LINES = re.compile(
    r"\.|(docs?|examples?|scripts?|benchmarks?|build|dist|coverage|migrations)/"
    r"|(setup|noxfile|manage)\.py$|[^/]*\.conf(ig)?\.\w+$"
)
_PYTHON = re.compile(r"(\S*python[\d.]*(?:\.exe)?) -m pytest")


class Proposal(NamedTuple):
    toml: str
    notes: list[str]


class Language(NamedTuple):
    test: str
    gates: dict[str, Any]
    notes: tuple[str, ...] = ()


def proposed_settings(root: Path) -> Proposal:
    """For the language that most of the source is in."""
    plain = Gauntlet()
    code = [path for path in project_files(root) if is_source(path, plain)]
    languages = {mutmut.SUFFIXES: _python, stryker.SUFFIXES: _javascript, gremlins.SUFFIXES: _go}
    if not (suffixes := _commonest(languages, code)):
        note = "No Python, JavaScript or Go source was found. See `cody docs gauntlet` for others."
        return Proposal("", [note])
    language = languages[suffixes](root)
    places = _places([path for path in code if path.endswith(suffixes)])
    gates = {**places, "crap": 8, **language.gates, "duplicates": True, "stop_hook": False}
    missing = missing_tools(Gauntlet(**gates), root, language.test)
    toml = tomlkit.dumps({"test": language.test, "gauntlet": gates})
    return Proposal(toml, [*language.notes, *missing])


def missing_tools(settings: Gauntlet, root: Path, test_command: str | None = None) -> list[str]:
    """One line for each, with the way to get it. Nothing of the project's is run."""
    test = settings.test or test_command or ""
    missing = [name for name in _programs(settings, test_command) if not _is_there(name, root)]
    if python := _PYTHON.match(test):
        wanted = ["pytest", *(["pytest-cov"] if settings.crap and adds_cov(test) else [])]
        missing += _missing_packages(python[1], wanted, root)
    return [how_to_get(name) for name in dict.fromkeys(missing)]


def _commonest(kinds: Iterable[tuple[str, ...]], code: list[str]) -> tuple[str, ...]:
    main = [path for path in code if not _SIDE_LINES.match(path)]
    sizes = Counter(suffixes for suffixes in kinds for path in main if path.endswith(suffixes))
    return max(sizes, key=sizes.__getitem__, default=())


def _places(paths: list[str]) -> dict[str, list[str]]:
    """Never a list of files, which the next new file would not be in."""
    main = [path for path in paths if not _SIDE_LINES.match(path)]
    tops = _tops(main)
    if "src/**" in tops:
        return {"source": ["src"]}
    if len(tops) <= 6 and all("/" in path for path in main):
        return {"source": [top.removesuffix("/**") for top in tops]}
    source = sorted({f"*{Path(path).suffix}" for path in main})
    exclude = _tops(filter(_SIDE_LINES.match, paths))
    return {"source": source, "exclude": exclude} if exclude else {"source": source}


def _tops(paths: Iterable[str]) -> list[str]:
    return sorted({re.sub("/.*", "/**", path) for path in paths})


def _python(root: Path) -> Language:
    python = "python" if find_tool("python", root) else "python3"
    if (root / VENV_PROGRAMS).is_dir():
        python = str(VENV_PROGRAMS / "python")
    return Language(f"{python} -m pytest -q", {"mutants": "mutmut"})


def _javascript(root: Path) -> Language:
    manifest = root / "package.json"
    package = read_text(manifest, MB) if manifest.is_file() else ""
    script = re.search(r'"test"\s*:\s*"(?!echo)(.*)', package)
    test = "npm test" if script else "node --test"
    runner = script[1] if script else ""
    notes: tuple[str, ...] = ()
    if "vitest" in runner:
        options = "--coverage.reporter=lcovonly --coverage.reportsDirectory={reports}"
        test, covered = "npm test -- --run", f"npm test -- --run --coverage {options}"
        if "@vitest/coverage-" not in package:
            notes = ("Vitest's coverage is missing: npm install --save-dev @vitest/coverage-v8",)
    elif "jest" in runner:
        options = "--coverageReporters=lcovonly --coverageDirectory={reports}"
        covered = f"npm test -- --coverage {options}"
    else:
        covered = f"c8 --reporter=lcovonly --reports-dir={{reports}} {test}"
    return Language(test, {"test": covered, "mutants": "stryker"}, notes)


def _go(root: Path) -> Language:
    if find_tool("gremlins", root):
        return Language("go test ./...", {"mutants": "gremlins"})
    note = (
        "The mutant gate is off, because gremlins is not installed. To turn it on, run "
        f'`{INSTALL["gremlins"]}` and set gauntlet.mutants = "gremlins".'
    )
    return Language("go test ./...", {}, (note,))


def _programs(settings: Gauntlet, test_command: str | None) -> list[str]:
    names = [_program(line) for line in (test_command or "", *settings.command_lines())]
    names += [settings.mutants or "", "jscpd" if settings.duplicates else ""]
    return [name for name in names if name]


def _program(line: str) -> str:
    """The program that a shell line starts, where that can be told."""
    found = re.match(r"""(?:\w+=\S*\s+)*(?:"([^"$%]+)"|'([^']+)'|([\w./\\:-]+)(?:\s|$))""", line)
    name = next(filter(None, found.groups())) if found else ""
    return "" if name in ("cd", "export", "set", "source", ".", "if", "for", "exit") else name


def _is_there(name: str, root: Path) -> bool:
    return bool(find_tool(str(root / name) if os.path.dirname(name) else name, root))


def _missing_packages(python: str, packages: list[str], root: Path) -> list[str]:
    """An interpreter inside the project is the project's code, so it is looked at, not run."""
    program = find_tool(str(root / python) if os.path.dirname(python) else python, root)
    if not program:
        return []
    if Path(program).is_relative_to(root):
        home = Path(program).parent.parent
        sites = [*home.glob("lib/*/site-packages"), home / "Lib" / "site-packages"]
        return [p for p in packages if not any((s / p.replace("-", "_")).is_dir() for s in sites)]
    shell = Shell(Path(program).parent, without_secrets())
    probe = "import importlib.util as u, sys; sys.exit(not u.find_spec(sys.argv[1]))"
    return [
        p for p in packages if not shell.run([program, "-c", probe, p.replace("-", "_")], 20).ok
    ]
