"""Merges a series of patches in the landing's scratch copy, and runs the checks on the result."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cody.checks.check import content_findings
from cody.config.gauntlet import Gauntlet
from cody.config.project import load_project
from cody.config.user import Config
from cody.core.faults import reached
from cody.core.findings import Finding
from cody.core.suites import SuiteResult
from cody.gauntlet.report import Report
from cody.gauntlet.results import run_suite
from cody.landing.candidates import Candidate
from cody.landing.outcome import LandOptions
from cody.messages import msg
from cody.process.shell import Shell
from cody.runs.folder import RunFolder
from cody.runs.plan import copy_options, trusted_gauntlet
from cody.runs.sandbox import Sandbox
from cody.store.records import Run
from cody.workspace.blobs import Blobs
from cody.workspace.copy import create_workspace
from cody.workspace.patch import Patch, load_patch, patch_changes, reset_copy, store_patch
from cody.workspace.stack import Stacker

Series = Sequence[Candidate]
GATE = "gauntlet: "  # a gate that fails is listed among the tests, under this prefix


class Check(NamedTuple):
    """A test command, the gauntlet, or the gauntlet with that command as its tests."""

    command: str | None
    gauntlet: bool = False

    def belongs_to(self, candidate: Candidate) -> bool:
        return self.command in (None, candidate.run.test_command)


class Trials:
    """Copies the project as it is now. Each check then runs at most once on each tree."""

    def __init__(
        self, config: Config, folder: RunFolder, temp: Path, series: Series, options: LandOptions
    ) -> None:
        self.config, self._folder, self._temp, self._options = config, folder, temp, options
        self.project = project = load_project(Path(series[0].run.root), config.folders)
        options.on_progress(msg("land.merging", n=len(series)))
        self.workspace = create_workspace(
            project.root, folder.path, **vars(copy_options(config, project))
        )
        layers = [candidate.layer for candidate in series]
        self.stacker = Stacker.on_start(
            project.root, self.workspace.start, Blobs(folder.path), layers
        )
        self._candidates = series
        self._gauntlet = trusted_gauntlet(project)
        self._stored: tuple[Candidate, ...] | None = None
        self._results: dict[tuple[Candidate, ...], dict[Check, SuiteResult]] = {}

    @property
    def trees_tested(self) -> int:
        return len(self._results)

    def patch(self, series: Series) -> Patch:
        """Store the series, which is known to merge, as the landing's patch."""
        if self._stored != tuple(series):
            stack = self.stacker.base
            for candidate in series:
                stack = self.stacker.put(stack, candidate.layer).stack
            store_patch(self.workspace, *self.stacker.sides(stack), [])
            self._stored = tuple(series)
        return load_patch(self.workspace)

    def findings(self, series: Series) -> list[Finding]:
        """What the content rules and the guards have against the merged patch."""
        self.patch(series)
        return content_findings(self.config, self.project, self.workspace).findings

    def checks(self, series: Series) -> list[Check]:
        """Each test command of these runs once, and the gauntlet."""
        commands = dict.fromkeys(filter(None, (it.run.test_command for it in series)))
        checks = [Check(command) for command in commands]
        if not self._gauntlet:
            return checks
        borrowed = checks.pop(0).command if checks and not self._gauntlet.test else None
        return [*checks, Check(borrowed, gauntlet=True)]

    def result(self, series: Series, check: Check) -> SuiteResult:
        results = self._results.setdefault(tuple(series), {})
        if check not in results:
            what = msg("land.what_gauntlet") if check.gauntlet else check.command
            news = "land.testing" if series else "land.testing_tree"
            self._options.on_progress(msg(news, n=len(series), what=what))
            results[check] = self._run(series, check)
            reached("land.tested")
        return results[check]

    def _run(self, series: Series, check: Check) -> SuiteResult:
        if not (check.gauntlet and self._gauntlet):
            timeout = self.config.settings.worker.test_timeout_s
            return run_suite(
                self._shell(series, check.command), check.command or "", timeout, self._temp
            )[1]
        run_gates = partial(self._run_gauntlet, self._gauntlet, series, check.command)
        report = run_gates(None)
        if report.tests_passed is False and series and not (old := self.result((), check)).ok:
            report = run_gates(old)  # its later gates run only if it knows the failures to be old
        return _as_result(report)

    def _run_gauntlet(
        self, gauntlet: Gauntlet, series: Series, command: str | None, old: SuiteResult | None
    ) -> Report:
        from cody.gauntlet.run import run_gauntlet

        shell, workspace = self._shell(series, command), self.workspace
        changes = patch_changes(workspace, self.patch(series))
        return run_gauntlet(
            gauntlet, command, shell, changes, scratch=self._temp, workspace=workspace, baseline=old
        )

    def _shell(self, series: Series, command: str | None) -> Shell:
        """A confined shell in the copy, which is then the start plus the series and no more."""
        owners = (it.run for it in self._candidates if Check(command).belongs_to(it))
        run = Run(id=self._folder.id, test_command=command)
        run.environment.given_setup = next(owners).environment.given_setup
        # `setup` has the network, so it sees only the patches that the user has allowed it.
        if allowed := with_parents(series, [it for it in series if it.may_set_up]):
            run.environment.setup_patch = self.patch(allowed).hash
            self._open(allowed, run)
        return self._open(series, run)

    def _open(self, series: Series, run: Run) -> Shell:
        reset_copy(self.workspace, self.patch(series))
        sandbox = Sandbox(self.config, self._folder, self.workspace, self._temp, run)
        return sandbox.shell(lambda: False)


def with_parents(series: Series, chosen: Series) -> Series:
    """The chosen patches of a series, and those that they build on."""
    parents = {name for candidate in chosen for name in candidate.run.parent_legs}
    return [it for it in series if it in chosen or it.run.id in parents]


def _as_result(report: Report) -> SuiteResult:
    tests = report.result or SuiteResult(ok=True)
    failed = [it.gate for it in report.verdicts if it.status == "fail"]
    gates = [GATE + gate for gate in failed if gate != "tests" or tests.ok]
    return replace(tests, ok=report.ok, failed=(*tests.failed, *gates))
