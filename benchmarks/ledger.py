"""Admitting a run and a request with a million charges in the ledger, against a thousand.

All charges lie in the present cycle, which has no anchor. The zone's days do not start on the
hour, which is the worse case for the hourly sums. The time is CPU time, so that the disk's
flush, which is the same for both, cannot hide a difference.
"""

from __future__ import annotations

import statistics
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

from cody.base.config.user import load_config
from cody.base.core.clock import DAY, now
from cody.base.core.money import USD
from cody.base.store.money_types import Usage
from cody.base.store.records import Run
from cody.money.credit.pricing import Quote
from cody.money.credit.spending import Spender
from cody.runs.services import Services
from tests.support import User

ROUNDS = 200
DAYS = 25
CHARGES_OF_A_RUN = 50
MODEL = "claude-sonnet-5-6"
_EACH = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?1)"


def used_ledger(user: User, charges: int) -> Services:
    """With that many charges of $0.00005, spread evenly over the last `DAYS` days."""
    start, end = (date.today() + timedelta(days=days) for days in (-DAYS - 1, 5))
    cycle = f'{{ mode = "fixed", start_at = {start}, expires_at = {end} }}'
    user.configure(credit=f'grant_usd = 200\ntimezone = "Asia/Kolkata"\ncycle = {cycle}')
    services = Services(load_config(user.folders))
    ledger = services.ledger
    record = Run.from_fields(id="", status="applied", tier="L2", model=MODEL, title="A task").dump()
    runs, at = charges // CHARGES_OF_A_RUN, f"{now() - DAYS * DAY} + i * {DAYS * DAY}.0 / ?1"
    hold, run_id = f"(i - 1) / {CHARGES_OF_A_RUN} + 1", "printf('%08x', i)"
    rows = (
        ("holds (at, run_id, amount)", runs, f"{at}, {run_id}, {USD}"),
        ("reservations (at, hold_id, model, amount)", charges, f"{at}, {hold}, '{MODEL}', {USD}"),
        (
            "charges",
            charges,
            f"i, {at}, {hold}, i, 'usage', '{MODEL}', 50000, 0, i * 50000, 0, 5, 0, 0, 0",
        ),
        ("settlements", runs, f"i, {at}, 50000 * {CHARGES_OF_A_RUN}"),
        ("runs", runs, f"{run_id}, {at}, 'applied', json_set('{record}', '$.id', {run_id})"),
    )
    with ledger.changing():
        for table, count, values in rows:
            ledger.database.rows(f"{_EACH} INSERT INTO {table} SELECT {values} FROM n", count)
    assert ledger.standing()["balance"] == 200 * USD - charges * 50_000
    return services


def one_run(services: Services, run_id: str) -> dict[str, float]:
    ledger = services.ledger
    quote = Quote(MODEL, services.config.settings.prices[MODEL], 10_000, 32_000)
    began = time.process_time()
    spender = Spender(ledger, ledger.hold(run_id, USD))
    held = time.process_time()
    permit = spender.reserve(quote)
    reserved = time.process_time()
    spender.charge(permit, Usage(100, 100))
    charged = time.process_time()
    ledger.settle(run_id)
    return {
        "holding a budget": held - began,
        "admitting a request": reserved - held,
        "charging a request": charged - reserved,
    }


def measure() -> list[tuple[str, float, float]]:
    with (
        tempfile.TemporaryDirectory() as folder,
        used_ledger(User(Path(folder, "small")), 1_000) as small,
        used_ledger(User(Path(folder, "large")), 1_000_000) as large,
    ):
        rounds = [(one_run(large, f"r{n}"), one_run(small, f"r{n}")) for n in range(ROUNDS)]
    return [
        (
            f"{step} with a million charges, against a thousand",
            statistics.median(many[step] / few[step] for many, few in rounds),
            2.0,
        )
        for step in rounds[0][0]
    ]
