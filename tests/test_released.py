"""What releases offered and stored: format 1 is 0.1.0's, 2 is 0.2.0's, and 3 has verdicts.

Each fixture was written by that release itself.
"""

import contextlib
import json
import shutil
import sqlite3
import sys
import tarfile
import time

import click
import pytest

from cody.base.config.project import ProjectSettings
from cody.base.config.user import Settings
from cody.cli.main import cody
from cody.testing.api import Turn
from tests import reference
from tests.runs.scenario import MEND, MENDED, WHICH, write
from tests.support import ROOT, done, write_files

RELEASED = json.loads((ROOT / "tests/fixtures/released-0.1.0.json").read_bytes())
WRITTEN = {
    "format-1": ("/tmp/format-1", 1_798_269_100),
    "format-1-every-state": ("/tmp/format-1", 1_798_283_600),
    "format-2": ("/tmp/format-2", 1_798_540_600),
    "format-3": ("/tmp/format-3", 1_798_771_800),
}


def unpack(scenario, name):
    """A state folder with its repository, and without the conversations."""
    shutil.rmtree(scenario.repo)
    with tarfile.open(ROOT / f"tests/runs/fixtures/{name}.tar.xz") as archive:
        archive.extraction_filter = lambda member, path: member
        archive.extractall(scenario.user.folder)
    folder, at = WRITTEN[name]
    places = (folder, str(scenario.user.folder))
    for file in scenario.user.state.glob("runs/*/workspace.json"):
        file.write_text(file.read_text().replace(*places))
    with contextlib.closing(sqlite3.connect(scenario.user.folders.ledger)) as ledger, ledger:
        ledger.execute("UPDATE runs SET record = replace(record, ?, ?)", places)
        if not name.startswith("format-1"):
            ledger.execute("UPDATE queue SET root = replace(root, ?, ?)", places)
            ledger.execute("UPDATE queued_tasks SET task = replace(task, ?, ?)", places)
    scenario.user.env["CODY_AGENT_TIME_SHIFT_SEC"] = str(at - time.time())


def test_its_runs_can_be_undone_applied_and_answered(scenario):
    unpack(scenario, "format-1")
    assert scenario.json("status")["balance_usd"] == 199.9976
    waiting, ready, applied = scenario.json("runs")["runs"]
    assert (ready["tests_passed"], waiting["questions"]) == (True, [WHICH])

    scenario.cody("undo", applied["run_id"])
    scenario.cody("apply", ready["run_id"])
    scenario.configure()
    scenario.script(done())

    assert scenario.json("answer", waiting["run_id"], "down")["files"] == ["idea.txt"]
    assert not (scenario.repo / "notes.txt").exists()
    assert (scenario.repo / "cart.py").read_text() == MENDED


def test_its_failing_and_stopped_runs_lead_somewhere(scenario):
    unpack(scenario, "format-1-every-state")
    ask, stopped, _, failing, ready, applied = scenario.json("runs")["runs"]
    assert (ask["status"], ask["actions"]) == ("no_changes", ["discard"])
    assert (stopped["stop_reason"], "--budget USD" in stopped["next"]) == ("budget", True)
    assert (failing["status"], failing["can_apply"], ready["can_apply"]) == ("ready", False, True)
    assert scenario.json("undo")["run_id"] == applied["run_id"]

    scenario.script(MEND, done())
    assert scenario.json("revise", failing["run_id"], "try again")["can_apply"]


def test_the_landing_the_child_and_the_queue_of_format_2_go_on(scenario):
    unpack(scenario, "format-2")
    assert scenario.json("status")["balance_usd"] == 199.996
    later, spare, waiting, child, parent, *landed = scenario.json("runs")["runs"]
    assert (waiting["questions"], [it["status"] for it in landed]) == ([WHICH], ["applied"] * 2)

    scenario.cody("undo")
    scenario.cody("discard", spare["run_id"])
    scenario.script(write("later.txt", "text"), done())
    assert scenario.json("queue", "run")["started"] == [later["run_id"]]
    scenario.cody("land", child["run_id"], parent["run_id"], later["run_id"])

    assert sorted(it.name for it in scenario.repo.glob("*.txt")) == ["child.txt", "later.txt"]
    assert (scenario.repo / "cart.py").read_text() == MENDED


