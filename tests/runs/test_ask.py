"""`ask` on each of its routes. The subscription is a made-up login at a second scripted API."""

import json
import os
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import cody
from cody.testing.api import Turn
from tests.money.credit.account import nano
from tests.runs.scenario import WHICH, billed, text_of
from tests.support import KEY, ROOT, old_python, write_files

LOGIN = "sk-ant-" + "oat01-made-up-login-0123456789abcdefghij"
AT_FLOOR = "grant_usd = 100\nfloor_usd = 100"
LIMIT = Turn.error(
    429,
    "rate_limit_error",
    "Limit",
    anthropic_ratelimit_unified_status="rejected",
    anthropic_ratelimit_unified_reset=str(int(time.time()) + 7200),
    anthropic_ratelimit_unified_representative_claim="five_hour",
)


@pytest.fixture
def subscription(scenario, serve):
    """Its `turn` is what it answers. The user also has a hook, and a key in the environment."""
    api = serve(lambda body: api.turn)
    api.turn = Turn(text="구독에서")
    login = {"accessToken": LOGIN, "expiresAt": 4e12, "scopes": ["user:inference"]}
    hook = {"hooks": [{"type": "command", "command": f"touch '{scenario.user.home}/hook ran'"}]}
    settings = {"hooks": {"SessionStart": [hook], "UserPromptSubmit": [hook], "Stop": [hook]}}
    files = {".credentials.json": {"claudeAiOauth": login}, "settings.json": settings}
    write_files(
        scenario.user.home / ".claude", {name: json.dumps(it) for name, it in files.items()}
    )
    more = {"ANTHROPIC_BASE_URL": api.url, "ANTHROPIC_API_KEY": KEY, "CLAUDECODE": "1"}
    scenario.user.env.update(more)
    os.environ.update(more)
    yield api
    assert not (scenario.user.home / "hook ran").exists()
    for request in api.requests:
        assert KEY not in str(request.headers)


def test_the_text_alone_with_no_tools_at_l1s_terms(scenario):
    scenario.script(Turn(text="안녕"))

    assert scenario.cody("ask", "--system", "", input="/help 인사해 줘").stdout == "안녕\n"

    (request,) = scenario.api.requests
    assert not request.body.get("tools") and request.body["output_config"]["effort"] == "medium"
    assert "/help 인사해 줘" in text_of(request) and len(text_of(request)) < 3_000
    assert scenario.spent() == billed(scenario.api)
    assert not os.listdir(scenario.user.folders.runs)


def test_a_consultation_gets_bounded_rules_and_may_ask_back(scenario):
    write_files(scenario.user.home, {"all.md": "Be brief. " * 50_000, "shop.md": "Shop rule"})
    scenario.configure(
        '[worker]\nrule_files = "~/all.md"\n[projects.shop]\nrule_files = "~/shop.md"'
    )
    scenario.script(Turn(text=f"Hm.\n<<<QUESTIONS {json.dumps({'questions': [WHICH]})} >>>"))
    flags = ("--model", "opus", "--effort", "max", "--with-rules", "--allow-questions")

    asked = scenario.json("ask", "Advise me", *flags, "--project", "shop", expect=8)

    assert (asked["text"], asked["questions"]) == ("Hm.", [WHICH])
    sent = text_of(scenario.api.requests[0])
    assert "Be brief." in sent and "Shop rule" in sent and len(sent) < 20_000
    scenario.script(Turn(text="Round down."))
    assert scenario.cody("answer", asked["run_id"], "down").stdout == "Round down.\n"
    assert "Advise me" in text_of(scenario.api.requests[1])


@pytest.mark.parametrize(
    ("credit", "refusal", "reason"),
    [
        (AT_FLOOR, None, "floor"),
        ('grant_usd = 9\ncycle = { mode = "fixed", expires_at = 2020-01-01 }', None, "expired"),
        ("grant_usd = 200", Turn.error(401, "authentication_error", "invalid"), "key_rejected"),
        (
            "grant_usd = 200",
            Turn.error(400, "invalid_request_error", "Your credit balance is too low"),
            "empty",
        ),
    ],
)
def test_a_closed_or_refusing_api_sends_it_to_the_login(
    scenario, subscription, credit, refusal, reason
):
    scenario.configure(credit=credit)
    scenario.script(refusal)

    result = scenario.json("ask", "hello")

    assert (result["text"], result["route"], result["reason"]) == (
        "구독에서",
        "subscription",
        reason,
    )
    assert (result["cost_usd"], len(scenario.api.requests)) == (0, bool(refusal))
    assert subscription.requests[-1].headers["authorization"] == f"Bearer {LOGIN}"


def test_a_shared_ledger_that_is_away_sends_it_to_the_login(scenario, subscription, team):
    team.machine("a", user=scenario.user).wire.state = "down"
    result = scenario.json("ask", "hello")
    assert (result["text"], result["reason"], scenario.api.requests) == ("구독에서", "away", [])


