"""The test gate: the tests pass, at least one ran, and the reports are this run's."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from cody.base.config.gauntlet import Gauntlet
from cody.base.core.files import stamp
from cody.base.messages import msg
from cody.confine.shell import Finished, quoted_for_shell
from cody.gauntlet.context import GateContext
from cody.gauntlet.coverage import Coverage, read_coverage
from cody.gauntlet.functions import is_code, is_source, is_test
from cody.gauntlet.report import CannotJudge, GateResult, last_lines, parsing, read_plain
from cody.gauntlet.tools import how_to_get
from cody.suites.counts import Counts, counts_in_output, counts_of
from cody.suites.reporters import prepare_reporters
from cody.suites.reports import junit_cases
from cody.suites.running import read_run
from cody.workspace.git.entries import is_plain_file

JUNIT = "junit.xml"
_COVERAGE = """lcov.info coverage.lcov coverage.xml cobertura-coverage.xml cover.out
    coverage.out"""
_PYTEST = re.compile(r"(?:^|[\s/\\])pytest(?:\.exe)?(?:\s|$)")
_GO_TEST = re.compile(r"^go test\b")
_NO_TESTS = 5  # the exit code of pytest and unittest


@dataclass(frozen=True)
class Reports:
    root: Path
    folder: Path
    # Where in the project coverage may land, with the stamp from before the tests ran.
    earlier: Mapping[str, list[int] | None] = field(default_factory=dict)

    @classmethod
    def expect(cls, context: GateContext) -> Reports:
        """Note which reports exist already, before the tests run."""
        usual = [prefix + name for prefix in ("", "coverage/") for name in _COVERAGE.split()]
        places = [context.settings.coverage] if context.settings.coverage else usual
        stamps = {place: stamp(context.root / place) for place in places}
        return cls(context.root, context.new_folder("reports"), stamps)

    def counts(self) -> Counts | None:
        if not is_plain_file(self.folder, JUNIT):
            return None
        with parsing(JUNIT):
            return counts_of(junit_cases(read_plain(self.folder, JUNIT), self.root))

    def coverage(self, sources: Iterable[str]) -> Coverage:
        return read_coverage(self._coverage_texts(), self.root, {*sources})

    def refuse_if_older_than_code(self, context: GateContext) -> None:
        """For reports that were handed in, which cody did not see being written."""
        code = [
            path
            for path in filter(is_code, context.files)
            if is_source(path, context.settings) or is_test(path, context.settings)
        ]
        edited = max(code, key=lambda path: os.lstat(self.root / path).st_mtime_ns)
        for name in (JUNIT, *_COVERAGE.split()):
            written = stamp(self.folder / name)
            if written and written[0] < os.lstat(self.root / edited).st_mtime_ns:
                raise CannotJudge(msg("gauntlet.older_than_code", name=name, edited=edited))

    def _coverage_texts(self) -> list[str]:
        files = [(self.folder, name) for name in _COVERAGE.split()]
        files += [(self.root, p) for p, old in self.earlier.items() if stamp(self.root / p) != old]
        if found := [read_plain(*file) for file in files if is_plain_file(*file)]:
            return found
        if stale := next((place for place, old in self.earlier.items() if old), None):
            raise CannotJudge(msg("gauntlet.stale", name=stale))
        raise CannotJudge(msg("gauntlet.no_coverage"))


def judge_tests(context: GateContext, reports: Reports) -> GateResult:
    command = context.settings.test or context.test_command
    if not command:
        raise CannotJudge(msg("gauntlet.no_command"))
    # coverage.py's own data file stays out of the project, where cody asked for the coverage.
    data = {"COVERAGE_FILE": str(reports.folder / "data")} if adds_cov(command) else {}
    own = context.new_folder("hooks")
    reporters = prepare_reporters(context.shell, reports.folder, own, context.watched)
    line = reporters.command(instrumented(command, context.settings))
    run = read_run(command, context.run(line, **reporters.variables, **data), reporters)
    result, before = run.result, context.baseline
    counts = Counts(result.passed, len(result.failed)) if result.has_names else None
    verdict = _verdict(run.finished, counts or counts_in_output(run.finished.output))
    is_old = before is not None and not result.ok and result.fails_only_as(before)
    return replace(verdict, run=run, only_old_failures=is_old)


def judge_earlier_tests(context: GateContext, reports: Reports) -> GateResult:
    """By the reports of a run that has already taken place, as in an earlier step of CI."""
    reports.refuse_if_older_than_code(context)
    if counts := reports.counts():
        return _verdict(Finished(0, "", 0), counts)
    raise CannotJudge(msg("gauntlet.no_junit", name=JUNIT, folder=reports.folder))


def adds_cov(command: str) -> bool:
    measures = "--cov" in command or "coverage run" in command
    return _is_plain(command) and bool(_PYTEST.search(command)) and not measures


def instrumented(command: str, settings: Gauntlet) -> str:
    """A plain call of pytest or `go test`, with the options that make it report."""
    if _GO_TEST.match(command):
        wanted = settings.crap and "-coverprofile" not in command
        more = " -coverpkg=./... -coverprofile={reports}/cover.out" if wanted else ""
        return f"go test -v{more}{command.removeprefix('go test')}"
    return _instrumented_pytest(command, settings) if _is_plain(command) else command


def _instrumented_pytest(command: str, settings: Gauntlet) -> str:
    if _PYTEST.search(command) and "--junit" not in command:
        command += f" --junitxml={{reports}}/{JUNIT}"
    if settings.crap and adds_cov(command):
        command += "".join(f" --cov={quoted_for_shell(place)}" for place in _folders(settings))
        command += " --cov-report=lcov:{reports}/lcov.info"
    return command


def _is_plain(command: str) -> bool:
    return not re.search(r"[;&|<>#\n]| -- ", command)


def _folders(settings: Gauntlet) -> list[str]:
    """coverage.py takes folders, not files or globs."""
    return ["."] if any(re.search(r"\*|\.py$", p) for p in settings.source) else settings.source


def _verdict(finished: Finished, counts: Counts | None) -> GateResult:
    if finished.ok and counts and counts.passed and not counts.failed:
        return GateResult("tests", "pass", msg("gauntlet.tests_passed", n=counts.passed))
    return GateResult("tests", "fail", _cause(finished, counts), output=last_lines(finished.output))


def _cause(finished: Finished, counts: Counts | None) -> str:
    if counts and counts.failed:
        return msg("gauntlet.tests_failed", failed=counts.failed, passed=counts.passed)
    if counts == (0, 0) and finished.exit_code in (0, _NO_TESTS):
        return msg("gauntlet.no_test_ran")
    if "unrecognized arguments: --cov" in finished.output:
        return how_to_get("pytest-cov")
    if not finished.ok:
        return msg("gauntlet.tests_exited", code=finished.exit_code)
    return msg("gauntlet.no_count", name=JUNIT)
