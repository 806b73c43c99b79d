import json

import pytest

from cody.base.core.errors import CodyError, Refused
from tests.landing.project import reasons
from tests.points import fault
from tests.workspace.trees import POEM, edit, exactly, files

TESTS = "python -m unittest -q"
CASE = "import unittest, shop\nclass T(unittest.TestCase):\n def test_{}(self): assert {}\n"
SHOP = {
    "shop.py": "RATE = 1\n",
    "test_shop.py": CASE.format("rate", "shop"),
    "CHANGELOG.md": "# Changes\n\n- old\n",
    "poem": POEM,
}
RED = {"test_old.py": CASE.format("old", "False")}


def logged(line):
    return {"CHANGELOG.md": f"# Changes\n\n- {line}\n- old\n"}


def verse(number, text):
    return {"poem": POEM.replace(f"line {number}\n", f"{text}\n")}


def test_what_passes_together_lands_and_each_other_patch_gets_its_reason(project):
    shop = project(SHOP)
    rename = shop.finish(
        {"shop.py": "TAX = 1\n", **logged("a"), **verse(1, "a")}, TESTS, title="세금"
    )
    clash = shop.finish({"test_new.py": CASE.format("new", "shop.RATE")}, TESTS)
    conflict = shop.finish(verse(1, "c"), TESTS)
    child = shop.finish({"child": "c"}, TESTS, on=[conflict])
    failing = shop.finish({"bad": "b"}, TESTS, passed=False)
    good = shop.finish({**logged("b"), **verse(10, "b")}, TESTS)
    edit(shop.root, verse(20, "mine"))
    before = exactly(shop.root)

    dry = json.loads(shop.cody("land", "--all", "--dry-run", "--json", expect=5).stdout)

    assert (exactly(shop.root), shop.landings()) == (before, [])
    assert (dry["landed"], dry["next"]) == ([rename, good], f"cody land {rename} {good}")
    assert {
        it["run_id"]: (it["reason"], it["paths"] + it["runs"] + it["tests"]) for it in dry["left"]
    } == {
        clash: ("tests", ["test_new.T.test_new"]),
        conflict: ("conflict", ["poem", rename]),
        child: ("parent", [conflict]),
    }
    assert failing in dry["notes"][0]

    shown = shop.cody("land", good, conflict, rename, failing, expect=5)

    assert "Landed 2 of 4 patches" in shown.stdout and "Tested 2 trees." in shown.stdout
    assert f"{rename}  세금" in shown.stdout and f"cody rebase {conflict} --resolve" in shown.stdout
    assert f"Testing with 2 patches: {TESTS}" in shown.stderr
    now = files(shop.root)
    assert now["CHANGELOG.md"] == b"# Changes\n\n- a\n- b\n- old\n"
    assert now["poem"].decode() == verse(1, "a")["poem"].replace("line 10", "b").replace(
        "line 20", "mine"
    )
    assert shop.status(rename, good, conflict) == ["applied", "applied", "ready"]

    assert "Took back the landing" in shop.cody("undo").stdout
    assert (exactly(shop.root), shop.landings()) == (before, [])
    assert shop.status(rename, good) == ["undone", "undone"]


def test_the_tasks_of_one_list_land_in_its_order(project):
    shop = project(SHOP)
    names = [shop.finish(logged(line), created_at=1.0) for line in ("first", "second", "third")]
    assert shop.client.land().landed == names
    assert "- first\n- second\n- third\n" in (shop.root / "CHANGELOG.md").read_text()


def test_a_tree_that_fails_by_itself_blames_no_patch(project):
    shop = project(SHOP)
    good, bad = (
        shop.finish({"a": "a"}, TESTS),
        shop.finish({"shop.py": "", **logged("b"), "test_b.py": CASE.format("b", "0")}, TESTS),
    )
    edit(shop.root, RED)

    refused = shop.client.land([good])

    assert (refused.exit_code, reasons(refused)) == (7, {good: "check"})
    assert "No patch is to blame" in refused.left[0].message
    assert refused.left[0].fix == f"cody land {good} --accept-old-failures"
    accepted = shop.client.land(accept_old_failures=True)
    assert (accepted.landed, reasons(accepted)) == ([good], {bad: "tests"})
    assert accepted.left[0].tests == ["test_b.T.test_b"]


def test_apply_takes_old_failures_when_asked(project):
    shop = project(SHOP | RED)
    name = shop.finish({"a": "a"}, TESTS)
    edit(shop.root, {"moved": "on"})
    shop.cody("rebase", name, expect=7)
    shop.cody("apply", name, expect=7)
    shop.cody("apply", name, "--accept-old-failures")
    assert (shop.root / "a").read_text() == "a"


def test_a_command_that_needs_its_own_patch_is_no_old_failure(project):
    shop = project(SHOP)
    rename = shop.finish({"shop.py": "TAX = 1\n"})
    user = shop.finish({"try.py": "from shop import RATE\n"}, "python try.py")
    landing = shop.client.land()
    assert (landing.landed, reasons(landing)) == ([rename], {user: "tests"})


def test_the_gauntlet_and_the_guards_judge_the_merged_files(project):
    gate = "python -c \\\"import os, sys; sys.exit(os.path.exists('a') and os.path.exists('b'))\\\""
    shop = project({**SHOP, "cody.toml": f'[gauntlet]\ncrap = false\ncommands = ["{gate}"]\n'})
    shop.cody("trust", "--yes")
    first, second = shop.finish({"a": "a"}, TESTS), shop.finish({"b": "b"}, TESTS)
    landing = shop.client.land()
    assert (landing.landed, reasons(landing)) == ([first], {second: "check"})
    assert landing.left[0].tests == ["gauntlet: command"]


