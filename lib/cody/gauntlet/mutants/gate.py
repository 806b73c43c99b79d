"""The mutant gate: the tests notice each small fault that is put into a copy of the source."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from cody.base.config.gauntlet import Gauntlet
from cody.base.core.findings import Finding
from cody.base.messages import joined, msg
from cody.gauntlet.context import GateContext
from cody.gauntlet.mutants import gremlins, mutmut, stryker
from cody.gauntlet.mutants.formats import Mutant, read_mutants
from cody.gauntlet.report import CannotJudge, GateResult, status
from cody.gauntlet.scope import Scope
from cody.gauntlet.suite import Reports, judge_tests
from cody.suites.reporters import with_reports

_DRIVERS = {"mutmut": mutmut, "stryker": stryker, "gremlins": gremlins}
_ALIVE = {
    "survived": msg("gauntlet.survived"),
    "uncovered": msg("gauntlet.uncovered"),
    "unknown": msg("gauntlet.not_run"),
}


def can_mutate(path: str, settings: Gauntlet) -> bool:
    return not settings.mutants or path.endswith(_DRIVERS[settings.mutants].SUFFIXES)


def judge_mutants(context: GateContext, scope: Scope) -> GateResult:
    settings = context.settings
    if not (files := _files_to_mutate(scope, settings)):
        return GateResult("mutants", "pass", msg("gauntlet.nothing_to_mutate"))
    if settings.mutants:
        context.tool(settings.mutants)  # before the work of copying
    mutants = _mutate(context.on_a_copy(), scope, files)
    if mutants and not {mutant.path for mutant in mutants} & {*scope.sources}:
        raise CannotJudge(msg("gauntlet.mutants_stray"))
    judged = [mutant for mutant in mutants if scope.holds(mutant.path, mutant.line)]
    if not judged and not _may_be_none(scope, files, mutants, settings):
        raise CannotJudge(msg("gauntlet.no_mutant_made"))
    return verdict_on(judged, settings.survivors)


def verdict_on(mutants: Sequence[Mutant], allowed: int) -> GateResult:
    if not mutants:
        return GateResult("mutants", "pass", msg("gauntlet.no_mutant"))
    fates = Counter(mutant.fate for mutant in mutants)
    tried = len(mutants) - fates["void"]
    # One endless loop is a kill. Nothing but timeouts means that the tests never got to run.
    if not tried or fates["timeout"] == tried > 1:
        raise CannotJudge(msg("gauntlet.no_result", n=len(mutants)))
    alive = [m for m in sorted(mutants) if m.fate in _ALIVE]
    findings = [
        Finding(
            rule="mutants",
            message=joined(" ", [_ALIVE[m.fate], m.change]),
            path=m.path,
            line=m.line,
        )
        for m in alive
    ]
    passed = len(alive) <= allowed and not fates["unknown"]
    summary = _summary(len(alive), tried, allowed)
    return GateResult("mutants", status(passed), summary, () if passed else findings)


def _summary(alive: int, tried: int, allowed: int) -> str:
    outcome = (
        msg("gauntlet.survivors", alive=alive, tried=tried)
        if alive
        else msg("gauntlet.all_killed", tried=tried)
    )
    return msg("gauntlet.with_limit", outcome=outcome, limit=allowed) if allowed else outcome


def _files_to_mutate(scope: Scope, settings: Gauntlet) -> list[str]:
    if not any(can_mutate(path, settings) for path in scope.sources):
        raise CannotJudge(msg("gauntlet.wrong_mutator", tool=settings.mutants))
    return [path for path in scope.functions if can_mutate(path, settings) and _due(path, scope)]


def _due(path: str, scope: Scope) -> bool:
    return scope.added is None or bool(scope.functions[path] or scope.added[path])


def _mutate(copy: GateContext, scope: Scope, files: list[str]) -> list[Mutant]:
    if tool := copy.settings.mutants:
        # Each of these runs the tests on the unchanged copy first, and stops if they fail.
        mutants: list[Mutant] = _DRIVERS[tool].run(copy, scope, files)
        return mutants
    baseline = judge_tests(copy, Reports.expect(copy))
    if baseline.status != "pass":
        reason = msg("gauntlet.copy_fails", summary=baseline.summary)
        raise CannotJudge(reason, baseline.output)
    folder = copy.new_folder("mutants")
    finished = copy.run(with_reports(copy.settings.mutants_command or "", folder))
    return read_mutants(folder, copy.root, finished)


def _may_be_none(
    scope: Scope, files: list[str], elsewhere: Sequence[Mutant], settings: Gauntlet
) -> bool:
    if scope.everything:
        return False
    # mutmut passes over decorated functions, but its report shows that it read each file.
    if elsewhere or settings.mutants == "mutmut":
        return True
    return all(function.complexity == 1 for path in files for function in scope.functions[path])
