"""The test command and `setup` of a JavaScript or TypeScript project."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from cody.app.proposals import Toolchain, text_of
from cody.base.core.errors import CodyError
from cody.base.messages import msg
from cody.environment.imports import copied_packages
from cody.gauntlet.tools import INSTALL, find_tool

_INSTALLS = {
    "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
    "yarn.lock": "yarn install --frozen-lockfile",
    "bun.lock": "bun install --frozen-lockfile",
    "package-lock.json": "npm ci",
    "npm-shrinkwrap.json": "npm ci",
    "pnpm-workspace.yaml": "pnpm install",
}
_CALL = re.compile(r"(?:npm run|pnpm run|yarn run|pnpm|yarn) ([\w:.-]+)$")
_LINTER = re.compile(
    r"((npm run|pnpm run|yarn run|pnpm|yarn|npx) )?"
    r"(\S*(lint|types?|typescript|typecheck|format)(:\S*)?|prettier|standard|xo|tsd|tstyche"
    r"|tsc.* --noEmit)(\s|$)"
)
_LAUNCHER = re.compile(r"^(?:pnpm exec|pnpm|yarn|npx) ")
_COUNTED = re.compile(r"\b(jest|vitest|mocha|tape)\b|\bnode\b.* --test\b")


def node_toolchain(root: Path, files: list[str]) -> Toolchain:
    package = read_manifest(root)
    scripts = {name: str(line) for name, line in package.get("scripts", {}).items()}
    setup = None if _can_link(root, package) else _install(root, package)
    if scripts.get("test", "echo").startswith("echo") and (every := _every_package(root, package)):
        return Toolchain(every, "stryker", setup, is_counted=False)
    test, runner = _test_command(scripts)
    if "--typecheck" in runner:  # Vitest then writes into its own package, which a link forbids
        setup = _install(root, package)
    more = f"{test} --" if test.startswith("npm") else test
    declared = {*package.get("devDependencies", {}), *package.get("dependencies", {})}
    if "vitest" in runner and not re.search(r"\brun\b", runner):
        test = more = f"{more} --run"
    covered, needs = _coverage(root, runner, test, more, declared)
    return Toolchain(test, "stryker", setup, covered, needs, bool(_COUNTED.search(runner)))


def own_test_command(package: dict[str, Any]) -> str | None:
    """Of one package of a workspace."""
    scripts = {name: str(line) for name, line in package.get("scripts", {}).items()}
    return None if scripts.get("test", "echo").startswith("echo") else _test_command(scripts)[0]


def read_manifest(root: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(text_of(root / "package.json") or "{}"))
    except (ValueError, TypeError) as error:
        raise CodyError(msg("init.bad_manifest", file=root / "package.json", error=error)) from None


def _can_link(root: Path, package: dict[str, Any]) -> bool:
    if (root / "node_modules").is_dir():
        return not copied_packages(root / "node_modules")
    has_workspaces = "workspaces" in package or (root / "pnpm-workspace.yaml").is_file()
    return not (package.get("devDependencies") or package.get("dependencies") or has_workspaces)


def _install(root: Path, package: dict[str, Any]) -> str:
    manager = re.match(r"pnpm|yarn|bun|", str(package.get("packageManager", "")))
    unlocked = f"{(manager and manager[0]) or 'npm'} install"
    return next((line for name, line in _INSTALLS.items() if (root / name).is_file()), unlocked)


def _every_package(root: Path, package: dict[str, Any]) -> str | None:
    if (root / "pnpm-workspace.yaml").is_file():
        return "pnpm -r test"
    if "workspaces" in package and (root / ".yarnrc.yml").is_file():
        return "yarn workspaces foreach --all run test"
    return "npm test --workspaces --if-present" if "workspaces" in package else None


def _test_command(scripts: dict[str, str]) -> tuple[str, str]:
    """The command, and the line that it ends in. A linter beside the tests is left out."""
    if scripts.get("test", "echo").startswith("echo"):
        return "node --test", "node --test"
    steps = _steps(scripts)
    kept = [step for step in steps if not _LINTER.match(step)]
    if len(kept) != 1 or len(steps) == 1:
        return "npm test", _resolved(scripts["test"].rpartition("&&")[2].strip(), scripts)
    return _alone(kept[0], scripts)


def _steps(scripts: dict[str, str]) -> list[str]:
    line = "&&".join(scripts.get(name, "") for name in ("pretest", "test", "posttest"))
    if several := re.fullmatch(r"&&(?:run-s|npm-run-all)((?: [\w:-]+)+)&&", line):
        return [f"npm run {name}" for name in several[1].split() if name in scripts]
    return [step.strip() for step in line.split("&&") if step.strip()]


def _alone(step: str, scripts: dict[str, str]) -> tuple[str, str]:
    if (call := _CALL.match(step)) and call[1] in scripts:
        return f"npm run {call[1]}", scripts[call[1]]
    step = _LAUNCHER.sub("", step)
    return (f"npx {step}" if re.match(r"jest|vitest|mocha|tape", step) else step), step


def _resolved(step: str, scripts: dict[str, str]) -> str:
    """Options do not pass through a script that calls another, so such a runner is not known."""
    return "" if (call := _CALL.match(step)) and call[1] in scripts else step


def _coverage(
    root: Path, runner: str, test: str, more: str, declared: set[str]
) -> tuple[str | None, str | None]:
    """The test command with coverage, or else what that needs."""
    if "vitest" in runner:
        if not any(name.startswith("@vitest/coverage-") for name in declared):
            return None, "npm install --save-dev @vitest/coverage-v8"
        options = "--coverage.reporter=lcovonly --coverage.reportsDirectory={reports}"
        return f"{more} --coverage {options}", None
    if "jest" in runner:
        options = "--coverageReporters=lcovonly --coverageDirectory={reports}"
        return f"{more} --coverage {options}", None
    if re.search(r"\b(c8|nyc)\b", runner):
        return None, "have the test script write coverage/lcov.info"
    if "c8" in declared or find_tool("c8", root):
        return f"c8 --reporter=lcovonly --reports-dir={{reports}} {test}", None
    return None, f"{INSTALL['c8']}, and set gauntlet.test (see `cody docs gauntlet`)"