def test_a_finding_that_only_the_merge_has_leaves_the_patch(project, user):
    user.configure(
        more='[check]\nrules = [{ id = "no-x", pattern = "x$", why = "no", paths = ["b"] }]'
    )
    shop = project({"a": POEM})
    move, change = shop.finish({"a": None, "b": POEM}), shop.finish({"a": POEM + "x\n"})
    landing = shop.client.land()
    assert (landing.landed, reasons(landing)) == ([move], {change: "check"})


def test_a_landing_is_refused_if_a_file_or_a_patch_has_changed(project, user):
    shop = project(SHOP)
    names = [shop.finish({"a": "a"}), shop.finish(verse(1, "b"))]
    with pytest.raises(Refused, match="has changed since you saw it"):
        shop.client.land(names, patch_hashes={names[1]: "0" * 64})
    with (
        fault(user, "land.chosen", lambda: edit(shop.root, verse(20, "mine"))),
        pytest.raises(Refused, match="Changed while the patches were tested: poem"),
    ):
        shop.client.land(names)
    assert "a" not in files(shop.root) and not shop.landings()
    seen = {name: shop.client.show(name).patch_hash for name in names}
    assert shop.client.land(names, patch_hashes=seen).exit_code == 0


def test_runs_that_cannot_take_part_say_why(project):
    shop, other = project({**SHOP, ".gitignore": ""}), project(SHOP)
    empty, reviewed = shop.finish({}), shop.finish({"a": "a"}, tier="L4")
    hidden = shop.finish({"local": "theirs"})
    edit(shop.root, {".gitignore": "local\n", "local": "mine"})

    landing = shop.client.land([empty, reviewed, hidden])

    assert reasons(landing) == {empty: "check", reviewed: "check", hidden: "conflict"}
    assert landing.left[1].fix == f"cody land {reviewed} --reviewed"
    assert shop.client.land(reviewed, reviewed=True).landed == [reviewed]
    assert reasons(shop.client.land(reviewed)) == {reviewed: "check"}
    assert other.client.land().exit_code == 7
    with pytest.raises(CodyError, match="another project"):
        shop.client.land([empty, other.finish({"a": "a"})])
    with pytest.raises(CodyError, match="Name the runs"):
        shop.client.land([])


def test_a_landing_is_one_commit_or_a_branch_with_one_for_each_run(project, user):
    shop = project(SHOP)
    first = shop.finish(logged("a"), "python shop.py", commit_title="Add a", summary="Why a.")
    second = shop.finish(logged("b"), summary="Add b\n\nWhy b.", title="the raw prompt")
    edit(shop.root, {"draft": "mine"})
    before = files(shop.root)

    with pytest.raises(CodyError, match="--commit"):
        shop.client.land(branch="cody/both", commit=True)
    branch = shop.client.land(branch="cody/both")

    log = user.git(shop.root, "log", "--reverse", "--format=%B", "main..cody/both")
    assert (
        log == f"Add a\n\nWhy a.\n\nCody-Run: {first}\n\nAdd b\n\nWhy b.\n\nCody-Run: {second}\n\n"
    )
    assert "gh pr create --fill --head cody/both" in branch.next
    assert "your uncommitted work" in branch.notes[0]
    assert files(shop.root) == before and not shop.client.land().landed

    (commit,) = shop.client.land([first, second], commit=True).commits

    assert user.git(shop.root, "log", "-1", "--format=%H %B").startswith(
        f"{commit} Land 2 patches\n\n- Add a\n- Add b\n"
    )
    assert user.git(shop.root, "status", "--short") == "?? draft\n"


BEFORE = ["land.copied", "land.chosen", "apply.journal_written", "apply.file_removed"]
BEFORE += ["apply.file_written", "apply.files_written", "land.recording", "land.tested"]


def test_a_kill_at_each_point_leaves_the_tree_wholly_before_or_wholly_after(project, user):
    shop = project(SHOP)
    names = [
        shop.finish({"poem": None, "d/moved": POEM, **logged("a")}),
        shop.finish(logged("b"), "exit 0"),
    ]
    before = exactly(shop.root)

    def killed(point, *words):
        with fault(user, point):
            shop.cody(*words, expect=None)
        return set(shop.status(*names)), exactly(shop.root)  # which recovers first

    for point in BEFORE:
        assert killed(point, "land", "--all") == ({"ready"}, before), point
    statuses, after = killed("apply.recorded", "land", "--all")
    assert (statuses, files(shop.root)["CHANGELOG.md"].count(b"- ")) == ({"applied"}, 3)
    assert killed("apply.file_written", "undo", names[1]) == ({"applied"}, after)
    assert killed("apply.recorded", "undo") == ({"undone"}, before)
    shop.client.clean(99, delete=True)
    assert not shop.landings()


def test_the_next_step_of_a_queued_patch_merges_and_follows_a_conflict(project):
    shop = project({"a": "1\n"})
    first, second = (shop.finish({"a": text}, was_queued=True) for text in ("2\n", "3\n"))
    assert shop.client.show(second).next.endswith(f"cody land {second}")
    assert shop.client.land().landed == [first]
    assert shop.client.status().next == f"cody rebase {second} --resolve"
