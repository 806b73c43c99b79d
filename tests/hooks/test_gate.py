import json
import shlex
from pathlib import Path

import pytest

from cody.base.config.project import load_project, trust
from cody.hooks.launch import LOG_LIMIT
from cody.testing.api import Turn
from tests.hooks.host import HEADLESS, expiring
from tests.hooks.model import texts
from tests.support import KEY, done, pinned_claude, write_files

TASK = 'Fix "한글\\" and $(touch x) in `app.py`'


def delegate(host, agent="cody:worker-sonnet-high", prompt=TASK, **changes):
    given = {"tool_input": {"subagent_type": agent, "prompt": prompt}, **changes}
    return host.call("gate", "pre_tool_use_agent", **given).get("permissionDecisionReason")


def command_in(reason):
    return shlex.split(
        next(line for line in reason.split("\n") if line.startswith("cody ") and "--" in line)
    )


def last_reason(host):
    return json.loads((host.user.state / "gate.log").read_text().splitlines()[-1])["reason"]


def test_a_worker_is_redirected_with_its_prompt_saved_as_it_was(host):
    host.configure()
    cp949 = {"LC_ALL": "ko_KR.CP949", "PYTHONIOENCODING": "cp949"}
    for env in ({}, cp949):
        *words, path, last = command_in(delegate(host, env=env))
        assert [*words, last] == shlex.split(
            "cody run --tier L2 --caller gate --prompt-file --detach"
        )
        assert Path(path).read_text(encoding="utf-8") == TASK
    assert last_reason(host) == "ok"


def test_it_speaks_korean_and_a_headless_session_waits(host):
    host.configure("ko")
    reason = delegate(host, env=HEADLESS)
    assert "하한 위 여유 $100.00 · L2 · 최대 $5" in reason
    assert command_in(reason)[-3:] == ["--detach", "--wait", "110"]


def test_the_users_own_names_come_first(host):
    host.configure(more='[gate.agents]\n"My-*" = "l1"\nworker-opus-high = "off"')
    assert "--tier L1" in delegate(host, "my-fixer")
    assert delegate(host, "cody:worker-opus-high") is None


def test_advice_about_a_deployment_is_still_a_consultation(host):
    host.configure()
    command = " ".join(command_in(delegate(host, "cody:opus-max-consult", "How to deploy this?")))
    assert command.startswith("cody ask --model opus --effort max --with-rules --allow-questions")
    assert "--budget 3 " in command


@pytest.mark.parametrize(
    ("reason", "settings", "call"),
    [
        ("not_mapped", {}, {"agent": "Explore"}),
        ("not_mapped", {}, {"agent": "other:worker-sonnet-high"}),
        ("marked:subscription", {}, {"prompt": "[구독] 고쳐 줘"}),
        ("marked:small", {}, {"prompt": "Rename it. [Small]"}),
        ("side_effect:배포", {}, {"prompt": "고치고 배포해 줘"}),
        ("prompt_size", {}, {"prompt": "x" * 3_000_000}),
        ("floor", {"credit": "grant_usd = 200\nfloor_usd = 195.01"}, {}),
        ("off", {"credit": "grant_usd = 200\nenabled = false"}, {}),
        ("expired", {"credit": expiring(-1)}, {}),
        ("host", {}, {"env": {"CLAUDE_CODE_ENTRYPOINT": "claude-vscode"}}),
        ("gate_off", {"credit": 'grant_usd = 200\nkind = "purchased"'}, {}),
        ("cannot_start:config", {"more": '[worker]\nrule_files = ["gone.md"]'}, {}),
        ("cannot_start:config", {"more": '[tiers.L2]\nmodel = "unpriced"'}, {}),
    ],
)
def test_the_call_passes(host, reason, settings, call):
    host.configure(**settings)
    assert delegate(host, **call) is None
    assert last_reason(host) == reason


def test_the_floor_is_the_one_in_force_when_the_snapshot_is_read(host):
    host.configure(credit=expiring(30))
    host.spend("150")
    assert delegate(host) is None
    assert delegate(host, env={"CODY_AGENT_TIME_SHIFT_SEC": str(10 * 3600)})
    assert last_reason(host) == "burn"


def test_edits_of_the_config_and_the_tier_table_count_at_once(host):
    host.configure()
    host.user.configure(more='[worker]\ntier_table = "tiers.md"')
    table = "| Tier | Model | Effort |\n|-|-|-|\n| {} | opus | high |\n"
    write_files(host.user.state, {"tiers.md": table.format("L1")})
    assert delegate(host) is None
    write_files(host.user.state, {"tiers.md": table.format("L2")})
    assert delegate(host)


def test_a_high_tier_needs_a_test_until_the_projects_own_is_trusted(host):
    host.configure()
    write_files(host.project, {"cody.toml": 'test = "make test"'})
    assert "--test" in delegate(host, "cody:worker-opus-max")
    trust(load_project(host.project, host.user.folders), host.user.folders)
    assert "--test" not in delegate(host, "cody:worker-opus-max")


@pytest.mark.parametrize("file", ["cody.toml", ".cody/rules/my.rules", "rules/my.rules"])
def test_a_policy_that_stops_the_run_lets_the_call_pass(host, file):
    host.configure()
    assert delegate(host)
    write_files(host.user.state if file.startswith("rules") else host.project, {file: "tset("})
    host.user.cody("run", "Fix it.", cwd=host.project, expect=2)
    assert delegate(host) is None
    assert last_reason(host) == "cannot_start:policy"


def test_the_commands_work_as_printed(host, serve):
    pinned_claude()
    api = serve([done("Nothing to fix."), Turn(text="Take the first.")])
    host.configure(url=api.url)
    write_files(host.project, {"cody.toml": 'test = "true"'})
    host.user.git(host.project, "init", "-q")
    trust(load_project(host.project, host.user.folders), host.user.folders)
    for agent, answer in (("worker-opus-max", "Nothing to fix."), ("opus-max-consult", "first")):
        line = delegate(host, agent, env=HEADLESS).split("\n")[1]
        assert answer in host.user.run("sh", "-c", line, cwd=host.project).stdout
        request = api.requests[-1].body
        assert TASK in "".join(texts(request["messages"][0]["content"]))
        assert ("opus" in request["model"], request["output_config"]["effort"]) == (True, "max")
    assert not (host.project / "x").exists()


def test_a_folder_too_big_to_copy_stays_on_the_subscription(host):
    host.configure(more="[copy]\nlimit_mb = 0.001")
    write_files(host.project, {"big": b"x" * 5000})
    assert delegate(host)
    (host.project / ".git/HEAD").unlink()
    assert delegate(host) is None


def test_workflows_and_messages_that_name_a_worker_are_covered(host):
    host.configure()
    script = "await agent('a', {agentType: 'Explore'}); agent('b', {agentType: 'worker-opus-high'})"
    assert "--tier L3" in delegate(host, tool_name="Workflow", tool_input={"script": script})
    message = {"to": "worker-sonnet-medium", "message": "Go on."}
    assert "--tier L1" in delegate(host, tool_name="SendMessage", tool_input=message)
    message["to"] = "a7703582299c74d2e"
    assert delegate(host, tool_name="SendMessage", tool_input=message) is None


def test_the_log_is_bounded_and_has_no_prompt(host):
    host.configure()
    write_files(host.user.state, {"gate.log": b"\n" * LOG_LIMIT})
    delegate(host, prompt=f"Use {KEY}")
    delegate(host, prompt=f"Use {KEY}")
    log = (host.user.state / "gate.log").read_text()
    assert log.count("\n") == 1
    assert KEY not in log
