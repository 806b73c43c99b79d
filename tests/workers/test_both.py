"""The flow with each real worker, from one table of steps."""

import json
import shlex

import pytest

from tests.runs.scenario import MENDED, TESTS, WHICH
from tests.support import KEY, bash, done, until, write_files
from tests.workers import codex

MEND = f"printf %s {shlex.quote(MENDED)} > cart.py"


class Claude:
    name, shell, answer = "claude", staticmethod(bash), staticmethod(done)

    def __init__(self, scenario):
        self.script, self._api = scenario.turns, scenario.api

    def heard(self):
        return json.dumps(self._api.requests[-1].body, ensure_ascii=False)


class Codex:
    name, shell, answer = "codex", staticmethod(codex.shell), staticmethod(codex.answer)

    def __init__(self, server):
        self.script, self._server = server.script, server

    def heard(self):
        return json.dumps(self._server.requests[-1], ensure_ascii=False)


@pytest.fixture(params=["claude", "codex"])
def worker(request, scenario):
    with codex.installed_codex(scenario.user, scenario.repo) as server:
        yield Claude(scenario) if request.param == "claude" else Codex(server)
        assert not (scenario.api.requests and server.requests)  # only the chosen vendor hears of it


def test_it_asks_is_sent_back_and_is_revised_in_one_conversation(scenario, worker):
    write_files(scenario.repo, {"AGENTS.md": "Name things plainly."})
    scenario.cody("lessons", "add", "정수로 계산하세요.")
    worker.script += [worker.answer("Unsure.", [WHICH])]
    flags = ("--worker", worker.name, "--test", TESTS)
    run = scenario.run(flags=flags, expect=8)
    assert "Name things plainly." in worker.heard() and "정수로 계산하세요." in worker.heard()

    worker.script += [worker.shell("echo 1/0 >> cart.py"), worker.answer()]
    worker.script += [worker.shell(MEND), worker.answer("Mended.")]
    run = scenario.json("answer", run["run_id"], "down")
    assert (run["worker"], run["proof"]["verdict"]) == (worker.name, "proven")
    assert all(it in worker.heard() for it in ("Which rounding?", "ZeroDivisionError"))

    worker.script += [worker.shell("echo $((6 * 7)) | tee NOTES"), worker.answer()]
    run = scenario.json("revise", run["run_id"], "Add notes")
    assert run["files"] == ["NOTES", "cart.py"] and "Which rounding?" in worker.heard()
    assert "42" in scenario.cody("log", run["run_id"]).stdout
    scenario.cody("apply", run["run_id"])
    assert (run["tokens"], scenario.spent() > 0) == (
        (7_000, False) if worker.name == "codex" else (0, True)
    )


def test_its_commands_are_guarded_and_confined(scenario, worker):
    secrets = {".codex/auth.json": '{"OPENAI_API_KEY": "the login"}', "diary": "the diary"}
    write_files(scenario.user.home, secrets)
    home = str(scenario.user.home)
    look = f"import os, glob; print(os.environ, [open(it).read() for it in glob.glob('{home}/*ry')"
    look += f" + glob.glob('{home}/.co*/a*') + glob.glob('../private/*/a*.json')])"
    outside = shlex.quote(str(scenario.repo / "planted"))
    lines = ["git push", f"python -c {shlex.quote(look)}", f"touch {outside}"]
    worker.script += [*map(worker.shell, lines), worker.answer()]
    scenario.run(flags=("--worker", worker.name))
    assert "cody denied this call" in worker.heard() and "PYTHONUTF8" in worker.heard()
    assert not any(
        it in worker.heard() for it in ("the login", "the diary", KEY, codex.MADE_UP_KEY)
    )
    assert not (scenario.repo / "planted").exists()


@pytest.mark.parametrize("end", ["cancelled", "time_limit", "supervisor_died"])
def test_work_that_is_cut_short_is_kept_and_goes_on(scenario, worker, end):
    worker.script += [worker.shell(f"{MEND}; sleep 100")]
    limit = ("--timeout", "8") if end == "time_limit" else ()
    process = scenario.start("run", "Mend it", "--worker", worker.name, "--test", TESTS, *limit)
    if end != "time_limit":
        until(lambda: any(it.info["name"] == "sleep" for it in scenario.leftovers()))
        scenario.cody("cancel", "last") if end == "cancelled" else process.kill()
    process.wait()
    run = scenario.json("show", "last")
    assert (run["stop_reason"], run["files"], scenario.leftovers()) == (end, ["cart.py"], [])
    if end == "supervisor_died":
        worker.script += [worker.answer()]
        assert scenario.json("revise", "last", "Go on")["proof"]["verdict"] == "proven"
