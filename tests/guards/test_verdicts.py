"""The log, the witness, and changes that no verdict explains."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from unittest import mock

import pytest

from cody.base.config.project import load_project, trust
from cody.base.core.files import MB
from cody.guards.verdicts import LOG_LIMIT, default_log, recent_verdicts
from tests.guards.project import FILES, RULES, Project
from tests.support import KEY, posix_only, until, write_files

SQL = "migrations/001.sql"


def test_each_verdict_is_one_line_in_the_log_that_is_set(user):
    project = Project(user, FILES | {"cody.toml": 'guard.log = ".cody/verdicts.log"'})
    project.shell(f"echo '한\n글' {KEY}")
    project.shell("git push")
    project.event("Stop")
    lines = (project.root / ".cody" / "verdicts.log").read_bytes().splitlines()
    rows = [(row["verdict"], row["subject"]) for row in map(json.loads, lines)]
    assert rows == [("passed", "echo '한 글' [masked]"), ("blocked", "git push")]
    assert [row["verdict"] for row in recent_verdicts(user.folders)] == ["blocked", "passed"]
    shown = user.json("guard", "log", "--verdict", "blocked", cwd=project.root)["verdicts"]
    assert [row["rule"] for row in shown] == ["project rule: git push"]
    said = user.cody("guard", "log", "-n", "1", cwd=project.root).stdout
    assert "git push  [project rule: git push]" in said and "푸시는 사람이 합니다." in said
    assert "echo" not in said


def test_a_log_outside_the_project_waits_for_trust_and_a_failed_write_changes_nothing(user):
    project = Project(user, FILES | {"cody.toml": 'guard.log = "~/.profile"'})
    project.shell("ls")
    assert not (user.home / ".profile").exists()
    project.write({"cody.toml": 'guard.log = "src/app.py/log"'})
    trust(load_project(project.root, user.folders), user.folders)
    assert [project.shell("ls"), project.shell("git push")] == [None, "deny"]


def test_the_default_log_is_rotated_at_the_end_of_a_turn(user):
    project = Project(user)
    project.shell("ls")
    os.truncate(default_log(user.folders), LOG_LIMIT + 1)
    project.event("Stop")
    project.shell("pwd")
    assert os.path.getsize(default_log(user.folders) + ".1") > LOG_LIMIT
    assert project.verdicts() == [("passed", "pwd")]


def test_the_guard_works_without_a_state_folder(user):
    write_files(user.state, {"guard": "a file in the way"})
    project = Project(user)
    assert [project.shell("ls"), project.put(SQL), project.event("Stop")] == [None, "deny", None]


def test_a_witness_lifts_blocks_in_one_session_for_the_set_time(user):
    project = Project(user, FILES | {"cody.toml": FILES["cody.toml"] + "guard.witness_minutes = 2"})
    assert "2 minutes" in project.witness()
    assert [project.shell("git push"), project.put(SQL)] == [None, None]
    assert project.verdicts() == [("witnessed", "git push"), ("witnessed", SQL)]
    assert project.shell("git push", session_id="two") == "deny"
    os.environ["CODY_AGENT_TIME_SHIFT_SEC"] = "121"
    assert project.shell("git push") == "deny"
    project.witness()
    project.witness("end")
    assert project.shell("git push") == "deny"


def test_a_project_cannot_lengthen_the_witness_without_trust(user):
    assert "10 minutes" in Project(user, {"cody.toml": "guard.witness_minutes = 600"}).witness()


def test_a_witness_lifts_nothing_managed(user):
    project = Project(user)
    rules = 'prefix_rule(["curl"], "forbidden")'
    project.manage({"rules/m.rules": rules, "cody.toml": 'guard.protected = ["src/app.py"]'})
    project.witness()
    assert [project.shell("git push; curl x"), project.put("src/app.py")] == ["deny", "deny"]
    assert "/cody-witness" not in project.reason
    assert project.verdicts("witnessed") == []


def test_the_model_cannot_be_its_own_witness(user):
    project = Project(user)
    assert "Only a person" in project.witness(attended="0")
    lines = ["cody guard witness", "script -c 'python -m cody guard witness'"]
    assert project.denied(lines) == lines
    assert [project.shell(f"cody {verb}") for verb in ("trust", "config set guard.log x")] == [
        "ask"
    ] * 2
    assert project.put(user.state / "guard" / "sessions" / "one.witness") == "deny"
    refusal = user.cody("guard", "witness", cwd=project.root, input="y\n", expect=2)
    assert "your own terminal" in refusal.stderr
    assert project.shell("git push") == "deny"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_person_at_a_terminal_is_the_witness_for_codex(user):
    project = Project(user)
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"y\n")
    command = [sys.executable, "-m", "cody", "guard", "witness"]
    subprocess.run(command, stdin=terminal, cwd=project.root, env=user.env, check=True, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert project.shell("git push", "--host", "codex") is None


def changed(project, files):
    """Write, once the file system's clock has moved on from the last look."""
    probe = project.user.folder / "probe"
    probe.touch()
    before = probe.stat().st_mtime_ns
    until(lambda: probe.touch() or probe.stat().st_mtime_ns > before)
    project.write(files)


