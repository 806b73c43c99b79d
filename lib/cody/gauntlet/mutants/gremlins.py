"""gremlins, for Go."""

from __future__ import annotations

from cody.gauntlet.context import GateContext
from cody.gauntlet.mutants.formats import REPORT, Mutant, read_mutants
from cody.gauntlet.scope import Scope

SUFFIXES = (".go",)
_NO_MUTANT = "No results to report."  # it then writes no report
# Its time limit is a multiple of one run of the tests, which Go's cache can make very short.
# Compiling a mutant would then take too long, and that would count as a kill.
_PATIENCE = ("--timeout-coefficient", "20")


def run(context: GateContext, scope: Scope, files: list[str]) -> list[Mutant]:
    folder = context.new_folder("gremlins")
    command = [context.tool("gremlins"), "unleash", "--output", str(folder / REPORT), *_PATIENCE]
    # The variable outranks the project's own list, and its pattern matches no file.
    finished = context.run(command, GREMLINS_UNLEASH_EXCLUDE_FILES="^$")
    if finished.ok and _NO_MUTANT in finished.output:
        return []
    return read_mutants(folder, context.root, finished)
