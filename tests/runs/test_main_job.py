"""From a task to an applied patch, with the real `claude`."""

import base64
import os
import re
import subprocess
import sys

import pytest

from cody.testing import sample
from cody.testing.api import Turn
from tests.money.credit.account import nano
from tests.runs.scenario import MEND, MENDED, TESTS, billed, edit, text_of, write
from tests.support import KEY, bash, done, require_sandbox, tree_bytes, write_files

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQ=="
)


def test_a_task_comes_back_as_a_patch_that_changes_nothing_until_it_is_applied(scenario):
    write_files(
        scenario.repo, {"notes.txt": "untracked", "CLAUDE.md": "규칙 하나", "AGENTS.md": "Two"}
    )
    before = tree_bytes(scenario.repo)
    cached = {"cache_read": 7_001, "cache_write_5m": 303, "cache_write_1h": 1_207}
    task = """it's "$(touch pwned)" 고쳐 줘"""
    scenario.script(
        Turn(text="Looking.", tools=MEND.tools, **cached), done("Mended.", cache_read=999)
    )

    run = scenario.json("run", task, "--test", TESTS)

    assert (run["status"], run["files"], run["tests_passed"]) == ("ready", ["cart.py"], True)
    assert nano(run["cost_usd"]) == billed(scenario.api) == scenario.spent() > 0
    assert tree_bytes(scenario.repo) == before
    first = scenario.api.requests[0]
    assert first.headers["x-api-key"] == KEY
    assert (first.body["model"], first.body["output_config"]["effort"]) == (run["model"], "high")
    assert task.replace('"', '\\"') in text_of(first)
    assert "규칙 하나" in text_of(first) and "AGENTS.md\\n\\nTwo" in text_of(first)
    holders = [
        p for p in scenario.user.folder.rglob("*") if p.is_file() and KEY.encode() in p.read_bytes()
    ]
    assert holders == [scenario.user.state / "secrets.env"]
    assert "+    return sum(prices) * (100" in scenario.cody("diff", run["run_id"][:4]).stdout
    assert "Edit" in scenario.cody("log").stdout

    applied = scenario.cody("apply", "last").stdout
    assert "applied" in applied and "Balance" in applied
    assert (scenario.repo / "cart.py").read_text() == MENDED
    assert scenario.user.git(scenario.repo, "--no-optional-locks", "diff", "--cached") == ""
    scenario.cody("apply", expect=7)
    scenario.cody("discard", "last", expect=2)
    assert scenario.json("undo")["status"] == "undone"
    assert tree_bytes(scenario.repo) == before
    assert scenario.json("discard", "last")["status"] == "discarded"
    assert not os.listdir(scenario.user.folders.runs)


def test_crlf_binary_files_and_an_odd_git_config_in_a_repository_with_no_commit(scenario):
    require_sandbox()
    repo = scenario.user.repo(
        {"sub/a.txt": "one\r\ntwo\r\n", ".gitignore": "*.log"}, "새 것", False
    )
    scenario.user.git(repo, "config", "core.autocrlf", "true")
    scenario.user.git(repo, "config", "diff.noprefix", "true")
    draw = f"echo {base64.b64encode(PNG).decode()} | base64 -d > dot.png; echo x > new.log"

    run = scenario.run(edit("sub/a.txt", "two", "둘"), bash(draw), done(), cwd=repo / "sub")

    assert (run["files"], run["ignored"]) == (["dot.png", "sub/a.txt"], ["new.log"])
    assert run["tests_passed"] is None
    assert "dot.png  (binary)" in scenario.cody("show", cwd=repo).stdout
    assert "--- a/sub/a.txt" in scenario.cody("diff", cwd=repo).stdout
    scenario.cody("apply", cwd=repo)
    assert (repo / "sub/a.txt").read_bytes() == "one\r\n둘\r\n".encode()
    assert (repo / "dot.png").read_bytes() == PNG
    assert scenario.user.git(repo, "rev-list", "--all") == ""


