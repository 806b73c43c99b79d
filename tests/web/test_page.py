"""The page in a real Chromium, by mouse and by keyboard."""

import threading

from cody.base.core.suites import SuiteResult
from cody.base.store.evidence import Baseline
from tests.app.report.test_dashboard import MARKUP
from tests.runs.scenario import MEND, TESTS, WHICH, text_of, write
from tests.support import KEY, bash, done, until
from tests.web.served import served, shows
from tests.workspace.trees import edit, files

CODE = "def total(prices):\n    return sum(prices)\n"
PLACES = {"night": ".counts", "credit": "#balance", "add": ".fields", "lessons": ".write"}
LOCK = "".join(f'name = "package{n}"\n' for n in range(1_500))


def test_patches_are_read_selected_landed_and_undone_by_keyboard(project, user, chromium):
    shop = project({"cart.py": CODE, "b": "1\n"})
    before = files(shop.root)
    edits = {
        "a.lock": LOCK,
        "cart.py": CODE.replace("sum", "max"),
        "logo.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
    }
    first = shop.finish(edits, title="First")
    second = shop.finish({"b": "2\n"}, title="Second")
    clashing = shop.finish({"b": "3\n"}, title="Third")
    with served(user, shop.root) as ui:
        tab = ui.open(chromium, "night")
        tab.press("j")
        assert shows(tab, ".index", "cart.py +1 −1 logo.png a.lock")
        assert (tab.count(".file[open]"), tab.text(".added .keyword")) == (2, "return")
        tab.press("n", "n", "n", "Enter")
        assert shows(tab, "[data-path='a.lock'] .added", 'name = "package0"')
        tab.press("v")
        removed, added = (tab.box(f"[data-path='cart.py'] .{it}") for it in ("removed", "added"))
        assert removed["y"] == added["y"] and removed["x"] < added["x"]

        tab.press("x", "j")
        assert shows(tab, "article h2", "Second")
        tab.press("x", "j")
        assert shows(tab, "article h2", "Third")
        tab.press("x", "l", "Enter")
        assert shows(tab, "#outcome", "Landed 2 of 3")
        assert "Third: " in tab.text("#outcome") and "cody " not in tab.text("#outcome")
        assert shop.status(first, second, clashing) == ["applied", "applied", "ready"]

        assert shows(tab, "#list", "Done lately 2")
        assert "Clashes with your files in b" in tab.text(f"[data-key='{clashing}']")
        tab.click(f"[data-key='{second}'] a")
        tab.click("[data-key=undo_all] summary")
        assert tab.text("[data-key=undo_all] ul") == "Second First"
        tab.click("[value=undo_all]")
        assert shows(tab, "#outcome", "Took back 2 patches")
        assert files(shop.root) == before
        assert not tab.happened("Log.entryAdded") + tab.happened("Runtime.exceptionThrown")


def test_a_double_click_acts_once_and_a_changed_patch_is_refused(project, user, chromium):
    shop = project({"poem": "a\nb\nc\nd\ne\nf\n"})
    name = shop.finish({"poem": "A\nb\nc\nd\ne\nf\n"})
    with served(user, shop.root) as ui:
        tab = ui.open(chromium, f"runs/{name}")
        tab.click(".added", x=10)
        tab.type("Why a capital?")
        edit(shop.root, {"poem": "a\nb\nc\nd\ne\nF\n"})
        box = f".item[data-patch='{shop.client.rebase(name).patch_hash}'] .pick input"
        tab.wait_for(box)  # it has none while it is tested
        tab.click(box)
        assert shows(tab, ".changed:not([hidden])", "has changed since you opened it")
        for button in ("[value=apply]", ".land"):
            tab.click(button)
            assert shows(tab, "#outcome:not([hidden])", "changed")
            assert shop.status(name) == ["ready"]

        tab.click(".changed button")
        tab.wait_for(".changed[hidden]")
        assert until(lambda: tab.value(".remark")) == "Why a capital?"
        tab.click("[value=apply]")
        tab.click("[value=undo]", count=2)  # where the second half of a double click would fall
        tab.click("nav a[href='#credit']")
        assert shows(tab, "#credit", "$200.00")
    assert (shop.status(name), files(shop.root)) == (["applied"], {"poem": b"A\nb\nc\nd\ne\nF\n"})


