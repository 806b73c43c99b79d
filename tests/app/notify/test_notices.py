import json
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from cody.app.notify.notices import queue_notices
from cody.app.notify.sender import deliver
from cody.app.report.status import Overview
from cody.base.core.clock import DAY, HOUR
from cody.base.core.money import USD
from cody.base.store.outbox import FIRST_RETRY, Outbox
from tests.app.notify.service import Service
from tests.money.credit.account import MONTHLY
from tests.support import KEY, until

TOKEN = "made-up-hook-token"


@pytest.fixture
def service():
    with Service() as started:
        yield started


def notifying(account, *urls, more="", **others):
    ledger = account.open(MONTHLY, more=f"[notify]\nurls = {json.dumps(urls)}\n{more}", **others)
    with account.services.config.key_file.open("a") as secrets:
        secrets.write(f"HOOK_TOKEN={TOKEN}\n")
    return ledger


def hook(service):
    return f"json://{service.address}/${{HOOK_TOKEN}}"


def send_due(account, ended=None):
    """What `after_change` and its sender do, in this process and at the test's time."""
    queue_notices(account.services, ended)
    deliver(account.services, Outbox(account.ledger.database).claim(account.now))


def news(account, service, ended=None):
    service.posts.clear()
    send_due(account, ended)
    return [post["title"].removeprefix("cody: ") for post in service.posts]


def errands(user):
    def is_ours(process):
        words = process.info["cmdline"] or []
        return str(user.state) in words and "cody.app.notify.sender" in " ".join(words)

    return list(filter(is_ours, psutil.process_iter(["cmdline"])))


def test_each_event_is_told_once_and_again_when_it_recurs(account, service):
    ledger = notifying(account, hook(service))
    assert news(account, service) == []
    account.spender(100, "held")
    assert news(account, service) == []
    ledger.settle("held")
    for _ in range(2):
        account.spend(100)
        assert news(account, service) == ["the floor is reached"]
        assert news(account, service) == []
        ledger.topup(100 * USD)
        assert news(account, service) == []
        account.spend(1, "manual")
        ledger.block("key_rejected")
        assert news(account, service) == ["the API route is blocked", "an emergency was used"]
        ledger.anchor(200 * USD)
        assert news(account, service) == []
    ledger.anchor(150 * USD)
    assert news(account, service) == ["the estimate was far off"]
    assert "anchored at $150.00, where cody expected $200.00" in service.posts[0]["message"]
    for day in ("2026-11-16", "2026-12-16"):
        account.go_to(day)
        assert news(account, service) == ["the burn window is open"]
        account.now += HOUR
        assert news(account, service) == []


@pytest.mark.parametrize("wanted", [True, False])
def test_the_end_of_a_run_is_told_if_wanted_and_without_its_secrets(account, service, wanted):
    notifying(
        account, hook(service), more=f"run_ended = {json.dumps(wanted)}", top='language = "ko"'
    )
    run = account.spend(2, status="ready", title=f"{{balance}} {KEY}")
    assert news(account, service, run) == ["실행 00000001: 적용 대기"] * wanted
    bodies = [post["message"] for post in service.posts]
    assert bodies == ["{balance} [masked]\n비용 $2.00, 잔액 $198.00."] * wanted


def test_a_failed_notice_is_tried_again_only_where_it_failed(account, service):
    with Service() as failing:
        failing.status = 500
        ledger = notifying(account, hook(service), hook(failing))
        ledger.block("empty")
        send_due(account)
        assert Overview(account.services).warnings == [
            "1 notice will be tried again: json:// refused the notice, or could not be reached."
        ]
        failing.status = 200
        for seconds, tries in ((FIRST_RETRY - 1, 1), (1, 2), (DAY, 2)):
            account.now += seconds
            send_due(account)
            assert (len(service.posts), len(failing.posts)) == (1, tries)
    assert Overview(account.services).warnings == []


def test_many_processes_send_one_notice_and_none_waits_for_the_service(account, service):
    ledger = notifying(account, hook(service))
    account.go_to("2026-11-16 12:00")
    service.awake.clear()
    with ThreadPoolExecutor(6) as threads:
        statuses = list(threads.map(account.json, ["status"] * 6))
    assert {status["reason"] for status in statuses} == {"burn"}
    until(lambda: service.posts)
    waiting = errands(account.user)  # after every command has ended
    (sender,) = (it for it in waiting if it.parent() not in waiting)  # python.exe starts a second
    assert TOKEN not in json.dumps([sender.cmdline(), sender.environ()])
    service.awake.set()
    until(lambda: not errands(account.user))
    assert [(post["path"], post["title"]) for post in service.posts] == [
        (f"/{TOKEN}", "cody: the burn window is open")
    ]
    assert Outbox(ledger.database).claim(account.now + HOUR) == []


def test_the_test_notice_names_each_problem_and_no_token(account, service):
    with Service() as failing:
        failing.status = 401
        urls = (
            f"ntfy://{service.address}/cody",
            f"json://{failing.address}/{TOKEN}",
            f"json://{service.address}/${{MISSING}}",
            f"nosuch://{TOKEN}",
        )
        notifying(account, *urls)
        finished = account.cody("notify", expect=1)
    assert (finished.stdout + finished.stderr).splitlines() == [
        "ntfy:// took the notice.",
        "json:// refused the notice, or could not be reached.",
        f"json:// needs MISSING, which is not in {account.services.config.key_file}.",
        "nosuch:// is not a URL that Apprise accepts.",
    ]
    assert [post["topic"] for post in service.posts] == ["cody"]
