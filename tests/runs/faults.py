"""Kills and crowds, for the tests and for `benchmarks.faults`."""

import contextlib
import itertools
import os
import sqlite3
import subprocess
import time
from functools import partial
from pathlib import Path

import psutil

from cody.testing.api import Turn
from tests.backlog.workers import writer
from tests.points import Moments, fault, kill_in
from tests.runs.scenario import MEND, TESTS, billed, ending, processes_in
from tests.support import CODY, ROOT, bash, done, tree_bytes, until, write_files
from tests.workspace.trees import POEM, exactly

FILES = 150
# With how often an apply or undo of the large patch reaches each.
APPLY_POINTS = {
    "apply.journal_written": 1,
    "apply.file_removed": FILES // 3,
    "apply.file_written": 2 * FILES // 3,
    "apply.files_written": 1,
    "apply.recorded": 1,
}


def kill_in_a_run(scenario, victim, seconds):
    """Returns the status that the run was left in, or None if it had not begun."""
    before, known = tree_bytes(scenario.repo), scenario.json("runs")["count"]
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
    return left_by_kill(scenario, before, known)


def kill_at(scenario, point):
    """Kill the supervisor at a named point. Returns as `kill_in_a_run` does."""
    before, known = tree_bytes(scenario.repo), scenario.json("runs")["count"]
    scenario.turns.clear()
    with fault(scenario.user, point):
        scenario.script(MEND, done())
        scenario.cody("run", "a task", "--test", TESTS, expect=None)
    return left_by_kill(scenario, before, known)


def left_by_kill(scenario, before, known):
    listed = scenario.json("runs", "--limit", "1")
    assert not scenario.json("runs", "--status", "running")["runs"]
    _nothing_stays(scenario.user)
    assert scenario.spent() >= billed(scenario.api)
    assert tree_bytes(scenario.repo) == before
    return listed["runs"][0]["status"] if listed["count"] > known else None


def _nothing_stays(user):
    # A child that is just being started holds its dead parent's lock for a moment more.
    marks = Path(user.folders.at_work)
    if any(marks.glob("*")):
        time.sleep(1)
        user.cody("runs")
    assert not any(marks.glob("*"))
    until(lambda: not processes_in(user.state), 5)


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
        """Kill `apply` or `undo`. Returns the verb, and whether it took effect."""
        scenario, verb = self.scenario, "undo" if self.state == "after" else "apply"
        kill_in(scenario.user, scenario.repo, point, visit, verb, self.id)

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


REBASE_POINTS = {"rebase.merged": 1, "rebase.swapping": 3, "rebase.swapped": 1, "copy.dropping": 1}
LAND_POINTS = {
    **dict.fromkeys(("land.copied", "land.tested", "land.chosen", "apply.journal_written"), 1),
    "apply.file_written": 3,
    "apply.files_written": 1,
    "land.recording": 3,
    "apply.recorded": 1,
}


def kill_in_a_rebase(shop, point, visit=1):
    """The patch survives, and never counts as tested on a start that it was not tested on."""
    poem = shop.root / "poem"
    write_files(shop.root, {"poem": POEM})
    name = shop.finish({"poem": POEM.replace("line 1\n", "first\n")}, test="exit 0")
    write_files(shop.root, {"poem": POEM + "mine\n"})
    kill_in(shop.user, shop.root, point, visit, "rebase", name)
    assert poem.read_text() == POEM + "mine\n"
    is_done = shop.client.check(name).ok
    _nothing_stays(shop.user)
    assert isinstance(point, Moments) or is_done == (point == "copy.dropping")
    shop.client.apply(shop.client.rebase(name).run_id)
    assert poem.read_text() == POEM.replace("line 1\n", "first\n") + "mine\n"
    return "completed" if is_done else "repeated"


