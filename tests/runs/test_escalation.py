from pathlib import Path

import pytest

import cody
from tests.runs.scenario import MEND, MENDED, TESTS, billed, edit, text_of, write
from tests.support import done

WRONG = edit("cart.py", "- discount_percent", "+ discount_percent")
CLIMBING = ("--escalate", "--test", TESTS)


def test_a_failed_rung_is_kept_and_the_next_starts_afresh_told_what_failed(scenario):
    scenario.configure("[worker]\nfix_rounds = 0")
    first = (WRONG, write("scratch.py", "pass"), done("I added it.", output_tokens=900))
    run = scenario.run(*first, MEND, done("Mended."), flags=CLIMBING)
    requests = scenario.api.requests
    assert [it.body["output_config"]["effort"] for it in requests] == [*["low"] * 3, *["high"] * 2]
    assert {it.body["model"] for it in requests} == {"claude-opus-5-6"}
    told = text_of(requests[3])
    assert "I added it." in told and "AssertionError" in told and "tool_result" not in told

    low, high = run["attempts"]
    assert (low["tests_passed"], high["tests_passed"], run["files"]) == (False, True, ["cart.py"])
    assert "+ discount_percent" in Path(low["patch"]).read_text() and high["patch"] == run["patch"]
    assert low["cost_usd"] > high["cost_usd"] > 0
    assert low["cost_usd"] + high["cost_usd"] == pytest.approx(run["cost_usd"])
    assert scenario.spent() == billed(scenario.api)
    assert "rung 1 failed" in scenario.cody("show").stdout
    scenario.cody("apply")
    assert (scenario.repo / "cart.py").read_text() == MENDED

    costs = scenario.json("runs")["patch_costs"]
    (tier,) = costs["by_tier"]
    assert (tier["name"], tier["per_patch_usd"]) == ("L2", run["cost_usd"])
    assert [(it["name"], it["tries"], it["per_patch_usd"]) for it in costs["by_rung"]] == [
        ("claude-opus-5-6 low", 1, None),
        ("claude-opus-5-6 high", 1, high["cost_usd"]),
    ]
    assert scenario.cody("runs").stdout.splitlines()[-1].split()[1:5] == ["high", "1", "/", "1"]
    page = scenario.user.folder / "page.html"
    scenario.cody("dashboard", "--out", page)
    assert '<th scope="row">claude-opus-5-6 low</th><td>0 of 1' in page.read_text("utf-8")


def test_the_ladder_ends_at_its_top_or_with_the_budget(scenario):
    ladder = 'ladder = [{model = "haiku", effort = "Low"}, {model = "sonnet", effort = "max"}]'
    scenario.configure(f"[worker]\nfix_rounds = 0\n{ladder}")
    run = scenario.run(WRONG, done(), WRONG, done(), flags=CLIMBING, expect=7)
    assert [it["model"] for it in run["attempts"]] == ["claude-haiku-5-5", "claude-sonnet-5-6"]

    hungry = done(output_tokens=30_000)
    run = scenario.run(WRONG, hungry, flags=(*CLIMBING, "--budget", "0.0165"), expect=7)
    assert len(run["attempts"]) == 1 and run["files"] == ["cart.py"]
    assert "next rung" in run["warnings"][-1]


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({}, "needs a test command"),
        ({"test": TESTS, "effort": "low"}, "--effort"),
        ({"test": TESTS, "read_only": True}, "--read-only"),
    ],
)
def test_a_call_that_cannot_climb_is_refused_before_anything_is_held(scenario, terms, cause):
    with cody.Client(scenario.repo) as client:
        with pytest.raises(cody.CodyError, match=cause):
            client.run("Mend it", escalate=True, **terms)
        assert not client.runs().runs
