"""The tests before and after a patch, with the real `claude`."""

import sys

from cody.testing import sample
from tests.runs.scenario import MEND, TESTS, edit, text_of, write
from tests.support import done, write_files

CASE = (
    "import unittest\n{0}\n\nclass Case(unittest.TestCase):\n    def test_it(self):\n        {1}\n"
)
OLD_FAILURE = {"test_old.py": CASE.format("", "self.fail()")}


def test_accepted_old_failures_get_no_fix_round_but_a_new_one_does(scenario):
    write_files(scenario.repo, OLD_FAILURE)
    run = scenario.mended("--accept-old-failures")
    assert (run["tests_passed"], run["can_apply"], len(scenario.api.requests)) == (False, True, 2)

    write_files(scenario.repo, {"notes.txt": "The start moves on."})
    assert scenario.json("rebase")["can_apply"] is True
    scenario.script(write("test_new.py", OLD_FAILURE["test_old.py"]), done(), done())
    run = scenario.json("revise", "last", "add a test", expect=7)
    assert (run["tests"]["broken"], run["can_apply"]) == (["test_new.Case.test_it"], False)


def test_an_ignored_file_is_not_there_for_the_tests_and_the_worker_hears_of_it(scenario):
    write_files(scenario.repo, {".gitignore": "lib/\n"})
    needs_it = CASE.format("from lib.pct import HALF", "self.assertEqual(HALF, 50)")
    run = scenario.run(
        *(MEND, write("lib/pct.py", "HALF = 50\n"), write("test_pct.py", needs_it), done()),
        *(edit(".gitignore", "lib/", "build/"), done()),
        flags=("--test", TESTS),
    )

    assert "change .gitignore:\\nlib/" in text_of(scenario.api.requests[-1])
    assert "lib/pct.py" in run["files"]
    assert (run["tests_passed"], run["tests"]["notice_change"]) == (True, True)


def test_no_change_means_no_second_test(scenario):
    scenario.configure('[worker]\nsandbox = "off"')
    runs = scenario.user.home / "runs"
    write_files(scenario.repo, {"count.py": f"open({str(runs)!r}, 'a').write('x')"})
    run = scenario.run(done(), flags=("--test", f'"{sys.executable}" count.py'))
    assert (run["status"], run["tests_passed"], runs.read_text()) == ("no_changes", True, "x")


def test_the_trial_stops_for_the_environment_before_anything_is_spent(scenario):
    script = "import socket\nwith socket.socket() as own:\n    own.bind(('127.0.0.1', 0))\n"
    write_files(
        scenario.repo, {"db.py": script + "    socket.create_connection(own.getsockname())"}
    )
    run = scenario.json("run", sample.TASK, "--test", "python db.py", expect=1)
    assert "[sandbox] ports" in run["reason"]
    assert not scenario.api.requests
