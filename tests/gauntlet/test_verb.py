"""`cody gauntlet`, its settings, and what `init` and `doctor` take from it."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from cody.app.proposals.settings import missing_tools, proposed_settings
from cody.base.config.gauntlet import Gauntlet
from cody.base.config.project import parse_project
from cody.base.core.errors import CodyError
from tests.gauntlet import shop
from tests.gauntlet.shop import PRINTS_A_PASS
from tests.support import posix_only, until, write_files

LCOV = "SF:src/shop/price.py\nDA:2,1\n"


@pytest.fixture
def repo(user):
    return user.repo(shop.sample("python"))


def test_nothing_runs_without_settings_and_trust(user, repo):
    assert "cody init" in user.cody("gauntlet", cwd=repo, expect=2).stderr
    write_files(repo, {"cody.toml": "# which init would not touch"})
    assert "cody docs gauntlet" in user.cody("gauntlet", cwd=repo, expect=2).stderr
    write_files(repo, {"cody.toml": 'test = "touch ran"\n[gauntlet]\n'})
    assert "cody trust" in user.json("gauntlet", cwd=repo, expect=2)["error"]
    assert not (repo / "ran").exists()


@posix_only
def test_committed_work_is_judged_against_a_base(user, repo):
    shop.configure(user, repo, f"cp saved.txt {{reports}}/lcov.info; {PRINTS_A_PASS}")
    write_files(repo, {**shop.tangled("python"), "saved.txt": LCOV})
    user.git(repo, "switch", "-qc", "feature")
    user.git(repo, "add", "-A")
    user.git(repo, "commit", "-qm", "Tangle")
    assert "nothing differs from HEAD" in user.cody("gauntlet", cwd=repo).stdout
    report = user.json("gauntlet", "--base", "main", cwd=repo / "src", expect=1)
    message = "UpdateQuality  CC 24  Cov 0.0%  CRAP 600.0"
    assert report["gates"][1]["findings"] == [
        {"path": "src/shop/quality.py", "line": 1, "message": message}
    ]


def test_reports_of_an_earlier_step_count_only_while_they_are_fresh(user, repo):
    shop.configure(user, repo, "exit 1")
    write_files(user.home, {"junit.xml": "<testsuite><testcase/></testsuite>", "lcov.info": LCOV})
    arguments = ("gauntlet", "--all", "--reports", user.home)
    assert user.json(*arguments, cwd=repo)["ok"]
    os.utime(user.home / "lcov.info", (1, 1))
    assert "lcov.info is stale" in user.cody(*arguments, cwd=repo, expect=1).stdout


@posix_only
def test_the_self_test_fails_for_gates_that_cannot_fail(user, repo):
    flattering = "SF:src/shop/price.py\n" + "".join(f"DA:{n},1\n" for n in range(1, 99))
    write_files(repo, {"saved.txt": flattering})
    test = f"cp saved.txt {{reports}}/lcov.info; {PRINTS_A_PASS}"
    shop.configure(user, repo, test, mutants_command="true")
    report = user.json("gauntlet", "--self-test", cwd=repo, expect=1)
    assert [(gate["status"], gate["summary"].split(",")[0]) for gate in report["gates"]] == [
        ("fail", "missed a failing test"),
        ("fail", "missed a complex untested function"),
        ("fail", "the mutation tester wrote no report"),
        ("skip", "this gate is off"),
    ]


@posix_only
def test_being_ended_ends_the_tests_too(user, repo):
    shop.configure(user, repo, "echo $$ > ../draft; mv ../draft ../pid; sleep 600")
    command = [sys.executable, "-m", "cody", "gauntlet"]
    with subprocess.Popen(command, cwd=repo, env=user.env) as cody:
        until((user.folder / "pid").exists)
        cody.send_signal(signal.SIGTERM)
    assert not psutil.pid_exists(int((user.folder / "pid").read_text()))


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("crap = true", "gauntlet.crap: should be a number of 1 or more"),
        ("crap = nan", "gauntlet.crap: should be a number of 1 or more"),
        ("source = '../other'", "inside the project"),
        ("source = 'C:\\work'", "inside the project"),
        ("mutants = 'mutmut'\nmutants_command = 'x'", "not both"),
        ("commands = [' ']", "the command is empty"),
        ("duplicate = true", "The nearest valid one is gauntlet.duplicates"),
    ],
)
def test_wrong_settings(line, complaint):
    with pytest.raises(CodyError, match=complaint):
        parse_project(f"[gauntlet]\n{line}", "cody.toml")


def test_settings_as_typed_on_windows():
    settings = parse_project("[gauntlet]\nsource = '.\\src\\'\nmutants = 'Stryker'", "").gauntlet
    assert (settings.source, settings.mutants) == (["src"], "stryker")


@pytest.mark.parametrize(
    ("files", "source", "exclude"),
    [
        ("src/a.py tools/b.py c.py", ["src"], []),
        ("shop/a.py docs/conf.py setup.py", ["shop"], []),
        ("cart.py docs/conf.py setup.py", ["*.py"], ["docs/**", "setup.py"]),
    ],
)
def test_the_proposed_source_takes_in_the_next_new_file(user, files, source, exclude):
    repo = user.repo(dict.fromkeys(files.split(), ""), commit=False)
    settings = parse_project(proposed_settings(repo).toml, "").gauntlet
    assert (settings.source, settings.exclude) == (source, exclude)


@posix_only
def test_missing_tools_are_named_without_running_the_projects_python(user, repo):
    write_files(repo, {".venv/bin/python": "#!/bin/sh\ntouch ran\n"})
    (repo / ".venv/bin/python").chmod(0o755)
    (repo / ".venv/lib/python3.12/site-packages/pytest").mkdir(parents=True)
    settings = Gauntlet(mutants="gremlins", commands=["cd src && true", "CI=1 ./lint.sh -q"])
    lines = missing_tools(settings, repo, ".venv/bin/python -m pytest")
    assert [line.split()[0] for line in lines] == ["./lint.sh", "gremlins", "pytest-cov"]
    assert missing_tools(Gauntlet(), user.home, "python -m pytest") == []
    assert not list(user.folder.rglob("ran"))
