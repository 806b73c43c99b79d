"""The same decisions in this process. `tests/test_marketplace.py` has them with the real host."""

import io
import json
import os
import sys
from pathlib import Path

import pytest

from cody.hooks import marketplace
from tests.support import posix_only, write_files

pytestmark = posix_only
INSTALLER = """\
import os, shutil, sys
plugin = os.path.expanduser("~/.local/share/cody/plugin")
shutil.copytree(os.path.dirname(__file__), plugin, dirs_exist_ok=True)
open(plugin + "/environment", "w").write(sys.executable + "\\nconfig\\nstate")
"""


@pytest.fixture
def hook(user, monkeypatch, capsys):
    plugin = user.folder / "plugin"
    write_files(plugin, {"install.py": INSTALLER, "lib/a.py": "1"})
    monkeypatch.setattr(marketplace, "_has_packages", lambda: False)
    monkeypatch.setattr(os, "execv", lambda _, command: sys.exit(print(*command[3:])))

    def call(name, event):
        payload = json.dumps({"hook_event_name": event, "cwd": str(user.home)}).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(payload)))
        monkeypatch.setattr(sys, "argv", ["launch.py", name])
        with pytest.raises(SystemExit):
            marketplace.hand_over(str(plugin))
        return capsys.readouterr().out

    return call


def test_before_the_setup_only_commands_and_guarded_projects_are_stopped(hook, user):
    assert hook("events", "PreToolUse") == hook("events", "Stop") == ""
    assert "/cody-setup" in json.loads(hook("slash", "UserPromptExpansion"))["stopReason"]
    write_files(user.home, {".cody/guarded": ""})
    assert '"deny"' in hook("events", "PreToolUse")
    os.environ["LANG"] = "ko_KR.UTF-8"
    assert "한 단계" in json.loads(hook("plugin_setup", "SessionStart"))["systemMessage"]


def test_the_setup_is_asked_for_again_only_when_the_plugin_has_changed(hook, user):
    assert " setup" in hook("plugin_setup", "UserPromptExpansion")
    assert hook("plugin_setup", "SessionStart") == ""
    launcher = Path(marketplace.home(), "plugin/hooks/launch.py")
    assert hook("events", "Stop") == f"{launcher} events --folders config state\n"

    write_files(user.folder / "plugin", {"lib/a.py": "2", "install.py": "exit('No disk.')"})
    assert "was updated" in hook("plugin_setup", "SessionStart")
    assert "No disk." in hook("plugin_setup", "UserPromptExpansion")
