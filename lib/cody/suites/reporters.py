"""Has each test runner write a report outside the project, through environment variables.

A variable reaches the runner also through `make`, `npm test` or a script.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cody.base.core.files import stamp
from cody.confine.shell import Shell, quoted_for_shell
from cody.suites.executed import Watched, write_plan

INJECTED = Path(__file__).with_name("injected")
# Where runners write JUnit XML of their own accord: near the root, and for Maven and Gradle.
_JUNIT_PLACES = """*.xml */*.xml target/surefire-reports/*.xml */target/surefire-reports/*.xml
    */*/target/surefire-reports/*.xml */*/build/test-results/*/*.xml
    build/test-results/*/*.xml */build/test-results/*/*.xml"""
_TOX_TABLES = ("testenv", "env_run_base", "tool.tox.env_run_base")
_THROUGH_TOX = ("PYTEST_ADDOPTS", "PYTHONPATH")
_SETS_PYTHONPATH = re.compile(r"(?:^|(?<=[\s;&]))PYTHONPATH=")


@dataclass(frozen=True)
class Reporters:
    """All that is set up for one run of a command."""

    root: Path
    folder: Path  # what `{reports}` stands for
    own_folder: Path  # apart from that one, which Vitest empties
    variables: dict[str, str]
    watched: Sequence[Watched]
    earlier_xml: Mapping[Path, list[int] | None]

    def command(self, line: str) -> str:
        """Fill in `{reports}`, and keep the Python hook on a path that the line sets itself."""
        first = f"PYTHONPATH={quoted_for_shell(self.own_folder)}{os.pathsep}"
        return with_reports(_SETS_PYTHONPATH.sub(lambda _: first, line), self.folder)

    def new_xml(self) -> list[Path]:
        """The XML files that the command has written into the project or into `{reports}`."""
        now = _xml_stamps(self.root)
        changed = [path for path in now if self.earlier_xml.get(path) != now[path]]
        return sorted([*changed, *self.folder.glob("*.xml")])


def prepare_reporters(
    shell: Shell, folder: Path, own: Path, watched: Sequence[Watched] = ()
) -> Reporters:
    """Write the hooks into the empty `own`, anew for each run, since tests can change them."""
    shutil.copyfile(INJECTED / "python_hook.py", own / "sitecustomize.py")
    shutil.copyfile(INJECTED / "node_hook.cjs", own / "hook.cjs")
    write_plan(own, watched)
    variables = _variables(own, shell.env)
    return Reporters(shell.cwd, folder, own, variables, watched, _xml_stamps(shell.cwd))


def with_reports(command: str, folder: Path) -> str:
    return command.replace("{reports}", quoted_for_shell(folder))


def _variables(own: Path, env: Mapping[str, str]) -> dict[str, str]:
    def added(name: str, value: str, separator: str = " ") -> str:
        return separator.join(filter(None, [value, env.get(name)]))

    # pytest expands the variable, which the Python hook sets apart for each process.
    report = shlex.quote(f"--junitxml={own.as_posix()}/$CODY_REPORT.xml")
    passed = (f"{table}.pass_env+={name}" for table in _TOX_TABLES for name in _THROUGH_TOX)
    return {
        "PYTEST_ADDOPTS": added("PYTEST_ADDOPTS", f"{report} --continue-on-collection-errors"),
        "PYTHONPATH": added("PYTHONPATH", str(own), os.pathsep),
        "TOX_OVERRIDE": added("TOX_OVERRIDE", ";".join(passed), ";"),
        "NODE_OPTIONS": added("NODE_OPTIONS", f'--require "{own.as_posix()}/hook.cjs"'),
        "GOFLAGS": added("GOFLAGS", "-v -count=1"),
        "RUFF_OUTPUT_FORMAT": "concise",  # one line for each finding
        "CODY_IN_TEST": "",
    }


def _xml_stamps(root: Path) -> dict[Path, list[int] | None]:
    return {path: stamp(path) for place in _JUNIT_PLACES.split() for path in root.glob(place)}