def test_failing_tests_go_back_to_the_worker_and_what_they_leave_is_not_in_the_patch(scenario):
    littering = f"echo x > litter.txt && {TESTS}"
    turns = (write("idea.txt", "x"), done("All tests pass!"), MEND, done("Now they do."))

    run = scenario.run(*turns, flags=("--test", littering))

    assert "test_ten_percent_off" in text_of(scenario.api.requests[2])
    assert (run["files"], run["tests_passed"]) == (["cart.py", "idea.txt"], True)


def test_the_workers_word_does_not_pass_the_tests_and_forcing_is_recorded(scenario):
    scenario.configure("[worker]\nfix_rounds = 1")
    turns = (write("a.txt", "x"), done("All pass!"), write("b.txt", "x"), done("Really!"))

    run = scenario.run(*turns, flags=("--test", TESTS), expect=7)

    assert (run["tests_passed"], len(scenario.api.requests)) == (False, 4)
    assert "tests-failed" in scenario.cody("apply", expect=7).stdout
    scenario.cody("apply", "--force-check", "ok", expect=2)
    assert not (scenario.repo / "a.txt").exists()
    assert scenario.json("apply", "--force-check", "known failure")["forced"] == "known failure"
    assert "known failure" in scenario.cody("ledger", "export", "--json").stdout


@pytest.mark.parametrize("command", ["no-such-runner -q", "python -m no_such_runner"])
def test_a_test_command_that_cannot_start_costs_nothing(scenario, command):
    run = scenario.run(flags=("--test", command), expect=1)
    assert "cannot start" in run["reason"]
    assert (run["cost_usd"], scenario.api.requests) == (0, [])


def test_the_projects_test_command_counts_once_trusted_and_never_from_the_copy(scenario):
    write_files(scenario.repo, {"cody.toml": f'test = "{TESTS}"'})
    untrusted = scenario.run(done())
    assert (untrusted["status"], untrusted["tests_passed"]) == ("no_changes", None)
    assert "cody trust" in untrusted["warnings"][0]

    scenario.cody("trust", "--yes")
    trusted = scenario.run(edit("cody.toml", TESTS, "true"), done(), done(), expect=7)
    assert (trusted["test_command"], trusted["tests_passed"]) == (TESTS, False)


def test_a_terminal_shows_live_progress(scenario):
    scenario.script(MEND, Turn(tools=done().tools, delay=0.7))
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "cody", "run", sample.TASK]
    env = {**scenario.user.env, "TERM": "xterm", "COLUMNS": "200"}
    subprocess.run(command, cwd=scenario.repo, env=env, stderr=terminal, check=True)
    os.close(terminal)
    shown = b""
    with open(screen, "rb", buffering=0) as output, pytest.raises(OSError):
        while True:
            shown += output.read(65536)
    assert re.search(r"step 2 · \$0\.00\d* · 0:\d\d · Edit", shown.decode())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", " "], "is empty"),
        (["run", "x", "--model", "gpt-9"], "has no price"),
        (["run", "x", "--tier", "l4"], "needs a test command"),
        (["run", "x", "--budget", "lots"], "--budget"),
        (["run", "x", "--role", "poet"], "no role 'poet'"),
        (["run", "x", "--repo", "nowhere"], "is not a folder"),
        (["run", "--prompt-file", "missing.md"], "Cannot read"),
        (["run", "--prompt-file", "photo.jpg"], "Save it as UTF-8"),
        (["run", "--prompt-file", "huge.md"], "limit of 2 MB"),
        (["show", "abc"], "There is no run"),
    ],
)
def test_a_wrong_call_gets_one_line_and_holds_nothing(scenario, words, message):
    write_files(scenario.repo, {"photo.jpg": b"\xff\xd8\xff", "huge.md": "x" * 3_000_000})
    (line,) = scenario.cody(*words, expect=2).stderr.splitlines()
    assert message in line
    assert not scenario.api.requests and not os.path.exists(scenario.user.folders.runs)
