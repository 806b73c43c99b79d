"""A made-up morning's review. `python -m tests.web.picture` draws docs/images/review.png."""

import contextlib
import itertools
import os
import tempfile
import time
from pathlib import Path
from unittest import mock

from cody.base.core.findings import Finding
from cody.base.core.money import CENT
from cody.base.core.suites import Expectation
from cody.base.store.evidence import Evidence, Review
from cody.base.store.records import Question
from cody.proof.subject import reason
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
PROVEN = {
    "Fix the rounding of VAT on credit notes": "test_vat_is_rounded_per_line",
    "Add pagination to the orders endpoint": "test_the_second_page",
    "Refuse coupons that have expired": "test_an_expired_coupon",
}
RATE = Expectation(
    "tests/test_shipping.py::test_free_from",
    "changed",
    before=("assert shipping(50) == 0",),
    after=("assert shipping(50) == 5", "assert shipping(60) == 0"),
)


def morning(account, language):
    """Returns the project, and a run of each kind: one to read comes first."""
    account.now = time.time()
    account.open(top=f'language = "{language}"')
    shop = Project(account.user, account.user.repo({"shop/webhooks.py": BEFORE}, "shop"))
    terms = {"project": "shop", "tier": "L2", "model": "claude-sonnet-5-6", "effort": "high"}
    terms |= {"budget": 500 * CENT, "test": "pytest -q", "conversations": {0: "first"}}
    terms |= {"worker_sandboxed": True, "tests_sandboxed": True}
    numbers = itertools.count(1)

    def finish(title, *evidence, edits=None, findings=(), **fields):
        number = next(numbers)
        edits = edits or {f"shop/part{number}.py": "pass\n" * (4 + number * 7)}
        name = shop.finish(edits, name=f"7c41e9a{number}", title=title, **terms | fields)
        run = account.services.runs.find(name)
        own = [it.model_copy(update={"patch_hash": run.patch_hash}) for it in evidence]
        review = Review(patch_hash=run.patch_hash, passed=True, text="", findings=findings)
        run.observe(evidence=[*own, *run.proof.evidence], reviews=[review] if findings else [])
        account.services.runs.save(run)
        account.charge(name, 0.18 + number * 0.13)
        return name

    def proves(test):
        return Evidence(
            kind="tests", proven_by=[test], reasons=[reason("proven-by", "proven", [test])]
        )

    lines = {"shop/webhooks.py": [16]}
    unexecuted = reason("unexecuted", "read", ["shop/webhooks.py:16"])
    to_read = finish(
        "Retry failed webhooks with a backoff",
        proves("test_a_503_is_retried"),
        Evidence(kind="coverage", unexecuted=lines, reasons=[unexecuted]),
        edits={"shop/webhooks.py": AFTER, "tests/test_webhooks.py": TEST, "uv.lock": "a\n" * 212},
        findings=[Finding(path="shop/webhooks.py", line=14, message="A timeout is not retried.")],
        summary="A 5xx reply is now retried after 1, 5 and 25 seconds. A 4xx is final, as before.",
    )
    for title, test in PROVEN.items():
        finish(title, proves(test))
    finish("Drop the unused export formats")
    changed = reason("changed-expectations", "read", [RATE.test])
    expects = Evidence(kind="tests", expectations=[RATE], reasons=[changed])
    expecting = finish("Make shipping free from $60", expects)
    broke = Evidence(
        kind="tests", passed=False, reasons=[reason("broken", "failing", ["test_csv"])]
    )
    failing = finish("Split the importer into parse and load", broke)
    question = Question(question="Which zone do reports use?", options=["UTC", "The shop's"])
    waiting = {"status": "waiting", "questions": [question], "answer_by": account.now + 86_400}
    asking = finish("Add a daily sales report", finished=False, **waiting)
    added = shop.client.queue_add("- [ ] Type the cart module\n- [ ] Add a changelog", is_list=True)
    return shop, [to_read, expecting, failing, asking, added.run_ids[0]]


@contextlib.contextmanager
def morning_in_a_tab(language="en"):
    with tempfile.TemporaryDirectory() as folder, started_chromium(Path(folder)) as chromium:
        user = User(Path(folder))
        with mock.patch.dict(os.environ, user.env), account_of(user) as account:
            shop, names = morning(account, language)
            with shop.client, served(user, shop.root) as ui:
                yield ui.open(chromium, f"runs/{names[0]}")


if __name__ == "__main__":
    with morning_in_a_tab() as tab:
        tab.show_as(1280, height=860)
        (ROOT / "docs/images/review.png").write_bytes(tab.screenshot())
