"""What is particular to Codex as a worker, with the real `codex`."""

import json
import time

import pytest

from cody.testing.api import Turn
from tests.runs.scenario import MEND, TESTS, text_of
from tests.support import done, tree_bytes, write_files
from tests.workers import codex
from tests.workers.codex import MENDS, answer, patch, shell

FLAGS = ("--worker", "codex", "--test", TESTS)


@pytest.fixture
def server(scenario):
    with codex.installed_codex(scenario.user, scenario.repo) as server:
        yield server


def test_codex_codes_and_claude_reviews(scenario, server):
    server.script += [MENDS, answer("Mended.")]
    approves = Turn(tools=[("StructuredOutput", {"summary": "Fine.", "verdict": "apply"})])
    run = scenario.run(approves, flags=(*FLAGS, "--role", "reviewer:claude"))
    assert (run["proof"]["verdict"], run["review_passed"], run["tokens"]) == ("proven", True, 2_000)
    assert "claude-sonnet" in text_of(scenario.api.requests[0]) and scenario.spent() > 0
    assert server.requests[0]["model"] == "gpt-5.5"


def test_claude_codes_and_codex_reviews_without_a_way_to_edit(scenario, server):
    finding = {"path": "cart.py", "line": None, "message": "It does not round."}
    server.script += [shell("cat cart.py"), patch("*** Add File: mine\n+x"), shell("touch mine")]
    server.script += [answer("No.", verdict="do_not_apply", findings=[finding])]
    flags = ("--test", TESTS, "--role", "reviewer:codex")
    run = scenario.run(MEND, done("Mended."), done("It is right."), flags=flags, expect=7)
    read, edit, touch = (it["output"] for it in server.requests[-1]["input"] if "output" in it)
    assert "(100 - discount_percent)" in read and "Success" not in edit and "denied" in touch
    assert "It does not round." in text_of(scenario.api.requests[-1]) and run["files"] == [
        "cart.py"
    ]


def test_a_finished_patch_gets_a_review_that_the_ledger_never_sees(scenario, server):
    name, spent = scenario.mended()["run_id"], scenario.spent()
    server.script += [answer("Fine.", verdict="apply")]
    scenario.cody("off")
    assert scenario.json("review", name, "--worker", "codex")["review_passed"]
    assert scenario.spent() == spent


def test_the_login_is_still_valid_after_a_refresh_and_stays_out_of_the_run(scenario):
    user = scenario.user
    tokens = dict.fromkeys(("id_token", "access_token"), codex.token("old", 1))
    login = {
        "tokens": tokens | {"refresh_token": "spent", "account_id": "me"},
        "last_refresh": "2020-01-01T00:00:00Z",
    }
    write_files(user.home, {".codex/auth.json": json.dumps(login)})
    with codex.installed_codex(user, scenario.repo, login="requires_openai_auth = true") as server:
        server.script += [MENDS, answer()]
        scenario.run(flags=FLAGS)
    assert set(server.logins) == {f"Bearer {codex.token('new', 2**32)}"}
    kept = json.loads((user.home / ".codex/auth.json").read_text())
    assert kept["tokens"]["refresh_token"] == "renewed-1234"
    assert not any(word in str(tree_bytes(user.state)) for word in ("renewed-1234", "/.codex/auth"))


def test_rule_files_reach_it_and_the_result_claims_no_more(scenario, server):
    write_files(scenario.user.state, {"style.md": "Round down."})
    scenario.configure('[worker]\nrule_files = ["style.md"]')
    server.script += [MENDS, answer()]
    shown = scenario.cody("run", "Mend it", *FLAGS).stdout
    assert "Round down." in json.dumps(server.requests[0])
    assert "cannot show" in shown and "2,000 tokens on your codex login" in shown


def test_it_is_bounded_by_tokens_and_takes_no_steering(scenario, server):
    scenario.configure("[codex]\ntoken_limit = 1500")
    refusals = []

    def steered():
        refusals.append(scenario.json("steer", "last", "Hurry", expect=2)["code"])
        return shell("true")

    server.script += [steered, shell("true"), shell("sleep 100")]
    assert scenario.run(flags=FLAGS, expect=1)["stop_reason"] == "token_limit"
    assert refusals == ["not_steerable"]


def test_a_usage_limit_pauses_its_tasks_and_a_queue_bounds_their_number(scenario, server):
    scenario.cody(
        "queue", "add", "--file", "-", *FLAGS, "--no-review", input="- [ ] A\n- [ ] B\n- [ ] C"
    )
    server.script += [MENDS, answer(), int(time.time()) + 7_200]
    ran = scenario.json("queue", "run", "--codex-runs", "1", "--total", "0.01")
    assert (len(ran["started"]), ran["stopped_because"]) == (1, "codex_runs")
    scenario.cody("queue", "add", "D", "--test", TESTS, "--no-review")
    scenario.script(MEND, done())
    limited, paid = (
        scenario.json("show", it) for it in scenario.json("queue", "run", "--jobs", "1")["started"]
    )
    assert (limited["stop_reason"], paid["status"]) == ("usage_limit", "ready")
    (waiting,) = scenario.json("queue", "list")["tasks"]
    assert waiting["waits_because"].endswith(limited["reason"].rpartition("until ")[2][:-1])


def test_what_is_missing_gets_one_line_with_the_fix(scenario):
    def refusal():
        return scenario.json("run", "Mend it", *FLAGS, expect=2)["error"]

    assert "npm install -g @openai/codex" in refusal()
    with codex.installed_codex(scenario.user, scenario.repo, login="requires_openai_auth = true"):
        assert "codex login" in refusal()
        assert "codex login" in scenario.cody("doctor", expect=None).stdout
        write_files(scenario.user.home, {"old": "#!/bin/sh\necho codex-cli 0.90.0\n"})
        (scenario.user.home / "old").chmod(0o755)
        scenario.configure('[codex]\nprogram = "~/old"')
        assert "0.90.0 is older" in refusal()
    assert "claude, codex" in scenario.json("run", "x", "--role", "coder:x", expect=2)["error"]
