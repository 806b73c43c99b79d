"""The independent reviewer, with the real `claude`."""

import pytest

from cody.base.config.project import load_project
from cody.base.store.evidence import Review
from cody.base.store.records import Run
from cody.runs.reviewing import review_of
from cody.runs.roles import load_roles
from cody.testing import sample
from cody.testing.api import Turn
from cody.workers.protocol import Answer
from tests.money.credit.account import nano
from tests.runs.scenario import MEND, TESTS, billed, edit, text_of
from tests.support import bash, done, write_files

FINDING = {"path": "cart.py", "line": 3, "message": "It does not round."}
REVIEWED = ("--test", TESTS, "--review")


def says(verdict, *findings):
    answer = {"summary": "Read it.", "verdict": verdict, "findings": list(findings)}
    return Turn(tools=[("StructuredOutput", answer)])


def test_findings_go_back_once_and_the_reviewer_never_hears_the_coder(scenario):
    again = edit("cart.py", "/ 100", "/ 100.0")
    turns = (MEND, done("MY OWN STORY"), says("do_not_apply", FINDING), again, done("MY OWN STORY"))

    run = scenario.run(*turns, says("do_not_apply", FINDING), flags=REVIEWED, expect=7)

    _, _, first, sent_back, _, second = scenario.api.requests
    assert "cart.py:3: It does not round." in text_of(sent_back)
    for review in (first, second):
        assert "MY OWN STORY" not in text_of(review) and "test_ten_percent_off" in text_of(review)
        assert {it["name"] for it in review.body["tools"]}.isdisjoint({"Edit", "Write", "Bash"})
    assert (run["proof"]["verdict"], len(run["proof"]["reviews"])) == ("failing", 2)
    assert run["proof"]["reviews"][1]["findings"][0]["line"] == 3

    scenario.script(says("apply"))
    assert scenario.json("review", expect=7)["review_passed"] is False
    scenario.script(
        edit("cart.py", "100.0", "100"), edit("cart.py", "less", "minus"), done(), says("apply")
    )
    run = scenario.json("revise", "last", "do as the reviewer says")
    assert (run["proof"]["verdict"], nano(run["cost_usd"])) == ("proven", billed(scenario.api))


def test_no_verdict_is_no_approval_until_cody_review_gets_one(scenario):
    run = scenario.run(MEND, done(), done("Hard to say."), flags=REVIEWED)
    assert (run["proof"]["verdict"], run["proof"]["reasons"][0]["code"]) == ("read", "unreviewed")
    scenario.script(says("apply"))
    run = scenario.json("review", run["run_id"], "--budget", "1")
    assert (run["proof"]["verdict"], run["status"], run["budget_usd"]) == ("proven", "ready", 6)
    assert scenario.spent() == billed(scenario.api)


def test_the_coder_cannot_spend_the_reviewers_share(scenario):
    scenario.script(*[bash("true", output_tokens=10_000)] * 20)
    run = scenario.json("run", sample.TASK, *REVIEWED, "--budget", "1", expect=1)
    assert run["stop_reason"] == "budget" and 0.6 < run["cost_usd"] <= 0.8


@pytest.mark.parametrize(
    ("summary", "verdict", "passed"),
    [
        ("1 finding.\ncart.py:3 is wrong.\nVerdict: do not apply.", None, False),
        ("**Verdict:** Do not apply", "apply", False),
        ("No findings.\nVerdict: apply.", None, True),
        ("These rules do not apply here.", "apply", True),
        ("I could not apply", None, None),
        ("Looks fine.", None, None),
    ],
)
def test_reading_a_verdict(summary, verdict, passed):
    assert (
        review_of(Run.from_fields(id="a"), Answer(summary=summary, verdict=verdict)).passed
        is passed
    )


@pytest.mark.parametrize(
    ("reviews", "passed"),
    [
        ([("now", False), ("now", True)], False),
        ([("old", False), ("now", None)], False),
        ([("old", False), ("now", True)], True),
        ([("old", True)], None),
        ([("now", False), ("old", True)], False),
    ],
)
def test_which_review_stands(reviews, passed):
    reviews = [Review(patch_hash=patch, passed=it, text="") for patch, it in reviews]
    assert Run.from_fields(id="a", patch_hash="now", reviews=reviews).review_passed is passed


@pytest.mark.parametrize(
    ("head", "tools", "edits"),
    [
        ("disallowedTools: Edit, Write, Bash", "Read Glob Grep", False),
        ("description: Use it: often\r\ntools: Read, Bash(git diff:*)", "Read Bash", False),
        ("tools:\n  - Read  # not Edit\n  - Bash", "Read Bash", True),
        ("tools: [Read, Edit]\ndisallowedTools: [Edit]", "Read", False),
    ],
)
def test_a_roles_tools(user, head, tools, edits):
    write_files(user.state, {"agents/mine.md": f"---\n{head}\n---\nLook."})
    (role,) = load_roles(["mine"], load_project(user.home, user.folders), user.folders, "claude")
    assert (role.tools, role.edits) == (tuple(tools.split()), edits)


def test_a_role_with_one_command_runs_no_other_and_its_verdict_counts(scenario):
    write_files(scenario.user.state, {"agents/mine.md": "---\ntools: Bash(git diff:*)\n---\n"})
    commands = ("git diff --stat", "rm cart.py", "git diff --output=left.txt")
    flags = ("--test", TESTS, "--role", "coder", "--role", "mine")

    run = scenario.run(
        MEND, done(), *map(bash, commands), says("do_not_apply"), flags=flags, expect=7
    )

    allowed, refused, _ = scenario.results()
    assert "1 file changed" in allowed and "may not run `rm cart.py`" in refused
    assert (run["files"], run["review_passed"]) == (["cart.py"], False)


def test_a_refused_revision_leaves_the_patch_as_it_was_proved(scenario):
    before = scenario.mended()
    write_files(scenario.repo, {"cart.py": "# Moved.\n" + sample.FILES["cart.py"]})
    scenario.script(
        *[Turn.error(400, "invalid_request_error", "Your credit balance is too low")] * 3
    )
    scenario.cody("revise", "last", "tidy it", expect=3)
    after = scenario.json("show")
    assert (after["patch_hash"], after["proof"]) == (before["patch_hash"], before["proof"])
