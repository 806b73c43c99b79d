"""Writes cody's hooks into a host's settings for one project, and leaves the rest as it is."""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cody.base.core.errors import CodyError
from cody.base.core.files import MB, read_text, write_atomically
from cody.base.core.paths import Folders
from cody.base.messages import msg
from cody.confine.shell import quoted_for_shell

LAUNCHER = Path(__file__).with_name("standalone.py")
FILES = {
    "claude": ".claude/settings.local.json",
    "codex": ".codex/hooks.json",
    "grok": ".grok/hooks/cody.json",
}
# The event, the hook, its time limit in seconds, and the hosts that get it.
HOOKS = (
    ("PreToolUse", "guard", 30, ("claude", "codex", "grok")),
    ("PostToolUse", "guard", 30, ("claude", "codex")),
    ("UserPromptSubmit", "witness", 20, ("codex",)),
    ("UserPromptSubmit", "gauntlet_stop", 30, ("claude", "codex")),
    ("Stop", "guard", 30, ("claude", "codex", "grok")),
    ("Stop", "gauntlet_stop", 3600, ("claude", "codex")),
)


@dataclass(frozen=True)
class Wiring:
    """A host's file as it is, and as it should be."""

    file: Path
    found: dict[str, Any]
    wanted: dict[str, Any]

    def write(self) -> Path | None:
        """Write the file, and return its backup if there was one."""
        file, backup, mode = self.file.resolve(), None, 0o644
        if file.exists():
            backup = Path(shutil.copy2(file, f"{self.file}.bak"))
            mode = file.stat().st_mode & 0o777
        file.parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(self.wanted, indent=2, ensure_ascii=False) + "\n"
        write_atomically(file, text.encode(errors="backslashreplace"), mode=mode)
        return backup


def plan_wiring(root: Path, host: str, folders: Folders) -> Wiring:
    file = root / FILES[host]
    found = _read_settings(file)
    try:
        hooks = {event: _without_cody(groups) for event, groups in found.get("hooks", {}).items()}
    except (AttributeError, TypeError, KeyError):
        raise CodyError(msg("policy.bad_hooks", file=file)) from None
    for event, name, seconds, hosts in HOOKS:
        if host in hosts:
            hooks.setdefault(event, []).append(_group(host, event, name, seconds, folders))
    is_done = all(
        sorted(map(json.dumps, groups))
        == sorted(map(json.dumps, found.get("hooks", {}).get(event, [])))
        for event, groups in hooks.items()
    )
    return Wiring(file, found, found if is_done else {**found, "hooks": hooks})


def is_wired(root: Path, host: str) -> bool:
    try:
        return _is_codys(_read_settings(root / FILES[host]).get("hooks"))
    except CodyError:
        return False


def has_plugin() -> bool:
    """Whether Claude Code already runs the guard in every project."""
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    try:
        plugins = dict(_read_settings(Path(folder, "settings.json")).get("enabledPlugins", {}))
    except (CodyError, TypeError, ValueError):
        return False
    return any(name.startswith("cody@") and enabled for name, enabled in plugins.items())


def _read_settings(file: Path) -> dict[str, Any]:
    text = read_text(file, 4 * MB) if file.exists() else ""
    try:
        settings = json.loads(text if text.strip() else "{}")
    except (ValueError, RecursionError) as error:
        raise CodyError(msg("policy.bad_json", file=file, error=error)) from None
    if not isinstance(settings, dict):
        raise CodyError(msg("policy.not_an_object", file=file))
    return settings


def _is_codys(hook: object) -> bool:
    return "cody/hooks/" + LAUNCHER.name in json.dumps(hook)


def _without_cody(groups: list[dict[str, Any]]) -> list[dict[str, Any]]:
    kept = []
    for group in groups:
        others = [hook for hook in group.get("hooks", []) if not _is_codys(hook)]
        if not _is_codys(group):
            kept.append(group)
        elif others:
            kept.append({**group, "hooks": others})
    return kept


def _group(host: str, event: str, name: str, seconds: int, folders: Folders) -> dict[str, Any]:
    """One hook's entry. Codex approves it by its text, so that must not change with cody."""
    places = [Path(place).as_posix() for place in (sys.executable, folders.config, folders.state)]
    words = [places[0], "-I", "-S", LAUNCHER.as_posix(), name, "--folders", *places[1:]]
    words += ["--host", host] if name == "guard" else []
    if event == "PreToolUse" and host != "codex" and sys.platform != "win32":
        words[:0] = ["/bin/sh", LAUNCHER.with_name("fail_closed.sh").as_posix()]
    hook: dict[str, Any] = {"type": "command", "command": words[0], "args": words[1:]}
    if host != "claude":
        hook = {"type": "command", "command": _shell_line(words)}
    hook["timeout"] = seconds
    if event == "PreToolUse" and host != "grok":
        hook["onFailure"] = "block"
    return {**({"matcher": "Bash|PowerShell"} if event == "PostToolUse" else {}), "hooks": [hook]}


def _shell_line(words: list[str]) -> str:
    """A word is quoted only if it has to be, so that an approved line keeps its text."""
    if sys.platform != "win32":
        return " ".join(map(quoted_for_shell, words))
    return " ".join(quoted_for_shell(it) if re.search(r"[\s&^%]", it) else it for it in words)
