"""gremlins, for Go."""

from __future__ import annotations

from cody.gauntlet.bench import Bench
from cody.gauntlet.mutants.formats import REPORT, read_mutants
from cody.gauntlet.mutants.mutant import Mutant
from cody.gauntlet.scope import Scope

SUFFIXES = (".go",)


def run(bench: Bench, scope: Scope, files: list[str]) -> list[Mutant]:
    folder = bench.new_folder("gremlins")
    command = [bench.tool("gremlins"), "unleash", "--output", str(folder / REPORT)]
    return read_mutants(folder, bench.root, bench.run(command))