def test_the_verdicts_and_reviews_of_format_3_still_count(scenario):
    unpack(scenario, "format-3")
    assert scenario.json("status")["balance_usd"] == 199.9948
    queued, waiting, expecting, proven, *landed = scenario.json("runs")["runs"]
    assert (waiting["questions"], [it["status"] for it in landed]) == ([WHICH], ["applied"] * 2)
    assert (proven["proof"]["verdict"], proven["review_passed"]) == ("proven", True)
    assert scenario.rules(expecting["run_id"]) == ["changed-expectations"]

    scenario.cody("undo", landed[0]["run_id"], "--alone")
    scenario.script(write("later.txt", "text"), done())
    assert scenario.json("queue", "run")["started"] == [queued["run_id"]]
    assert scenario.json("land", "--proven")["landed"] == [proven["run_id"]]
    assert [it.name for it in scenario.repo.glob("*.txt")] == ["one.txt"]


def fields(value):
    for name, inner in value.items():
        yield name
        first = inner[0] if isinstance(inner, list) and inner else inner
        yield from (f"{name}.{it}" for it in fields(first)) if isinstance(first, dict) else ()


def test_its_json_fields_and_exit_codes_hold(scenario):
    unpack(scenario, "format-1-every-state")
    runs = [run["run_id"] for run in scenario.json("runs")["runs"]]
    ids = dict(zip(("WAITING", "FAILING", "READY"), runs[2:], strict=False))
    for line, released in RELEASED["json"].items():
        words = [ids.get(word, word) for word in line.split()]
        finished = scenario.cody(*words, "--json", expect=released["exit"])
        assert set(released["fields"]) <= set(fields(json.loads(finished.stdout))), line
    scenario.script(Turn(text="Yes."))
    assert set(RELEASED["ask"]) <= set(fields(scenario.json("ask", "hello")))


def test_its_flags_and_config_keys_are_still_there():
    for path, flags in RELEASED["flags"].items():
        command = cody
        for word in path.split():
            command = command.get_command(click.Context(command), word)
        assert set(flags) <= {flag for option in command.params for flag in option.opts}, path
    for file, model in (("config.toml", Settings), ("cody.toml", ProjectSettings)):
        assert set(RELEASED[file]) <= dict(reference.settings(model)).keys()


@pytest.mark.parametrize(
    ("launcher", "host"),
    [("hooks/launch.py", [])]
    + [("lib/cody/hooks/standalone.py", ["--host", host]) for host in ("claude", "codex", "grok")],
)
def test_the_hook_command_lines_that_it_wrote_still_work(user, launcher, host):
    user.configure()
    rule = 'prefix_rule(pattern=["git", "push"], decision="forbidden", justification="Never.")'
    repo = user.repo({"cody.toml": "", ".cody/rules/project.rules": rule, ".cody/guarded": ""})
    write_files(user.state, {"earlier.json": "{}"})

    def hook(name, payload, *more):
        sample = json.loads((ROOT / f"tests/hooks/payloads/{payload}.json").read_bytes())
        sample |= {"cwd": str(repo), "tool_input": {"command": "git push"}}
        command = (sys.executable, "-I", "-S", ROOT / launcher, name, "--folders", user.state)
        said = user.run(*command, user.state, *more, input=json.dumps(sample), expect=None)
        return said.stdout + said.stderr

    assert "Never." in hook("guard", "pre_tool_use_bash", *host)
    assert hook("gauntlet_stop", "stop") == ""
    if not host:
        assert "$200" in hook("status_line", "statusline", user.state / "earlier.json")
    assert not (user.state / "hook-errors.log").exists()
