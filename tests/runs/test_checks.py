"""Rule files, reviews, drift and roles: what stands between a run and the user's files."""

import re

from cody.testing import sample
from tests.money.credit.account import nano
from tests.runs.scenario import MEND, MENDED, TESTS, billed, edit, text_of, tool, write
from tests.support import bash, done, write_files


def read_rule(name, **part):
    def turn(body):
        told = " ".join(block.get("text", "") for block in body["messages"][0]["content"])
        return tool("Read", file_path=re.search(rf"^.*{name}$", told, re.M)[0], **part)

    return turn


def test_rule_files_count_as_read_only_when_each_was_read_whole(scenario):
    write_files(
        scenario.user.home, {"dev/ALL.md": "\ufeff하나\r\n둘\r\n셋\r\n", "dev/SHOP.md": "Shop"}
    )
    scenario.configure(
        '[worker]\nrule_files = ["~/dev/ALL.md"]\n'
        '[projects."MY 저장소"]\nrule_files = "~/dev/SHOP.md"'
    )

    turns = (read_rule("SHOP.md"), read_rule("ALL.md", limit=1), MEND, done("I read them all."))
    run = scenario.run(*turns, expect=7)

    assert run["rules_read"] is False
    assert str(scenario.user.home / "dev") not in text_of(scenario.api.requests[0])
    assert "ALL.md" in scenario.cody("apply", expect=7).stdout
    assert not run["warnings"]
    scenario.script(read_rule("ALL.md"), done())
    assert scenario.json("revise", "last", "read the rules")["rules_read"] is True
    assert scenario.rules() == []


def test_a_top_tier_has_the_allowlist_and_needs_a_review_that_force_cannot_replace(scenario):
    commands = ("mkdir docs && git status", "python -c 'print(1)'", "ls && curl http://127.0.0.1:9")

    run = scenario.run(*map(bash, commands), MEND, done(), flags=("--tier", "L4", "--test", TESTS))

    assert (run["status"], run["model"], run["budget_usd"]) == (
        "review_required",
        "claude-opus-5-6",
        20,
    )
    assert scenario.api.requests[0].body["output_config"]["effort"] == "xhigh"
    allowed, unlisted, network = scenario.results()[:3]
    assert "On branch" in allowed and "allowlist" in unlisted and "network" in network
    assert "error cody denied this call." in scenario.cody("log").stdout
    assert "review-missing" in scenario.cody("apply", "--force-check", "trust me", expect=7).stdout
    assert scenario.json("apply", "--reviewed")["status"] == "applied"


def test_drift_is_never_forced_and_rebase_merges_and_tests_again_at_no_cost(scenario):
    cost = scenario.mended()["cost_usd"]
    scenario.user.git(scenario.repo, "commit", "-q", "--allow-empty", "-m", "Moved")
    assert scenario.json("check") | {"run_id": "", "proof": None} == {
        "proof": None,
        "run_id": "",
        "ok": True,
        "findings": [],
        "notes": ["HEAD has moved since the copy was made."],
    }

    clashing = sample.FILES["cart.py"].replace("- discount_percent", "- 0")
    write_files(scenario.repo, {"cart.py": clashing})
    assert "drift-file" in scenario.cody("apply", "--force-check", "just do it", expect=7).stdout
    assert "cart.py" in scenario.cody("rebase", "last", expect=7).stderr
    assert (scenario.repo / "cart.py").read_text() == clashing

    write_files(
        scenario.repo, {"cart.py": "# 장바구니\n\n\n" + sample.FILES["cart.py"], "staged.txt": "x"}
    )
    scenario.user.git(scenario.repo, "add", "staged.txt")
    rebased = scenario.json("rebase", "last")
    assert (rebased["tests_passed"], rebased["cost_usd"]) == (True, cost)

    scenario.cody("apply", "--commit")
    assert (scenario.repo / "cart.py").read_text() == "# 장바구니\n\n\n" + MENDED
    assert scenario.user.git(scenario.repo, "status", "--short") == "A  staged.txt\n"
    assert scenario.user.git(scenario.repo, "log", "-2", "--numstat", "--format=").split("\n")[
        :2
    ] == [
        "1\t1\tcart.py",
        "3\t0\tcart.py",
    ]


