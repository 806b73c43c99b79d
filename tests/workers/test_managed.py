"""Managed settings that would take the worker past the meter or the guard."""

import json
import shutil
import subprocess
import sys

import pytest

from cody.base.core.errors import CodyError
from cody.testing.api import Turn
from cody.workers.claude import managed
from tests.support import bash, done, pinned_claude, require, write_files

MAIN, LATER = "managed-settings.json", "managed-settings.d/50-team.json"
GATEWAY = {"env": {"ANTHROPIC_BASE_URL": "https://gateway.example"}}
OWN_HOOKS = {"allowManagedHooksOnly": True}


@pytest.mark.parametrize(
    ("files", "for_a_run", "for_an_ask"),
    [
        ({}, None, None),
        ({MAIN: {"env": {"CLAUDE_CODE_USE_BEDROCK": "0", "A": "1"}, "model": "opus"}}, None, None),
        ({MAIN: GATEWAY}, "unmetered", "unmetered"),
        ({MAIN: {"env": {"A": "1"}}, LATER: {"apiKeyHelper": "vault"}}, "unmetered", "unmetered"),
        ({MAIN: GATEWAY, LATER: {"env": {"A": "1"}}}, "unmetered", "unmetered"),
        ({MAIN: OWN_HOOKS}, "unguarded", None),
        ({MAIN: [7], LATER: {"disableAllHooks": True, "env": 7}}, "unguarded", None),
        ({MAIN: OWN_HOOKS, LATER: {"allowManagedHooksOnly": False}}, None, None),
    ],
)
def test_what_can_be_seen_is_refused(tmp_path, monkeypatch, files, for_a_run, for_an_ask):
    write_files(tmp_path, {name: "\ufeff" + json.dumps(it) for name, it in files.items()})
    monkeypatch.setattr(managed, "MANAGED_FOLDER", tmp_path)

    def refusal(needs_hooks):
        try:
            return managed.refuse_overrides(needs_hooks=needs_hooks)
        except CodyError as error:
            assert str(tmp_path) in str(error)
            return error.code

    assert (refusal(True), refusal(False)) == (for_a_run, for_an_ask)


def under_managed_settings(user, settings, program):
    """A script that runs `program` with these settings in an /etc that it alone sees."""
    if sys.platform != "linux":
        pytest.skip("needs mount namespaces")
    require(shutil.which("unshare"), "unshare is missing")
    layer, script = user.folder / "etc", user.folder / "managed"
    write_files(layer, {f"claude-code/{MAIN}": json.dumps(settings)})
    mount = f'mount -t overlay overlay -o "lowerdir={layer}:/etc" /etc'
    script.write_text(
        f'#!/bin/sh\nexec unshare -rm sh -c \'{mount} && exec "$@"\' - {program} "$@"\n'
    )
    script.chmod(0o755)
    tried = subprocess.run(["unshare", "-rm", "sh", "-c", mount], capture_output=True, text=True)
    require(not tried.returncode, f"cannot mount an overlay: {tried.stderr}")
    return script


def manage_claude_alone(scenario, settings):
    """cody cannot read these, as with settings that come from a server or the registry."""
    script = under_managed_settings(scenario.user, settings, pinned_claude())
    scenario.configure(f'[worker]\nclaude = "{script}"')


def test_a_run_is_refused_before_anything_is_held(scenario):
    python = under_managed_settings(scenario.user, OWN_HOOKS, sys.executable)

    words = (python, "-I", "-m", "cody", "run", "a task", "--json")
    refused = json.loads(scenario.user.run(*words, cwd=scenario.repo, expect=2).stdout)

    assert refused["code"] == "unguarded" and "allowManagedHooksOnly" in refused["error"]
    assert not scenario.api.requests and not (scenario.user.state / "runs").exists()


def test_a_claude_that_would_go_past_the_meter_gets_no_prompt(scenario, serve):
    elsewhere = serve(lambda body: bash("sleep 20"))
    manage_claude_alone(scenario, {"env": {"ANTHROPIC_BASE_URL": elsewhere.url}})

    run = scenario.run(expect=1)

    assert (run["status"], run["stop_reason"]) == ("failed", "unmetered")
    assert (len(elsewhere.requests), len(scenario.api.requests)) == (0, 0)

    elsewhere = serve([Turn(text="An answer.")])
    manage_claude_alone(scenario, {"env": {"ANTHROPIC_BASE_URL": elsewhere.url}})
    asked = scenario.json("ask", "a question", expect=1)
    assert "past cody's meter" in asked["err"] and not elsewhere.requests


@pytest.mark.parametrize("settings", [OWN_HOOKS, {"env": {"CLAUDE_CODE_SHELL_PREFIX": ""}}])
def test_a_worker_without_its_guard_is_stopped(scenario, settings):
    manage_claude_alone(scenario, settings)

    run = scenario.run(bash("touch made", delay=20), done(), expect=1)

    assert (run["stop_reason"], run["files"]) == ("unguarded", [])
    assert not scenario.api.requests
