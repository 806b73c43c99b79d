"""One pass through all the gates that a project has set."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from cody.base.config.gauntlet import Gauntlet
from cody.base.core.errors import CodyError
from cody.base.core.suites import SuiteResult
from cody.base.core.text import one_line
from cody.base.messages import joined, msg
from cody.confine.shell import Shell
from cody.gauntlet.context import GateContext, files_of
from cody.gauntlet.crap import Before, judge_crap, scores_before
from cody.gauntlet.duplicates import judge_duplicates
from cody.gauntlet.mutants.gate import judge_mutants
from cody.gauntlet.report import CannotJudge, GateResult, Report, last_lines
from cody.gauntlet.scope import Scope, find_scope
from cody.gauntlet.suite import Reports, judge_earlier_tests, judge_tests
from cody.suites.executed import Watched
from cody.workspace.copy.create import Workspace
from cody.workspace.copy.removal import temporary_folder
from cody.workspace.git.changes import FileChange
from cody.workspace.git.listing import project_files


def run_gauntlet(
    settings: Gauntlet,
    test_command: str | None,
    shell: Shell,
    changes: Sequence[FileChange] | None,
    *,
    scratch: Path,
    workspace: Workspace | None = None,
    baseline: SuiteResult | None = None,
    watched: Sequence[Watched] = (),
) -> Report:
    """Judge the project in `shell.cwd`: what `changes` touch or, with None, all of it.

    A worker's copy comes with its `workspace`, and a confined shell can write in `scratch`.
    With the `baseline` of the tests before the changes, the report tells old failures from new.
    """
    if shell.confinement and not workspace:
        raise TypeError("a confined copy's git is not trusted, so its workspace is needed")
    files = files_of(workspace, changes or ()) if workspace else project_files(shell.cwd)
    with temporary_folder(scratch) as folder:
        context = GateContext(
            settings, test_command, shell, folder, files, workspace, baseline, watched
        )
        return run_gates(context, changes)


def run_gates(
    context: GateContext, changes: Sequence[FileChange] | None, earlier: Path | None = None
) -> Report:
    """With `earlier`, the reports in that folder stand in for a run of the tests."""
    try:
        scope = find_scope(context, changes)
    except CannotJudge as error:
        return Report(msg("gauntlet.nothing_judged"), [GateResult("source", "fail", str(error))])
    verdicts = [*_gates_on_tests(context, scope, changes, earlier)]
    if context.settings.duplicates:
        verdicts.append(attempt("duplicates", lambda: judge_duplicates(context, scope)))
    verdicts += (_judge_command(context, command) for command in context.settings.commands)
    return Report(scope.label, verdicts, scope.notes)


def attempt(gate: str, judge: Callable[[], GateResult]) -> GateResult:
    try:
        return judge()
    except CannotJudge as error:
        return GateResult(gate, "fail", str(error), output=last_lines(error.output))
    except (CodyError, OSError) as error:
        return GateResult(gate, "fail", str(error))


def _gates_on_tests(
    context: GateContext, scope: Scope, changes: Sequence[FileChange] | None, earlier: Path | None
) -> Iterator[GateResult]:
    reports = Reports(context.root, earlier) if earlier else Reports.expect(context)
    judge_suite = judge_earlier_tests if earlier else judge_tests
    yield (tests := attempt("tests", lambda: judge_suite(context, reports)))
    gates = {}
    if context.settings.crap:
        is_relative = context.settings.crap_no_worse and changes
        before = partial(scores_before, context, changes or ()) if is_relative else None
        gates["crap"] = partial(_judge_crap, scope, reports, context.settings.crap, before)
    if context.settings.mutates:
        gates["mutants"] = partial(judge_mutants, context, scope)
    for gate, judge in gates.items():
        # Failing tests would kill every mutant, and new failures leave coverage short.
        can_judge = tests.status == "pass" or (tests.only_old_failures and gate == "crap")
        waiting = GateResult(gate, "skip", msg("gauntlet.waits"))
        yield attempt(gate, judge) if can_judge else waiting


def _judge_crap(scope: Scope, reports: Reports, limit: float, before: Before | None) -> GateResult:
    return judge_crap(scope, reports.coverage(scope.sources), limit, before)


def _judge_command(context: GateContext, command: str) -> GateResult:
    name = one_line(command, 60)
    try:
        finished = context.run(command)
    except CannotJudge as error:
        return GateResult(
            "command", "fail", joined(": ", [name, str(error)]), output=last_lines(error.output)
        )
    if finished.ok:
        return GateResult("command", "pass", name)
    summary = msg("gauntlet.exited", name=name, code=finished.exit_code)
    return GateResult("command", "fail", summary, output=last_lines(finished.output))
