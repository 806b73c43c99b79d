import os

import pytest

from cody.base.config.user import load_config
from cody.confine.programs import find_program
from cody.workers.claude.process import CannotStart, find_claude
from tests.confine.programs import windows_only
from tests.support import EXE, write_files

SCOPE = "node_modules/@anthropic-ai"
PACKAGE_OWN = f"{SCOPE}/claude-code/bin/claude{EXE}"  # a placeholder, if npm ran no scripts
NATIVE = f"{SCOPE}/claude-code-win32-x64/claude{EXE}"


def install(folder, *names):
    write_files(folder, dict.fromkeys(names, ""))
    for name in names:
        (folder / name).chmod(0o755)


def claude_named(user, path):
    user.configure(more=f"[worker]\nclaude = '{path}'")
    return find_claude(load_config(user.folders))


@pytest.mark.parametrize(
    ("shim", "program"),
    [
        ("claude.cmd", f"{SCOPE}/claude-code/{NATIVE}"),
        ("claude.cmd", NATIVE),
        ("claude.CMD", PACKAGE_OWN),
        ("node_modules/.bin/claude.cmd", NATIVE),
    ],
    ids=["global", "hoisted", "by its script", "in a project"],
)
def test_npms_shim_leads_to_the_real_program(user, shim, program):
    install(user.home, shim, program, PACKAGE_OWN)
    assert claude_named(user, user.home / shim) == user.home / program


def test_a_script_with_no_program_behind_it_is_refused(user):
    install(user.home, "claude.bat")
    with pytest.raises(CannotStart, match=r"is a script\. Set worker\.claude"):
        claude_named(user, user.home / "claude.bat")


def test_a_program_in_the_current_folder_does_not_stand_in_for_git(user, monkeypatch):
    install(user.home, f"project/git{EXE}", f"bin/git{EXE}")
    monkeypatch.chdir(user.home / "project")
    os.environ["PATH"] = str(user.home / "bin")
    assert find_program("git") == str(user.home / f"bin/git{EXE}")
    assert find_program("claude") is None


@windows_only
def test_npms_script_for_git_bash_is_passed_over(user):
    install(user.home, "claude", "claude.ps1", "claude.cmd", NATIVE)
    os.environ["PATH"] = f'"{user.home}"'
    assert find_claude(load_config(user.folders)) == user.home / NATIVE
    assert claude_named(user, user.home / "claude") == user.home / NATIVE
