"""Which tests passed and failed.

`outputs/` holds what pytest 9, unittest 3.11, Jest 29, Vitest 3, Node 20, tape 5, Go and Cargo
printed for one small suite, with the folder's name changed to /shop.
"""

import os
import random
import sys
from pathlib import Path

import pytest

from cody.confine.shell import WHOLE_OUTPUT, Finished, Shell
from cody.suites.reports import junit_cases
from cody.suites.results import MOST_FAILURES, read_result
from cody.suites.running import run_suite
from tests.support import posix_only, write_files

OUTPUTS = Path(__file__).parent / "outputs"
PYTEST = ("tests/test_cart.py::test_rounds[a - b]", "tests/test_cart.py::TestTax::test_rate")
ROUNDS = "test_cart.Cart.test_rounds"
UNITTEST = ("test_cart.Cart.test_rate", f"{ROUNDS} (n=1)", f"{ROUNDS} (n=2)")
JS = ("cart.test.js > cart > rounds", "cart.test.js > rate")
NODE = ("cart > rounds", "rate", "test/gone.test.js")
FAILING = '<testsuite><testcase name="a"><failure/></testcase></testsuite>'
GO = ("shop/cart.TestRounds/down", "shop/gone (package)")


def recorded(name):
    return (OUTPUTS / name).read_text(encoding="utf-8")


def figures(result):
    assert not result.ok
    return result.failed, result.passed, result.ran, result.doubt


def read(output, command="make test", exit_code=1, junit=()):
    cases = [case for text in junit for case in junit_cases(text, Path("/shop"))]
    return read_result(command, Finished(exit_code, output, 0), Path("/shop"), found=cases)


@posix_only
@pytest.mark.parametrize(
    ("name", "failed", "passed", "ran", "doubt"),
    [
        ("pytest", PYTEST, 2, 4, None),
        ("pytest-q", PYTEST, 2, 4, None),
        ("pytest-v", PYTEST, 2, 4, None),
        ("pytest-collect", ("tests/test_b.py",), 0, 1, "stopped_early"),
        ("unittest", UNITTEST, 1, 3, None),
        ("unittest-v", UNITTEST, 1, 3, None),
        ("jest-one", JS, 1, 3, None),
        ("jest", (*JS, "gone.test.js"), 2, 4, None),
        ("vitest-one", JS, 1, 3, None),
        ("vitest", ("gone.test.js", *JS), 2, 4, None),
        ("node-tap", NODE, 1, 4, None),
        ("node-spec", NODE, 1, 4, None),
        ("tape", ("rounds",), 3, 4, None),
        ("go", GO, 0, None, None),
        ("go-v", GO, 3, 5, None),
        ("cargo", ("tests::rounds",), 1, 2, "stopped_early"),
        ("cargo-q", ("tests::rounds",), 1, 2, "stopped_early"),
        ("cargo-all", ("tests::rounds",), 2, 3, None),
    ],
)
def test_what_real_runners_print(name, failed, passed, ran, doubt):
    output = recorded(f"{name}.txt")
    assert figures(read(output)) == (failed, passed, ran, doubt)
    coloured = "".join(f"\x1b[31m{line}\x1b[0m\r\n" for line in output.splitlines())
    assert read(coloured) == read(output)


def test_a_junit_report_names_what_the_output_does_not():
    report = [recorded("pytest.xml"), "<project/>"]
    names = ("tests.test_cart.test_rounds[a - b]", "tests.test_cart.TestTax.test_rate")
    assert figures(read("BUILD FAILURE", junit=report)) == (names, 2, 4, None)


def test_only_a_report_that_this_run_wrote_counts(tmp_path):
    old = '<testsuite><testcase name="old"><failure/></testcase></testsuite>'
    script = "import shutil, sys; shutil.copy('source', sys.argv[1]); sys.exit(1)"
    write_files(tmp_path, {"old.xml": old, "source": recorded("pytest.xml"), "t.py": script})
    (tmp_path / "target/surefire-reports").mkdir(parents=True)
    for place in ("target/surefire-reports/TEST-a.xml", "{reports}/junit.xml"):
        command = f'"{sys.executable}" t.py {place}'
        result = run_suite(Shell(tmp_path, os.environ), command, 60, tmp_path / "scratch").result
        assert (len(result.failed), result.passed, result.doubt) == (2, 2, None)


@pytest.mark.parametrize(
    ("result", "doubt"),
    [
        (lambda: read("something went wrong"), "unnamed"),
        (lambda: read("3 failed, 1 passed in 0.1s"), "unnamed"),
        (lambda: read("3 passed in 0.1s\nlint: 1 problem"), "unnamed"),
        (lambda: read("x" * WHOLE_OUTPUT + "\n" + recorded("go.txt")), "unnamed"),
        (lambda: read("test a ... FAILED\n" * (MOST_FAILURES + 1)), "unnamed"),
        (lambda: read(recorded("pytest.txt"), exit_code=None), "stopped_early"),
        (lambda: read(recorded("unittest.txt"), "python -m unittest -f"), "stopped_early"),
        (lambda: read("panic: nil map\n" + recorded("go.txt")), "stopped_early"),
        (lambda: read("1 failed in 0.1s", junit=[FAILING]), "none_passed"),
    ],
)
def test_a_result_that_may_hide_failures_says_so(result, doubt):
    assert result().doubt == doubt


def test_mangled_output_never_raises_and_never_hides_a_failing_exit():
    dice = random.Random(12)
    lines = [line for file in sorted(OUTPUTS.iterdir()) for line in recorded(file.name).split("\n")]
    noise = ["[" * 600, " " * 600, "(" * 600, "9" * 5_000, ". - " * 200, "\0", "\udc80", ""]
    for _ in range(200):
        picked = dice.choices(lines, k=40)
        text = "\n".join(it[: dice.randrange(120)] + dice.choice(noise) for it in picked)
        result = read(text)
        assert not result.ok
        assert result.failed or result.doubt


@posix_only
def test_a_runner_may_delete_its_reports_folder(tmp_path):
    test = "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): pass\n"
    write_files(tmp_path, {"test_a.py": test})
    command = f"rm -r {{reports}} && '{sys.executable}' -m unittest"
    result = run_suite(Shell(tmp_path, {"PATH": os.defpath}), command, 60, tmp_path / "s").result
    assert (result.ok, result.has_names, result.passed) == (True, True, 1)
