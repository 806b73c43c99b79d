"""Chores for spare credit, from a project's failing tests and its gauntlet. No model takes part."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from cody.base.config.gauntlet import Gauntlet
from cody.base.config.project import Project
from cody.base.core.errors import CodyError
from cody.base.core.findings import Finding
from cody.base.core.suites import SuiteResult
from cody.base.messages import joined, msg
from cody.confine.shell import quoted_for_shell
from cody.gauntlet.context import users_context
from cody.gauntlet.focus import focus_of_line, focus_of_test
from cody.gauntlet.functions import Function, functions_in
from cody.gauntlet.report import SOURCE_LIMIT, GateResult, read_plain
from cody.gauntlet.run import run_gates

DETAILS_TOLD = 20
_ALL_TESTS = "tests:"
_ASKED = {
    "crap": "It is too complex for how little of it the tests run. Add tests, or split it.",
    "mutants": "The tests miss these changes to it. Add tests that notice each.",
    "duplicates": "It repeats other code. Keep that logic in one place.",
}


@dataclass(frozen=True)
class Chore:
    key: str  # stays the same while lines move; as a run's `focus`, it makes the checks judge it
    place: str
    gates: tuple[str, ...]  # "tests", "crap", "mutants" or "duplicates"
    task: str  # for the worker; its first line is a title
    check: str  # a command that fails now, and passes once it is done
    accept_old_failures: bool = False  # tests fail elsewhere too, which is not this chore's work


@dataclass(frozen=True)
class Suggestions:
    chores: list[Chore]
    notes: list[str]  # the gates that could not judge, and why


def suggest(project: Project) -> Suggestions:
    """Run the project's tests and whole gauntlet in the user's tree, and give one chore a place."""
    settings = project.settings.gauntlet or Gauntlet.model_validate({"crap": False})
    command = project.settings.test or settings.test
    if not command or not project.trusted:
        raise CodyError(msg("chores.needs_tests"), code="needs_tests")
    settings = settings.model_copy(update={"commands": []})
    with users_context(project.root, project.settings, settings) as context:
        report = run_gates(context, None)
    findings = [(verdict.gate, it) for verdict in report.verdicts for it in verdict.findings]
    chores = [*_failing_tests(report.result, command), *_weak_code(findings, project.root)]
    notes: list[str] = [
        joined(": ", [it.gate, it.summary]) for it in report.verdicts if _did_not_judge(it)
    ]
    return Suggestions(chores, notes)


def _did_not_judge(verdict: GateResult) -> bool:
    return verdict.status != "pass" and not verdict.findings and not verdict.run


def _failing_tests(result: SuiteResult | None, command: str) -> Iterator[Chore]:
    if result is None or result.ok:
        return
    groups = defaultdict(list)
    for name in result.failed:
        # Where failures may be hidden, only a passing command proves anything.
        groups[_ALL_TESTS if result.doubt else focus_of_test(name)].append(name)
    for key, names in (groups or {_ALL_TESTS: []}).items():
        place = key.removeprefix(_ALL_TESTS) or command
        lines = [f"Make the failing tests of {place} pass", "", *_listed(names)]
        lines.append("Mend the cause. Change a test only if it is itself wrong, and say so.")
        yield Chore(key, place, ("tests",), "\n".join(lines), command, len(groups) > 1)


def _weak_code(findings: Sequence[tuple[str, Finding]], root: Path) -> Iterator[Chore]:
    @cache
    def functions(path: str) -> list[Function]:
        return functions_in(path, read_plain(root, path, SOURCE_LIMIT))

    places: dict[str, dict[str, list[Finding]]] = defaultdict(lambda: defaultdict(list))
    for gate, finding in findings:
        # A duplicate often begins with the last lines of the function before it.
        line = (finding.line or 1) + 2 * (gate == "duplicates")
        places[focus_of_line(finding.path, functions(finding.path), line)][gate].append(finding)
    return (_chore(key, found) for key, found in places.items())


def _chore(key: str, found: dict[str, list[Finding]]) -> Chore:
    place = key.removesuffix(":")
    lines = [f"Make {place} pass the gauntlet ({', '.join(found)})", ""]
    for gate, findings in found.items():
        lines += [_ASKED[gate], *_listed([f"{it.place}  {it.message}" for it in findings])]
    lines.append("Keep the behaviour, and leave the existing tests as they are.")
    check = f"cody gauntlet --focus {quoted_for_shell(key)}"
    return Chore(key, place, tuple(found), "\n".join(lines), check)


def _listed(details: Sequence[str]) -> list[str]:
    more = [f"and {len(details) - DETAILS_TOLD} more"] if len(details) > DETAILS_TOLD else []
    return [f"- {line}" for line in (*details[:DETAILS_TOLD], *more)]