@pytest.mark.parametrize("turn", [LIMIT, Turn.error(400, "invalid_request_error", "한도 초과")])
def test_at_the_subscriptions_limit_the_credit_steps_in_once(scenario, subscription, turn):
    scenario.configure(credit=AT_FLOOR + '\nemergency.sub_limit_regex = ["한도"]')
    subscription.turn = turn
    scenario.script(Turn(text="비상"))

    result = scenario.json("ask", "hello")

    assert (result["text"], result["route"], result["limit"]) == ("비상", "api", False)
    assert scenario.json("show")["emergency"] == "sub_limit"


@pytest.mark.parametrize(
    "credit", ["grant_usd = 10\nfloor_usd = 10", "grant_usd = 200\nenabled = false"]
)
def test_where_the_credit_may_not_step_in_the_limit_is_reported(scenario, subscription, credit):
    scenario.configure(credit=credit)
    subscription.turn = LIMIT
    result = scenario.json("ask", "hello", expect=1)
    assert (result["ok"], result["limit"], scenario.api.requests) == (False, True, [])


def test_the_library_from_threads_and_a_long_lived_caller_heeds_off(scenario, subscription):
    scenario.script(*[lambda body: Turn(text=str(body).count("marco") * "polo")] * 3)

    with ThreadPoolExecutor() as pool:
        results = list(
            pool.map(lambda n: cody.ask("marco " * n, caller="t", budget=0.5), (1, 2, 3))
        )

    assert [result.text for result in results] == ["polo", "polopolo", "polopolopolo"]
    assert sum(nano(result.cost_usd) for result in results) == billed(scenario.api)
    assert results[0].usage["output_tokens"] == 20
    scenario.cody("off")
    assert cody.ask("hello").route == "subscription"
    assert len(scenario.api.requests) == 3


@pytest.mark.parametrize(
    "wrong",
    [{"model": "gpt-9"}, {"effort": "huge"}, {"budget": 0}, {"budget": "x"}, {"prompt": ""}],
)
def test_the_library_returns_a_wrong_call_as_a_failure(scenario, wrong):
    result = cody.ask(**{"prompt": "hello", **wrong})
    assert not result.ok and result.err and not scenario.api.requests


def test_only_a_failure_to_start_is_retried(scenario):
    flaky = scenario.user.home / "flaky"
    tries = "'" + str(scenario.user.home / "tries") + "'"
    flaky.write_text(
        f'#!/bin/sh\necho >> {tries}\n[ $(wc -l < {tries}) -gt 2 ] && exec claude "$@"'
    )
    flaky.chmod(0o755)
    scenario.configure('[worker]\nclaude = "~/flaky"')

    result = cody.ask("hello", start_retries=5)

    assert "no more turns" in result.err
    assert (scenario.user.home / "tries").read_text() == "\n" * 3


def resident_script(scenario, arguments="", **env):
    shutil.copy(ROOT / "lib/cody_ask.py", scenario.user.home)
    script = f"import cody_ask, json; print(json.dumps(vars(cody_ask.ask('안녕'{arguments}))))"
    return json.loads(scenario.user.run(old_python(), "-c", script, env=env).stdout)


def test_the_adapter_on_python_39_goes_through_cody(scenario, subscription):
    scenario.script(Turn(text="네"))
    result = resident_script(scenario, ", system='-짧게', caller='nightly'")
    assert (result["text"], result["route"]) == ("네", "api")
    assert "-짧게" in text_of(scenario.api.requests[0])
    assert "no price" in resident_script(scenario, ", model='gpt-9'")["err"]
    assert not subscription.requests


@pytest.mark.parametrize("broken", ["config.toml", "ledger.db", "program"])
def test_the_adapter_goes_straight_to_the_login_when_cody_is_broken(scenario, subscription, broken):
    write_files(scenario.user.state, {broken: "[not what it should be" * 100})
    result = resident_script(scenario, **({"CODY_CLI": "/nowhere"} if broken == "program" else {}))
    assert (result["text"], result["route"]) == ("구독에서", "legacy")


def test_the_adapter_never_asks_twice_when_cody_dies_after_sending(scenario, subscription):
    pid = scenario.user.home / "pid"
    wrapper = scenario.user.home / "wrapper"
    wrapper.write_text(
        f"#!/bin/sh\necho $$ > '{pid}'\nexec '{Path(sys.executable)}' -m cody \"$@\""
    )
    wrapper.chmod(0o755)
    scenario.script(lambda body: os.kill(int(pid.read_text()), 9) or Turn(text="paid"))

    assert resident_script(scenario, CODY_CLI=str(wrapper))["ok"] is False
    assert not subscription.requests
