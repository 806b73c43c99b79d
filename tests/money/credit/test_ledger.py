import sqlite3

import pytest

from cody.base.core.clock import DAY, HOUR
from cody.base.core.errors import CodyError
from cody.base.core.money import USD
from cody.base.store import audit
from cody.base.store.money_types import Usage
from cody.money.credit.spending import correct
from tests.money.credit.account import MONTHLY, nano, request_for


def orphan(account):
    """$1 measured, and a request of $2 that never finished, in a hold of $5."""
    spender = account.spender(5)
    spender.charge(spender.reserve(request_for(USD)), Usage(output_tokens=USD))
    spender.reserve(request_for(2 * USD))
    account.ledger.settle(spender.hold.run_id)
    return account.record(spender.hold.run_id, status="orphan")


def test_a_reply_that_ends_after_an_anchor_is_taken_from_it(account):
    ledger = account.open()
    spender = account.spender(5)
    permit = spender.reserve(request_for(2 * USD))
    ledger.anchor(150 * USD)
    assert not ledger.standing()["estimated"]
    spender.charge(permit, Usage(output_tokens=USD))
    assert account.balance == 149
    assert ledger.standing()["estimated"]


def test_an_earlier_anchor_keeps_what_happened_since(account):
    ledger = account.open()
    account.spend(10)
    seen_at, account.now = account.now + 60, account.now + HOUR
    account.spend(3)
    ledger.topup(20 * USD)
    assert ledger.anchor(180 * USD, at=seen_at).expected == 190 * USD
    assert account.balance == 197
    with pytest.raises(CodyError, match="older than the last anchor"):
        ledger.anchor(USD, at=seen_at - 1)


def test_an_overshoot_is_charged_in_full_and_marked(account):
    ledger = account.open()
    spender = account.spender(1)
    spender.charge(spender.reserve(request_for(USD)), Usage(output_tokens=nano(1.5)))
    assert (account.balance, ledger.standing()["held"]) == (198.5, 0)
    assert [row["overshoot"] for row in audit.entries(ledger.database, "charge")] == [nano(0.5)]


def test_spending_goes_on_under_the_last_good_config(account):
    account.open()
    spender = account.spender(5)
    permit = spender.reserve(request_for(USD))
    account.user.configure(credit="grant_usd = ")
    spender.charge(permit, Usage(output_tokens=USD))
    spender.charge(spender.reserve(request_for(USD)), Usage(output_tokens=USD))
    with pytest.raises(CodyError, match="not valid TOML"):
        account.spender(1)
    account.open()
    assert account.balance == 198


@pytest.mark.parametrize(("actual", "cost"), [(nano(1.25), 1.25), (None, 5)])
def test_a_correction_replaces_the_estimates(account, actual, cost):
    ledger = account.open()
    run = orphan(account)
    assert (run.cost, run.estimated_cost) == (3 * USD, 2 * USD)
    for _ in range(2):
        correct(ledger, run.id, run.terms.model, actual)
    run = account.services.runs.find(run.id)
    assert (run.cost, run.estimated_cost, account.balance) == (nano(cost), 0, 200 - cost)
    assert audit.inconsistencies(ledger.database) == []


def test_runs_are_committed_to_their_charges_and_the_rest_of_their_holds(account):
    ledger = account.open()
    ended, spender = orphan(account).id, account.spender(10, "open")
    assert ledger.hold("open", 10 * USD) == spender.hold
    spender.charge(spender.reserve(request_for(USD)), Usage(output_tokens=USD))
    account.spender(20, "another")
    assert [ledger.committed(ids) / USD for ids in ([], [ended], [ended, "open", "?"])] == [
        0,
        3,
        13,
    ]
    spender.charge(spender.reserve(request_for(USD)), Usage(output_tokens=11 * USD))
    assert ledger.committed(["open"]) == 12 * USD


def test_a_correction_below_what_the_api_reported_is_refused(account):
    ledger = account.open()
    with pytest.raises(CodyError, match=r"itself reported \$1\.00"):
        correct(ledger, orphan(account).id, "", nano(0.5))


def test_a_correction_leaves_a_later_anchor_alone(account):
    ledger = account.open()
    run = orphan(account)
    account.now += HOUR
    ledger.anchor(199 * USD)
    correct(ledger, run.id, run.terms.model, USD)
    assert account.balance == 199


def test_a_clock_that_jumps_back_loses_no_charge(account):
    ledger = account.open(MONTHLY)
    account.spend(10)
    ledger.anchor(180 * USD)
    account.now -= 2 * DAY
    account.spend(5)
    ledger.topup(USD)
    assert account.balance == 176
    ledger.anchor(170 * USD)  # the newest anchor counts, although its time is the earlier one
    account.now += 2 * DAY
    assert account.balance == 170
    assert audit.inconsistencies(ledger.database) == []


@pytest.mark.parametrize("anchored", [False, True])
def test_a_clock_that_jumps_back_over_a_renewal_loses_no_charge(account, anchored):
    ledger = account.open(MONTHLY)
    if anchored:
        ledger.anchor(200 * USD)
    account.spend(10)
    account.go_to("2026-10-10")
    assert account.balance == 190
    account.spend(5)
    account.go_to("2026-10-21")
    assert account.balance == 185


def test_a_clock_that_was_ahead_costs_later_cycles_only_its_own_charge(account):
    account.open(MONTHLY)
    account.go_to("2027-10-20")
    account.spend(1)
    account.go_to("2026-10-20")
    account.spend(50)
    account.go_to("2026-11-17")
    assert account.balance == 199


@pytest.mark.parametrize("statement", ["UPDATE charges SET amount = 0", "DELETE FROM settlements"])
def test_rows_are_only_appended(account, statement):
    ledger = account.open()
    account.spend(1)
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        ledger.database.rows(statement)


def test_a_run_is_found_by_a_unique_start_of_its_id(account):
    account.open()
    for run_id, kind in (("ab12", "run"), ("ab34", "run"), ("cd56", "ask")):
        account.record(run_id, kind=kind)
    assert [account.services.runs.find(name).id for name in (" AB1", "c")] == ["ab12", "cd56"]
    assert account.services.runs.last(None, "patch").id == "ab34"
    with pytest.raises(CodyError, match="could be ab34, ab12"):
        account.services.runs.find("ab")
    with pytest.raises(CodyError, match="no run '%'"):
        account.services.runs.find("%")
