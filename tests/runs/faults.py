"""Kills and crowds, for the tests and for `benchmarks.faults`."""

import contextlib
import time

import psutil

from cody.testing.api import Turn
from tests.points import fault
from tests.runs.scenario import MEND, TESTS, billed, ending
from tests.support import bash, done, tree_bytes, until, write_files

FILES = 150
# With how often an apply or undo of the large patch reaches each.
APPLY_POINTS = {
    "journal_written": 1,
    "file_removed": FILES // 3,
    "file_written": 2 * FILES // 3,
    "files_written": 1,
    "recorded": 1,
}


def kill_in_a_run(scenario, victim, seconds):
    """Returns the status that the run was left in, or None if it had not begun."""
    before, known = tree_bytes(scenario.repo), len(scenario.json("runs", "--limit", "999")["runs"])
    scenario.turns.clear()
    scenario.script(MEND, bash("ls", stall=0.2), Turn(tools=done().tools, stall=0.2))
    supervisor = scenario.start("run", "a task", "--test", TESTS)
    if victim == "worker":
        until(lambda: workers_of(supervisor) or supervisor.poll() is not None)
    time.sleep(seconds)
    for process in workers_of(supervisor) if victim == "worker" else [supervisor]:
        with contextlib.suppress(psutil.Error):
            process.kill()
    supervisor.wait(120)
    return _left_by_kill(scenario, before, known)


def kill_at(scenario, point):
    """Kill the supervisor at a named point. Returns as `kill_in_a_run` does."""
    before, known = tree_bytes(scenario.repo), len(scenario.json("runs")["runs"])
    scenario.turns.clear()
    with fault(scenario.user, point):
        scenario.script(MEND, done())
        scenario.cody("run", "a task", "--test", TESTS, expect=None)
    return _left_by_kill(scenario, before, known)


def _left_by_kill(scenario, before, known):
    runs = scenario.json("runs", "--limit", "999")["runs"]
    assert "running" not in [run["status"] for run in runs]
    until(lambda: not scenario.leftovers(), 5)
    assert scenario.spent() >= billed(scenario.api)
    assert tree_bytes(scenario.repo) == before
    return runs[0]["status"] if len(runs) > known else None


def workers_of(supervisor):
    with contextlib.suppress(psutil.Error):
        return [it for it in psutil.Process(supervisor.pid).children() if it.name() == "claude"]
    return []


class LargePatch:
    """A finished run that changes, adds and deletes many files."""

    def __init__(self, scenario):
        self.scenario = scenario
        names = [f"{kind}/{n}.txt" for kind in ("changed", "gone") for n in range(FILES // 3)]
        write_files(scenario.repo, {name: name for name in names})
        scenario.configure('[check]\noff = "deleted-file"')
        work = "mv gone new && sed -i s/txt/TXT/ changed/* && sed -i s/.*/fresh/ new/*"
        self.id = scenario.run(bash(work), done())["run_id"]
        self.trees = {"before": tree_bytes(scenario.repo)}
        scenario.cody("apply", self.id)
        self.trees["after"] = tree_bytes(scenario.repo)
        assert len(self.trees["after"].items() ^ self.trees["before"].items()) > FILES
        self.state = "after"

    def kill_next_verb(self, point, visit=1):
        """Kill `apply` or `undo` at a named point. Returns the verb, and whether it took effect."""
        scenario, verb = self.scenario, "undo" if self.state == "after" else "apply"
        with fault(scenario.user, f"apply.{point}", visit=visit):
            scenario.cody(verb, self.id, expect=None)

        status = scenario.json("show", self.id, expect=None)["status"]
        before, self.state = self.state, "after" if status == "applied" else "before"
        assert tree_bytes(scenario.repo) == self.trees[self.state]
        assert scenario.spent() == billed(scenario.api)
        return verb, "rolled back" if self.state == before else "completed"


def crowd(scenario, size):
    """As many real runs at once, each of which must end with its own patch."""

    def answer(body):
        if any(message["role"] == "assistant" for message in body["messages"]):
            return done()
        return MEND

    scenario.script(*[answer] * 2 * size)
    runs = [scenario.start("run", "a task", "--test", TESTS) for _ in range(size)]
    for code, run in map(ending, runs):
        assert (code, run["files"], run["tests_passed"]) == (0, ["cart.py"], True), run
    assert scenario.spent() == billed(scenario.api)
