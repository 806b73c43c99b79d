"""Managed settings that would take the worker past the meter or the guard."""

import json

import pytest

from cody.core.errors import CodyError
from cody.worker import managed
from tests.support import write_files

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