def test_a_change_with_no_verdict_is_logged_once_and_never_blocks(user):
    project = Project(user)
    project.shell("./script")
    changed(
        project,
        {SQL: "create table b;\n", "lib/new/a.lock": "", "src/app.py": "", RULES: FILES[RULES]},
    )
    (project.root / "src" / "deps.lock").unlink()
    assert [project.shell("ls"), project.event("Stop")] == [None, None]
    paths = sorted(path for _, path in project.verdicts("unattributed"))
    assert paths == ["lib/new/a.lock", SQL, "src/deps.lock"]


def test_a_witnessed_change_is_explained_and_the_next_one_is_not(user):
    project = Project(user)
    project.witness()
    project.put(SQL, "one")
    changed(project, {SQL: "one"})
    project.shell("ls")
    assert project.verdicts("unattributed") == []
    changed(project, {SQL: "two"})
    project.shell("rm -r migrations")
    shutil.rmtree(project.root / "migrations")
    project.event("Stop")
    assert project.verdicts("unattributed") == [("unattributed", SQL)]


def test_newly_listed_files_are_not_reported_but_an_unreadable_baseline_is(user):
    project = Project(user)
    project.shell("ls")
    changed(project, {"cody.toml": 'guard.protected = ["src"]'})
    project.shell("ls")
    (baseline,) = user.state.glob("guard/projects/*/baseline.json")
    baseline.write_text("[")
    assert [project.shell("ls"), project.shell("ls")] == [None, None]
    assert [path for _, path in project.verdicts("unattributed")] == ["cody.toml", ""]


@posix_only
def test_large_protected_files_are_not_read_and_their_changes_are_still_noticed(user):
    project = Project(user, FILES | {f"migrations/{number:03}.bin": "" for number in range(900)})
    for file in project.root.glob("migrations/*.bin"):
        os.truncate(file, 60 * MB)  # sparse
    with mock.patch("hashlib.sha256", wraps=hashlib.sha256) as hashing:
        assert [project.put(SQL), project.shell("ls"), project.event("Stop")] == [
            "deny",
            None,
            None,
        ]
    assert 0 < sum(len(call.args[0]) for call in hashing.call_args_list if call.args) < MB
    changed(project, {"migrations/899.bin": "x"})
    project.shell("ls")
    assert project.verdicts("unattributed") == []  # a call checks the first 500
    project.event("Stop")
    assert project.verdicts("unattributed") == [("unattributed", "migrations/899.bin")]


def test_a_baseline_of_one_line_still_counts(user):
    project = Project(user)
    project.shell("ls")
    (baseline,) = user.state.glob("guard/projects/*/baseline.json")
    baseline.write_bytes(baseline.read_bytes().splitlines()[0])
    changed(project, {SQL: "drop"})
    project.shell("ls")
    assert project.verdicts("unattributed") == [("unattributed", SQL)]
