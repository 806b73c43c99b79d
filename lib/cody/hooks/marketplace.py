"""The hooks of a plugin that `claude plugin install` has added, which brings no Python packages.

`/cody-setup` installs an environment with its own copy of the plugin, and every hook then runs
from that copy. So code and environment always match, also after the plugin is updated.

This runs on whatever Python `launch.sh` has found, from 3.9.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

SETUP_HOOK = "plugin_setup"
_COMPARED = ("lib", "hooks", "commands", "agents", "constraints.txt", "pyproject.toml")


def home() -> str:
    """The folder that install.py installs into."""
    if sys.platform == "win32":
        local = os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local")
        return os.path.join(local, "Programs", "cody")
    return os.path.join(
        os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share"), "cody"
    )


def installed_command() -> list[str] | None:
    """The Python and the two folders that the installer left, if that Python is still there."""
    try:
        with open(os.path.join(home(), "plugin", "environment"), "rb") as file:
            words = os.fsdecode(file.read()).split("\n")
    except OSError:
        return None
    return words if os.path.exists(words[0]) else None


def hand_over(plugin: str) -> None:
    """Run the hook in the installed environment, or answer for it. Returns if it can run here."""
    name, installed = sys.argv[1], installed_command()
    if name == SETUP_HOOK:
        _finish(_setup_hook(plugin, _payload(), is_installed=bool(installed)))
    if installed:
        python, *folders = installed
        launcher = os.path.join(home(), "plugin", "hooks", "launch.py")
        _become([python, "-I", "-S", launcher, name, "--folders", *folders])
    if not _has_packages():
        _finish(_without_environment(_payload()))


def _become(command: list[str]) -> NoReturn:
    if sys.platform != "win32":
        os.execv(command[0], command)
    import subprocess

    sys.exit(subprocess.call(command))


def _has_packages() -> bool:
    """Whether cody was installed into this very Python, as with `pip install --user`."""
    import site
    from importlib import metadata

    site.main()
    return any(metadata.distributions(name="cody"))


def _payload() -> dict[str, Any]:
    import json

    return dict(json.loads(sys.stdin.buffer.read()))


def _finish(answer: dict[str, Any]) -> NoReturn:
    import json

    print(json.dumps(answer) if answer else "", end="")
    sys.exit(0)


def _say(name: str, **fields: object) -> str:
    import locale

    from cody.base.messages import localized, msg

    setting = (
        os.environ.get("LC_ALL") or os.environ.get("LANG") or locale.setlocale(locale.LC_CTYPE)
    )
    return localized(
        msg(f"install.{name}", **fields), "ko" if setting.lower()[:2] == "ko" else "en"
    )


def _without_environment(payload: dict[str, Any]) -> dict[str, Any]:
    """Commands say what is missing, and a guarded project blocks. All else passes."""
    from cody.base.core.roots import GUARDED_MARK, project_roots

    if payload["hook_event_name"] == "UserPromptExpansion":
        return {"continue": False, "stopReason": _say("one_step")}
    marks = (os.path.join(root, GUARDED_MARK) for root in project_roots(payload["cwd"]))
    if payload["hook_event_name"] != "PreToolUse" or not any(map(os.path.lexists, marks)):
        return {}
    decision = {"permissionDecision": "deny", "permissionDecisionReason": _say("unguarded")}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


def _setup_hook(plugin: str, payload: dict[str, Any], *, is_installed: bool) -> dict[str, Any]:
    """At a session's start, say whether a step is needed. At `/cody-setup`, take it."""
    is_current = is_installed and _contents(plugin) == _contents(os.path.join(home(), "plugin"))
    if payload["hook_event_name"] != "SessionStart":
        return {"continue": False, "stopReason": _set_up(plugin, build=not is_current)}
    if is_current or (not is_installed and _has_packages()):
        return {}
    return {"systemMessage": _say("updated" if is_installed else "one_step")}


def _contents(plugin: str) -> dict[str, bytes]:
    """The files that decide how the plugin works."""
    from pathlib import Path

    tops = [Path(plugin, name) for name in _COMPARED]
    files = (file for top in tops for file in (top, *top.rglob("*")) if file.is_file())
    passed_over = {"__pycache__", "hooks.json", ".DS_Store"}  # the installer rewrites hooks.json
    return {
        file.relative_to(plugin).as_posix(): file.read_bytes()
        for file in files
        if passed_over.isdisjoint(file.relative_to(plugin).parts)
    }


def _set_up(plugin: str, *, build: bool) -> str:
    import subprocess

    said = ""
    if build:
        command = [
            sys.executable,
            "-X",
            "utf8",
            os.path.join(plugin, "install.py"),
            "--keep-plugin",
        ]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
        said = (done.stdout + done.stderr).decode(errors="replace")
        if done.returncode:
            return f"{said}\n{_say('failed')}"
    return f"{said}\n{guidance(installed_command() or [sys.executable, '', ''])}".lstrip()


def guidance(installed: list[str]) -> str:
    """What is left to do once the environment is there. The key is given outside the session."""
    from cody.base.core.text import shell_path

    python, config, _ = installed
    if os.path.exists(os.path.join(os.environ.get("CODY_AGENT_STATE") or config, "config.toml")):
        return _say("ready")
    return _say("give_key", command=shell_path(os.path.join(os.path.dirname(python), "cody")))
