"""Claude Code's managed settings, which outrank cody's and can undo the meter or the guard.

The files on this machine are read before anything is held. Those from the registry, a plist or a
server only `claude` knows, so it is asked for its settings before it gets its prompt. Each start
also proves that hooks run, and that the meter saw every reply.
"""

from __future__ import annotations

import contextlib
import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from cody.base.core.errors import CodyError
from cody.base.messages import msg

_PROVIDER = re.compile(
    r"env\.(ANTHROPIC_(BASE_URL|API_KEY|AUTH_TOKEN|UNIX_SOCKET)"
    r"|CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|GATEWAY|ANTHROPIC_\w+))"
)
_UNCONFINING = ("env.CLAUDE_CODE_SHELL_PREFIX", "env.GIT_DIR")
_HOOKS_OFF = ("allowManagedHooksOnly", "disableAllHooks")
_FOLDERS = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}
MANAGED_FOLDER = Path(_FOLDERS.get(sys.platform, "/etc/claude-code"))


class Unmetered(CodyError):
    """`claude` would send, or has sent, requests past the meter."""

    code = "unmetered"


class Unguarded(CodyError):
    """The worker would act without cody's hook, or without the sandbox that it was promised."""

    code = "unguarded"


def refuse_overrides(*, needs_hooks: bool) -> None:
    """Raise if this machine's managed settings would defeat the meter, or the worker's hook."""
    _refuse(_managed_files(), needs_hooks)


def refuse_effective(
    settings: Mapping[str, Any], key_helper: str | None, needs_hooks: bool
) -> None:
    """The same for all that `claude` says is in force. `key_helper` is cody's own."""
    theirs = {
        name: it for name, it in settings.items() if (name, it) != ("apiKeyHelper", key_helper)
    }
    _refuse([(msg("managed.source"), theirs)], needs_hooks)


def _refuse(sources: Iterable[tuple[Path | str, Mapping[str, Any]]], needs_hooks: bool) -> None:
    in_force = _merged(sources)
    providers = [key for key in in_force if _PROVIDER.fullmatch(key)]
    if found := _first_set(in_force, "apiKeyHelper", *providers):
        raise Unmetered(msg("managed.rerouted", key=found[0], file=found[1]))
    # An empty value undoes these as well.
    unconfining = [(key, in_force[key][1]) for key in _UNCONFINING if key in in_force]
    if needs_hooks and (
        found := _first_set(in_force, *_HOOKS_OFF) or next(iter(unconfining), None)
    ):
        raise Unguarded(msg("managed.hooks_off", key=found[0], file=found[1]))


def _merged(
    sources: Iterable[tuple[Path | str, Mapping[str, Any]]],
) -> dict[str, tuple[object, Path | str]]:
    """Each key with its value and its source. A variable's key is `env.NAME`."""
    in_force: dict[str, tuple[object, Path | str]] = {}
    for file, settings in sources:
        env = settings.get("env")
        variables = {f"env.{name}": env[name] for name in env} if isinstance(env, dict) else {}
        in_force |= {key: (value, file) for key, value in {**settings, **variables}.items()}
    return in_force


def _first_set(
    in_force: Mapping[str, tuple[object, Path | str]], *keys: str
) -> tuple[str, Path | str] | None:
    for key in keys:
        if key in in_force and str(in_force[key][0]).lower() not in ("", "0", "false", "none"):
            return key, in_force[key][1]
    return None


def _managed_files() -> Iterator[tuple[Path, dict[str, Any]]]:
    """Each file that loads, in Claude Code's order: a later one overrides an earlier one."""
    more = sorted(MANAGED_FOLDER.glob("managed-settings.d/[!.]*.json"))
    for file in (MANAGED_FOLDER / "managed-settings.json", *more):
        with contextlib.suppress(OSError, ValueError, TypeError):
            yield file, dict(json.loads(file.read_bytes()))


class HookProof:
    """A hook that leaves a file as `claude` starts. Without that file, cody's hooks are ignored."""

    def __init__(self, file: Path) -> None:
        self._file = file

    def added_to(self, hooks: Mapping[str, Any]) -> dict[str, Any]:
        """The value of `hooks` in the worker's settings, with this hook among them."""
        self._file.unlink(missing_ok=True)  # an earlier start's
        code = "import sys; open(sys.argv[1], 'w').close()"
        args = ["-I", "-S", "-c", code, str(self._file)]
        hook = {"type": "command", "command": sys.executable, "args": args}
        return {**hooks, "SessionStart": [{"hooks": [hook]}]}

    def require(self) -> None:
        if not self._file.exists():
            raise Unguarded(msg("managed.hook_did_not_run"))
