from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from cody.base.core.clock import DAY, HOUR
from cody.base.core.cycles import day_bounds, days_left, instant, local, monthly_resets
from cody.base.core.errors import CodyError
from cody.base.core.money import USD
from cody.money.credit.balance import daily_rate, pace, unused_at_expiry
from tests.money.credit.account import FIXED, MONTHLY, SEOUL, nano, seoul

NEW_YORK = ZoneInfo("America/New_York")


def new_york(moment):
    return instant(datetime.fromisoformat(moment), NEW_YORK)


@pytest.mark.parametrize(
    ("now", "day", "resets"),
    [
        ("2027-02-10", 31, ["2027-01-31", "2027-02-28", "2027-03-31"]),
        ("2028-02-28 23:59", 30, ["2028-01-30", "2028-02-29", "2028-03-30"]),
        ("2027-02-28", 31, ["2027-02-28", "2027-03-31", "2027-04-30"]),
        ("2027-01-14 23:59:59", 15, ["2026-12-15", "2027-01-15", "2027-02-15"]),
        ("2026-10-20", 15, ["2026-10-15", "2026-11-15", "2026-12-15"]),  # daylight saving ends
    ],
)
def test_monthly_resets_are_local_midnights(now, day, resets):
    assert monthly_resets(new_york(now), day, NEW_YORK, 2) == [new_york(at) for at in resets]


@pytest.mark.parametrize(
    ("zone", "day", "hours"),
    [
        ("America/New_York", "2026-11-01", 25),
        ("America/New_York", "2027-03-14", 23),
        ("America/Santiago", "2026-09-06", 23),  # this day has no midnight
    ],
)
def test_a_day_is_as_long_as_the_calendar_says(zone, day, hours):
    noon = instant(datetime.fromisoformat(f"{day} 12:00"), ZoneInfo(zone))
    start, end = day_bounds(noon, ZoneInfo(zone))
    assert end - start == hours * HOUR
    assert str(local(start, ZoneInfo(zone)).date()) == day


@pytest.mark.parametrize(
    ("expiry", "days"), [("2026-10-21", 1), ("2026-10-21 00:01", 2), ("2026-11-02", 13)]
)
def test_days_left_include_today(expiry, days):
    assert days_left(new_york("2026-10-20 23:00"), new_york(expiry), NEW_YORK) == days


def test_a_renewal_restores_the_grant_and_keeps_open_holds(account):
    ledger = account.open(MONTHLY)
    account.spend(30)
    ledger.topup(5 * USD)
    account.spender(7)
    account.go_to("2026-11-16 23:59:59")
    assert account.balance == 175
    account.go_to("2026-11-17")
    assert (account.balance, ledger.route().standing["held"]) == (200, 7 * USD)


@pytest.mark.parametrize("today", ["2026-11-10", "2026-11-15", "2026-11-16 12:00"])
def test_moving_the_reset_day_brings_no_money_back(account, today):
    ledger = account.open(MONTHLY)
    account.spend(80)
    account.go_to(today)
    account.open(MONTHLY.replace("17", "15"))
    assert account.balance == 120
    assert ledger.route().standing["estimated"]
    assert ledger.rows.last_event("config")["credit"]["cycle"]["reset_day"] == 15
    account.go_to("2026-12-15")
    assert account.balance == 200


def test_an_edit_that_is_noticed_late_brings_no_money_back(account):
    """No cody ran between the edit and the 16th, when the new reset day has already passed."""
    account.open(MONTHLY)
    account.spend(80)
    account.user.configure(credit=MONTHLY.replace("17", "15"))
    account.go_to("2026-11-16")
    assert account.balance == 120


def test_a_new_cycle_after_an_expired_one_starts_with_its_grant(account):
    ledger = account.open(FIXED)
    account.spend(80)
    account.go_to("2026-11-05")
    with pytest.raises(CodyError, match="has expired"):
        ledger.topup(USD)
    account.open(FIXED.replace("11-02", "12-02").replace("10-08", "11-02"))
    assert account.balance == 200


def pace_of(account):
    ledger = account.ledger
    return pace(ledger.rows, ledger.route(), account.services.config.settings.credit, account.now)


def test_pace_stays_through_the_day_and_counts_holds(account):
    account.open(FIXED)
    assert pace_of(account) == 100 * USD // 13
    account.spend(22)
    assert pace_of(account) == 100 * USD // 13
    account.spender(6)
    assert pace_of(account) == 94 * USD // 13
    account.go_to("2026-10-21")
    assert pace_of(account) == 6 * USD


def test_pace_at_its_ends(account):
    ledger = account.open(FIXED)
    ledger.anchor(40 * USD)
    assert pace_of(account) == 0
    account.go_to("2026-11-01")
    assert pace_of(account) == 39 * USD
    account.go_to("2026-11-02")
    assert pace_of(account) == 0
    account.open("grant_usd = 200")
    assert pace_of(account) is None


def test_pace_leaves_out_what_the_last_cycle_spent_this_morning(account):
    def cycle(start, end):
        dates = f'mode = "fixed", start_at = {start}, expires_at = {end}'
        return f"grant_usd = 200\n{SEOUL}\ncycle = {{ {dates} }}"

    account.open(cycle("2026-10-01", "2026-10-20T13:00:00"))
    account.spend(150)
    account.go_to("2026-10-20 14:00")
    account.open(cycle("2026-10-20T13:00:00", "2026-10-30"))
    assert pace_of(account) == 10 * USD


def test_the_rate_is_the_last_weeks_and_a_first_hour_is_not_blown_up(account):
    rows = account.open().rows
    assert daily_rate(rows, account.now) == 0
    account.spend(6)
    assert daily_rate(rows, account.now + HOUR) == 6 * USD
    assert daily_rate(rows, account.now + 3 * DAY) == 2 * USD
    account.now += 10 * DAY
    account.spend(7)
    assert daily_rate(rows, account.now) == USD


@pytest.mark.parametrize(
    ("balance", "rate", "unused"),
    [(200, 0, 200), (200, 2, 180), (200, 20, 80), (200, 500, 1), (50, 5, 45), (0.5, 5, 0.5)],
)
def test_what_expires_unused_respects_both_floors(account, balance, rate, unused):
    ledger = account.open(FIXED)
    ledger.anchor(nano(balance))
    account.now = seoul("2026-11-02") - 10 * DAY
    assert unused_at_expiry(ledger.route(), rate * USD, account.now) == nano(unused)
