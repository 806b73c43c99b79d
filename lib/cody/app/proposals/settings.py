"""Settings that work for a project as it is. What lacks a tool is written as a comment."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import tomlkit

from cody.app.proposals import Toolchain, text_of
from cody.app.proposals.compiled import go_toolchain, java_toolchain, rust_toolchain
from cody.app.proposals.node import node_toolchain
from cody.app.proposals.python import missing_packages, python_toolchain
from cody.app.proposals.workspaces import neighbours, proposed_suites
from cody.base.config.gauntlet import Gauntlet
from cody.base.messages import msg
from cody.gauntlet.functions import is_source
from cody.gauntlet.mutants import gremlins, mutmut, stryker
from cody.gauntlet.suite import adds_cov
from cody.gauntlet.tools import INSTALL, find_tool, how_to_get
from cody.workspace.git.listing import copied_root, project_files

_SHARED = (
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
    "package.json",
    "Cargo.toml",
    ".pre-commit-config.yaml",
)
# Each command, with the files of its own, and what shows its use in a file that tools share.
_CHECKS = {
    "ruff check --no-fix .": ("ruff.toml .ruff.toml", r"^\[tool\.ruff\b"),
    "ruff format --check .": ("", r"^\[tool\.ruff\.format\]|ruff[ -]format"),
    "black --check .": ("", r"^\[tool\.black\]|id: black"),
    "flake8": (".flake8", r"^\[flake8\]"),
    "mypy": ("mypy.ini .mypy.ini", r"^\[(tool\.)?mypy\]"),
    "eslint .": ("eslint.config.* .eslintrc*", r'"eslintConfig"'),
    "prettier --check .": (".prettierrc* prettier.config.*", r'"prettier": *\{'),
    "biome check .": ("biome.json biome.jsonc", ""),
    "tsc --noEmit": ("tsconfig.json", ""),
    "go vet ./...": ("go.mod", ""),
    "cargo clippy --all-targets -- -D warnings": (
        "clippy.toml .clippy.toml",
        r"^\[(workspace\.)?lints\.clippy",
    ),
    "cargo fmt --check": ("rustfmt.toml .rustfmt.toml", ""),
    "golangci-lint run": (".golangci.*", ""),
}
_SIDE_LINES = re.compile(
    r"\.|(docs?|examples?|scripts?|benchmarks?|build|dist|coverage|migrations)/"
    r"|(setup|noxfile|manage)\.py$|[^/]*\.conf(ig)?\.\w+$"
)
_PYTHON = re.compile(r"(\S*python[\d.]*(?:\.exe)?) -m pytest")


class Proposal(NamedTuple):
    toml: str
    notes: list[str]


def proposed_settings(root: Path) -> Proposal:
    """For the language that most of the source is in."""
    files, plain = project_files(root), Gauntlet()
    code = [path for path in files if is_source(path, plain)]
    languages = {
        mutmut.SUFFIXES: python_toolchain,
        stryker.SUFFIXES: node_toolchain,
        gremlins.SUFFIXES: go_toolchain,
        (".rs",): rust_toolchain,
        (".java", ".kt"): java_toolchain,
    }
    if not (suffixes := _commonest(languages, code)):
        return Proposal("", [msg("init.no_source")])
    toolchain = languages[suffixes](root, files)
    read = neighbours(root, files, copied_root(root))
    settings: dict[str, object] = {
        "setup": toolchain.setup,
        "test": toolchain.test,
        "checks": proposed_checks(root),
        "sandbox": {"read": read} if read else None,
        "suites": proposed_suites(root, files, toolchain.test),
    }
    if settings["suites"]:  # the gauntlet would run all of them for every patch
        toolchain = replace(toolchain, is_counted=False)
    gates = _gauntlet(root, toolchain, [path for path in code if path.endswith(suffixes)])
    notes: list[str] = [*map(how_to_get, toolchain.missing)]
    if toolchain.setup:
        notes.append(msg("init.setup", command=toolchain.setup))
    text = tomlkit.dumps({name: value for name, value in settings.items() if value})
    return Proposal(f"{text}\n{gates.toml}", [*notes, *gates.notes])


def _gauntlet(root: Path, toolchain: Toolchain, code: list[str]) -> Proposal:
    if not toolchain.mutator:
        return Proposal("", [])
    gates, off = _gates(root, toolchain, code)
    if toolchain.is_counted:
        return Proposal(gates, [msg("init.gates_off", gates=", ".join(off))])
    return Proposal(re.sub(r"(?m)^(?=[^#\n])", "# ", gates), [msg("init.gauntlet_off")])


def _gates(root: Path, toolchain: Toolchain, code: list[str]) -> tuple[str, list[str]]:
    """The text of the [gauntlet] table, and the gates that it leaves off."""
    covered = {"test": toolchain.covered_test} if toolchain.covered_test else {}
    lines, off = [tomlkit.dumps({"gauntlet": {**_places(code), **covered}}).strip()], ["mutants"]
    if toolchain.coverage_needs:
        lines.append(f"crap = false  # set it to 8 after this: {toolchain.coverage_needs}")
        off.append("crap")
    else:
        lines.append("crap = 8")
    lines.append("crap_no_worse = true  # a function that was above the limit may stay as it was")
    if find_tool("jscpd", root):
        lines.append("duplicates = true")
    else:
        lines.append(f"# duplicates = true  # needs: {INSTALL['jscpd']}")
        off.append("duplicates")
    lines.append(f'# mutants = "{toolchain.mutator}"  # slow; needs: {INSTALL[toolchain.mutator]}')
    return "\n".join([*lines, "stop_hook = false", ""]), sorted(off)


def missing_tools(settings: Gauntlet, root: Path, test_command: str | None = None) -> list[str]:
    """One line for each, with the way to get it. Nothing of the project's is run."""
    test = settings.test or test_command or ""
    missing = [name for name in _programs(settings, test_command) if not _is_there(name, root)]
    if python := _PYTHON.match(test):
        wanted = ["pytest", *(["pytest-cov"] if settings.crap and adds_cov(test) else [])]
        missing += missing_packages(python[1], wanted, root)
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


def proposed_checks(root: Path) -> list[str]:
    shared = "\n".join(text_of(root / name) for name in _SHARED)
    checks = []
    for command, (files, sign) in _CHECKS.items():
        own = [path for pattern in files.split() for path in root.glob(pattern)]
        if (own or (sign and re.search(sign, shared, re.M))) and find_tool(
            command.split()[0], root
        ):
            settings = "\n".join([shared, *map(text_of, own)])
            needs_a_place = command == "mypy" and not re.search(
                r"(?m)^(files|packages) *=", settings
            )
            place = "src" if (root / "src").is_dir() else "."
            checks.append(f"{command} {place}" if needs_a_place else command)
    return checks
