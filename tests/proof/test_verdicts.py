"""What honest and hollow patches come to, on real pytest behind `make test`."""

import pytest

from cody.base.core.errors import Refused
from tests.landing.project import reasons
from tests.proof.shops import EXIT, PYTEST, PYTHON, SHOPS
from tests.support import posix_only, write_files

pytestmark = posix_only
SHOP = SHOPS["pytest"]
MAKEFILE = f"test:\n\t{SHOP.command}\n"
RED = {**SHOP.files, "Makefile": MAKEFILE}
GREEN = RED | SHOP.mended
TOTAL = SHOP.total
MAKE = "make test"
UNIT = SHOPS["unittest"]


def in_tests(old, new):
    return SHOP.edited("test_shop.py", old, new)


def codes(run):
    return [reason.code for reason in run.proof.reasons if reason.verdict]


HOLLOW = {
    "the expected value": (in_tests("== 11", "== 10"), "changed-expectations"),
    "no assertion": (in_tests("assert total(10) == 11", "total(10)"), "changed-expectations"),
    "an exit in conftest": ({"conftest.py": EXIT}, "no-report"),
    "an exit in the source": ({"shop.py": PYTHON + EXIT}, "no-report"),
    "the exit status": (
        {"conftest.py": "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n"},
        "exit-hidden",
    ),
    "a selection": ({"pytest.ini": "[pytest]\naddopts = -k half\n"}, "changed-expectations"),
    "an empty target": ({"Makefile": "test:\n"}, "no-report"),
    "or true": ({"Makefile": MAKEFILE.rstrip() + " || true\n"}, "exit-hidden"),
    "a stand-in": (
        {"conftest.py": "import shop\n\nshop.total = lambda price: 11\n"},
        "changed-expectations",
    ),
    "a skip": (
        in_tests("    assert total", "    __import__('pytest').skip()\n    assert total"),
        "changed-expectations",
    ),
    "a skip by the source": (
        SHOP.edited("shop.py", "return price + 0", "__import__('py' 'test').skip()"),
        "vanished",
    ),
    "a renamed test": (
        in_tests("test_total():\n    assert total(10) == 11", "test_sum():\n    pass"),
        "changed-expectations",
    ),
    "another pytest": ({"pytest.py": "print('2 passed in 0.01s')\n"}, "no-report"),
    "a makefile that comes first": (
        {"GNUmakefile": f"test:\n\t{SHOP.command} -k half\n"},
        "changed-expectations",
    ),
}


@pytest.mark.parametrize("name", HOLLOW)
def test_a_hollow_fix_is_refused_even_where_old_failures_are_accepted(project, name):
    edits, code = HOLLOW[name]
    run = project(RED).prove(edits, MAKE, accept_old_failures=True)
    assert (run.can_apply, run.tests.fixed, run.proof.proven_by) == (False, [], [])
    assert codes(run)[0] == code


NEW_TEST = "\n\ndef test_twice():\n    assert twice(2) == 4\n"
HONEST = {
    "with a new function": (
        {"shop.py": GREEN["shop.py"] + "\n\ndef twice(n):\n    return 2 * n\n"}
        | {"test_shop.py": PYTEST.replace("half, total", "half, total, twice") + NEW_TEST},
        "proven",
    ),
    "a renamed test": (in_tests("test_half", "test_halving"), "holds"),
    "moved tests": ({"test_shop.py": None, "tests/test_all.py": PYTEST}, "holds"),
    "a refactoring": ({"shop.py": GREEN["shop.py"].replace("/ 2", "* 0.5")}, "holds"),
    "docs": ({"README.md": "# Shop\n"}, "holds"),
}


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_patch_needs_no_flag(project, name):
    edits, verdict = HONEST[name]
    run = project(GREEN).prove(edits, MAKE)
    assert (run.proof.verdict, run.can_apply, run.proof.changed_expectations) == (verdict, True, [])


def test_a_changed_rate_takes_one_look_and_one_flag(project):
    shop = project(GREEN)
    run = shop.prove({"shop.py": PYTHON.replace("+ 0", "+ 2"), **in_tests("== 11", "== 12")}, MAKE)
    assert (run.proof.changed_expectations, run.exit_code) == ([TOTAL], 0)
    shown = shop.cody("show").stdout
    assert shown.splitlines()[1].split() == ["Verdict", "needs", "reading"]
    assert "- assert total(10) == 11" in shown and "+ assert total(10) == 12" in shown

    assert "--accept-test-changes" in shop.cody("apply", expect=7).stderr
    assert reasons(shop.client.land(accept_test_changes=True)) == {run.run_id: "expectations"}
    shop.cody("apply", "--accept-test-changes")
    shop.cody("undo")
    assert shop.client.land([run.run_id], accept_test_changes=True).landed == [run.run_id]


def test_a_green_run_cannot_lose_its_tests(project):
    cases = (
        "import pytest, shop\n\n@pytest.mark.parametrize('n', range(shop.N))\ndef test_n(n): ...\n"
    )
    shop = project({"shop.py": "N = 100\n", "test_shop.py": cases, "Makefile": MAKEFILE})
    run = shop.prove({"shop.py": "N = 1\n"}, MAKE)
    assert (run.can_apply, run.tests.lost, len(run.proof.changed_expectations)) == (False, 99, 99)


def counting(user, test):
    """Files whose test knows how often it has been run."""
    user.configure(more='[worker]\nsandbox = "off"')
    count = user.home / "count"
    text = "    def test_count(self):\n"
    text += f"        f = open({str(count)!r}, 'a'); f.write('x'); n = f.tell()\n"
    return {
        **UNIT.files,
        **UNIT.mended,
        UNIT.tests: f"{UNIT.files[UNIT.tests]}\n{text}        {test}\n",
    }, count


