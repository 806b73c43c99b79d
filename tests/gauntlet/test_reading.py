"""What runners print, and the three formats of coverage."""

import pytest

from cody.gauntlet.coverage import read_coverage
from cody.gauntlet.crap import Score, score_of
from cody.gauntlet.functions import Function, functions_in
from cody.suites.counts import counts_in_output, counts_of
from cody.suites.reports import junit_cases
from tests.support import write_files

PYTHON = (
    "def called(x):\n    if x:\n        return 1\n    return 2\n\n\ndef never():\n    return 3\n"
)
HITS = {1: 1, 2: 4, 3: 4, 4: 0, 7: 1, 8: 0}
LINES = "".join(f'<line number="{line}" hits="{hits}"/>' for line, hits in HITS.items())
ROWS = "".join(f"DA:{line},{hits}\n" for line, hits in HITS.items())


@pytest.mark.parametrize(
    ("output", "counts"),
    [
        ("==== 1 failed, 12 passed, 2 skipped, 1 error in 3.21s (0:00:03) ====", (12, 2)),
        ("\x1b[32m3 passed\x1b[0m, 1 warning in 0.01s\r\n", (3, 0)),
        ("no tests ran in 0.01s", (0, 0)),
        ("Ran 5 tests in 0.001s\n\nFAILED (failures=1, skipped=2)", (2, 1)),
        ("Ran 2 tests in 0.001s\n\nOK (skipped=2)", (0, 0)),
        ("Test Suites: 2 passed, 2 total\nTests:       1 failed, 4 passed, 5 total", (4, 1)),
        (" Test Files  1 passed (1)\n      Tests  3 passed | 1 skipped (4)", (3, 0)),
        ("  7 passing (9ms)\n  2 failing", (7, 2)),
        ("ℹ tests 2\nℹ pass 2\nℹ fail 0\nℹ cancelled 0", (2, 0)),
        ("--- PASS: TestA (0.00s)\n--- SKIP: TestB (0.00s)\nok  \tshop\t0.1s", (1, 0)),
        ("test result: ok. 2 passed; 0 failed;\ntest result: ok. 0 passed; 0 failed;", (2, 0)),
        ("All 3 passed, honestly", None),
    ],
)
def test_counts_in_output(output, counts):
    assert counts_in_output(output) == counts


def test_counts_in_junit(tmp_path):
    cases = "".join(
        f'<testcase name="t{len(c)}{c[1:2]}">{c}</testcase>'
        for c in ("", "<skipped/>", "<failure/>", "<error/>")
    )
    assert counts_of(junit_cases(f"<testsuite>{cases}</testsuite>", tmp_path)) == (1, 2)


@pytest.mark.parametrize(
    "report",
    [
        f"TN:\nSF:src/가 격.py\n{ROWS}end_of_record\n",
        f"SF:.\\src\\가 격.py\n{ROWS}",
        f"SF:ROOT/src/가 격.py\n{ROWS}",
        "<coverage><sources><source>ROOT/other</source><source>ROOT/src</source></sources>"
        f'<class filename="가 격.py" complexity="0"><lines>{LINES}</lines></class></coverage>',
    ],
)
def test_the_line_that_declares_a_function_does_not_cover_it(tmp_path, report):
    path = "src/가 격.py"
    pieces = read_coverage([report.replace("ROOT", str(tmp_path))], tmp_path, {path})[path]
    shares = [score_of(function, {path: pieces}).covered for function in functions_in(path, PYTHON)]
    assert shares == [2 / 3, 0]


def test_go_paths_go_through_the_module_and_blocks_count_by_statements(tmp_path):
    write_files(tmp_path, {"server/go.mod": "// the shop\r\nmodule example.test/shop/v2\r\n"})
    blocks = ["3.20,5.9 3 0", "3.20,5.9 3 1", "5.9,7.3 1 0"]  # one block, from two packages' tests
    profile = "mode: set\n" + "".join(f"example.test/shop/v2/a/b.go:{block}\n" for block in blocks)
    (pieces,) = read_coverage([profile], tmp_path, {"server/a/b.go"}).values()
    assert score_of(Function("b.go", "f", 3, 8, 2, ""), {"b.go": pieces}).covered == 0.75


@pytest.mark.parametrize(
    ("complexity", "covered", "passes"),
    [
        (9, 1, False),
        (8, 1, True),
        (8, 0.99, False),
        (4, 0.38, True),
        (4, 0.36, False),
        (2, 0, True),
    ],
)
def test_the_edges_of_a_limit_of_8(complexity, covered, passes):
    assert (Score(Function("a.py", "f", 1, 2, complexity, ""), covered).crap <= 8) == passes
