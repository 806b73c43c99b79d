"""A user's real ledger, with a clock that the test sets."""

import contextlib
import itertools
from datetime import datetime
from unittest import mock
from zoneinfo import ZoneInfo

from cody.base.config.user import load_config
from cody.base.config.work import Price
from cody.base.core import clock
from cody.base.core.money import USD
from cody.base.store.money_types import NO_LABELS, Labels, Usage
from cody.base.store.records import Run
from cody.money.credit.pricing import Quote
from cody.money.credit.spending import Spender
from cody.runs.services import Services

SEOUL = 'timezone = "Asia/Seoul"'
MONTHLY = f'grant_usd = 200\n{SEOUL}\ncycle = {{ mode = "monthly", reset_day = 17 }}'
FIXED = (
    f"grant_usd = 200\n{SEOUL}\n"
    'cycle = { mode = "fixed", start_at = 2026-10-08, expires_at = 2026-11-02 }'
)
# A token of output costs one nano-dollar and nothing else costs, so a test names its amounts.
NANO = Price(input=0, output=0.001, cache_write_5m=0, cache_write_1h=0, cache_read=0)


def seoul(moment):
    return datetime.fromisoformat(moment).replace(tzinfo=ZoneInfo("Asia/Seoul")).timestamp()


def nano(dollars):
    return round(dollars * USD)


def request_for(amount, model="claude-sonnet-5-6"):
    return Quote(model, NANO, 0, amount)


class Account:
    def __init__(self, user):
        self.user = user
        self.now = seoul("2026-10-20 12:00")
        self.ledger = None
        self._numbers = itertools.count(1)

    def open(self, credit="grant_usd = 200", **more):
        """Write the config. The ledger stays open through later edits, like a long-lived caller."""
        self.user.configure(credit=credit, **more)
        if self.ledger is None:
            self.services = Services(load_config())
            self.ledger = self.services.ledger
            self.ledger.database.rows("PRAGMA synchronous = OFF")
        self.services.publish()
        return self.ledger

    def go_to(self, moment):
        self.now = seoul(moment)

    @property
    def balance(self):
        return self.ledger.route().standing["balance"] / USD

    def spender(self, dollars, run_id=None, emergency=None, labels=NO_LABELS):
        run_id = run_id or f"{next(self._numbers):08x}"
        return Spender(self.ledger, self.ledger.hold(run_id, nano(dollars), emergency, labels))

    def spend(self, dollars, emergency=None, **record):
        """A whole run of one request."""
        tier = record.get("tier", "L2") or record.get("kind", "run")
        labels = Labels(record.get("project", ""), tier, record.get("model", ""))
        model = record.get("model", "claude-sonnet-5-6")
        run_id = self.charge(None, dollars, model, emergency=emergency, labels=labels)
        return self.record(run_id, emergency=emergency, **record)

    def charge(self, run_id, dollars, model="claude-sonnet-5-6", **terms):
        spender = self.spender(dollars, run_id, **terms)
        permit = spender.reserve(request_for(nano(dollars), model))
        spender.charge(permit, Usage(output_tokens=nano(dollars)))
        self.ledger.settle(spender.hold.run_id)
        return spender.hold.run_id

    def record(self, run_id, **fields):
        fields = {"status": "applied", "tier": "L2", "created_at": self.now, **fields}
        self.services.runs.save(Run.from_fields(id=run_id, **fields))
        return self.services.runs.find(run_id)

    def cody(self, *arguments, env=None, **options):
        return self.user.cody(*arguments, env=self.clock() | (env or {}), **options)

    def json(self, *arguments, **options):
        return self.user.json(*arguments, env=self.clock(), **options)

    def clock(self):
        """The environment that starts another process at the test's time."""
        return {clock.SHIFT_VARIABLE: str(self.now - datetime.now().timestamp())}


@contextlib.contextmanager
def account_of(user):
    account = Account(user)
    with mock.patch.object(clock, "now", lambda: account.now):
        try:
            yield account
        finally:
            if account.ledger:
                account.services.close()