def test_content_and_protected_paths_refuse_a_patch_and_secrets_stay_masked(scenario):
    token = "ghp_" + "a1B2" * 9
    script = f"#!/bin/sh\nexport TOKEN={token}\ngit push origin main\n"
    scenario.run(write("ship.sh", script), write("migrations/1.sql", "x"), done(f"Used {token}"))
    write_files(
        scenario.repo,
        {"cody.toml": '[guard]\nprotected = ["migrations/"]\n[check]\noff = "secret"'},
    )

    findings = scenario.json("check", expect=7)["findings"]

    assert [(each["path"], each["line"]) for each in findings][:2] == [
        ("ship.sh", 2),
        ("ship.sh", 3),
    ]
    assert [each["rule"] for each in findings] == ["secret", "git-push", "protected-path"]
    assert "the check has findings" in scenario.cody("show").stdout
    for verb in ("show", "diff", "log", "check"):
        assert token not in scenario.cody(verb, expect=None).stdout


def test_a_revision_voids_the_earlier_test_result(scenario):
    scenario.configure("[projects.shop]")
    assert "no [projects.shpo]" in scenario.mended("--project", "shpo")["warnings"][0]
    scenario.script(edit("cart.py", "100 -", "100 +"))
    run = scenario.json("revise", "last", "change it", expect=1)
    assert (run["status"], run["tests_passed"]) == ("failed", None)


def test_roles_share_a_copy_and_a_budget_and_the_last_editor_must_pass_the_gauntlet(scenario):
    gates = f'test = "{TESTS}"\n[gauntlet]\ncrap = false\ncommands = ["test -e tidy.txt"]'
    write_files(scenario.repo, {"cody.toml": gates})
    scenario.cody("trust", "--yes")
    coder = (MEND, done("Mended."))
    refactorer = (done("Nothing to do."), write("tidy.txt", "x"), done("Tidied."))
    roles = ("--role", "coder", "--role", "Refactorer", "--role", "reviewer")

    run = scenario.run(*coder, *refactorer, done("Mind the rounding."), flags=roles)

    assert (run["gauntlet_passed"], run["review"]) == (True, "Mind the rounding.")
    assert run["summary"] == "coder: Mended.\n\nrefactorer: Tidied."
    assert nano(run["cost_usd"]) == billed(scenario.api)
    _, _, fresh, sent_back, _, review = scenario.api.requests
    assert not any(message["role"] == "assistant" for message in fresh.body["messages"])
    assert "(failed: gauntlet)" in text_of(sent_back)
    offered = {each["name"] for each in review.body["tools"]}
    assert offered & {"Read", "Grep", "Edit", "Write", "Bash"} == {"Read", "Grep"}
    assert "+    return sum(prices) * (100" in text_of(review)


def test_a_failed_gauntlet_refuses_the_patch_of_a_users_own_role(scenario):
    gates = f'test = "{TESTS}"\n[gauntlet]\ncrap = false\ncommands = ["false"]'
    write_files(scenario.repo, {"cody.toml": gates})
    role = "\ufeff---\r\nname: poet\r\nTools: read, Edit\r\n---\r\n시처럼 써라.\r\n"
    write_files(scenario.user.state, {"agents/Poet.md": role})
    scenario.cody("trust", "--yes")

    run = scenario.run(MEND, done(), done(), flags=("--role", "poet"), expect=7)

    assert (run["tests_passed"], run["gauntlet_passed"]) == (True, False)
    assert "시처럼 써라." in text_of(scenario.api.requests[0])
    assert scenario.rules() == ["gauntlet-failed"]
    scenario.cody("config", "set", "language", "ko")
    assert "건틀릿 실패:" in scenario.cody("show", expect=None).stdout
    assert scenario.json("show", expect=None)["gauntlet"].startswith("Gauntlet failed:")
