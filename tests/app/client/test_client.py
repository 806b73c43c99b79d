import dataclasses
import re
from pathlib import Path

import pytest

import cody
from cody.base.core.faults import FAULT_VARIABLE
from cody.testing import sample
from cody.testing.api import Turn
from tests.runs.scenario import MEND, MENDED, TESTS, WHICH, text_of, write
from tests.support import ROOT, done


def test_the_manuals_example_does_the_main_job_and_prints_only_its_own_lines(
    scenario, monkeypatch, capfd
):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S)
    scenario.script(done("Which?", [WHICH]), MEND, done("Mended."))
    monkeypatch.chdir(scenario.repo)

    exec(example[1].replace("pytest -q", TESTS), {})

    assert capfd.readouterr() == ("Applied ['cart.py'] for $0.0012\n$200.00 left\n", "")
    assert (scenario.repo / "cart.py").read_text() == MENDED
    with cody.Client() as client:
        events = client.events()
        assert [it.event for it in events] == ["start", "ask", "answer", "finish", "apply"]
        run = client.undo()
        assert [it.status for it in client.events(after=events[-1].cursor)] == ["undone"]
        assert client.show().as_json() == scenario.json("show")
        assert client.log()[0].text == "Copying the repository"
        with pytest.raises(dataclasses.FrozenInstanceError):
            run.status = "applied"
        with pytest.raises(cody.CodyError) as refusal:
            client.apply(run.run_id, patch_hash="another")
        assert (refusal.value.code, refusal.value.exit_code) == ("patch_changed", 7)


@pytest.mark.parametrize(
    "options", [{"budget": 0}, {"budget": "lots"}, {"tier": "L9"}, {"effort": "x"}, {"tests": "t"}]
)
def test_a_wrong_call_is_a_typed_error_and_holds_nothing(scenario, options):
    with cody.Client(scenario.repo) as client:
        with pytest.raises(cody.CodyError) as error:
            client.run("a task", **options)
        assert (error.value.exit_code, client.runs().count, scenario.spent()) == (2, 0, 0)


def test_a_bare_id_means_a_run_of_the_project_that_the_user_stands_in(account):
    account.open()
    a, b, other = (account.user.repo({"sub/f": ""}, name) for name in ("a", "b", "other"))
    plain = account.user.folder / "no git"
    (plain / "sub").mkdir(parents=True)
    account.record("a1", root=str(a), applied_at=2)
    account.record("a2", root=str(a), applied_at=1)
    account.record("p1", root=str(plain))
    account.record("a3", root=str(a), status="queued")
    account.record("a4", kind="ask", called_from=str(a), status="answered")
    account.record("b1", root=str(b))

    def last(folder, wanted="any"):
        with cody.Client(folder) as client:
            return client.find(account.services, "last", wanted).id

    assert [last(a / "sub", wanted) for wanted in ("any", "patch", "applied")] == ["a4", "a2", "a1"]
    assert [last(b), last(plain / "sub"), last(account.user.home)] == ["b1", "p1", "b1"]
    with pytest.raises(cody.CodyError, match="This project has no run yet"):
        last(other)


def test_a_failing_run_gets_one_advice_everywhere_and_a_new_test_command_mends_it(scenario):
    wrong = ("--test", "python -m unittest -q && false")
    run = scenario.run(MEND, done(), done(), flags=wrong, expect=7)
    assert (run["status"], run["can_apply"]) == ("ready", False)
    page = Path(scenario.json("dashboard", "--no-open")["html"]).read_text("utf-8")
    for shown in (scenario.cody("runs").stdout, scenario.cody("status").stdout, page):
        assert "failing" in shown and "cody apply" not in shown
    assert scenario.json("status")["next"] == run["next"]

    assert scenario.json("rebase", "--test", TESTS)["can_apply"]
    scenario.script(done())
    assert scenario.json("revise", "last", "again", "--test", f"{TESTS} -b")["can_apply"]
    assert f"{TESTS} -b" in text_of(scenario.api.requests[-1])
    assert scenario.json("show", "nothing", expect=2)["code"] == "no_such_run"


def test_a_bug_in_a_detached_supervisor_is_logged_and_named(scenario):
    crash = {FAULT_VARIABLE: "leg.worker_ended crash 1", "TMPDIR": str(scenario.user.home)}
    run = scenario.run(write("a.txt", "a"), done(), flags=("--wait", "200"), env=crash, expect=1)
    assert (run["status"], run["stop_reason"], run["files"]) == ("failed", "bug", ["a.txt"])
    log = Path(re.search(r"report it with (.*)\.$", run["reason"])[1])
    assert "Traceback" in log.read_text("utf-8")


def test_an_answer_that_the_api_refused_is_told_to_nobody(scenario):
    roles = ("--role", "coder", "--role", "reviewer")
    run = scenario.run(done("Which?", [WHICH]), flags=roles, expect=8)
    scenario.script(Turn.error(401, "authentication_error", "invalid x-api-key"))
    scenario.cody("answer", run["run_id"], "the first answer", expect=3)
    scenario.cody("on")
    scenario.script(MEND, done(), done("Fine."))

    scenario.cody("answer", run["run_id"], "the second answer")

    for request in map(text_of, scenario.api.requests[-2:]):
        assert sample.TASK in request and "the second answer" in request
        assert "the first answer" not in request
