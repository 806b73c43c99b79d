import pytest

from cody.base.core.clock import DAY
from cody.base.core.errors import CodyError
from cody.base.core.money import USD
from tests.backlog.simulation import Backlog, month
from tests.money.credit.account import FIXED, nano


@pytest.fixture
def backlog(account):
    def opened(credit="grant_usd = 200", tasks="", **limits):
        account.open(credit)
        queue = Backlog(account, **limits)
        for name in tasks:
            queue.add(name)
        return queue

    return opened


def test_tasks_start_by_priority_then_by_age_and_no_more_than_the_jobs(backlog):
    queue = backlog(tasks="abc")
    queue.add("d", priority=1)
    assert queue.fill() == (["d", "a"], "jobs")
    queue.end("a")
    queue.end("d")
    assert queue.fill() == (["b", "c"], "empty")


def test_a_task_waits_for_holds_and_is_not_overtaken(backlog, account):
    queue = backlog("grant_usd = 20", tasks="a", jobs=4)
    queue.add("huge", 11, priority=1)
    queue.add("b", 1)
    own = account.spender(6)
    assert queue.fill() == ([], "holds")
    account.ledger.settle(own.hold.run_id)
    assert queue.fill() == (["a", "b"], "floor")


def test_the_total_bounds_charges_holds_and_what_an_answer_can_still_hold(backlog):
    queue = backlog(tasks="abcd", jobs=4, total=nano(12))
    assert queue.fill() == (["a", "b"], "holds")
    queue.end("a", 1, "ask", answer_by=2e9)  # its other $4 stay counted
    queue.end("b", 2)
    assert queue.fill() == (["c"], "holds")
    queue.end("c", 0.01)
    assert queue.fill() == ([], "total")


def test_a_child_builds_on_unapplied_parents_and_a_failed_one_holds_it_back(backlog):
    queue = backlog(tasks="abc", jobs=4)
    queue.add("d", after="ab")
    queue.add("e", after="c")
    assert queue.fill() == (["a", "b", "c"], "blocked")
    queue.end("a")
    queue.review_all()
    queue.end("b")
    queue.end("c", event="fail")
    assert queue.fill() == (["d"], "blocked")
    assert queue.tasks["d"].on == ["b"]
    (held,) = queue.account.json("queue", "list")["tasks"]
    assert held["waits_because"].startswith('held back, since c is failed: cody revise c "go on"')


def test_a_task_waits_for_its_branch(backlog, user):
    queue, repo = backlog(), user.repo({"a": ""})
    queue.add("a", root=str(repo), branch="feature")
    assert queue.fill() == ([], "blocked")
    user.git(repo, "switch", "-qc", "feature")
    assert queue.fill() == (["a"], "empty")


def test_three_failures_in_a_row_stop_it(backlog):
    queue = backlog(tasks="abcdefgh", jobs=1)
    for event in ("fail", "stop", "finish", "fail", "die", "cancel"):
        (started,), _ = queue.fill()
        queue.end(started, event=event)
    assert queue.fill() == ([], "failures")


def test_a_task_that_cannot_start_stays_queued_with_the_cause(backlog):
    def refuse(task):
        raise CodyError("Claude Code is not on PATH.")

    queue = backlog(tasks="abcd")
    queue.scheduler._start = refuse
    assert queue.fill() == ([], "failures")
    causes = [entry.problem for entry in queue.services.queue.entries()]
    assert causes == [*["Claude Code is not on PATH."] * 3, None]


def test_unreviewed_patches_and_a_closed_route_stop_it(backlog, account):
    queue = backlog(tasks="abcd", jobs=4, max_unreviewed=2)
    assert queue.fill() == (["a", "b"], "unreviewed")
    queue.end("a")
    assert queue.fill() == ([], "unreviewed")
    queue.review_all()
    account.ledger.block("key_rejected")
    assert queue.fill() == ([], "route_closed")
    account.ledger.unblock()
    assert queue.fill() == (["c"], "unreviewed")


def test_a_rate_limit_halves_the_jobs_until_runs_go_through_again(backlog, account):
    queue = backlog(tasks="abcdefg", jobs=2)
    queue.fill()
    queue.end("a", rate_limited=1)
    queue.end("b", rate_limited=1)
    assert queue.fill() == ([], "rate_limit")
    account.now += 11
    assert queue.fill() == (["c"], "jobs")
    queue.end("c")
    assert queue.fill() == (["d", "e"], "jobs")


def test_spare_tasks_follow_the_pace_and_use_up_the_burn_window(backlog, account):
    queue = backlog(FIXED, jobs=1)
    for name in "abcd":
        queue.add(name, 60, spare=True)
    assert queue.fill()[0] == ["a"]
    queue.end("a", 8)  # the pace is $100 over 13 days
    assert queue.fill() == ([], "pace")
    account.now += DAY
    assert queue.fill()[0] == ["b"]
    queue.end("b", 60)
    account.go_to("2026-11-01 10:00")
    account.spend(80)
    assert queue.fill()[0] == ["c"]
    assert queue.tasks["c"].budget == 51 * USD


def test_credit_that_never_expires_is_never_spare(backlog):
    queue = backlog()
    queue.add("a", spare=True)
    assert queue.fill() == ([], "pace")
    assert "--when now" in queue.account.json("queue", "list")["tasks"][0]["waits_because"]


def test_over_a_month_little_expires_and_the_floor_is_never_passed(account):
    days = list(month(account, seed=1, tasks=150))
    assert all(balance >= floor for _, balance, floor in days)
    assert days[-1][1] <= 0.03 * 200 * USD
