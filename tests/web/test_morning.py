"""Deciding on a night's patches, on the page alone."""

import json

import pytest

from cody.testing import sample
from tests.runs.scenario import MEND, MENDED, TESTS
from tests.runs.scripted import MENDS, Move
from tests.support import TOOLS, done, until
from tests.web.firefox import started_firefox
from tests.web.picture import morning
from tests.web.served import served, shows
from tests.web.test_page import PLACES
from tests.workspace.trees import edit, files

LONG = "".join(f"line {number}\n" for number in range(1, 121))


@pytest.fixture(params=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    if request.param == "chromium":
        yield request.getfixturevalue("chromium")
    else:
        with started_firefox(tmp_path_factory.mktemp("firefox")) as firefox:
            yield firefox


def test_a_patch_is_read_with_context_and_nothing_typed_is_lost(project, user, browser):
    shop = project({"long": LONG, "b": "1\n"})
    name = shop.finish({"long": LONG.replace("line 60", "row 60"), "b": "2\n"})
    with served(user, shop.root) as ui:
        tab = ui.open(browser, f"runs/{name}")
        long = "[data-path=long]"
        assert tab.text(f"{long} .added .word") == "row"
        tab.click(f"{long} .more")
        assert shows(tab, f"{long} .more", "36 unchanged lines")
        tab.click(f"{long} [data-new='40']", x=10)
        tab.type("And this?")
        tab.click(f"{long} .whole")
        assert until(lambda: tab.count(f"{long} .same") == 119) and tab.count(".line .remark") == 1
        tab.click(".message textarea")
        tab.type("Half a thought")
        tab.click(".viewed")

        tab = ui.open(browser, f"runs/{name}")
        assert (tab.count(".viewed:checked"), tab.count("[data-path=b][open]")) == (1, 0)
        assert tab.value(".message textarea") == "Half a thought"
        assert (tab.text(".loose .place"), tab.value(".remark")) == ("long:40 line 40", "And this?")
        tab.press("a", "Enter")
        assert shows(tab, "#outcome", "applied") and tab.value(".remark") == "And this?"


def test_the_proven_land_with_one_click_and_a_changed_test_with_one_look(desk, user, chromium):
    proven = desk.run(MENDS).run_id
    hollow = desk.run(Move({"conftest.py": ""}), Move()).run_id
    with served(user, desk.repo) as ui:
        tab = ui.open(chromium, "night")
        assert tab.text(".counts").startswith("1 Proven 0 Holds 0 Needs reading 0 Clashing 1 Fail")
        tab.click(".night [value=land]")
        assert shows(tab, "#outcome", "Landed 1 of 1")
        assert [desk.client.show(it).status for it in (proven, hollow)] == ["applied", "ready"]

        tests = sample.FILES["test_cart.py"].replace(", 50)", ", 51)").replace(", 45)", ", 46)")
        changing = desk.run(
            Move({"cart.py": MENDED.replace("/ 100", "/ 100 + 1"), "test_cart.py": tests})
        )
        tab.click(f".item[data-key='{changing.run_id}'] a")
        assert shows(tab, ".sides .before", "45") and "46" in tab.text(".sides .after")
        assert not tab.count("[value=apply]") and "--" not in tab.text("article .head")
        tab.click("[value=accept]")
        tab.click("[value=apply]")
        assert until(lambda: desk.client.show(changing.run_id).status == "applied")


def test_after_a_revision_only_what_is_new_is_shown(desk, user, chromium):
    name = desk.run(Move({"cart.py": MENDED, "NOTES": "one\n"})).run_id
    with served(user, desk.repo) as ui:
        tab = ui.open(chromium, f"runs/{name}")
        assert tab.count(".file") == 2
        desk.script(Move({"NOTES": "one\ntwo\n"}))
        desk.client.revise(name, "More")
        tab = ui.open(chromium, f"runs/{name}")
        assert (tab.count(".file"), tab.count(".added"), tab.text(".added")) == (1, 1, "two")
        tab.click(".since")
        assert until(lambda: tab.count(".file") == 2)
    since = desk.client.diff(name, since_review=True).diff
    assert "+two" in since and "+one" not in since and "cart.py" not in since


def test_the_rest_lands_when_one_patch_has_changed_and_one_goes_back_alone(project, user, chromium):
    shop = project({"a": LONG, "b": "1\n", "c": "1\n"})
    changed = shop.finish({"a": LONG + "end\n"}, title="Changed")
    second, third = (shop.finish({path: "2\n"}, title=path) for path in "bc")
    with served(user, shop.root) as ui:
        tab = ui.open(chromium, f"runs/{changed}")
        tab.click(".land")
        assert shows(tab, "#outcome", "Tick the patches")
        tab.click(f".item[data-key='{second}'] a")
        edit(shop.root, {"a": "start\n" + LONG})
        patch = shop.client.rebase(changed).patch_hash
        tab.wait_for(f".item[data-patch='{patch}'] .pick input")  # it has no box while it is tested
        tab.click(".all")
        tab.click(".land")
        assert shows(tab, "#outcome", "Landed 2 of 2")
        assert tab.text(f"#outcome a[href$='{changed}']") == "Changed"
        tab.click("[value=undo]")
        assert shows(tab, "#outcome", "Took back 1 patch")
    assert shop.status(changed, second, third) == ["ready", "undone", "applied"]


def test_a_patch_is_committed_branched_pushed_forced_or_applied_in_part(project, github, user):
    shop = project({"a": "1\n"})
    github.host("acme/shop", shop.root)

    def finished(*paths, **fields):
        return shop.client.show(shop.finish(dict.fromkeys(paths, "x"), **fields))

    with served(user, shop.root) as ui:
        assert "/acme/shop/pull/1" in ui.act("pr", finished("pushed")).text
        assert ui.act("branch", finished("branched"), branch="mine").is_success
        assert ui.act("commit", finished("committed")).is_success
        assert ui.act("apply_some", finished("this", "that"), only=["this"]).is_success
        failing = finished("forced", test="false", passed=False)
        refusal = ui.act("apply", failing).text
        assert "Other ways" in refusal and "--force" not in refusal
        assert ui.act("force", failing, text="The test is wrong").is_success
    assert set(files(shop.root)) == {"a", "committed", "this", "forced"}
    assert user.git(shop.root, "ls-files").split() == ["a", "committed"]
    assert user.git(shop.root, "show", "mine:branched") == "x"


def test_a_queued_task_is_edited_and_the_queue_is_started_with_a_total(scenario, chromium):
    scenario.cody("queue", "add", "Mend it", "--test", TESTS, "--no-review")
    scenario.cody("queue", "add", "Never started", "--test", TESTS)
    with served(scenario.user, scenario.repo) as ui:
        tab = ui.open(chromium, "night")
        tab.click(".item a")
        tab.click("[data-key=edit] textarea")
        tab.type(" in Korean")
        tab.click("[data-key=edit] [name=budget]")
        tab.type("2")
        tab.click("[value=edit]")
        assert shows(tab, "#list", "Mend it in Korean")
        scenario.script(MEND, done("Mended."))
        tab.evaluate("one('#list [name=budget]').value = 3")
        tab.click("[value=start_queue]")
        assert shows(tab, "#list", "Proven 1") and shows(tab, "#list", "Queue 1")
        tab.wait_for("[value=start_queue]")
    assert "Mend it in Korean" in json.dumps(scenario.api.requests[0].body)


@pytest.mark.parametrize(
    ("scheme", "width", "language"), [("light", 1280, "en"), ("dark", 360, "ko")]
)
def test_axe_finds_nothing_serious(account, user, chromium, scheme, width, language):
    shop, names = morning(account, language)
    axe = (TOOLS / "axe/node_modules/axe-core/axe.min.js").read_text("utf-8")
    with shop.client, served(user, shop.root) as ui:
        tab = ui.open(chromium)
        tab.show_as(width, scheme)
        tab.evaluate(axe)
        places = {**PLACES, **{f"runs/{it}": f".head[data-id='{it}']" for it in names}, "": "body"}
        for place, part in places.items():
            tab.evaluate(f"location.hash = '{place}'")
            tab.wait_for(part)
            tab.evaluate("all('.head details').forEach((it) => (it.open = true))")
            asked = {"expression": "axe.run()", "awaitPromise": True, "returnByValue": True}
            found = tab.call("Runtime.evaluate", **asked)["result"]["value"]["violations"]
            serious = [it for it in found if it["impact"] in ("serious", "critical")]
            assert not [(it["id"], node["html"]) for it in serious for node in it["nodes"]], place
            assert tab.evaluate("Math.max(document.body.scrollWidth, detail.scrollWidth)") <= width
