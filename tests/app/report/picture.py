"""Three made-up weeks of work, from which this module draws docs/images/dashboard.png."""

import os
import random
import tempfile
from pathlib import Path
from unittest import mock

from cody.app.report.dashboard.page import write_dashboard
from cody.base.core.clock import DAY, HOUR
from cody.base.core.money import USD
from cody.base.store.money_types import Labels, Usage
from cody.base.store.records import Question
from cody.money.credit.pricing import Quote
from tests.app.report.chromium import started_chromium
from tests.money.credit.account import MONTHLY, account_of, seoul
from tests.support import ROOT, User

TASKS = (
    "Retry failed webhooks with a backoff",
    "Fix the rounding of VAT on credit notes",
    "Add pagination to the orders endpoint",
    "Split the importer into parse and load",
    "Cover the date parser with tests",
)


def three_weeks(account):
    ledger, dice = account.open(MONTHLY), random.Random(3)
    settings = account.services.config.settings
    for number in range(60):
        account.now = seoul("2026-10-17 09:00") + number // 3 * DAY + number % 3 * 4 * HOUR
        if number in (18, 45):
            ledger.anchor(ledger.standing()["balance"] - 2 * USD)
        name = dice.choice(("L1", "L2", "L2", "L2", "L3", "L4"))
        model, size = (
            account.services.config.priced_model(settings.tiers[name].model),
            dice.randint(1, 9),
        )
        project = dice.choice(("shop", "shop", "shop", "importer", "importer", "docs"))
        run_id, labels = f"{dice.getrandbits(32):08x}", Labels(project, name, model)
        spender = account.spender(9, run_id=run_id, labels=labels)
        permit = spender.reserve(Quote(model, settings.prices[model], 0, 64_000))
        spender.charge(permit, Usage(900, 7_000 * size, 30_000 * size, 0, 400_000 * size))
        ledger.settle(spender.hold.run_id)
        account.record(
            spender.hold.run_id,
            status=dice.choice(("applied",) * 8 + ("discarded", "stopped")),
            title=dice.choice(TASKS),
            project=project,
            tier=name,
            model=model,
        )
    question = Question(question="Which zone do reports use?", options=["UTC", "The shop's"])
    waiting = {"status": "waiting", "questions": [question], "answer_by": account.now + DAY}
    account.record("5e1f09ab", title="Add a daily sales report", project="shop", **waiting)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, started_chromium(Path(folder)) as chromium:
        user = User(Path(folder))
        with mock.patch.dict(os.environ, user.env, clear=True), account_of(user) as account:
            three_weeks(account)
            write_dashboard(account.services, user.home / "page.html")
        tab = chromium.open((user.home / "page.html").as_uri())
        tab.show_as(1080)
        (ROOT / "docs/images/dashboard.png").write_bytes(tab.screenshot(down_to=".columns"))
