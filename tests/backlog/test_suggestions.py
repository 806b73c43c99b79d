"""Chores from a real project's tests and gauntlet, and the checks that prove them done."""

import os

import pytest

from cody.backlog.suggestions import suggest
from cody.base.config.project import load_project
from cody.base.core.errors import CodyError
from cody.gauntlet.focus import focus_of_test
from tests.gauntlet import shop
from tests.support import write_files


@pytest.fixture
def chores(user, monkeypatch):
    monkeypatch.setenv("PATH", user.env["PATH"] + os.pathsep + os.environ["PATH"])
    return lambda repo: suggest(load_project(repo, user.folders)).chores


def test_each_place_is_one_chore_whose_check_fails_until_it_is_done(user, chores):
    shop.need(user, "jscpd")
    twice = "".join(shop.function("python", name, range(8)) for name in ("first", "second"))
    repo = user.repo({**shop.sample("python"), "src/shop/twins.py": twice})
    shop.configure(user, repo, source="src", duplicates=True, crap_no_worse=True)

    found = chores(repo)

    assert {chore.key: chore.gates for chore in found} == {
        "src/shop/twins.py:first": ("crap", "duplicates"),
        "src/shop/twins.py:second": ("crap",),
    }
    assert "src/shop/twins.py:1  first  CC 9" in found[0].task
    assert found[0].check.replace('"', "") == "cody gauntlet --focus src/shop/twins.py:first"
    said = user.cody("gauntlet", "--focus", found[0].key, cwd=repo, expect=1).stdout
    assert "1 of 1 function above" in said and "1 new in" in said
    user.cody("gauntlet", "--focus", "src/shop/twins.py:frist", cwd=repo, expect=2)
    write_files(
        repo, {"src/shop/twins.py": twice.replace(twice.split("\n\n\n")[0], "def first(): ...")}
    )
    user.cody("gauntlet", "--focus", found[0].key, cwd=repo)


def test_failing_tests_are_one_chore_a_file(user, chores):
    red = "def test_a():\n    assert 0\n\ndef test_b():\n    assert 0\n\ndef test_c(): ...\n"
    repo = user.repo({"a.py": "", "test_a.py": red, "test_b.py": red})
    with pytest.raises(CodyError, match="cody trust"):
        chores(repo)
    shop.configure(user, repo, crap=False)

    first, second = chores(repo)

    assert (first.key, second.key) == ("tests:test_a.py", "tests:test_b.py")
    assert (first.check, first.accept_old_failures) == (shop.PYTEST, True)
    assert "- test_a.py::test_a\n- test_a.py::test_b\n" in first.task


@pytest.mark.parametrize(
    ("name", "group"),
    [
        ("tests/test_a.py::Case::test_b[1.5]", "tests/test_a.py"),
        ("tests/test_a.py", "tests/test_a.py"),
        ("test_a.Case.test_b (n=1.5)", "test_a.Case"),
        ("a.test.js > cart > rounds", "a.test.js"),
        ("rounds 1.5 down", "rounds 1.5 down"),
        ("shop/cart.TestRounds/down", "shop/cart"),
    ],
)
def test_the_place_of_a_failed_test(name, group):
    assert focus_of_test(name) == f"tests:{group}"
