"""The JSON reports of gremlins and of Stryker, whose schema many other testers share."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from cody.confine.shell import Finished
from cody.core.text import one_line
from cody.gauntlet.mutants.mutant import Fate, Mutant
from cody.gauntlet.reading import parsing, read_plain, relative
from cody.gauntlet.report import CannotJudge, last_error
from cody.messages import msg
from cody.workspace.entries import is_plain_file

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
