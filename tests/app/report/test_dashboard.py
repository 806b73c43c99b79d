import html
import json
import re
import sys
from pathlib import Path

import pytest

from cody.app.report.dashboard import figures
from cody.app.report.dashboard.page import write_dashboard
from cody.base.core.clock import DAY, HOUR
from cody.base.core.errors import CodyError
from cody.base.core.findings import BLOCKED, Finding
from cody.base.core.money import USD
from cody.base.store import records
from cody.base.store.evidence import Evidence, Review
from cody.base.store.money_types import Labels, Usage
from cody.guards.verdicts import default_log, record
from cody.hooks.gate import LOG as GATE_LOG
from cody.money.credit.pricing import Quote
from cody.testing.api import Turn
from tests.app.report.picture import three_weeks
from tests.landing.project import Project
from tests.money.credit.account import FIXED, MONTHLY, seoul
from tests.support import KEY, done, pinned_claude, until, write_files

MARKUP = '</pre><script>document.title = "ran"</script><img src=x onerror=alert(1)>{{ 7 * 7 }}'


def written(account, language=None):
    page = account.user.home / "대시 보드.html"
    write_dashboard(account.services, page, language)
    return page


def say_everywhere(account, text):
    """Put the text in each place that a user or a worker fills."""
    shop = Project(account.user, account.user.repo({"a": "-- old\n"}))
    name = shop.finish(
        {"a": f"{text}\n"},
        **dict.fromkeys(("title", "project", "summary", "reason"), text),
        status="waiting",
        answer_by=account.now + DAY,
        questions=[records.Question(question=text, options=[text], recommended=text)],
        findings=[Finding(rule="content", message=text, path="a")],
    )
    account.charge(name, 1, labels=Labels(text, "L2", ""))
    decision = {"at": account.now, "decision": "deny", "reason": "ok", "agent": text}
    write_files(account.user.state, {GATE_LOG: f"{json.dumps(decision)}\nnot JSON\n[]\n"})
    policy = {"root": "/", "log": default_log(account.services.folders)}
    record(policy, "claude", "git push", [Finding(BLOCKED, "push", text)])


def test_the_page_shows_the_ledgers_figures(account, chromium):
    ledger = account.open(FIXED)
    account.go_to("2026-10-18 12:00")
    account.spend(6, project="shop")
    ledger.anchor(190 * USD)
    account.go_to("2026-10-20 12:00")
    account.spend(3, project="docs", tier="L3", model="claude-opus-5-6", status="discarded")
    spender, sonnet = account.spender(5, labels=Labels("shop", "L2")), "claude-sonnet-5-6"
    permit = spender.reserve(
        Quote(sonnet, account.services.config.settings.prices[sonnet], 0, 100_000)
    )
    spender.charge(permit, Usage(cache_read_tokens=10_000_000))  # $1, and $20 without the cache
    ledger.settle(spender.hold.run_id)
    account.record(spender.hold.run_id, project="shop")
    page = chromium.open(written(account).as_uri())
    assert "$186.00 / $200 anchored 2 days ago" in page.text("#credit")
    assert "$4.00 against a pace of $6.92 Until expiry 13 days" in page.text("#credit")
    for figure in ("Spent $10.00", "cache $19.00", "67% 2 of 3", "applied patch $5.00"):
        assert figure in page.text("#value")
    assert page.text("#by-project") == "By project shop $7.00 docs $3.00"
    assert page.text("#by-tier") == "By tier L2 $7.00 L3 $3.00"
    assert page.text("#by-model") == f"By model {sonnet} $7.00 claude-opus-5-6 $3.00"
    assert f"L2 default {sonnet} high $5" in page.text("#tiers")
    sums = "$200.00 Spent -$10.00 Anchor on 10-18: $190.00, where the estimate was $194.00 -$4.00"
    assert page.text("#statement").endswith(f"{sums} Balance now $186.00")
    titles = page.evaluate("[...document.querySelectorAll('[title]')].map(each => each.title)")
    assert titles[-3:] == ["2026-10-18: $6.00", "2026-10-19: $0.00", "2026-10-20: $4.00"]
    past, ahead = (
        page.evaluate(f"document.querySelector('svg .{line}').getAttribute('points')").split()
        for line in ("past", "ahead")
    )
    assert (past[0], past[-1], ahead[0], ahead[-1]) == (
        "0,0",
        "50.0,7.0",
        "50.0,7.0",
        "100,38.25",
    )


def test_markup_stays_text_and_nothing_is_fetched(account, chromium):
    account.open()
    say_everywhere(account, f"{MARKUP} {KEY}")
    file = written(account)
    page = chromium.open(file.as_uri())
    page.box(".file")  # a diff's lines are laid out only near the screen
    until(lambda: page.text(".added"))
    for place in ("#by-project", ".task", ".rows", ".added", "#gate", "#guard"):
        assert f"{MARKUP} [masked]" in page.text(place)
    assert page.text(".removed") == "-- old"
    assert page.evaluate("document.querySelectorAll('script, img, link, iframe').length") == 0
    fetched = [event["request"]["url"] for event in page.happened("Network.requestWillBeSent")]
    assert (fetched, page.happened("Log.entryAdded")) == ([file.as_uri()], [])
    assert KEY not in file.read_text("utf-8") + file.with_suffix(".json").read_text("utf-8")


