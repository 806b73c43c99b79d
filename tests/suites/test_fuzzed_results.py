import contextlib
from pathlib import Path
from xml.etree.ElementTree import ParseError

from hypothesis import given, settings
from hypothesis import strategies as st

from cody.confine.shell import Finished
from cody.suites.reports import junit_cases
from cody.suites.results import read_result

# Pieces of what pytest, unittest, Jest, Vitest, node, Go and Cargo print, and of JUnit XML.
OUTPUT = (
    "FAILED |ERROR |a.py::t| - |= short test summary info =|3 failed|, 2 passed| in 1.0s|FAIL: |"
    " (a.B.c)|Ran 4 tests|FAILED (failures=|)|FAIL |● | › | > |Tests: |Tests  |not ok 1 - |✖ |"
    "# fail |ℹ pass |--- FAIL: |=== RUN |ok  \t|FAIL\t|test a ... FAILED|test result: FAILED. |"
    "; 1 failed|\x1b[31m|\n|\n|  |9"
)
XML = (
    '<testsuite>|</testsuite>|<testcase name="a">|</testcase>|<testcase/>|<failure/>|<?xml |?>|'
    '&a;|version="1.0" encoding="cp949"|<!DOCTYPE a [<!ENTITY a "&a;">]>'
)


def texts(pieces):
    return st.lists(st.sampled_from(pieces.split("|")) | st.text(max_size=3), max_size=50).map(
        "".join
    )


@settings(max_examples=300)
@given(texts(OUTPUT), texts(XML), st.sampled_from([0, 1, None]))
def test_any_report_is_read_and_never_turns_a_failure_into_a_pass(output, junit, exit_code):
    cases = []
    with contextlib.suppress(ParseError, ValueError):
        cases = junit_cases(junit, Path("/copy"))
    result = read_result("test", Finished(exit_code, output, 0), Path("/copy"), cases)
    assert result.ok == (exit_code == 0 and not result.failed)
    green = read_result("test", Finished(0, "", 0), Path("/copy"))
    assert result.ok or not result.fails_only_as(green)
