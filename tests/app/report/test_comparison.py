"""What people read of the tests before and after."""

from cody.app.report.proof import comparison_lines
from cody.base.core.suites import Comparison
from cody.base.messages import localized
from cody.base.store.evidence import Evidence


def lines(comparison, **more):
    fields = {
        "kind": "tests",
        "patch_hash": "",
        "passed": False,
        "text": "",
        "command": "make test",
    }
    return comparison_lines(Evidence(**fields, comparison=comparison, **more))


def test_names_are_grouped_and_cut_short():
    said = lines(Comparison(("a",), tuple("bcdefgh"), ("i",), lost=2), notice_change=False)
    assert said[:2] == ["fixed: a", "broken: b"]
    assert said[6].startswith("broken: ") and "2 more" in said[6]
    assert said[7:9] == ["failed before too: i", "2 tests fewer ran than before"]
    assert "do not notice the change" in said[9]
    assert localized(said[0], "ko") == "고침: a"


def test_an_exit_code_alone_says_only_that_it_failed_before_and_how_to_learn_more():
    assert lines(None) == lines(Comparison(fixed=("make test",))) == []
    old, doubt = lines(Comparison(still_failing=("make test",), doubt="unnamed"))
    assert old == "failed before too: make test"
    assert "{reports}/junit.xml" in doubt
