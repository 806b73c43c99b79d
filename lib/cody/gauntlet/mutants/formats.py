"""A mutant, and the JSON reports of gremlins and of Stryker, whose schema many testers share."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, Literal, NamedTuple

from cody.base.core.text import one_line
from cody.base.messages import msg
from cody.confine.shell import Finished
from cody.gauntlet.report import CannotJudge, last_error, parsing, read_plain, relative
from cody.workspace.git.entries import is_plain_file

# "void": it does not compile, or a comment switches it off. "unknown": it got no verdict.
Fate = Literal["killed", "timeout", "survived", "uncovered", "void", "unknown"]
REPORT = "mutants.json"
_FATES: dict[str, Fate] = {
    "Killed": "killed",
    "Timeout": "timeout",
    "Survived": "survived",
    "NoCoverage": "uncovered",
    "CompileError": "void",
    "RuntimeError": "void",
    "Ignored": "void",
    "KILLED": "killed",
    "TIMED OUT": "timeout",
    "LIVED": "survived",
    "NOT COVERED": "uncovered",
    "NOT VIABLE": "void",
}


class Mutant(NamedTuple):
    path: str
    line: int
    fate: Fate
    change: str


def read_mutants(folder: Path, root: Path, run: Finished) -> list[Mutant]:
    if not is_plain_file(folder, REPORT):
        if "failed tests in the initial test run" in run.output:
            raise CannotJudge(msg("gauntlet.stryker_tests_fail"))
        raise CannotJudge(
            msg("gauntlet.no_report", tool=msg("gauntlet.mutation_tester")), last_error(run.output)
        )
    with parsing(msg("gauntlet.mutation_report")):
        files = json.loads(read_plain(folder, REPORT))["files"] or {}
        if isinstance(files, dict):
            return [_stryker(relative(n, root), m) for n in files for m in files[n]["mutants"]]
        return [_gremlins(relative(f["file_name"], root), m) for f in files for m in f["mutations"]]


def _stryker(path: str, mutant: dict[str, Any]) -> Mutant:
    change = f"{mutant['mutatorName']} -> {mutant.get('replacement', '?')}"
    line = int(mutant["location"]["start"]["line"])
    return Mutant(path, line, _FATES.get(mutant["status"], "unknown"), one_line(change))


def _gremlins(path: str, mutant: dict[str, Any]) -> Mutant:
    change = mutant["type"].lower().replace("_", " ")
    return Mutant(path, int(mutant["line"]), _FATES.get(mutant["status"], "unknown"), change)
