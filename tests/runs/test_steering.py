"""What reaches a real worker while it runs: the user's messages, and the notice to finish."""

import json
import threading
from types import SimpleNamespace

import pytest

import cody
from cody.money.credit.spending import is_near_the_end
from cody.runs.inbox import Inbox
from cody.workers.claude.wrap_up import WrapUp
from cody.workers.hook import take_notice
from tests.runs.scenario import HANG, MEND, TESTS, billed, ending, tool
from tests.support import bash, done, until

LOOK = tool("Read", file_path="cart.py")


def heard(request, words):
    return json.dumps(request.body["messages"], ensure_ascii=False).count(words)


def test_a_message_arrives_once_whether_it_comes_in_a_tool_the_last_reply_or_the_tests(scenario):
    user, go_on = scenario.user, threading.Event()
    scenario.configure('[worker]\nsandbox = "off"')
    # The worker's tool and cody's second test each wait for a file.
    (scenario.repo / "wait.py").write_text(
        "import os, sys, time\n"
        f"os.chdir({str(user.folder)!r})\n"
        "number = sum(name.startswith('at') for name in os.listdir())\n"
        "open(f'at{number}', 'w').close()\n"
        "while number in (1, 2) and not os.path.exists(f'go{number}'): time.sleep(0.02)\n"
    )
    last_reply = lambda body: go_on.wait(60) and done("First.")  # noqa: E731
    scenario.script(MEND, bash("python wait.py"), last_reply)
    running = scenario.start("run", "Mend it", "--test", "python wait.py")

    def steer(text):
        sent = scenario.json("steer", "last", text, "--wait", "0.5")
        assert (sent["state"], sent["taken_at"]) == ("pending", None)

    until((user.folder / "at1").exists)
    steer("/도구 중에")
    (user.folder / "go1").touch()
    scenario.await_script()
    assert heard(scenario.api.requests[-1], "/도구 중에") == 1
    steer("in the last reply")
    scenario.script(done("Second."), done("Third."))
    go_on.set()
    until((user.folder / "at2").exists)
    steer("in the tests")
    (user.folder / "go2").touch()

    code, run = ending(running)
    assert (code, run["summary"], len(scenario.api.requests)) == (0, "Third.", 5)
    for sent in run["steers"]:
        assert sent["state"] == "taken" and sent["taken_at"] > sent["sent_at"]
        assert heard(scenario.api.requests[-1], sent["text"]) == 1
    assert len(run["steers"]) == scenario.cody("log").stdout.count("took up your message") == 3
    late = scenario.json("steer", "last", "more", expect=9)
    assert late["code"] == "too_late" and f"cody revise {run['run_id']}" in late["error"]
    assert scenario.spent() == billed(scenario.api)


def test_a_message_that_a_killed_run_never_took_up_is_shown_and_not_sent_later(scenario):
    scenario.script(HANG)
    running = scenario.start("run", "Mend it")
    scenario.await_script()
    with cody.Client(scenario.repo) as client:
        assert client.steer("last", "use cents", wait=0).state == "pending"
        running.kill()
        running.wait()
        assert [it.state for it in client.show().steers] == ["missed"]
    assert "TOO LATE, not taken up; send it again: use cents" in scenario.cody("show").stdout

    def steered(body):
        with cody.Client(scenario.repo) as client:
            client.steer("last", "use euros", wait=0.5)
        return LOOK

    scenario.script(steered, done())
    run = scenario.json("revise", "last", "go on")
    assert [it["state"] for it in run["steers"]] == ["missed", "taken"]
    assert not heard(scenario.api.requests[-1], "use cents")


def test_a_closed_inbox_takes_nothing_and_loses_nothing(tmp_path):
    inbox, posted = Inbox(tmp_path), []

    def post(name):
        while message := Inbox(tmp_path).post(name):
            posted.append(message.id)

    senders = [threading.Thread(target=post, args=(name,)) for name in "ab"]
    for sender in senders:
        sender.start()
    inbox.mark_taken(until(inbox.pending)[0].id)
    taken, *missed = inbox.close()
    for sender in senders:
        sender.join()
    assert sorted(posted) == sorted(it.id for it in (taken, *missed))
    assert taken.state == "taken" and all(it.state == "missed" for it in missed)


def test_near_the_end_of_the_budget_the_worker_is_told_in_time_to_sum_up(scenario):
    def work(body):
        if "nearly used up" in json.dumps(body):
            return done("Half done.", output_tokens=3_000)
        scenario.script(work)
        return bash("ls", output_tokens=3_000)

    run = scenario.run(MEND, work, flags=("--budget", "0.4", "--test", TESTS))
    assert (run["status"], run["summary"]) == ("ready", "Half done.")
    assert "told to finish" in run["warnings"][0] and run["cost_usd"] > 0.2
    assert heard(scenario.api.requests[-1], "nearly used up") == 1


@pytest.mark.parametrize(("tool_name", "told"), [("Read", "time"), ("StructuredOutput", None)])
def test_the_notice_goes_once_with_a_tools_result_and_never_with_the_answer(
    tmp_path, tool_name, told
):
    spender = SimpleNamespace(spent=0, kept_back=0, hold=SimpleNamespace(amount=100))
    policy, call = tmp_path / "policy.json", {"tool_name": tool_name}
    wrap_up = WrapUp(policy, SimpleNamespace(spender=spender, least_needed=0), timeout=3_600)
    notices = []
    for time_left in (361, 360, 359):
        wrap_up.watch(time_left)
        notices.append(len(take_notice(str(policy), call)))
    assert (notices, wrap_up.told_of()) == ([0, bool(told), 0], told)


@pytest.mark.parametrize(
    ("left", "needed", "is_near"),
    [
        (11, 0, False),
        (10, 0, True),
        (31, 30, False),
        (30, 30, True),
        (41, 90, False),
        (40, 90, True),
    ],
)
def test_the_end_is_near_between_a_tenth_and_two_fifths_of_the_whole(left, needed, is_near):
    assert is_near_the_end(left, 100, needed) == is_near