def test_both_languages_fit_a_phone_in_light_and_dark(account, chromium):
    three_weeks(account)
    say_everywhere(account, "긴단어" * 20 + "x" * 200)
    for language, heading in (("en", "Runs"), ("ko", "실행")):
        page = chromium.open(written(account, language).as_uri())
        assert page.text("#runs h2") == heading
        for width, scheme, ink in ((320, "dark", "232, 233, 236"), (700, "light", "29, 31, 35")):
            page.show_as(width, scheme)
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert page.evaluate("getComputedStyle(document.body).color") == f"rgb({ink})"


@pytest.mark.parametrize(
    ("credit", "moment", "shown"),
    [
        ("", "2026-10-20", "No credit is set up"),
        ("grant_usd = 200", "2026-10-20", "No expiry"),
        (FIXED, "2026-10-01", "has not started"),
        (FIXED, "2026-10-08", "Balance over"),
        (FIXED, "2026-11-01 12:00", "burn window"),
        (FIXED, "2027-11-02", "has expired"),
        (f"{MONTHLY}\nenabled = false", "2026-10-20", "cody is off"),
    ],
    ids=range(7),
)
def test_every_state_of_an_empty_ledger_has_a_page(account, credit, moment, shown):
    account.open(credit)
    account.go_to(moment)
    assert shown in written(account).read_text("utf-8")


def test_the_line_steps_at_charges_anchors_and_topups(account):
    ledger = account.open(FIXED)
    for step in (lambda: account.spend(10), lambda: ledger.anchor(170 * USD)):
        step()
        account.now += DAY
    ledger.topup(50 * USD)
    with ledger.history() as history:
        points = figures.balances(history, seoul("2026-10-08"), account.now + HOUR, 220 * USD)
    assert list(dict.fromkeys(amount // USD for _, amount in points)) == [200, 190, 170, 220]


def page_of(shop):
    page, _ = shop.client.dashboard(shop.user.home / "page.html")
    return " ".join(html.unescape(re.sub("<[^>]+>", "", page.read_text("utf-8"))).split())


def test_a_run_reads_as_in_show_with_its_next_step_and_every_file(project):
    shop = project({})
    name = shop.finish({"a.lock": "line\n" * 1_500, "b.py": "b = 1\n", "c.py": "c = 2\n"})
    for number in range(20):
        shop.finish({}, kind="ask", status="answered", title=f"Ask {number}")
    page = page_of(shop)
    for part in (f"cody apply {name}", "a.lock new generated +1500", "b = 1", "c = 2"):
        assert part in page
    failed = {"patch_hash": shop.client.show(name).patch_hash, "passed": False, "text": "No"}
    for fields, mark in (
        ({"evidence": [Evidence(kind="gauntlet", **failed)]}, "gauntlet failed"),
        ({"reviews": [Review(**failed)]}, "do not apply"),
        ({"unread_rules": ["RULES.md"], "rule_files": ["RULES.md"]}, "rules unread"),
    ):
        other = project({})
        name = other.finish(
            {"a.lock": "line\n" * 1_500, "b.py": "b = 1\n", "c.py": "c = 2\n"}, **fields
        )
        assert re.search(f"failing {name}.{{0,40}}{mark}", page_of(other))


def test_figures_explain_themselves(account):
    ledger = account.open(FIXED.replace("2026-11-02", "2027-10-08"))
    account.spend(98.70)
    page = written(account).read_text("utf-8")
    assert "No tier fits: $1.30 is free" in page and "on 2027-10-08" in page
    ledger.topup(150 * USD)
    page = written(account).read_text("utf-8")
    assert "$251.30</p>" in page and "+$150.00" in page


def test_a_page_that_cannot_be_written_gets_a_warning(user):
    write_files(user.state, {"public": "a file, where a folder should be"})
    user.configure(more='[dashboard]\npath = "public/cody.html"')
    assert "is not kept current" in user.cody("off").stderr


def test_the_command_writes_both_files_and_opens_the_page(account):
    account.open()
    opened = account.user.home / "opened"
    note = "open('opened', 'w').write(__import__('sys').argv[1])"  # Windows splits at semicolons
    browser = f'"{Path(sys.executable).as_posix()}" -c "{note}" %s'
    files = json.loads(account.cody("dashboard", "--json", env={"BROWSER": browser}).stdout)
    assert opened.read_text() == Path(files["html"]).as_uri()
    assert json.loads(Path(files["json"]).read_bytes())["balance_usd"] == 200


def test_another_file_is_not_replaced_by_the_status(account):
    _ledger, home = account.open(), account.user.home
    write_files(home, {"package.json": '{"name": "shop"}'})
    for name, message in (("package.html", "would replace"), ("package.json", "End it with .html")):
        with pytest.raises(CodyError, match=message):
            write_dashboard(account.services, home / name)
    assert (home / "package.json").read_text() == '{"name": "shop"}'


def test_the_files_are_kept_current_after_a_real_run_and_an_anchor(user, serve):
    pinned_claude()
    write = Turn(tools=[("Bash", {"command": "mv old.txt new.txt"})])
    api = serve([write, done("Renamed it.", output_tokens=10_000)])
    user.configure(api.url, more='[dashboard]\npath = "public/cody.html"')
    run = user.json("run", "Rename old.txt", cwd=user.repo({"old.txt": "text\n"}))
    page, status = (user.state / "public" / f"cody.{ending}" for ending in ("html", "json"))
    assert "old.txt → new.txt" in page.read_text("utf-8")
    assert json.loads(status.read_bytes())["today_usd"] == run["cost_usd"] > 0.1
    user.cody("ledger", "anchor", "150")
    until(lambda: json.loads(status.read_bytes())["balance_usd"] == 150)
    user.cody("off")
    until(lambda: "cody is off" in page.read_text("utf-8"))
