"""The short form of `python -m benchmarks.faults`, and faults of the machine."""

import json
import shutil
import sys
import threading

import pytest

from tests.landing.project import Project
from tests.points import fault
from tests.runs import faults, step_faults
from tests.runs.faults import LargePatch, kill_at, workers_of
from tests.runs.scenario import HANG, MEND, TESTS, billed, ending
from tests.runs.week import live
from tests.support import (
    bash,
    done,
    posix_only,
    require,
    require_sandbox,
    tree_bytes,
    until,
    write_files,
)


def test_kills_of_the_supervisor_at_named_points(scenario):
    left = [kill_at(scenario, point) for point in ("leg.held", "copy.listed", "leg.recorded")]
    assert left == [None, "orphan", "ready"]


def test_a_killed_worker_fails_the_run_and_its_work_is_kept(scenario):
    scenario.script(MEND, HANG)
    supervisor = scenario.start("run", "a task")
    scenario.await_script()
    (worker,) = workers_of(supervisor)
    worker.kill()
    _, run = ending(supervisor)
    assert (run["status"], run["files"]) == ("failed", ["cart.py"])
    assert scenario.spent() >= billed(scenario.api)


def test_kills_of_apply_and_undo_at_named_points(scenario):
    require_sandbox()
    patch = LargePatch(scenario)
    assert patch.kill_next_verb("apply.file_written", 70) == ("undo", "rolled back")
    assert patch.kill_next_verb("apply.recorded") == ("undo", "completed")
    assert patch.kill_next_verb("apply.files_written") == ("apply", "rolled back")


def test_a_huge_file_fails_the_run_with_its_name_and_can_be_revised_away(scenario):
    require_sandbox()
    run = scenario.run(MEND, bash("truncate -s 5G dump.bin"), done(), expect=1)
    assert "dump.bin" in run["reason"] and scenario.spent() == billed(scenario.api)
    scenario.script(bash("rm dump.bin"), done())
    assert scenario.json("revise", "last", "remove it")["files"] == ["cart.py"]


def with_state_mounted(scenario, mount, script):
    """Runs a shell script in a mount namespace of its own, which even root cannot write past."""
    require(sys.platform == "linux", "it needs Linux")
    require_sandbox()
    words = ("bwrap", "--dev-bind", "/", "/", *mount, "sh", "-c", script)
    return scenario.user.run(*words, cwd=scenario.repo, expect=None)


def test_a_read_only_state_folder_gets_one_line(scenario):
    scenario.cody("status")
    state = scenario.user.state
    said = with_state_mounted(scenario, ("--ro-bind", state, state), "cody run task")
    (line,) = said.stderr.splitlines()
    assert (said.returncode, scenario.api.requests) == (2, []) and str(state) in line


def test_a_disk_that_fills_during_a_run_loses_no_charge_and_no_work(scenario):
    scenario.configure('[worker]\nsandbox = "off"')
    shutil.copytree(scenario.user.state, scenario.user.home / "saved")
    (scenario.repo / "fill.sh").write_text('cat /dev/zero > "$HOME/filler"')
    (scenario.repo / "Makefile").write_text("test:\n\tsh fill.sh\n")
    require(shutil.which("make"), "make is missing")
    before = tree_bytes(scenario.repo)
    scenario.script(MEND, bash("make test"), done())
    script = f"""cp ~/saved/* "$CODY_AGENT_STATE"
        cody run task --test '{TESTS}' > /dev/null
        rm "$CODY_AGENT_STATE"/runs/*/home/filler
        cody ledger verify > /dev/null && cody show --json
        grep -q 100 "$CODY_AGENT_STATE"/runs/*/copy/cart.py || echo lost >&2"""

    said = with_state_mounted(
        scenario, ("--size", "20000000", "--tmpfs", scenario.user.state), script
    )

    run = json.loads(said.stdout)
    assert run["status"] in ("failed", "orphan") and run["cost_usd"] * 1e9 >= billed(scenario.api)
    (line,) = said.stderr.splitlines()
    assert "bug" not in line and ("space" in line or "full" in line)
    assert tree_bytes(scenario.repo) == before


def test_kills_of_a_rebase_and_a_migration(project, user):
    shop = project({})
    assert faults.kill_in_a_rebase(shop, "rebase.swapping", 2) == "repeated"
    shop.client.close()
    assert faults.kill_in_a_migration(user, "migration.made") == "migrated afterwards"


def test_a_kill_of_setup(scenario):
    assert faults.kill_in_setup(scenario, "setup.ran") == "orphan"


@posix_only
def test_some_days_of_a_users_work(scenario):
    outcomes = live(scenario, seed=0, steps=14)
    assert outcomes["run"] and outcomes["kill"] and outcomes["land"] + outcomes["apply"], outcomes


@posix_only
@pytest.mark.parametrize("verb", ["review", "land", "rebase"])
def test_the_next_command_ends_what_a_killed_one_had_started(scenario, verb):
    scenario.configure('[worker]\nsandbox = "off"')  # since bubblewrap dies with its parent
    run = scenario.run(MEND, done(), flags=("--test", "test ! -e slow || sleep 100"))
    write_files(scenario.repo, {"slow": ""})
    scenario.script(HANG)
    command = scenario.start(verb, run["run_id"])
    until(lambda: {"claude", "sleep"} & {it.info["name"] for it in scenario.leftovers()})
    command.kill()
    command.wait()

    assert scenario.json("show", expect=None)["files"] == ["cart.py"]
    assert not scenario.leftovers() and scenario.spent() >= billed(scenario.api)


def test_kills_in_a_proof_and_in_pr(scenario, github):
    assert step_faults.kill_in_a_proof(scenario, "tests.set_aside", 4) == "proven by a revision"
    shop = Project(scenario.user, scenario.repo)
    github.host("acme/shop", shop.root)
    with shop.client:
        assert step_faults.kill_in_a_pull_request(shop, github, "pr.opened") == "found again"


def test_a_command_waits_for_a_run_that_is_only_tidying_up(scenario):
    scenario.script(MEND, done())
    with fault(scenario.user, "copy.dropping", "pause") as tidying:
        scenario.start("run", "a task", "--test", TESTS)
        tidying.wait()
        threading.Timer(1, tidying.resume).start()  # later than `land` waits for a busy run
        assert len(scenario.json("land", "--all")["landed"]) == 1
