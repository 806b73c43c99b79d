"""The ledger against a naive model: one number, changed by hand at each step."""

import contextlib
import json
import os
import tempfile
from datetime import datetime, timedelta
from pathlib import Path
from unittest import mock
from zoneinfo import ZoneInfo

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from cody.app.client.facade import Client
from cody.base.config.user import parse_settings
from cody.base.core.clock import DAY, HOUR
from cody.base.core.money import CENT, USD
from cody.base.core.route import Route, RouteClosed
from cody.base.store.money_types import Usage
from cody.money.credit import shared
from cody.money.credit.spending import BudgetSpent, Spender
from tests.money.credit.account import account_of, request_for
from tests.support import User

GRANT = 200 * USD
ZONE = "America/St_Johns"  # daylight saving, and midnights that are not on the hour
cents = st.integers(1, 9000).map(lambda number: number * CENT)
any_one = st.integers(0, 99)


class Model:
    """It knows nothing of rows: a renewal is found by walking through the calendar."""

    def __init__(self, now):
        self.now, self.balance, self.today = now, GRANT, 0
        self.floor, self.reset_day, self.enabled, self.blocked = 100 * USD, 17, True, False
        self.holds = {}  # what is left of each, and whether it is an emergency's
        self.requests = []  # the run, what is reserved, and the real permit

    def midnights(self):
        day = datetime.fromtimestamp(self.now, ZoneInfo(ZONE)).replace(hour=0, minute=0, second=0)
        while True:
            day += timedelta(days=1)
            ends_the_month = (day + timedelta(days=1)).day == 1
            renews = day.day == self.reset_day or (ends_the_month and day.day < self.reset_day)
            yield day.timestamp(), renews

    @property
    def expiry(self):
        return next(at for at, renews in self.midnights() if renews)

    def pass_time(self, seconds):
        if self.now + seconds >= self.expiry:
            self.balance = GRANT
        if self.now + seconds >= next(self.midnights())[0]:
            self.today = 0
        self.now += seconds

    def floor_in_force(self, emergency=False):
        floor = min(self.floor, 10 * USD) if emergency else self.floor
        return min(floor, USD) if self.expiry - self.now <= DAY else floor

    @property
    def held(self):
        return sum(max(0, left) for left, _ in self.holds.values())

    def admits(self, amount, emergency=False):
        free = self.balance - self.held - self.floor_in_force(emergency)
        return self.enabled and not self.blocked and amount <= free

    def most_for_a_request(self, run):
        left, emergency = self.holds[run]
        left -= sum(amount for owner, amount, _ in self.requests if owner == run)
        free = self.balance - sum(amount for _, amount, _ in self.requests)
        closed = self.blocked or not self.enabled
        return 0 if closed else min(left, free - self.floor_in_force(emergency))

    def charge(self, run, amount):
        self.balance -= amount
        self.today += amount
        self.holds[run][0] -= amount


