"""The way out of a policy that does not load: an edit of the broken file that mends it."""

from __future__ import annotations

import os
from collections.abc import Callable

from cody.base.config.project import parse_project
from cody.base.config.user import parse_settings
from cody.base.core.errors import CodyError
from cody.base.messages import msg
from cody.guards.calls import Call, text_now
from cody.guards.model import LoadFault, Policy
from cody.guards.places import relative
from cody.guards.rulefile import add_rules, no_rules

LOADERS: dict[str, Callable[[str, str], object]] = {
    "project": parse_project,
    "user": parse_settings,
    "rules": lambda text, name: add_rules(no_rules(), text, name),
}


def mendable(policy: Policy, path: str) -> LoadFault | None:
    """The fault in this file, unless the file is the machine's."""
    path = os.path.realpath(path)
    if any(relative(path, own) is not None for own, binds in policy["own_files"].items() if binds):
        return None
    return next((f for f in policy["faults"] if os.path.realpath(f["file"]) == path), None)


def is_repair(policy: Policy, call: Call) -> bool:
    """Whether the call mends a broken file. Raises CodyError if that would still not load."""
    if len(call.edits) != 1 or (edit := call.edits[0]).path != edit.source:
        return False
    fault = mendable(policy, edit.source)
    if fault is None:
        return False
    text = edit.result(text_now(edit.source) or "")
    if text is None:
        raise CodyError(msg("policy.edit_unclear"))
    LOADERS[fault["kind"]](text, fault["file"])
    return True


def may_be_read(policy: Policy, call: Call) -> bool:
    """Whether the call reads a broken file, as Claude Code must before it edits one."""
    return call.tool == "Read" and any(mendable(policy, path) for path in call.reads[:1])
