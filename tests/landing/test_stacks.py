"""Runs that build on others."""

import pytest

from cody.base.core.errors import CodyError
from tests.landing.project import reasons
from tests.runs.scenario import MENDED, TESTS, edit, text_of, write
from tests.support import done
from tests.workspace.trees import POEM, files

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

    (scenario.repo / "later.txt").write_text("written since")
    scenario.script(write("notes.txt", "n"), done("Noted."))
    scenario.cody("revise", parent, "Add notes.")

    assert "today's files" in text_of(scenario.api.requests[-1])
    assert "parent-stale" in scenario.rules(name)
    scenario.cody("rebase", name)
    assert scenario.json("land", name, parent)["landed"] == [parent, name]
    assert (scenario.repo / "cart.py").read_text() == DOUBLED


def test_a_child_starts_though_its_parent_renamed_the_file_with_the_longest_name(project):
    shop = project({"a": "a", "the/longest/name": POEM})
    parent = shop.finish({"the": None, "short": POEM})
    child = shop.finish({"a": "b"}, on=[parent])
    assert shop.client.land([parent, child]).landed == [parent, child]
    assert set(files(shop.root)) == {"a", "short"}


def test_a_revised_or_discarded_parent_leaves_its_children_stale_with_their_work(project):
    shop = project({"poem": POEM})
    first = shop.finish({"a": "a"})
    second = shop.finish({"b": "b"}, on=[first])
    third = shop.finish({"a": "a, and c"}, on=[second])
    with pytest.raises(CodyError, match="another project"):
        project({}).finish({}, on=[first])
    assert reasons(shop.client.land([first, third], dry_run=True)) == {third: "parent"}

    shop.client.discard(second)

    with pytest.raises(CodyError, match="no patch to build on"):
        shop.finish({}, on=[second])
    stale = shop.client.show(third)
    assert (stale.status_word, stale.can_apply) == ("stale", False)
    assert stale.next.startswith(f"cody rebase {third}")
    assert shop.client.land([third]).left[0].fix == f"cody rebase {third}"
    rebased = shop.client.rebase(third)
    assert (rebased.builds_on, rebased.can_apply, rebased.files) == ([first], True, ["a"])
    assert shop.client.land([third, first]).landed == [first, third]
    assert files(shop.root) == {"poem": POEM.encode(), "a": b"a, and c"}