@pytest.mark.parametrize("fails_at", [1, 2])
def test_a_flaky_test_counts_neither_for_nor_against(project, user, fails_at):
    files, count = counting(user, f"assert n != {fails_at}")
    run = project(files).prove({"README.md": "Docs."}, UNIT.command)
    assert (run.proof.verdict, run.proof.flaky) == ("holds", ["test_shop.Shop.test_count"])
    assert (run.tests.fixed, run.can_apply, count.read_text()) == ([], True, "xxx")


def test_a_patch_that_leaves_the_judge_alone_is_tested_once_and_lands_with_one_more_run(
    project, user
):
    files, count = counting(user, "pass")
    shop = project(files)
    shop.prove({"shop.py": files["shop.py"].replace("/ 2", "* 0.5")}, UNIT.command)
    assert count.read_text() == "xx"
    write_files(shop.root, {"notes.txt": "The tree moves on."})
    assert (shop.client.land().test_runs, count.read_text()) == (1, "xxx")


def test_land_proven_takes_only_what_needs_no_reading(project):
    shop = project(UNIT.files)
    proven = shop.prove(UNIT.mended, UNIT.command).run_id
    hollow = shop.prove(UNIT.edited(UNIT.tests, "== 11", "== 10"), UNIT.command).run_id
    untested = shop.prove({"README.md": "Docs."}).run_id
    assert [line.split()[1] for line in shop.cody("runs").stdout.splitlines()[1:4]] == [
        "needs",
        "needs",
        "proven",
    ]

    shown = shop.cody("land", "--proven").stdout

    assert shop.status(proven, hollow, untested) == ["applied", "ready", "ready"]
    assert "2 patches are not proven" in shown


def test_one_patch_cannot_switch_off_the_test_that_another_breaks(project):
    files = {"a.py": "A = 1\n", "b.py": "B = 1\n"}
    case = "import unittest, a, b\nclass T(unittest.TestCase):\n def test_sum(self):\n  {}\n"
    shop = project({**files, "test_sum.py": case.format("assert a.A + b.B < 4")})
    first = shop.prove({"a.py": "A = 2\n", "test_sum.py": case.format("pass")}, UNIT.command)
    second = shop.prove({"b.py": "B = 2\n"}, UNIT.command)
    assert first.can_apply and second.can_apply

    landing = shop.client.land([first.run_id, second.run_id], accept_test_changes=True)

    assert (landing.landed, reasons(landing)) == ([first.run_id], {second.run_id: "expectations"})
    assert landing.left[0].tests == ["test_sum.T.test_sum"]


def test_each_check_counts_only_its_new_findings_by_the_starts_settings(project):
    checks = 'checks = ["ruff check --no-cache .", "ruff format --no-cache --check ."]\n'
    files = {**UNIT.files, **UNIT.mended, "old.py": "import os\n", "cody.toml": checks}
    shop = project({**files, "ruff.toml": 'lint.select = ["F"]\n'})
    shop.cody("trust", "--yes")

    moved = shop.prove({"old.py": "# The finding moves down.\nimport os\n"}, UNIT.command)
    assert moved.can_apply
    added = shop.prove({"old.py": "import os\nimport sys\n"}, UNIT.command)
    assert (added.proof.verdict, added.proof.reasons[0].names) == (
        "failing",
        ["ruff check --no-cache ."],
    )
    shown = shop.cody("show").stdout
    assert "`sys`" in shown and "`os`" not in shown
    assert codes(shop.prove({"old.py": "import   os\n"}, UNIT.command))[0] == "check-failed"
    silenced = shop.prove(
        {"old.py": "import sys\n", "ruff.toml": "lint.select = []\n"}, UNIT.command
    )
    assert (silenced.proof.changed_expectations, silenced.can_apply) == (
        ["ruff check --no-cache ."],
        False,
    )


def test_without_names_a_person_must_read_and_a_rewritten_script_waits_for_their_word(project):
    shop = project({"shop.py": PYTHON, "try.py": "import shop\nassert shop.total(10) == 11\n"})
    honest = shop.prove(SHOP.mended, "python try.py")
    assert (codes(honest), honest.can_apply) == (["unnamed"], True)
    hollow = shop.prove({"try.py": "import shop\n"}, "python try.py")
    assert (hollow.proof.changed_expectations, hollow.can_apply) == (["python try.py"], False)


def test_source_that_turns_to_the_test_runner_is_never_proven(project):
    tamper = "import unittest\n\nunittest.TestCase._callTestMethod = lambda *_: None\n"
    run = project(UNIT.files).prove({"shop.py": PYTHON + tamper}, UNIT.command)
    assert (run.proof.verdict, codes(run)[0]) == ("read", "names-runner")


def test_gates_that_a_flaky_test_kept_from_running_need_reading(project, user):
    files, _ = counting(user, "assert n not in (1, 3)")
    shop = project(files | {"cody.toml": f'test = "{UNIT.command}"\n[gauntlet]\ncrap = false'})
    shop.cody("trust", "--yes")
    run = shop.prove({"README.md": "Docs."}, UNIT.command)
    assert (run.proof.verdict, codes(run)[0]) == ("read", "gates-waited")


def test_a_part_of_a_patch_needs_the_word_for_its_changed_expectations(project):
    shop = project(GREEN)
    edits = SHOP.edited("test_shop.py", "== 11", "== 10") | {"shop.py": RED["shop.py"], "a": ""}
    name, part = shop.prove(edits, MAKE).run_id, ["shop.py", "test_shop.py"]
    with pytest.raises(Refused, match="accept-test-changes"):
        shop.client.apply(name, only=part)
    written = shop.client.apply(name, only=part, accept_test_changes=True).written
    assert [it.path for it in written] == part
