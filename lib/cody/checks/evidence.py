"""Running the tests and the gauntlet on the copy. Each result is tied to the patch's hash."""

from __future__ import annotations

import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from cody.config.gauntlet import Gauntlet
from cody.core.errors import CodyError
from cody.core.text import one_line
from cody.process.shell import Finished, Shell
from cody.store.records import Evidence, Run
from cody.workspace.copy import Workspace
from cody.workspace.patch import load_patch, patch_changes, reset_copy

OUTPUT_KEPT = 12_000  # characters, from the end
_NEVER_BEGAN = re.compile(r".*: (No module named \S+|[Ss]yntax error.*)")


@dataclass
class Examiner:
    run: Run
    workspace: Workspace
    shell: Shell
    gauntlet: Gauntlet | None
    timeout: float
    scratch: Path

    @property
    def has_checks(self) -> bool:
        return bool(self.run.test_command or self.gauntlet)

    def try_out(self) -> None:
        """Before anything is spent. Failing tests are fine: mending them may be the task."""
        command = self.run.test_command or ""
        if not self.shell.confinement and _names(command, self.workspace.root):
            self.run.warn(
                "The test command names your original folder and has no sandbox, so it may test "
                "and change that folder, not the copy. Use paths from the repository's root."
            )
        try:
            finished = self.shell.run(command, self.timeout)
        finally:
            reset_copy(self.workspace, load_patch(self.workspace))
        if _could_not_start(command, finished):
            cause = one_line(finished.output[-300:], 300)
            raise CodyError(
                f"The test command cannot start in the copy ({cause}). "
                "Nothing was spent. Correct it, and run again."
            )

    def examine(self) -> None:
        """What the checks leave in the copy is removed again, and never reaches the patch."""
        run, patch = self.run, load_patch(self.workspace)
        gauntlet_runs_them = self.gauntlet and not (self.gauntlet.test and run.test_command)
        try:
            if run.test_command and not gauntlet_runs_them:
                run.tests = self._tests(run.test_command, patch.hash)
            if self.gauntlet and (gauntlet_runs_them or run.tests_passed):
                from cody.gauntlet.run import run_gauntlet

                changes = patch_changes(self.workspace, patch)
                report = run_gauntlet(
                    *(self.gauntlet, run.test_command, self.shell, changes),
                    scratch=self.scratch,
                    workspace=self.workspace,
                )
                text = report.text()[-OUTPUT_KEPT:]
                run.gauntlet = Evidence(patch_hash=patch.hash, passed=report.ok, text=text)
                if gauntlet_runs_them:
                    run.tests = run.gauntlet.model_copy(
                        update={"passed": bool(report.tests_passed)}
                    )
        finally:
            reset_copy(self.workspace, patch)
        if self.shell.should_stop():  # a check that was cancelled has not failed
            run.tests = run.gauntlet = None

    def _tests(self, command: str, patch_hash: str) -> Evidence:
        finished = self.shell.run(command, self.timeout)
        ending = f"The command exited with {finished.exit_code}."
        if finished.exit_code is None:
            ending = f"The command was ended after {self.timeout:g} s (worker.test_timeout_s)."
        text = f"{finished.output[-OUTPUT_KEPT:].rstrip()}\n{ending}".lstrip()
        return Evidence(patch_hash=patch_hash, passed=finished.ok, text=text)


def _names(command: str, folder: Path) -> bool:
    spelled = command.replace("\\ ", " ").replace("\\", "/").replace("~", Path.home().as_posix())
    return folder.as_posix().casefold() in spelled.casefold()


def _could_not_start(command: str, finished: Finished) -> bool:
    if sys.platform == "win32" and finished.exit_code == 1:
        # cmd.exe says so only in the user's language, and quotes the program's name.
        program = command.split()[0]
        return finished.output.startswith(f"'{program}'") and not shutil.which(program)
    alone = _NEVER_BEGAN.fullmatch(finished.output.strip()[:1_000])
    return finished.could_not_start or (not finished.ok and alone is not None)
