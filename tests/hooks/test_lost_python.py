"""An upgrade has removed the Python that the hooks were pinned to."""

import json
import subprocess
import sys

import pytest

import install as installer
from cody.testing.api import Turn
from tests.guards.project import GUARDED, Project
from tests.hooks.test_hosts import run_claude
from tests.support import ROOT, bash, posix_only, tool_results


@posix_only
def test_the_real_claude_blocks_a_guarded_project_with_the_fix_and_no_other(user, serve):
    python = user.folder / "python"
    python.symlink_to(sys.executable)
    plugin = installer.stage(installer.Places())
    installer.pin_hooks(plugin, python, [str(user.state)] * 2)
    rules = {"cody.toml": "", ".cody/rules/a.rules": 'prefix_rule(["touch"], "forbidden")'}
    guarded, other = user.repo(GUARDED | rules | {"src/a": ""}), user.repo({"a": ""}, "other")

    def result_in(folder):
        api = serve([bash("touch made"), Turn(text="Done.")])
        run_claude(user, folder, api, "--plugin-dir", plugin, "--allowedTools", "Bash")
        return tool_results(api.requests[-1].body)[0]

    python.unlink()
    python.symlink_to("removed")
    assert f'python3 "{plugin}/install.py"' in result_in(guarded / "src")
    result_in(other)
    assert [(guarded / "src/made").exists(), (other / "made").exists()] == [False, True]


@posix_only
def test_a_host_that_init_has_wired_blocks_too(user):
    repo = user.repo({"a": ""})
    user.cody("init", "--host", "grok", cwd=repo)
    hooks = json.loads((repo / ".grok/hooks/cody.json").read_bytes())["hooks"]
    line = hooks["PreToolUse"][0]["hooks"][0]["command"].replace(sys.executable, "/removed/python")
    done = subprocess.run(line, shell=True, cwd=repo, env=user.env, capture_output=True)
    assert done.returncode == 2 and b"install.py" in done.stderr


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has this")
def test_on_windows_a_second_hook_blocks_a_guarded_project(user):
    hooks = [{"type": "command", "command": sys.executable, "args": []}]
    installer.fail_closed(hooks, sys.executable)
    *words, python = (word.replace("${CLAUDE_PLUGIN_ROOT}", str(ROOT)) for word in hooks[1]["args"])
    guarded, other = Project(user, GUARDED | {"src/a": ""}).root / "src", user.home
    codes = [
        user.run("cmd.exe", *words, given, cwd=folder, expect=None).returncode
        for given, folder in ((python, guarded), ("gone.exe", guarded), ("gone.exe", other))
    ]
    assert codes == [0, 2, 0]
