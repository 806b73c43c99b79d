"""The gates that need no coverage, on cody's own source."""

from cody.gauntlet.functions import functions_in
from tests.gauntlet.shop import gate, judge, need
from tests.support import ROOT

SOURCE = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in (ROOT / "lib/cody").rglob("*.py")
}


def test_no_code_is_duplicated(user):
    need(user, "jscpd")
    report = judge(user, user.repo(SOURCE), "true", source=["lib"], crap=False, duplicates=True)
    assert gate(report, "duplicates").status == "pass", report.text()


def test_no_function_is_too_complex():
    functions = [it for path, text in SOURCE.items() for it in functions_in(path, text)]
    assert functions
    assert [(it.path, it.name) for it in functions if it.complexity > 12] == []
