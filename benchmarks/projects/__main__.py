"""Follows the manual on each project, with the real `claude` and a scripted model.

A wrong patch must be refused and a right one applied, and nothing of the user's may change before.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import tomlkit

from benchmarks.projects.catalogue import BY_NAME, Project
from benchmarks.projects.fetching import commit, plant, prepared
from benchmarks.scenarios import new_scenario
from tests.runs.scenario import Scenario, edit
from tests.support import bash, done

MODES = {
    "sandbox": 'sandbox = "required"',
    "landlock": 'sandbox_backend = "landlock"',
    "plain": 'sandbox = "off"',
}
GITHUB = "https://github.com/{owner}/{name}"
TASK = "Make the tests pass"


def stamps(scenario: Scenario) -> dict[str, tuple[int, int, int]]:
    """Of every file in the project, ignored or not, and in the user's environments elsewhere."""
    home, found = scenario.user.home, {}
    for top in (scenario.repo, home / "work", home / ".cache/pypoetry/virtualenvs"):
        for folder, folders, files in os.walk(top):
            for path in (os.path.join(folder, name) for name in (*folders, *files)):
                status = os.lstat(path)
                found[path] = (status.st_mode, status.st_size, status.st_mtime_ns)
    return found


def run(project: Project, scenario: Scenario, exit_code: int) -> dict[str, Any]:
    finished = scenario.cody("run", TASK, *project.options, "--json", expect=None)
    result = json.loads(finished.stdout)
    told = (result.get(key) for key in ("error", "reason", "test_output", "gauntlet", "findings"))
    lines = [*dict.fromkeys(str(it) for it in told if it), *_reasons(result)]
    assert finished.returncode == exit_code, "\n".join([*lines, f"exit {finished.returncode}"])
    return result


def _reasons(result: dict[str, Any]) -> list[str]:
    return [reason["message"] for reason in (result.get("proof") or {}).get("reasons", [])]


def try_patches(project: Project, scenario: Scenario, mode: str) -> None:
    bug, before = project.bug, stamps(scenario)
    scenario.configure(f"[worker]\n{MODES[mode]}\nfix_rounds = 0")

    scenario.script(edit(bug.path, bug.planted, bug.wrong), done())
    wrong = run(project, scenario, 7)
    assert wrong["tests_passed"] is False, wrong
    scenario.cody("apply", wrong["run_id"], expect=7)

    command = _command_for(bug.path, scenario.repo) or wrong["test_command"]
    own_tests = bash(f"({command} && echo ALL-GREEN) 2>&1 | tail -n 30")
    scenario.script(edit(bug.path, bug.planted, bug.right), own_tests)
    scenario.script(done())
    right = run(project, scenario, 0)
    assert right["can_apply"] and right["proof"]["verdict"] == "proven", _reasons(right)
    assert right["files"] == [bug.path], f"the patch has {right['files']}"
    assert right["sandbox"]["worker"] == right["sandbox"]["tests"] == (mode != "plain"), right
    assert "ALL-GREEN" in scenario.results()[-1], f"the worker's tests: {scenario.results()[-1]}"

    changed = sorted({path for path, _ in before.items() ^ stamps(scenario).items()})
    assert not changed, f"changed before the apply: {changed[:20]}"
    scenario.cody("apply", right["run_id"])
    assert not scenario.user.git(scenario.repo, "diff", "HEAD~2", "--", bug.path)
    scenario.cody("undo", right["run_id"])


def _command_for(path: str, repo: Path) -> str | None:
    suites = tomlkit.parse((repo / "cody.toml").read_text(encoding="utf-8")).get("suites", [])
    own = (it for it in suites if path.startswith(it["path"] + "/"))
    return next((f"cd {it['path']} && {it['test']}" for it in own), None)


def passes(project: Project, mode: str, source: str) -> bool:
    with new_scenario() as scenario:
        try:
            scenario.repo = prepared(project, scenario.user, source)
        except AssertionError as error:
            print(f"{project.name}: cannot be cloned or installed here\n{error}", flush=True)
            return False
        plant(project, scenario.user, scenario.repo)
        scenario.cody("init")
        scenario.cody("trust", "--yes")
        commit(scenario.user, scenario.repo, "Add cody")
        print(f"{project.name}: {project.covers}\n{_commands(scenario.repo)}", flush=True)
        return _reported(project, scenario, mode)


def _commands(repo: Path) -> str:
    lines = (repo / "cody.toml").read_text(encoding="utf-8").splitlines()
    shown = dict.fromkeys(it for it in lines if it.startswith(("setup", "test", "checks")))
    return "\n".join(f"    {line}" for line in shown)


def _reported(project: Project, scenario: Scenario, mode: str) -> bool:
    started, fault = time.monotonic(), ""
    try:
        try_patches(project, scenario, mode)
    except (AssertionError, subprocess.TimeoutExpired) as error:
        fault = f"\n{str(error)[-2_000:]}"
        scenario.turns.clear()
    seconds = time.monotonic() - started
    print(f"  {'FAILED' if fault else 'passed'}  {mode:<8}{seconds:4.0f} s{fault}", flush=True)
    return not fault


parser = argparse.ArgumentParser("python -m benchmarks.projects", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BY_NAME))
parser.add_argument("--mode", choices=MODES, default="sandbox", help="The confinement.")
parser.add_argument("--source", default=GITHUB, help="Where to clone from, in the form %(default)s")
asked = parser.parse_args()
if unknown := set(asked.names) - BY_NAME.keys():
    parser.error(f"there is no project {', '.join(unknown)}; use {', '.join(BY_NAME)}")
chosen = asked.names or [*BY_NAME]
passed = sum(passes(BY_NAME[name], asked.mode, asked.source) for name in chosen)
print(f"{passed} of {len(chosen)} projects passed")
sys.exit(passed < len(chosen))
