import json
import shutil

import pytest

from cody.hooks.payload import PAYLOAD_LIMIT
from tests.support import ROOT, posix_only, write_files
from tests.workspace.trees import Link, edit

AGENT = {"tool_input": {"subagent_type": "cody:worker-sonnet-high", "prompt": "Fix it."}}
CALLS = [
    ("gate", "pre_tool_use_agent", AGENT),
    ("tail", "user_prompt_submit", {}),
    ("tail", "stop", {}),
    ("status_line", "statusline", {}),
    ("wake", "session_start", {}),
]


def assert_harmless(done):
    assert (done.returncode, done.stderr) == (0, b"")
    assert not any(word in done.stdout for word in (b"Traceback", b"deny", b"block", b"ask"))


@pytest.mark.parametrize(
    "hook", ["events", "gate", "tail", "status_line", "wake", "consent", "slash", "dialog"]
)
def test_bad_input(host, hook):
    host.configure()
    wrong_types = b'{"hook_event_name": "Stop", "tool_input": 3, "context_window": "x"}'
    for payload in (b"", b"\xff{", wrong_types, b" " * (PAYLOAD_LIMIT + 1)):
        assert_harmless(host.start(hook, payload))


@pytest.mark.parametrize("damage", ["missing", "a file", "garbage"])
def test_a_damaged_state_folder(host, damage):
    host.user.configure()
    if damage == "garbage":
        write_files(
            host.user.state, dict.fromkeys(["snapshot.json", "ledger.db", "sessions"], "?" * 999)
        )
    else:
        shutil.rmtree(host.user.state)
    if damage == "a file":
        host.user.state.touch()
    for hook, name, changes in CALLS:
        assert_harmless(host.start(hook, host.payload(name, **changes)))


def test_a_damaged_snapshot_is_made_again(host):
    host.configure()
    write_files(host.user.state, {"snapshot.json": '{"format": 1'})
    assert "API $200.00" in host.output("status_line", "statusline")


def test_every_registered_hook_exists():
    events = json.loads((ROOT / "hooks" / "hooks.json").read_bytes())["hooks"]
    hooks = [hook for groups in events.values() for group in groups for hook in group["hooks"]]
    for *start, name in (hook["command"].split() for hook in hooks):
        assert start == ["sh", '"${CLAUDE_PLUGIN_ROOT}/hooks/launch.sh"']
        assert (ROOT / "lib" / "cody" / "hooks" / f"{name}.py").is_file()


@posix_only
def test_without_any_python_the_session_is_told_and_a_guarded_project_blocks(user):
    edit(user.folder, {"bin/cat": Link(shutil.which("cat")), "shop/.cody/guarded": ""})

    def hook(name, payload, folder):
        text = json.dumps(
            json.loads((ROOT / f"tests/hooks/payloads/{payload}.json").read_bytes()),
            separators=(",", ":"),
        )
        words, env = ("/bin/sh", ROOT / "hooks/launch.sh", name), {"PATH": str(user.folder / "bin")}
        return user.run(*words, input=text, env=env, cwd=folder, expect=None)

    assert (
        "Install Python"
        in json.loads(hook("plugin_setup", "session_start", user.home).stdout)["systemMessage"]
    )
    assert hook("events", "pre_tool_use_bash", user.home).returncode == 0
    assert hook("events", "pre_tool_use_bash", user.folder / "shop").returncode == 2
