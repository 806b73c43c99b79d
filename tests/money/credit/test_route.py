"""Every route and reason, on both sides of its boundary, from the ledger and from the snapshot."""

import pytest

from cody.base.core.clock import DAY
from cody.base.core.money import USD
from cody.base.core.route import Route, RouteClosed
from cody.base.core.snapshot import read_snapshot
from tests.money.credit.account import FIXED, MONTHLY, nano, request_for, seoul

START, NOON, EXPIRY = seoul("2026-10-08"), seoul("2026-10-20 12:00"), seoul("2026-11-02")
BURN, TICK = EXPIRY - DAY, 0.001


def case(name, reason, floor, **conditions):
    return pytest.param(reason, floor, conditions, id=name)


TABLE = [
    case("the budget ends on the floor", "ok", 100, budget=100 * USD),
    case("a nano-dollar below it", "floor", 100, budget=100 * USD + 1),
    case("one nano-dollar is free", "ok", 100, balance=100 * USD + 1),
    case("the balance is the floor", "floor", 100, balance=100 * USD),
    case("holds leave just enough", "ok", 100, held=60, budget=40 * USD),
    case("holds leave too little", "floor", 100, held=60, budget=40 * USD + 1),
    case("emergency, to its floor", "emergency", 10, emergency=True, budget=190 * USD),
    case("emergency, past its floor", "floor", 10, emergency=True, budget=190 * USD + 1),
    case("emergency floor above the normal", "ok", 5, emergency=True, more="floor_usd = 5"),
    case("just before the burn window", "floor", 100, at=BURN - TICK, budget=199 * USD),
    case("as the burn window opens", "burn", 1, at=BURN, budget=199 * USD),
    case("past the burn floor", "floor", 1, at=BURN, budget=199 * USD + 1),
    case("emergency in the burn window", "burn", 1, at=BURN, emergency=True),
    case("burn floor above the normal", "ok", 0, at=BURN, more="floor_usd = 0"),
    case("burning is off", "ok", 100, at=BURN, more="burn = { enabled = false }"),
    case("a longer window", "burn", 1, at=EXPIRY - 2 * DAY, more="burn = { hours = 48 }"),
    case("the last instant", "burn", 1, at=EXPIRY - TICK),
    case("the expiry", "expired", 100, at=EXPIRY),
    case("emergency after the expiry", "expired", 10, at=EXPIRY, emergency=True),
    case("just before the start", "not_started", 100, at=START - TICK),
    case("the start", "ok", 100, at=START),
    case("off", "off", 100, more="enabled = false"),
    case("off, in an emergency", "off", 10, emergency=True, more="enabled = false"),
    case("off, in the burn window", "off", 1, at=BURN, more="enabled = false"),
    case("the key was rejected", "key_rejected", 100, blocked="key_rejected"),
    case("empty, even in an emergency", "empty", 10, blocked="empty", emergency=True),
    case("a terminal", "ok", 100, host="cli"),
    case("headless", "ok", 100, host="sdk-cli"),
    case("an IDE", "host", 100, host="claude-vscode"),
    case("the desktop app", "host", 100, host="claude-desktop"),
    case("the GitHub Action", "host", 10, host="claude-code-github-action", emergency=True),
    case("purchased credit in an IDE", "ok", 100, host="claude-vscode", more='kind = "purchased"'),
    case("no key", "no_key", 100, key=False),
    case("no grant", "not_set_up", 0, credit=""),
]


@pytest.mark.parametrize(("reason", "floor", "conditions"), TABLE)
def test_route(account, monkeypatch, reason, floor, conditions):
    given = conditions.get
    ledger = account.open(f"{given('credit', FIXED)}\n{given('more', '')}")
    if "balance" in conditions:
        ledger.anchor(given("balance"))
    if "held" in conditions:
        account.spender(given("held"))
    if not given("key", True):
        account.services.config.key_file.unlink()
    ledger.block(given("blocked"))
    snapshot = read_snapshot(account.services.folders)  # written at noon, however late it is read
    account.now = given("at", NOON)
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", given("host", ""))
    asked = {"budget": given("budget", 1), "emergency": given("emergency", False)}

    is_open = reason in ("ok", "burn", "emergency")
    in_a_hook = Route(snapshot["standing"], account.now, entrypoint=given("host", ""), **asked)
    for route in (ledger.route(**asked), in_a_hook):
        assert (route.reason, route.floor, route.is_open) == (reason, floor * USD, is_open)
        assert route.figures()["route"] == ("api" if is_open else "subscription")
        assert (route.standing["balance"] == 0) == (reason in ("expired", "not_set_up"))
    hold = ("run", asked["budget"], "manual" if asked["emergency"] else None)
    if is_open:
        assert ledger.hold(*hold).amount == asked["budget"]
    else:
        with pytest.raises(RouteClosed) as refusal:
            ledger.hold(*hold)
        assert refusal.value.exit_code == (2 if reason == "no_key" else 3)


def test_an_old_snapshot_renews_a_monthly_cycle(account):
    account.open(MONTHLY)
    account.spend(100)
    standing = read_snapshot(account.services.folders)["standing"]
    reasons = ["2026-11-15 23:59", "2026-11-16", "2026-11-17", "2027-03-16"]
    routes = [Route(standing, seoul(moment)) for moment in reasons]
    assert [route.reason for route in routes] == ["floor", "burn", "ok", "burn"]
    assert routes[2].standing["balance"] == 200 * USD


@pytest.mark.parametrize(
    ("edit", "reason"), [("enabled = false", "off"), ("floor_usd = 200", "floor")]
)
def test_an_edit_stops_the_next_request_of_a_running_run(account, edit, reason):
    account.open()
    spender = account.spender(5)
    account.user.configure(credit=f"grant_usd = 200\n{edit}")
    with pytest.raises(RouteClosed) as refusal:
        spender.reserve(request_for(nano(1)))
    assert refusal.value.route.reason == reason


@pytest.mark.parametrize("mend", ["anchor", "topup"])
def test_an_anchor_or_a_topup_ends_a_block(account, mend):
    ledger = account.open()
    ledger.block("empty")
    getattr(ledger, mend)(150 * USD)
    assert ledger.route().is_open


def test_the_budget_that_a_refusal_suggests_is_admitted(account):
    ledger = account.open()
    ledger.anchor(nano(102.996))
    assert "at most $2.99" in ledger.route(budget=5 * USD).explain()
    ledger.anchor(nano(100.004))
    assert "--budget" not in ledger.route(budget=5 * USD).explain()