def test_the_list_updates_around_the_reader_and_the_queue_is_edited(project, user, chromium):
    shop = project({"a": "1\n"})
    with served(user, shop.root) as ui:
        tab = ui.open(chromium, "add")
        tab.click("[name=is_list]")
        tab.click("textarea")
        tab.type("- [ ] 하나\n- [x] Done\n- [ ] Tw")
        name = shop.finish({"a": "2\n"}, title="Meanwhile")
        shop.client.anchor(150)
        assert shows(tab, "#list", "Meanwhile") and shows(tab, "#standing", "$150.00")
        tab.type("o\n- [ ] Three")
        tab.click("[value=add]")
        assert shows(tab, "#outcome", "Queued 3 tasks")

        def order():
            return [task.title for task in shop.client.queue_list().tasks]

        tab.click(".order button:last-child")
        assert until(lambda: order() == ["Two", "하나", "Three"])
        shows(tab, ".item:has(.order)", "Two")
        tab.click(".item:last-child .order button")
        assert until(lambda: order() == ["Two", "Three", "하나"])

        tab.click(f"[data-key='{name}'] a")
        tab.click(".confirm summary")
        assert shop.status(name) == ["ready"]
        tab.click("[value=discard]")
        assert shows(tab, "#outcome", "Meanwhile: discarded")
    assert shows(tab, "#offline:not([hidden])", "cody ui")


def test_a_real_worker_is_answered_sent_comments_steered_and_cancelled(scenario, chromium):
    flags = ("--test", TESTS)
    name = scenario.run(write("note", "?"), done("Unsure.", [WHICH]), flags=flags, expect=8)[
        "run_id"
    ]
    with served(scenario.user, scenario.repo) as ui:
        tab = ui.open(chromium, f"runs/{name}")
        scenario.script(MEND, bash("rm note; echo removed $((6 * 7))"), done("Mended."))
        tab.click("[data-option=down]")
        tab.click(".added", x=10)
        tab.type("Not this note.")
        tab.click(".keep")
        tab.click("[value=answer]")
        assert shows(tab, ".added", "(100 - discount_percent)")
        assert "1. down" in text_of(scenario.api.requests[-1])
        assert "On note, line 1" in text_of(scenario.api.requests[-1]) and not tab.count(".remark")
        assert scenario.json("lessons")["lessons"] == ["Not this note."]
        tab.click("[data-key^=steps] summary")
        assert shows(tab, ".steps", "removed 42") and "$0.0" in tab.text(".steps")
        assert "proven" in tab.text("article .rows")
        tab.click("[data-key=tests_before] summary")
        assert "FAILED" in tab.text("[data-key=tests_before] pre")

        steered = threading.Event()
        scenario.script(write("notes", "n"), lambda _: steered.wait(60) and bash("true"))
        scenario.script(bash("sleep 100"))
        tab.press("n", "ArrowDown", "c")
        tab.type("Explain this.")
        tab.press("Escape")
        tab.click(".added", x=10)
        tab.type("반올림하세요.")
        tab.click("[value=revise]")
        assert shows(tab, "#list", "Running 1") and shows(tab, ".item small", "Write")
        said = text_of(scenario.api.requests[-1])
        assert "On cart.py, line " in said and "Explain this." in said and "반올림하세요." in said

        tab.click(".write:has([value=steer]) textarea")
        tab.type("Keep it short.")
        tab.click("[value=steer]")
        tab.wait_for("#outcome:not([hidden])")
        steered.set()
        scenario.await_script()
        assert "Keep it short." in text_of(scenario.api.requests[-1])
        tab.click("[value=cancel]")
        assert shows(tab, "#outcome", "stopped") and shows(tab, ".files", "notes")


def test_text_stays_text_in_korean_on_a_phone_in_the_dark(project, user, chromium):
    user.configure(top='language = "ko"')
    shop, text = project({"a.html": "old\n"}), f"{MARKUP} {KEY} " + "긴단어" * 30
    tests = Baseline(start="", command="", result=SuiteResult(False), text=text)
    name = shop.finish({"a.html": f"{text}\n"}, title=text, summary=text, baseline=tests)
    with served(user, shop.root) as ui:
        tab = ui.open(chromium, "night", width=340)
        tab.show_as(340, "dark")
        tab.click("h1 a")
        tab.wait_for("body:not(.in-detail)")
        assert shows(tab, "#list", "이상 없음") and MARKUP in tab.text(".task")
        tab.click(f"[data-key='{name}'] a")
        tab.click("[data-key=tests_before] summary")
        for place in ("article h2", "article .rows", ".output pre", ".added"):
            assert f"{MARKUP} [masked]" in tab.text(place)
        assert tab.count("body script, img") == 0
        for place, part in (*PLACES.items(), (f"runs/{name}", ".file")):
            tab.evaluate(f"location.hash = '{place}'")
            tab.wait_for(part)
            assert tab.evaluate("Math.max(document.body.scrollWidth, detail.scrollWidth)") <= 340
        assert tab.evaluate("getComputedStyle(document.body).color") == "rgb(232, 233, 236)"
        fetched = [event["request"]["url"] for event in tab.happened("Network.requestWillBeSent")]
        assert all(url.startswith(ui.origin) for url in fetched)
        assert not tab.happened("Log.entryAdded") + tab.happened("Runtime.exceptionThrown")
