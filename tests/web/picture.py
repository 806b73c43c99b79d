"""A made-up morning's review. `python -m tests.web.picture` draws docs/images/review.png."""

import contextlib
import os
import tempfile
import time
from pathlib import Path
from unittest import mock

from cody.base.core.money import CENT
from cody.base.core.suites import Comparison, SuiteResult
from cody.base.store.evidence import Baseline
from cody.base.store.records import Question
from tests.app.report.chromium import started_chromium
from tests.landing.project import Project
from tests.money.credit.account import account_of
from tests.support import ROOT, User
from tests.web.served import served

BEFORE = '''\
"""Delivering webhooks."""

import httpx


def deliver(event, url):
    """Send one event. Returns whether the receiver took it."""
    reply = httpx.post(url, json=event.payload, timeout=10)
    return reply.is_success
'''
AFTER = '''\
"""Delivering webhooks."""

import time

import httpx

PAUSES = (1, 5, 25)  # seconds


def deliver(event, url, sleep=time.sleep):
    """Send one event. Returns whether the receiver took it."""
    for pause in (0, *PAUSES):
        sleep(pause)
        reply = httpx.post(url, json=event.payload, timeout=10)
        if not reply.is_server_error:
            break
    return reply.is_success
'''
TEST = (
    "def test_a_503_is_retried(receiver):\n    receiver.fail(503, times=2)\n    assert deliver()\n"
)
OTHERS = {
    "Fix the rounding of VAT on credit notes": True,
    "Add pagination to the orders endpoint": True,
    "Cover the date parser with tests": True,
    "Drop the unused export formats": True,
    "Split the importer into parse and load": False,
}


def morning(account, language):
    """Returns the project, and the run to show."""
    account.now = time.time()
    account.open(top=f'language = "{language}"')
    shop = Project(account.user, account.user.repo({"shop/webhooks.py": BEFORE}, "shop"))
    terms = {"project": "shop", "tier": "L2", "model": "claude-sonnet-5-6", "effort": "high"}
    terms |= {"budget": 500 * CENT, "test": "pytest -q", "conversations": {0: "first"}}
    terms |= {"worker_sandboxed": True, "tests_sandboxed": True}
    name = shop.finish(
        {"shop/webhooks.py": AFTER, "tests/test_webhooks.py": TEST, "uv.lock": "a line\n" * 212},
        name="7c41e9a2",
        title="Retry failed webhooks with a backoff",
        summary="A 5xx reply is now retried after 1, 5 and 25 seconds. A 4xx is final, as before.",
        baseline=Baseline(start="", command="", result=SuiteResult(False), text="1 failed"),
        **terms,
    )
    run = account.services.runs.find(name)
    run.tests.text, run.tests.comparison = "42 passed", Comparison(("test_delivery_survives",))
    account.services.runs.save(run)
    names = [name]
    for number, (title, passed) in enumerate(OTHERS.items()):
        edits = {f"shop/part{number}.py": "pass\n" * (11 + number * 17)}
        names.append(shop.finish(edits, title=title, passed=passed, **terms))
    for number, run_id in enumerate(names):
        account.charge(run_id, 0.41 + number * 0.23)
    question = Question(question="Which zone do reports use?", options=["UTC", "The shop's"])
    waiting = {"status": "waiting", "questions": [question], "answer_by": account.now + 86_400}
    terms["test"] = None
    account.charge(shop.finish({}, title="Add a daily sales report", **waiting, **terms), 0.12)
    shop.client.queue_add("- [ ] Type the cart module\n- [ ] Document the webhooks", is_list=True)
    return shop, name


@contextlib.contextmanager
def morning_in_a_tab(language="en"):
    with tempfile.TemporaryDirectory() as folder, started_chromium(Path(folder)) as chromium:
        user = User(Path(folder))
        with mock.patch.dict(os.environ, user.env), account_of(user) as account:
            shop, name = morning(account, language)
            with shop.client, served(user, shop.root) as ui:
                yield ui.open(chromium, f"runs/{name}")


if __name__ == "__main__":
    with morning_in_a_tab() as tab:
        tab.show_as(1280, height=860)
        tab.click(".all")
        (ROOT / "docs/images/review.png").write_bytes(tab.screenshot())
