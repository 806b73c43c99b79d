import sys

import pytest

from cody.workers.versions import is_older
from tests.runs.scenario import MEND, billed
from tests.support import done, pinned_claude, posix_only, require_sandbox, write_files


def details(report, status):
    return {each["name"]: each["detail"] for each in report["checks"] if each["status"] == status}


def test_each_thing_that_is_missing_gets_its_fix(user):
    write_files(
        user.state, {"config.toml": '[worker]\nrule_files = "gone.md"\ntier_table = "t.md"'}
    )

    report = user.json("doctor", env={"PATH": "/nowhere"}, expect=1)

    failed = details(report, "fail")
    assert failed.keys() >= {"git", "claude", "key", "credit", "tiers", "rules", "worker"}
    assert "npm install" in failed["claude"] and "cody setup" in failed["credit"]
    if sys.platform == "linux":  # it needs no program
        assert "landlock" in details(report, "ok")["sandbox"].lower()


def test_a_broken_config_is_the_one_finding(user):
    write_files(user.state, {"config.toml": "langauge = 'ko'"})
    (line,) = user.cody("doctor", expect=1).stdout.splitlines()
    assert "nearest valid one is language" in line


def test_live_asks_first_and_spends_under_five_cents(scenario):
    (scenario.user.state / "secrets.env").chmod(0o644)
    assert "--yes" in scenario.cody("doctor", "--live", expect=2).stderr
    assert not scenario.api.requests
    scenario.script(MEND, done())

    report = scenario.json("doctor", "--live", "--yes")

    assert details(report, "ok").keys() >= {"worker", "live"}
    assert "chmod 600" in details(report, "warn")["key"]
    assert 0 < scenario.spent() == billed(scenario.api)
    assert scenario.json("show")["budget_usd"] == 0.04


@pytest.mark.parametrize(
    ("printed", "oldest", "older"),
    [
        ("git version 2.9.5", "2.33", True),
        ("git version 2.33.0.windows.2", "2.33", False),
        ("git version 2.39.3 (Apple Git-146)", "2.33", False),
        ("2.1.42 (Claude Code)", "2.1.296", True),
        ("2.2.0 (Claude Code)", "2.1.296", False),
        ("a development build", "2.1.296", False),
    ],
)
def test_versions_are_compared_by_their_numbers(printed, oldest, older):
    assert is_older(printed, oldest) == older


def program(user, name, script):
    write_files(user.folder, {f"bin/{name}": f"#!/bin/sh\n{script}\n"})
    (user.folder / "bin" / name).chmod(0o755)
    return {"PATH": f"{user.folder / 'bin'}:{user.env['PATH']}"}


@posix_only
def test_programs_that_are_too_old_are_to_be_upgraded(user):
    program(user, "git", "echo git version 2.30.2")
    env = program(user, "claude", "echo '2.1.242 (Claude Code)'")

    failed = details(user.json("doctor", env=env, expect=1), "fail")

    assert "2.33 or later. Please upgrade" in failed["git"]
    assert "2.1.296 or later. Please upgrade" in failed["claude"]
    user.configure()
    assert user.json("run", "x", cwd=user.repo({}), env=env, expect=2)["code"] == "too_old"


@posix_only
def test_a_sandbox_in_which_every_command_fails_is_found(scenario):
    require_sandbox()
    program(scenario.user, "prefix", "echo no namespace for you; exit 1")
    prefix = scenario.user.folder / "bin/prefix"
    env = program(
        scenario.user, "claude", f'CLAUDE_CODE_SHELL_PREFIX={prefix} exec {pinned_claude()} "$@"'
    )

    failed = details(scenario.json("doctor", env=env, expect=1), "fail")

    assert failed.keys() == {"worker"}
    assert "no namespace for you" in failed["worker"]


@pytest.mark.parametrize(("setup", "status"), [("", "fail"), ('setup = "npm ci"', "warn")])
def test_a_missing_tool_is_no_failure_where_setup_may_bring_it(user, setup, status):
    policy = f'test = "true"\n{setup}\n[gauntlet]\nduplicates = true\ncrap = false'
    repo = user.repo({"cody.toml": policy})
    user.cody("trust", "--yes", cwd=repo)
    assert "jscpd" in details(user.json("doctor", cwd=repo, expect=1), status)["project"]
