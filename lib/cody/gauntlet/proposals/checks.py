"""The linters, formatters and type checkers that a project configures and has installed."""

from __future__ import annotations

import re
from pathlib import Path

from cody.gauntlet.proposals import text_of
from cody.gauntlet.tools import find_tool

_SHARED = ("pyproject.toml", "setup.cfg", "tox.ini", "package.json", ".pre-commit-config.yaml")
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
    "golangci-lint run": (".golangci.*", ""),
}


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
