"""The real `claude` against an API that is overloaded, refuses, or is at its spend limit."""

import dataclasses

from cody.base.config.user import load_config
from cody.runs.services import Services
from cody.testing.api import Turn
from tests.runs.scenario import MEND, billed
from tests.support import done

REFUSAL = Turn(stop_reason="refusal", stop_details={"type": "refusal", "category": "cyber"})


def max_tokens(scenario):
    return {request.body["max_tokens"] for request in scenario.api.requests}


def test_a_run_outlasts_an_overload_and_a_typo_and_says_what_it_met(scenario):
    config = scenario.user.state / "config.toml"
    good = config.read_bytes()

    def saving(text, turn):
        return lambda body: config.write_bytes(text) and turn

    unknown = dataclasses.replace(MEND, usage={"audio_tokens": 9})
    run = scenario.run(Turn(overloaded=True), saving(b"[credit", unknown), saving(good, done()))

    assert run["status"] == "ready" and max_tokens(scenario) == {64_000}
    usage_warning, config_warning = sorted(run["warnings"])
    assert "usage.audio_tokens" in usage_warning and "not valid TOML" in config_warning
    assert scenario.spent() == billed(scenario.api) + 100 * 2_000
    with Services(load_config()) as services:
        assert services.runs.find(run["run_id"]).progress.rate_limited == 1


def test_a_safety_refusal_is_named_and_the_model_stays(scenario):
    scenario.configure("[tiers.L3]\nmax_tokens = 20_000")

    run = scenario.run(REFUSAL, REFUSAL, done(), flags=("--tier", "L3"), expect=1)

    assert run["stop_reason"] == "refusal" and "refused the request (cyber)" in run["reason"]
    assert {request.body["model"] for request in scenario.api.requests} == {"claude-opus-5-6"}
    assert max_tokens(scenario) == {20_000}


def test_an_answer_longer_than_an_asks_max_tokens_comes_back_whole(scenario):
    scenario.script(Turn(text="First, ", output_tokens=10**6), Turn(text="and last."))
    assert scenario.json("ask", "a question", "--effort", "low")["text"] == "First, and last."
    assert max_tokens(scenario) == {8_000}

    scenario.configure("[ask]\nmax_tokens = 3_000")
    scenario.script(Turn(text="Short."))
    scenario.json("ask", "a question")
    assert max_tokens(scenario) == {8_000, 3_000}


def test_at_a_spend_limit_an_ask_falls_back_and_every_report_says_why(scenario, serve):
    text = "You have reached your specified API usage limits. You will regain access on "
    scenario.script(Turn.error(400, "invalid_request_error", text + "2099-01-01 at 00:00 UTC."))
    login = {
        "ANTHROPIC_BASE_URL": serve([Turn(text="From the plan.")]).url,
        "CLAUDE_CODE_OAUTH_TOKEN": "made-up",
    }

    asked = scenario.json("ask", "a question", env=login)

    assert (asked["text"], asked["reason"]) == ("From the plan.", "spend_limit")
    assert "until 2099-01-01 00:00 UTC" in scenario.run(expect=3)["error"]
    assert "spend limit" in scenario.cody("status").stdout
    assert len(scenario.api.requests) == 1
