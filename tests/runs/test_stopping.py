"""However a run ends, its processes are gone, its patch is kept and it is settled."""

import json
import signal

import psutil
import pytest

from cody.testing import sample
from cody.testing.api import Turn
from tests.money.credit.account import nano
from tests.runs.scenario import HANG, MEND, billed, ending, text_of, write
from tests.support import bash, done, until

NO_SANDBOX = '[worker]\nsandbox = "off"\n'
# Without a sandbox nothing but cody ends it. It leaves its parent and its process group.
DAEMON = "setsid sleep 600 > /dev/null 2>&1 &"


def hanging_with_a_daemon(scenario, *flags):
    scenario.configure(NO_SANDBOX)
    (scenario.repo / "daemon.sh").write_text(f"test -e a.txt && {DAEMON}\n")
    scenario.script(write("a.txt", "kept"), bash("sh daemon.sh"), Turn(text="Half", stall=120))
    process = scenario.start("run", "a task", "--test", "sh daemon.sh", *flags)
    scenario.await_script()
    assert "sleep" in [each.name() for each in scenario.leftovers()]
    return process


def assert_ended_in_order(scenario, run, status):
    assert (run["status"], run["files"]) == (status, ["a.txt"])
    until(lambda: not scenario.leftovers(), 5)
    assert billed(scenario.api) <= scenario.spent() == nano(run["cost_usd"])


def test_ctrl_c(scenario):
    process = hanging_with_a_daemon(scenario)
    process.send_signal(signal.SIGINT)
    code, run = ending(process)
    assert code == 1
    assert_ended_in_order(scenario, run, "stopped")


def test_a_detached_run_can_be_waited_for_and_cancelled(scenario):
    code, run = ending(hanging_with_a_daemon(scenario, "--detach"))
    assert (code, run["status"]) == (0, "running")
    assert scenario.json("wait", "last", "--timeout", "0.1", expect=4)["status"] == "running"
    assert scenario.json("status")["reserved_usd"] > 4.9
    assert scenario.json("clean", "--older-than-days", "0", "--yes")["runs"] == []
    follower = scenario.start("log", "--follow")

    assert_ended_in_order(scenario, scenario.json("cancel", run["run_id"]), "stopped")
    assert "Bash sh daemon.sh" in [step["text"] for step in ending(follower)[1]["steps"]]


def test_a_killed_supervisor_leaves_an_orphan_that_is_settled_and_can_be_taken_up(scenario):
    supervisor = hanging_with_a_daemon(scenario)
    waiting = scenario.start("wait", "last")
    supervisor.kill()

    code, run = ending(waiting)

    assert code == 1 and run["estimated_usd"] > 0
    assert_ended_in_order(scenario, run, "orphan")
    assert scenario.rules() == ["orphan"]
    scenario.script(done())
    assert scenario.json("revise", "last", "go on")["status"] == "ready"


@pytest.mark.parametrize(("share_written", "is_resumed"), [(0, False), (0.5, False), (1, True)])
def test_a_run_that_died_as_its_first_message_was_saved_can_be_revised(
    scenario, share_written, is_resumed
):
    scenario.run(done())
    (saved,) = scenario.user.state.glob("runs/*/private/claude/projects/*/*.jsonl")
    lines = saved.read_bytes().splitlines(keepends=True)
    at = [json.loads(line)["type"] for line in lines].index("user")
    saved.write_bytes(b"".join(lines[:at]) + lines[at][: int(len(lines[at]) * share_written)])

    scenario.script(MEND, done())
    assert scenario.json("revise", "last", "in cents")["status"] == "ready"

    told = text_of(scenario.api.requests[-1])
    assert sample.TASK in told and "in cents" in told
    assert (list(saved.parent.glob("*.jsonl")) == [saved]) == is_resumed


def test_a_killed_worker_fails_the_run(scenario):
    scenario.script(write("a.txt", "kept"), HANG)
    process = scenario.start("run", "a task")
    scenario.await_script()
    for child in psutil.Process(process.pid).children():
        child.kill()
    assert_ended_in_order(scenario, ending(process)[1], "failed")


@pytest.mark.parametrize(
    ("config", "flags", "reason"),
    [("", ["--timeout", "3"], "time limit of 3 s"), ("[worker]\nstall_s = 3", [], "stalled")],
)
def test_a_silent_stream_meets_the_time_limit_or_the_watchdog(scenario, config, flags, reason):
    scenario.configure(config)
    run = scenario.run(HANG, flags=flags, expect=1)
    assert run["status"] == "stopped" and reason in run["reason"]
    assert not scenario.leftovers()
    assert scenario.spent() == nano(run["estimated_usd"])


def test_a_worker_that_never_gives_its_answer_has_failed(scenario):
    run = scenario.run(MEND, Turn(text="Done, trust me."), Turn(text="I said so."), expect=1)
    assert (run["status"], run["files"]) == ("failed", ["cart.py"])
    assert "trust me" in text_of(scenario.api.requests[-1])


def test_clean_lists_first_and_never_follows_a_link(scenario):
    (scenario.repo / ".gitignore").write_text("node_modules\n")
    (scenario.repo / "node_modules/left-pad").mkdir(parents=True)
    (scenario.repo / "node_modules/left-pad/index.js").write_text("precious")
    run = scenario.run(MEND, done())
    later = {"CODY_AGENT_TIME_SHIFT_SEC": str(8 * 86_400)}
    ledger = scenario.cody("ledger", "export", "--json").stdout

    assert scenario.json("clean", "--older-than-days", "7")["runs"] == []
    (listed,) = scenario.json("clean", "--older-than-days", "7", env=later)["runs"]
    assert listed["bytes"] > listed["conversation_bytes"] > 0
    assert scenario.json("show")["patch"] == run["patch"]
    scenario.cody("clean", "--older-than-days", "7", "--yes", env=later)

    assert scenario.json("show")["patch"] is None
    assert "no copy any more" in scenario.cody("apply", expect=2).stderr
    assert (scenario.repo / "node_modules/left-pad/index.js").read_text() == "precious"
    assert scenario.cody("ledger", "export", "--json").stdout == ledger
