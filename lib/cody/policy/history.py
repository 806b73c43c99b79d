"""The commands that have succeeded in a session, for `prerequisite` disciplines."""

from __future__ import annotations

from cody.core import fastjson
from cody.core.logs import append_line, last_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from cody.policy.calls import Call
    from cody.policy.model import Policy


def needs_history(policy: Policy) -> bool:
    entries = (entry for layer in policy["layers"] for entry in layer["disciplines"])
    return any(entry["kind"] == "prerequisite" for entry in entries)


def note_success(file: str, call: Call, response: Any) -> None:
    """Record a line's commands, unless it hides their exit code as `pytest | tail` does."""
    from cody.core.secrets import mask
    from cody.policy.commands import command_texts
    from cody.policy.shell import split_line

    unfinished = isinstance(response, dict) and any(
        response.get(key) for key in ("interrupted", "backgroundTaskId", "returnCodeInterpretation")
    )
    line = split_line(call.command or "", powershell=call.powershell)
    if line.all_must_succeed and not unfinished:
        ran = (command for command in line.commands if command.sure)
        texts = [mask(text[:1000]) for each in ran for text in command_texts(each)]
        append_line(file, fastjson.dumps(texts))


def succeeded(file: str) -> list[str]:
    return [text for texts in last_lines(file) for text in texts]
