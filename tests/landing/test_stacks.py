"""Runs that build on others, with the real claude."""

from tests.runs.scenario import MENDED, TESTS, edit
from tests.support import done

DOUBLED = MENDED.replace("/ 100", "/ 100 * 1")


def test_a_child_starts_from_its_parent_and_lands_only_with_it(scenario):
    parent = scenario.mended()["run_id"]
    flags = ("--on", parent[:6], "--test", TESTS)
    child = scenario.run(edit("cart.py", "/ 100", "/ 100 * 1"), done("Scaled."), flags=flags)
    name = child["run_id"]

    assert (child["builds_on"], child["tests_passed"]) == ([parent], True)
    assert "- discount_percent\n" not in scenario.json("diff", name)["diff"]
    assert child["next"].endswith(f"cody land {parent} {name}")
    assert scenario.rules(name) == ["parent-unapplied"]
    scenario.cody("apply", name, "--force-check", "I insist", expect=7)
    scenario.cody("apply", parent)
    scenario.cody("apply", name)
    assert (scenario.repo / "cart.py").read_text() == DOUBLED
