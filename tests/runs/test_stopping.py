"""However a run ends, its processes are gone, its patch is kept and it is settled."""

import signal

import psutil
import pytest

from cody.testing.api import Turn
from tests.credit.account import nano
from tests.runs.desk import HANG, MEND, billed, ending, text_of, write
from tests.support import bash, done, until

NO_SANDBOX = '[worker]\nsandbox = "off"\n'
# Without a sandbox nothing but cody ends it. It leaves its parent and its process group.
DAEMON = "setsid sleep 600 > /dev/null 2>&1 &"


def hanging_with_a_daemon(desk, *flags):
    desk.configure(NO_SANDBOX)
    (desk.repo / "daemon.sh").write_text(f"test -e a.txt && {DAEMON}\n")
    desk.script(write("a.txt", "kept"), bash("sh daemon.sh"), Turn(text="Half", stall=120))
    process = desk.start("run", "a task", "--test", "sh daemon.sh", *flags)
    desk.await_script()
    assert "sleep" in [each.name() for each in desk.leftovers()]
    return process


def assert_ended_in_order(desk, run, status):
    assert (run["status"], run["files"]) == (status, ["a.txt"])
    until(lambda: not desk.leftovers(), 5)
    assert billed(desk.api) <= desk.spent() == nano(run["cost_usd"])


def test_ctrl_c(desk):
    process = hanging_with_a_daemon(desk)
    process.send_signal(signal.SIGINT)
    code, run = ending(process)
    assert code == 1
    assert_ended_in_order(desk, run, "stopped")


def test_a_detached_run_can_be_waited_for_and_cancelled(desk):
    code, run = ending(hanging_with_a_daemon(desk, "--detach"))
    assert (code, run["status"]) == (0, "running")
    assert desk.json("wait", "last", "--timeout", "0.1", expect=4)["status"] == "running"
    assert desk.json("status")["reserved_usd"] > 4.9
    assert desk.json("clean", "--older-than-days", "0", "--yes")["runs"] == []
    follower = desk.start("log", "--follow")

    assert_ended_in_order(desk, desk.json("cancel", run["run_id"]), "stopped")
    assert "Bash sh daemon.sh" in [step["text"] for step in ending(follower)[1]["steps"]]


def test_a_killed_supervisor_leaves_an_orphan_that_is_settled_and_can_be_taken_up(desk):
    supervisor = hanging_with_a_daemon(desk)
    waiting = desk.start("wait", "last")
    supervisor.kill()

    code, run = ending(waiting)

    assert code == 1 and run["estimated_usd"] > 0
    assert_ended_in_order(desk, run, "orphan")
    assert desk.rules() == ["orphan"]
    desk.script(done())
    assert desk.json("revise", "last", "go on")["status"] == "ready"


def test_a_killed_worker_fails_the_run(desk):
    desk.script(write("a.txt", "kept"), HANG)
    process = desk.start("run", "a task")
    desk.await_script()
    for child in psutil.Process(process.pid).children():
        child.kill()
    assert_ended_in_order(desk, ending(process)[1], "failed")


@pytest.mark.parametrize(
    ("config", "flags", "reason"),
    [("", ["--timeout", "3"], "time limit of 3 s"), ("[worker]\nstall_s = 3", [], "stalled")],
)
def test_a_silent_stream_meets_the_time_limit_or_the_watchdog(desk, config, flags, reason):
    desk.configure(config)
    run = desk.run(HANG, flags=flags, expect=1)
    assert run["status"] == "stopped" and reason in run["reason"]
    assert not desk.leftovers()
    assert desk.spent() == nano(run["estimated_usd"])


def test_a_worker_that_never_gives_its_answer_has_failed(desk):
    run = desk.run(MEND, Turn(text="Done, trust me."), Turn(text="I said so."), expect=1)
    assert (run["status"], run["files"]) == ("failed", ["cart.py"])
    assert "trust me" in text_of(desk.api.requests[-1])


def test_clean_lists_first_and_never_follows_a_link(desk):
    (desk.repo / ".gitignore").write_text("node_modules\n")
    (desk.repo / "node_modules/left-pad").mkdir(parents=True)
    (desk.repo / "node_modules/left-pad/index.js").write_text("precious")
    run = desk.run(MEND, done())
    later = {"CODY_AGENT_TIME_SHIFT_SEC": str(8 * 86_400)}
    ledger = desk.cody("ledger", "export", "--json").stdout

    assert desk.json("clean", "--older-than-days", "7")["runs"] == []
    (listed,) = desk.json("clean", "--older-than-days", "7", env=later)["runs"]
    assert listed["bytes"] > listed["conversation_bytes"] > 0
    assert desk.json("show")["patch"] == run["patch"]
    desk.cody("clean", "--older-than-days", "7", "--yes", env=later)

    assert desk.json("show")["patch"] is None
    assert "no copy any more" in desk.cody("apply", expect=2).stderr
    assert (desk.repo / "node_modules/left-pad/index.js").read_text() == "precious"
    assert desk.cody("ledger", "export", "--json").stdout == ledger
