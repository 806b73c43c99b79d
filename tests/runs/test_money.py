"""No run passes its budget, and no set of runs the floor."""

import threading

import pytest

from cody.testing.api import Turn
from tests.money.credit.account import nano
from tests.runs.scenario import MEND, billed, ending, text_of, write
from tests.support import done, until

LOW_CREDIT = Turn.error(
    400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API."
)


def test_a_worker_that_would_spend_fifty_dollars_stops_within_fifty_cents_and_can_go_on(scenario):
    hungry = Turn(tools=[("Glob", {"pattern": "*"})], output_tokens=10_000)

    run = scenario.run(MEND, *[hungry] * 500, flags=("--budget", "$0.50"), expect=1)

    assert (run["status"], run["files"]) == ("stopped", ["cart.py"])
    assert nano(0.35) < billed(scenario.api) == scenario.spent() <= nano(0.5)
    assert scenario.rules() == ["stopped"]
    scenario.turns.clear()
    scenario.script(done("Finished."))
    revised = scenario.json("revise", "last", "마무리해 줘", "--budget", "1")
    assert (revised["status"], revised["budget_usd"]) == ("ready", 1.5)
    assert "마무리해 줘" in text_of(scenario.api.requests[-1])
    assert nano(revised["cost_usd"]) == billed(scenario.api)


def test_of_eight_one_dollar_runs_with_three_dollars_free_exactly_three_run(scenario):
    scenario.configure(credit="grant_usd = 103\nfloor_usd = 100")
    others_refused = threading.Event()
    scenario.script(*[lambda body: others_refused.wait(120) and done()] * 8)

    runs = [scenario.start("run", "a task", "--budget", "1") for _ in range(8)]
    until(lambda: sum(run.poll() is not None for run in runs) >= 5, 120)
    others_refused.set()

    endings = sorted(map(ending, runs), key=lambda each: each[0])
    assert [code for code, _ in endings] == [0] * 3 + [3] * 5
    assert (endings[-1][1]["reason"], endings[-1][1]["reserved_usd"]) == ("floor", 3)
    assert scenario.spent() == billed(scenario.api)


def test_an_emergency_spends_below_the_floor_and_is_recorded(scenario):
    scenario.configure(credit="grant_usd = 200\nfloor_usd = 199")
    assert "floor of $199" in scenario.cody("run", "a task", expect=3).stderr
    assert scenario.run(done(), flags=["--emergency"])["emergency"] == "manual"


def test_a_cut_reply_is_charged_its_reservation_until_the_user_corrects_it(scenario):
    overloaded = Turn.error(529, "overloaded_error", "Overloaded", retry_after="0")
    limited = Turn.error(429, "rate_limit_error", "Slow down", retry_after="0")

    run = scenario.run(overloaded, limited, Turn(text="Half", output_tokens=900, cut=True), done())

    assert run["status"] == "no_changes"
    assert scenario.spent() > billed(scenario.api) and run["estimated_usd"] > 0
    assert scenario.json("status")["route"] == "api"
    assert [each["run_id"] for each in scenario.json("recover", "--scan")["runs"]] == [
        run["run_id"]
    ]
    assert "is an estimate" in scenario.cody("recover", "--scan").stdout.splitlines()[0]
    scenario.cody("recover", "last", "--actual", "0", expect=2)
    assert scenario.json("recover", "last", "--conservative")["cost_usd"] == 5
    scenario.cody("recover", "last", "--actual", f"{billed(scenario.api) / 1e9:.9f}")
    assert scenario.spent() == billed(scenario.api)
    assert scenario.cody("recover", "--scan").stdout == "No run's cost is an estimate.\n"


@pytest.mark.parametrize(
    ("refusal", "reason"),
    [
        (Turn.error(401, "authentication_error", "invalid x-api-key"), "key_rejected"),
        (LOW_CREDIT, "empty"),
    ],
)
def test_a_rejected_key_or_an_empty_balance_closes_the_route_until_cody_on(
    scenario, refusal, reason
):
    scenario.run(refusal, expect=3)
    assert scenario.run(expect=3)["reason"] == reason
    assert (len(scenario.api.requests), scenario.spent()) == (1, 0)
    assert scenario.json("on")["route"] == "api"


def test_the_hosts_label_is_passed_on_and_its_refusal_is_no_empty_balance(scenario):
    ide = {"CLAUDE_CODE_ENTRYPOINT": "claude-vscode"}
    assert scenario.run(env=ide, expect=3)["reason"] == "host"

    scenario.configure(credit='grant_usd = 200\nkind = "purchased"')
    assert "from a terminal" in scenario.run(LOW_CREDIT, env=ide, expect=3)["reason"]
    assert "claude-vscode" in scenario.api.requests[0].headers["user-agent"]
    assert (scenario.json("status")["route"], scenario.spent()) == ("api", 0)


def test_off_stops_a_running_worker_at_its_next_request(scenario):
    def switch_off(body):
        scenario.cody("off")
        return write("a.txt", "kept")

    run = scenario.run(switch_off, done(), flags=["--emergency"], expect=1)

    assert (run["status"], run["files"], len(scenario.api.requests)) == ("stopped", ["a.txt"], 1)
    assert "switched off" in run["reason"]
