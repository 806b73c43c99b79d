"""Runs the tests and the gauntlet on the copy, before and after the patch.

Each result names the start, the patch and the command that it is for.
"""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from cody.checks import trial
from cody.config.gauntlet import Gauntlet
from cody.core.suites import SuiteResult, compare, new_tests_notice
from cody.gauntlet.focus import focus_of_test, settings_for, with_focus
from cody.gauntlet.results import run_suite
from cody.gauntlet.suite import instrumented
from cody.gauntlet.weakening import is_test_file
from cody.messages import joined, msg
from cody.process.shell import Finished, Shell
from cody.store.records import Baseline, Evidence, Run
from cody.workspace.copy import Workspace
from cody.workspace.patch import Patch, load_patch, patch_changes, restore_copy, under_test

OUTPUT_KEPT = 12_000  # characters, from the end
PROBE_S = 5  # a command that lasts this long has found its program


@dataclass
class Examiner:
    run: Run
    workspace: Workspace
    shell: Shell
    gauntlet: Gauntlet | None
    timeout: float
    scratch: Path

    def __post_init__(self) -> None:
        restore_copy(self.workspace)  # before any worker sees a copy whose test was killed

    @property
    def has_checks(self) -> bool:
        return bool(self.run.test_command or self.gauntlet)

    def try_out(self) -> None:
        """Run the tests before anything is spent, and keep the result as the run's baseline.

        Raises if they cannot run here. Failing tests are fine: mending them may be the task.
        """
        command, workspace = self.run.test_command or "", self.workspace
        if not self.shell.confinement and trial.names_folder(command, workspace.root):
            self.run.warn(msg("suites.names_original"))
        self._try_gates()
        finished, result = self._take_baseline()
        trial.require_start(command, finished)
        trial.require_environment(command, finished, result, workspace.copy, workspace.root)

    def examine(self) -> None:
        """Check the start plus the stored patch. Nothing that the checks write stays."""
        run, patch = self.run, load_patch(self.workspace)
        baseline = self._baseline()
        if baseline and not patch.changes:
            run.tests, run.gauntlet = self._tested(patch, baseline.result, baseline.text), None
            return
        result = self._check(patch)
        if result and run.test_command and not self.shell.should_stop():
            self._look_at_old_source(patch, result)
        if self.shell.should_stop():  # a check that was cancelled has not failed
            run.tests = run.gauntlet = None

    @property
    def _gauntlet_runs_tests(self) -> bool:
        return bool(self.gauntlet and not (self.gauntlet.test and self.run.test_command))

    def _try_gates(self) -> None:
        if gauntlet := self.gauntlet:
            trial.require_gate_tools(gauntlet, self.shell)
            for command in filter(None, (gauntlet.test, *gauntlet.commands)):
                with under_test(self.workspace):
                    finished, _ = run_suite(self.shell, command, PROBE_S, self.scratch)
                trial.require_start(command, finished)

    def _baseline(self) -> Baseline | None:
        """The run's baseline, unless a rebase or another test command has outdated it."""
        kept, now = self.run.baseline, (self.workspace.start.commit, self.run.test_command)
        return kept if kept and (kept.start, kept.command) == now else None

    def _take_baseline(self) -> tuple[Finished, SuiteResult]:
        command = line = self.run.test_command or ""
        if self.gauntlet and self._gauntlet_runs_tests:
            line = instrumented(command, self.gauntlet)  # as the patch will be tested
        with under_test(self.workspace, only=()):
            finished, result = run_suite(self.shell, line, self.timeout, self.scratch)
        if not self.shell.should_stop():
            start, text = self.workspace.start.commit, self._text(finished)
            self.run.baseline = Baseline(start=start, command=command, result=result, text=text)
        return finished, result

    def _check(self, patch: Patch) -> SuiteResult | None:
        """Set the run's evidence, and return the result of the tests if they came to one."""
        run, command = self.run, self.run.test_command
        if self.gauntlet and self._gauntlet_runs_tests:
            return self._run_gauntlet(self.gauntlet, patch)
        if not command:
            return None
        with under_test(self.workspace):
            finished, result = run_suite(self.shell, command, self.timeout, self.scratch)
        if not result.ok and not self._baseline():
            self._take_baseline()
        run.tests = self._tested(patch, result, self._text(finished))
        if self.gauntlet and (run.tests.passed or run.tests.only_old_failures):
            self._run_gauntlet(self.gauntlet, patch)
        return result

    def _run_gauntlet(self, gauntlet: Gauntlet, patch: Patch) -> SuiteResult | None:
        from cody.gauntlet.run import run_gauntlet

        run, baseline = self.run, self._baseline()
        with under_test(self.workspace):
            changes = with_focus(patch_changes(self.workspace, patch), run.focus, self.shell.cwd)
            report = run_gauntlet(
                *(settings_for(gauntlet, run.focus), run.test_command, self.shell, changes),
                scratch=self.scratch,
                workspace=self.workspace,
                baseline=baseline.result if baseline else None,
            )
        if report.tests_passed is False and run.test_command and not baseline:
            self._take_baseline()
            if (taken := self._baseline()) and not taken.result.ok:
                return self._run_gauntlet(gauntlet, patch)  # now it can tell old failures
        text = report.message()
        run.gauntlet = self._evidence(patch, report.ok, text)
        run.gauntlet.only_old_failures = report.only_old_failures
        if self._gauntlet_runs_tests:
            run.tests = self._tested(patch, report.result, text)
            run.tests.passed = bool(report.tests_passed)
        return report.result

    def _look_at_old_source(self, patch: Patch, result: SuiteResult) -> None:
        """Run a patch's tests without the rest of it, to see whether they notice the change."""
        tests, baseline = self.run.tests, self._baseline()
        paths = {*filter(is_test_file, patch.paths)}
        changes_both = paths & patch.after.keys() and len(paths) < len(patch.paths)
        if tests and baseline and changes_both and (tests.passed or tests.only_old_failures):
            with under_test(self.workspace, only=paths):
                finished, old = run_suite(self.shell, baseline.command, self.timeout, self.scratch)
            if finished.exit_code is not None:
                tests.notice_change = new_tests_notice(baseline.result, old, result)

    def _tested(self, patch: Patch, result: SuiteResult | None, text: str) -> Evidence:
        evidence = self._evidence(patch, bool(result and result.ok), text)
        if result and (baseline := self._baseline()):
            evidence.comparison = compare(baseline.result, result, baseline.command)
            is_due = self.run.focus in map(focus_of_test, result.failed)
            is_old = evidence.comparison.breaks_nothing and not is_due
            evidence.only_old_failures = is_old and not result.ok
        return evidence

    def _evidence(self, patch: Patch, passed: bool, text: str) -> Evidence:
        start, command = self.workspace.start.commit, self.run.test_command or ""
        return Evidence(
            start=start, patch_hash=patch.hash, command=command, passed=passed, text=text
        )

    def _text(self, finished: Finished) -> str:
        ending = msg("runs.command_exited", code=str(finished.exit_code))
        if finished.exit_code is None:
            ending = msg("runs.command_ended", seconds=f"{self.timeout:g}")
        return joined("\n", [finished.output[-OUTPUT_KEPT:].strip(), ending])
