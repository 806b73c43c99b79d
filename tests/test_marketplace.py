"""The plugin as `claude plugin install` adds it, with the real `claude` and a bare `python3`."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

import install as installer
from cody.testing.api import Turn
from tests.guards.project import GUARDED
from tests.hooks.installing import OFFLINE, GitServer, borrowing_environment
from tests.support import (
    ROOT,
    SESSION_KEY,
    bash,
    old_python,
    pinned_claude,
    posix_only,
    tool_results,
    write_files,
)
from tests.test_install import source_copy

pytestmark = posix_only
RULES = {
    "cody.toml": "",
    ".cody/rules/a.rules": 'prefix_rule(["touch"], "forbidden", justification="No touching.")',
}


class Newcomer:
    def __init__(self, user, serve):
        self.user, self.serve = user, serve
        self.source = source_copy(user)
        shutil.copytree(ROOT / "bin", self.source / "bin")
        self.repo = user.repo(GUARDED | RULES)
        programs = user.folder / "programs"
        programs.mkdir()
        (programs / "python3").symlink_to(old_python())
        folders = [programs, pinned_claude().parent, Path(shutil.which("git")).parent, os.defpath]
        user.env |= {**OFFLINE, "PATH": os.pathsep.join(map(str, folders))}
        borrowing_environment(installer.Places().venv)

    def plugin(self, *words):
        self.user.run(pinned_claude(), "plugin", *words)

    def types(self, prompt, *turns):
        """All that the session shows, and the requests that the model got."""
        api = self.serve([*turns, Turn(text="Done.")])
        said = self.user.run(
            *(pinned_claude(), "-p", prompt, "--allowedTools", "Bash"),
            *("--output-format", "stream-json", "--verbose"),
            cwd=self.repo,
            env={"ANTHROPIC_BASE_URL": api.url, "ANTHROPIC_API_KEY": SESSION_KEY},
        )
        return said.stdout, api.requests

    def result_of(self, command):
        shown, requests = self.types("Go.", bash(command))
        return shown, tool_results(requests[-1].body)[0]


@pytest.fixture
def newcomer(user, serve):
    return Newcomer(user, serve)


def test_from_a_local_path_it_asks_for_one_step_and_then_works(newcomer):
    newcomer.plugin("marketplace", "add", newcomer.source)
    newcomer.plugin("install", "cody@cody-local")
    shown, result = newcomer.result_of("touch made")
    assert "cody needs one step" in shown and "/cody-setup" in result

    shown, requests = newcomer.types("/cody-setup")

    assert "Never type the key" in shown and not requests
    shown, result = newcomer.result_of("touch made")
    assert "No touching." in result and "systemMessage" not in shown, shown[:1500]
    assert newcomer.result_of("cody --version")[1].startswith("cody 0.")


def test_from_a_git_url_an_update_never_runs_on_the_old_environment(newcomer, user):
    source, places = newcomer.source, installer.Places()
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-q", "-m", "Start"]):
        user.git(source, *words)
    with GitServer(source, user.env) as url:
        user.env["GIT_ALLOW_PROTOCOL"] = "file:http"
        newcomer.plugin("marketplace", "add", url)
        newcomer.plugin("install", "cody@cody-local")
        newcomer.types("/cody-setup")
        manifest = json.loads((source / "plugin.json").read_bytes()) | {"version": "9.0.0"}
        broken = {"lib/cody/hooks/events.py": "import a_new_package"}
        write_files(source, {".claude-plugin/plugin.json": json.dumps(manifest), **broken})
        user.git(source, "commit", "-qam", "Update")
        newcomer.plugin("marketplace", "update", "cody-local")
        newcomer.plugin("update", "cody@cody-local")

    shown, result = newcomer.result_of("touch made")

    assert "plugin was updated" in shown and "No touching." in result
    newcomer.types("/cody-setup")
    (installed,) = places.venv.glob("lib/*/site-packages/cody/hooks/events.py")
    assert installed.read_text() == "import a_new_package"
    user.run(sys.executable, source / "install.py")  # the other way takes over
    assert user.run(pinned_claude(), "plugin", "list").stdout.count("cody@") == 1
