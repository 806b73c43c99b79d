"""`rebase --resolve`, with the real claude."""

from tests.points import fault
from tests.runs.scenario import MENDED, billed, text_of
from tests.support import bash, done
from tests.workspace.trees import edit


def test_a_conflict_goes_back_to_the_conversation_and_a_failed_attempt_loses_nothing(scenario):
    run = scenario.mended()
    name, cart = run["run_id"], scenario.repo / "cart.py"
    cart.write_text(cart.read_text().replace("- discount_percent", "- discount_percent  # mine"))
    merged = MENDED.replace("/ 100", "/ 100  # mine")
    assert f"cody rebase {name} --resolve" in scenario.json("rebase", name, expect=7)["error"]

    def is_as_before():
        kept = ("status", "patch_hash", "tests_passed", "summary")
        now = scenario.json("show", name)
        return all(now[key] == run[key] for key in kept) and scenario.rules(name) == ["drift-file"]

    scenario.script(done("Left the markers."), done("Left them again."))
    failed = scenario.json("rebase", name, "--resolve", expect=7)
    assert failed["code"] == "unresolved" and is_as_before()
    assert "conflict-marker" in [finding["rule"] for finding in failed["findings"]]
    with fault(scenario.user, "rebase.swapped"):
        scenario.cody("rebase", name, "--resolve", expect=None)
    assert is_as_before()

    scenario.script(
        bash(
            "sed -i '/^[<=>]\\{7\\}/d; /- discount_percent  # mine/d; s|/ 100$|&  # mine|' cart.py"
        ),
        done("Merged."),
    )
    resolved = scenario.json("rebase", name, "--resolve", "--budget", "1.5")

    said = text_of(scenario.api.requests[-1])
    assert "Mended." in said and "in conflict:\\ncart.py" in said and "Left the markers" not in said
    assert resolved["can_apply"] and resolved["budget_usd"] <= resolved["cost_usd"] + 1.5
    assert scenario.spent() == billed(scenario.api)
    scenario.cody("apply", name)
    assert cart.read_text() == merged


def test_a_clash_in_the_tests_goes_back_too_and_a_clean_rebase_spends_nothing(scenario):
    edit(scenario.repo, {"old.py": "", "new.py": "", "check.py": "import new"})
    name = scenario.run(
        bash("echo 'import old' > new.py"), done(), flags=("--test", "python check.py")
    )["run_id"]
    requests = len(scenario.api.requests)
    scenario.cody("rebase", name, "--budget", "1", expect=2)
    scenario.cody("rebase", name, "--resolve")
    assert len(scenario.api.requests) == requests
    edit(scenario.repo, {"old.py": None, "renamed.py": ""})

    scenario.script(bash("echo 'import renamed' > new.py"), done())

    assert scenario.json("rebase", name, "--resolve")["tests_passed"]
    assert "No module named 'old'" in text_of(scenario.api.requests[-1])
