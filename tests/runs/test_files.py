"""Whole runs whose files give trouble: nothing is half done, no dead end, no work lost."""

import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from cody.testing import sample
from tests.points import fault
from tests.runs.scenario import MEND, MENDED, TESTS, WHICH, billed, tool, write
from tests.support import bash, done, require, require_sandbox, write_files
from tests.workspace.trees import edit, files

CP949 = "가격.txt".encode("cp949").decode(errors="surrogateescape")


def copies(scenario):
    return list(scenario.user.state.glob("runs/*/copy*"))


def test_a_run_needs_no_copy_between_its_steps_and_follows_its_project(scenario):
    before = files(scenario.repo)
    reading = tool("Read", file_path="cart.py")
    scenario.run(reading, write("notes.md", "n"), done("?", [WHICH]), expect=8)
    assert not copies(scenario)
    scenario.cody("clean", "--older-than-days", "0", "--yes")

    change = {"old_string": "- discount_percent", "new_string": "* (100 - discount_percent) / 100"}
    scenario.script(tool("Edit", file_path="cart.py", **change), done())
    assert scenario.json("answer", "last", "down")["files"] == ["cart.py", "notes.md"]
    assert not copies(scenario)

    with fault(scenario.user, "apply.file_written"):
        scenario.cody("apply", expect=None)
    scenario.repo = scenario.repo.rename(scenario.repo.with_name("옮긴 곳"))
    assert "Move it back" in scenario.user.cody("status").stderr
    assert "Rolled back" in scenario.cody("status").stderr and files(scenario.repo) == before

    scenario.cody("apply")
    assert (scenario.repo / "cart.py").read_text() == MENDED
    scenario.user.git(scenario.repo, "checkout", ".")
    run_id = scenario.json("undo")["run_id"]
    assert files(scenario.repo) == before

    old, scenario.repo = scenario.repo, shutil.copytree(scenario.repo, scenario.user.home / "disk")
    shutil.rmtree(old)
    stranger = scenario.user.repo({"cart.py": "another project"}, name="stranger")
    assert "is gone" in scenario.cody("apply", run_id, cwd=stranger, expect=7).stderr
    scenario.script(write("more.md", "m"), done())
    revised = scenario.json("revise", run_id, "more", "--test", TESTS)
    assert (len(revised["files"]), revised["tests_passed"], copies(scenario)) == (3, True, [])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_name_that_is_not_utf8_is_carried_and_a_damaged_run_stops_no_other(scenario):
    require_sandbox()
    write_files(scenario.repo, {CP949: "1\n", ".gitignore": "*.log\n"})
    work = bash("for f in *.txt; do echo 'git push' > $f.sh; echo 2 > $f; echo > $f.log; done")
    run = scenario.run(work, MEND, done(), flags=("--test", TESTS))
    assert set(run["files"]) == {"cart.py", CP949, CP949 + ".sh"}
    for verb in ("show", "diff", "log", "runs", "status", "rebase", "check", "off", "on"):
        scenario.cody(verb, expect=7 if verb == "check" else 0)
    scenario.cody("dashboard", "--no-open")
    scenario.cody("apply", "--commit", "--force-check", "it is wanted")
    assert (scenario.repo / CP949).read_text() == "2\n"

    with fault(scenario.user, "copy.listed"):
        scenario.cody("run", "another", expect=None)
    with closing(sqlite3.connect(scenario.user.folders.ledger)) as database, database:
        database.execute("""UPDATE runs SET record = '{"id": [' WHERE status = 'running'""")
    listed = scenario.json("runs")["runs"]
    assert [it["status"] for it in listed] == ["orphan", "applied"]
    assert "cannot be read" in listed[0]["warnings"][0] and scenario.spent() == billed(scenario.api)
    scenario.cody("undo")
    assert (scenario.repo / CP949).read_text() == "1\n"


def test_a_patch_that_was_too_large_is_rebased_whole_and_never_on_old_evidence(scenario):
    require_sandbox()
    log = bash("truncate -s 120M stray.log")
    run = scenario.run(MEND, log, done(), flags=("--test", TESTS), expect=1)
    assert f"cody rebase {run['run_id']}" in run["reason"] and "rebase" in run["actions"]
    assert "stray.log" in scenario.cody("rebase", expect=2).stderr
    (copies(scenario)[0] / "stray.log").unlink()

    run = scenario.json("rebase")
    assert (run["status"], run["files"], run["can_apply"]) == ("ready", ["cart.py"], True)

    edit(scenario.repo, {"test_more.py": "raise SystemExit(1)"})
    with fault(scenario.user, "rebase.swapped", "interrupt"):
        scenario.cody("rebase", expect=None)
    assert scenario.rules() == ["tests-missing"]


def test_a_folder_with_its_own_policy_is_the_project_for_trust_and_run(scenario):
    top = """guard.protected = ["pkg/locked.txt"]
        check.rules = [{ id = "todo", pattern = "TODO", why = "No.", paths = ["pkg/*.md"] }]"""
    own = {f"pkg/{name}": text for name, text in sample.FILES.items()}
    edit(scenario.repo, {"cody.toml": top, "pkg/cody.toml": f'test = "{TESTS}"', **own})
    scenario.repo /= "pkg"
    scenario.cody("trust", "--yes")

    run = scenario.run(write("locked.txt", "x"), write("a.md", "TODO"), MEND, done())

    assert "protected" in scenario.results()[0]
    assert (run["files"], run["tests_passed"]) == (["a.md", "cart.py"], True)
    assert scenario.rules() == ["todo"]


def test_a_worker_that_locks_its_own_folder_loses_nothing_for_a_user_who_is_not_root(scenario):
    require(sys.platform == "linux", "it needs Linux")
    require_sandbox()
    scenario.script(MEND, bash("mkdir d && echo 1 > d/new && chmod 000 d/new d ."), done())
    plain_user = ("bwrap", "--dev-bind", "/", "/", "--unshare-user", "--uid", "1000")
    script = f"cody run task --test '{TESTS}' && cody apply && cody undo && cody discard last"

    said = scenario.user.run(*plain_user, "sh", "-c", script, cwd=scenario.repo).stdout

    assert "d/new" in said and not list(scenario.user.state.glob("runs/*"))
