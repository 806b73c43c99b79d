"""An upgrade has removed the Python that the hooks were pinned to."""

import json
import subprocess
import sys

import install as installer
from cody.testing.api import Turn
from tests.hooks.test_hosts import run_claude
from tests.policy.project import GUARDED
from tests.support import bash, posix_only, tool_results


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