class LedgerAgainstModel(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = contextlib.ExitStack()
        folder = self.stack.enter_context(tempfile.TemporaryDirectory())
        user = User(Path(folder).resolve())
        self.stack.enter_context(mock.patch.dict(os.environ, user.env, clear=True))
        self.account = self.stack.enter_context(account_of(user))
        self.model, self.spenders = Model(self.account.now), {}
        self.ledger = self.configure()

    def teardown(self):
        with self.stack:
            assert self.ledger.verify()[0] == []

    def configure(self):
        return self.account.open(self.credit())

    def credit(self):
        model = self.model
        return (
            f'grant_usd = 200\nfloor_usd = {model.floor // USD}\ntimezone = "{ZONE}"\n'
            f"enabled = {str(model.enabled).lower()}\n"
            f'cycle = {{ mode = "monthly", reset_day = {model.reset_day} }}'
        )

    @initialize()
    def start_with_a_hold(self):
        self.hold(30 * USD, False)

    @rule(amount=cents, emergency=st.booleans())
    def hold(self, amount, emergency):
        run, cause = f"run{len(self.spenders)}", "manual" if emergency else None
        if self.model.admits(amount, emergency):
            self.spenders[run] = Spender(self.ledger, self.ledger.hold(run, amount, cause))
            self.model.holds[run] = [amount, emergency]
        else:
            with pytest.raises(RouteClosed):
                self.ledger.hold(run, amount, cause)

    @precondition(lambda self: self.model.holds)
    @rule(which=any_one, wanted=cents, finishes=st.booleans())
    def request(self, which, wanted, finishes):
        run = list(self.model.holds)[which % len(self.model.holds)]
        most = self.model.most_for_a_request(run)
        if most < request_for(wanted).least:
            with pytest.raises((RouteClosed, BudgetSpent)):
                self.spenders[run].reserve(request_for(wanted))
            return
        permit = self.spenders[run].reserve(request_for(wanted))
        assert permit.reservation.amount == min(wanted, most)
        self.model.requests.append((run, min(wanted, most), permit))
        if finishes:
            self.reply(-1, 60)

    @precondition(lambda self: self.model.requests)
    @rule(which=any_one, percent=st.sampled_from([None, 0, 40, 100, 130]))
    def reply(self, which, percent):
        """It is cut, is refused, or costs a part of its reservation, or even more."""
        run, reserved, permit = self.model.requests.pop(which % len(self.model.requests))
        amount = reserved if percent is None else reserved * percent // 100
        for _ in range(2):  # the second time must change nothing
            if percent == 0:
                self.spenders[run].release(permit)
            else:
                self.spenders[run].charge(permit, percent and Usage(output_tokens=amount))
        self.model.charge(run, amount)

    @precondition(lambda self: self.model.holds)
    @rule(which=any_one)
    def settle(self, which):
        model = self.model
        run = list(model.holds)[which % len(model.holds)]
        self.ledger.settle(run)
        model.charge(run, sum(amount for owner, amount, _ in model.requests if owner == run))
        model.requests = [request for request in model.requests if request[0] != run]
        del model.holds[run]

    @rule(dollars=st.integers(0, 250), estimated=st.booleans())
    def anchor(self, dollars, estimated):
        anchor = self.ledger.anchor(dollars * USD, estimated=estimated)
        assert anchor.expected == self.model.balance
        self.model.balance, self.model.blocked = dollars * USD, False

    @rule(amount=cents)
    def topup(self, amount):
        self.ledger.topup(amount)
        self.model.balance, self.model.blocked = self.model.balance + amount, False

    @rule(seconds=st.sampled_from([1, 1799, HOUR, 13 * HOUR, 3 * DAY, 40 * DAY]))
    def wait(self, seconds):
        self.model.pass_time(seconds)
        self.set_clock()

    def set_clock(self):
        self.account.now = self.model.now

    @rule(before=st.sampled_from([DAY + 1, DAY, 1, 0]))
    def wait_for_a_boundary(self, before):
        self.wait(max(0, self.model.expiry - before - self.model.now))

    @rule(day=st.sampled_from([1, 15, 17, 29, 31]))
    def move_the_reset_day(self, day):
        self.model.reset_day = day
        self.configure()

    @rule(floor=st.sampled_from([0, 5, 100, 150]), enabled=st.sampled_from([True, True, False]))
    def edit_the_config(self, floor, enabled):
        self.model.floor, self.model.enabled = floor * USD, enabled
        self.configure()

    @rule(blocked=st.booleans())
    def block(self, blocked):
        self.ledger.block("empty" if blocked else None)
        self.model.blocked = blocked

    @invariant()
    def ledger_and_snapshot_agree_with_the_model(self):
        model = self.model
        snapshot = json.loads(Path(self.account.services.folders.snapshot).read_bytes())
        for route in (Route(snapshot["standing"], model.now), self.ledger.route()):
            assert route.standing["balance"] == model.balance
            assert route.standing["held"] == model.held
            assert route.standing["spent_today"] == model.today
            assert route.floor == model.floor_in_force()
            assert route.expires_at == model.expiry
            assert route.is_open == model.admits(1)


class SharedLedgerAgainstModel(LedgerAgainstModel):
    """The same rules on PostgreSQL, whose clock moves with the test's."""

    def __init__(self, team):
        self.team, self.ledger = team, None
        super().__init__()

    def configure(self):
        if self.ledger:
            credit = parse_settings(f"[credit]\n{self.credit()}", "").credit
            self.ledger.change_terms(lambda _: credit)
            return self.ledger
        ledger, services = super().configure(), self.account.services
        self.team.start_afresh()
        self.team.set_clock(self.account.now)
        with Client() as client:
            client.connect(self.team.postgres.url(self.team.database), "model")
        assert services.ledger is not ledger
        return services.ledger

    def set_clock(self):
        super().set_clock()
        self.team.set_clock(self.account.now)


def test_the_shared_ledger_agrees_with_the_model(team, monkeypatch):
    monkeypatch.setattr(shared, "SYNC_INTERVAL", DAY)
    run_state_machine_as_test(
        lambda: SharedLedgerAgainstModel(team),
        settings=settings(max_examples=8, stateful_step_count=40),
    )


TestLedger = LedgerAgainstModel.TestCase
TestLedger.settings = settings(max_examples=30, stateful_step_count=40)