def kill_in_a_landing(shop, point, visit=1):
    """Three patches land wholly or not at all, and can be landed and undone afterwards."""
    before = exactly(shop.root)
    names = [shop.finish({f"new/{number}": "text"}, test="exit 0") for number in range(3)]
    kill_in(shop.user, shop.root, point, visit, "land", *names)
    (status,) = set(shop.status(*names))
    _nothing_stays(shop.user)
    if status != "applied":
        assert exactly(shop.root) == before
        shop.client.land(names)
    assert sorted(os.listdir(shop.root / "new")) == ["0", "1", "2"]
    shop.client.undo()
    assert exactly(shop.root) == before
    return "completed" if status == "applied" else "rolled back"


def commit_at_once(shop, count):
    """Each of as many applies and landings makes a commit of its own file. Returns their stderr."""
    git = partial(shop.user.git, shop.root)
    start = git("rev-parse", "HEAD").strip()
    paths = [f"{start[:8]}-{number}" for number in range(count)]
    names = [shop.finish({path: "text"}) for path in paths]
    options = {"cwd": shop.root, "env": shop.user.env, "encoding": "utf-8"}
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    commands = [
        subprocess.Popen([*CODY, verb, name, "--commit"], **options, **streams)
        for verb, name in zip(itertools.cycle(["apply", "land"]), names)
    ]
    said = [command.communicate(timeout=200)[1] for command in commands]
    assert [command.returncode for command in commands] == [0] * count, said
    changes = git("log", "--format=%x00", "--name-status", f"{start}..").split("\0")[1:]
    assert sorted(map(str.split, changes)) == [["A", path] for path in sorted(paths)]
    assert git("status", "--porcelain") == ""
    return said


def kill_in_setup(scenario, point):
    """Nothing was spent, and a revision builds the dependencies anew."""
    before, spent = tree_bytes(scenario.repo), scenario.spent()
    flags = ("--setup", "mkdir built && echo 1 > built/it", "--test", "test -f built/it")
    with fault(scenario.user, point):
        scenario.cody("run", "a task", *flags, expect=None)
    left = scenario.json("show", expect=None)
    assert (left["status"], left["files"], scenario.spent()) == ("orphan", [], spent), left
    scenario.script(MEND, done())
    revised = scenario.json("revise", left["run_id"], "Go on")
    assert (revised["tests_passed"], revised["files"]) == (True, ["cart.py"])
    assert tree_bytes(scenario.repo) == before
    return left["status"]


def kill_the_runner(scenario, point, visit=1):
    """Each of two tasks is still done exactly once."""
    requests = len(scenario.api.requests)
    scenario.script(*[writer()] * 4)
    added = (scenario.json("queue", "add", f"Write t{n}", "--no-review") for n in range(2))
    ids = [it["run_ids"][0] for it in added]
    with fault(scenario.user, point, visit=visit):
        scenario.cody("queue", "run", "--max-unreviewed", "0", expect=None)
    started = scenario.json("queue", "run", "--max-unreviewed", "0")["started"]
    assert [scenario.json("wait", it)["files"] for it in ids] == [["t0.txt"], ["t1.txt"]]
    assert (len(scenario.api.requests) - requests, scenario.spent()) == (4, billed(scenario.api))
    return f"{len(started)} left for the next runner"


def kill_in_a_migration(user, point, visit=1):
    """A ledger of format 1 is still whole."""
    for file in user.state.glob("ledger.db*"):
        file.unlink()
    kept = ROOT / "tests/credit/fixtures/format-1"
    with contextlib.closing(sqlite3.connect(user.folders.ledger)) as ledger:
        ledger.executescript((kept / "ledger.sql").read_text("utf-8"))
        charges = ledger.execute("SELECT id, amount FROM charges").fetchall()
    kill_in(user, None, point, visit, "status")
    assert user.json("ledger", "verify")["ok"] and user.json("runs")["count"] == 4
    with contextlib.closing(sqlite3.connect(user.folders.ledger)) as ledger:
        assert (
            ledger.execute("SELECT id, amount FROM charges").fetchall()[: len(charges)] == charges
        )
    return "migrated afterwards"
