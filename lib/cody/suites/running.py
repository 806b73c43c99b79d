"""Runs a test command with its reporters, and reads what they wrote."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree.ElementTree import ParseError

from cody.base.core.files import MB
from cody.base.core.suites import SuiteResult
from cody.confine.shell import WHOLE_OUTPUT, Finished, Shell
from cody.suites.executed import Watched, unexecuted_lines
from cody.suites.reporters import Reporters, prepare_reporters
from cody.suites.reports import Case, jest_cases, junit_cases
from cody.suites.results import read_result
from cody.workspace.copy.removal import temporary_folder
from cody.workspace.git.entries import is_plain_file

REPORT_LIMIT = 200 * MB
_DAMAGED = (OSError, ParseError, ValueError, LookupError, TypeError, AttributeError, RecursionError)


@dataclass(frozen=True)
class SuiteRun:
    finished: Finished
    result: SuiteResult
    unexecuted: dict[str, list[int]]  # for each watched file that could be measured


def run_suite(
    shell: Shell, command: str, timeout: float, scratch: Path, watched: Sequence[Watched] = ()
) -> SuiteRun:
    """Run the tests. `{reports}` in the command stands for an empty folder under `scratch`."""
    with temporary_folder(scratch) as folder, temporary_folder(scratch) as own:
        reporters = prepare_reporters(shell, folder, own, watched)
        shell = replace(shell, env={**shell.env, **reporters.variables}, output_kept=WHOLE_OUTPUT)
        return read_run(command, shell.run(reporters.command(command), timeout), reporters)


def read_run(command: str, finished: Finished, reporters: Reporters) -> SuiteRun:
    own, root = reporters.own_folder, reporters.root
    # The runs that a test starts itself are named "nested", and are no part of the suite.
    written = [*own.glob("*.xml"), *own.glob("report-*.json")]
    asked = _cases((file for file in written if not file.name.startswith("nested")), root)
    result = read_result(command, finished, root, asked, _cases(reporters.new_xml(), root))
    return SuiteRun(finished, result, unexecuted_lines(own, reporters.watched))


def _cases(files: Iterable[Path], root: Path) -> list[Case]:
    """A damaged report names no test, and so shows no pass."""
    cases = []
    for file in sorted(files):
        read = jest_cases if file.suffix == ".json" else junit_cases
        with contextlib.suppress(*_DAMAGED):
            if is_plain_file(file.parent, file.name) and os.path.getsize(file) < REPORT_LIMIT:
                cases += read(file.read_text(encoding="utf-8-sig", errors="replace"), root)
    return cases
