"""Freezes, at the start of a run, all that the worker's hook judges by."""

from __future__ import annotations

import contextlib
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cody.base.config.project import Project
from cody.base.config.user import Config
from cody.base.core.files import write_atomically
from cody.base.core.paths import PACKAGE
from cody.base.core.secrets import mask
from cody.guards.enclosing import enclosing_layers
from cody.guards.layers import new_layer, policy_of
from cody.guards.model import Layer, Rule
from cody.guards.places import relative
from cody.guards.rulefile import add_rules, load_rules, read_rule_file
from cody.guards.shell import split_line
from cody.guards.verdicts import default_log, needs_history
from cody.workers.limits import NOTICE, UNLISTED
from cody.workers.protocol import ShellLimits

if TYPE_CHECKING:
    from cody.workers.limits import WorkerPolicy

SHIPPED = Path(PACKAGE, "guards", "shipped")
HOOK_TIMEOUT_S = 30


def shipped_layer(name: str) -> Layer:
    file = SHIPPED / f"worker-{name}.rules"
    layer = new_layer("worker", file)
    add_rules(layer, read_rule_file(file), str(file))
    return layer


def write_policy(
    path: Path,
    config: Config,
    project: Project,
    *,
    copy: Path,
    place: str = "",
    allowlist: bool,
    test_command: str | None,
    allow_rules: Sequence[Rule] = (),
    read_only: bool = False,
) -> None:
    """Write what the hook judges by. A rule file that does not load raises CodyError."""
    policy = policy_of(config, project)
    if relative(policy["log"], os.path.realpath(project.root)) is not None:
        policy["log"] = default_log(config.folders)  # a run writes nothing into the repository
    policy["root"] = os.path.realpath(copy / place)
    policy["layers"].insert(0, shipped_layer("deny"))
    policy["layers"] += enclosing_layers(config, project)
    policy["own_files"][os.path.realpath(path)] = True
    frozen: WorkerPolicy = {
        "role_shell": None,
        "policy": policy,
        "copy": os.path.realpath(copy),
        "project": os.path.realpath(project.root),
        "allowlist": _allowlist(test_command, allow_rules, read_only) if allowlist else None,
        "read_only": read_only,
        "test_command": test_command,
        "secret_files": [
            os.path.realpath(f) for f in (config.key_file, config.folders.config_file)
        ],
    }
    write_atomically(path, json.dumps(frozen).encode())


def limit_shell(path: Path, limits: ShellLimits | None) -> None:
    """Set the limits of the role that is about to work."""
    frozen = json.loads(path.read_bytes())
    if frozen.get("role_shell") != limits:
        write_atomically(path, json.dumps({**frozen, "role_shell": limits}).encode())


def users_allow_rules(config: Config) -> list[Rule]:
    """The rules of the files in `worker.allow_rules`."""
    return load_rules(map(config.path, config.settings.worker.allow_rules))["rules"]


def _allowlist(test_command: str | None, more: Sequence[Rule], read_only: bool) -> Layer:
    if read_only:
        return shipped_layer("read")
    layer = shipped_layer("allow")
    layer["rules"] += more
    commands = split_line(test_command or "").commands
    for command in (each for each in commands if not each.inferred):
        rule: Rule = {
            "pattern": [[word] for word in command.argv],
            "decision": "allow",
            "justification": None,
            "file": "the test command",
            "line": 1,
        }
        layer["rules"].append(rule)
    return layer


def post_notice(policy: Path, text: str) -> None:
    """Have the hook hand `text` to the worker with the result of its next tool call."""
    write_atomically(f"{policy}{NOTICE}", text.encode())


def withdraw_notice(policy: Path) -> bool:
    """Returns whether there was a notice that the hook had not handed over."""
    try:
        os.unlink(f"{policy}{NOTICE}")
    except FileNotFoundError:
        return False
    return True


def take_missing_rules(policy: Path) -> list[str]:
    """A rule for each command that the allowlist has refused since the last call."""
    file = Path(f"{policy}{UNLISTED}")
    rules = []
    with contextlib.suppress(OSError, ValueError):  # the file is missing, or a kill cut a line
        for line in file.read_bytes().splitlines():
            argv = json.loads(line)
            if argv[1:2] in (["-c"], ["-e"]):
                continue  # a rule for inline code would allow anything at all
            prefix = argv[: 3 if argv[1:2] in (["-m"], ["run"]) else 2]
            rules.append(mask(f"prefix_rule({json.dumps(prefix, ensure_ascii=False)})"))
    file.unlink(missing_ok=True)
    return list(dict.fromkeys(rules))


def hook_settings(policy: Path) -> dict[str, Any]:
    """The value of `hooks` in the worker's settings."""
    hook = {
        "type": "command",
        "command": sys.executable,
        # -I keeps the working folder, which the worker writes, out of the import path.
        "args": ["-I", "-S", str(Path(__file__).with_name("hook.py")), str(policy)],
        "timeout": HOOK_TIMEOUT_S,
    }
    settings: dict[str, Any] = {"PreToolUse": [{"hooks": [{**hook, "onFailure": "block"}]}]}
    if needs_history(json.loads(policy.read_bytes())["policy"]):
        settings["PostToolUse"] = [{"matcher": "Bash|PowerShell", "hooks": [hook]}]
    return settings
