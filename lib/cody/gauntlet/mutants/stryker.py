"""Stryker, for JavaScript and TypeScript."""

from __future__ import annotations

import glob
import json
from collections.abc import Iterator

from cody.base.core.files import write_atomically
from cody.gauntlet.context import GateContext
from cody.gauntlet.mutants.formats import REPORT, Mutant, read_mutants
from cody.gauntlet.scope import Scope
from cody.suites.reporters import with_reports
from cody.workspace.git.entries import is_plain_file

SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")
_CONFIG = "cody-stryker.mjs"
_PROJECT_CONFIGS = [
    f"{dot}stryker.{stem}.{suffix}"
    for dot in ("", ".")
    for stem in ("conf", "config")
    for suffix in ("json", "js", "mjs", "cjs")
]


def run(context: GateContext, scope: Scope, files: list[str]) -> list[Mutant]:
    """The project's own config chooses the runner. What is mutated is for cody to say."""
    folder = context.new_folder("stryker")
    tests = with_reports(context.test_command or context.settings.test or "", folder)
    defaults = {"testRunner": "command", "commandRunner": {"command": tests}}
    fixed = {
        "mutate": [pattern for path in files for pattern in _patterns(path, scope)],
        "mutator": {"excludedMutations": []},
        "reporters": ["json"],
        "jsonReporter": {"fileName": str(folder / REPORT)},
        "inPlace": True,  # the place is a copy
        "incremental": False,
    }
    merged = f"{{...{json.dumps(defaults)}, ...own, ...{json.dumps(fixed)}}}"
    config = f"{_load_own_config(context)}\nexport default {merged};\n"
    write_atomically(context.root / _CONFIG, config.encode())
    return read_mutants(
        folder, context.root, context.run([context.tool("stryker"), "run", _CONFIG])
    )


def _load_own_config(context: GateContext) -> str:
    name = next((name for name in _PROJECT_CONFIGS if is_plain_file(context.root, name)), None)
    if name is None:
        return "const own = {};"
    if name.endswith(".json"):
        return f'import fs from "node:fs"; const own = JSON.parse(fs.readFileSync("{name}"));'
    return f'import own from "./{name}";'


def _patterns(path: str, scope: Scope) -> Iterator[str]:
    literal = glob.escape(path)
    if scope.added is None or literal != path:  # Stryker takes no lines after a glob
        yield literal
        return
    lines = {*scope.added[path]}
    lines.update(n for f in scope.functions[path] for n in range(f.first, f.last + 1))
    firsts = sorted(line for line in lines if line - 1 not in lines)
    lasts = sorted(line for line in lines if line + 1 not in lines)
    yield from (f"{path}:{first}-{last}" for first, last in zip(firsts, lasts, strict=True))
