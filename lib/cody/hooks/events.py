"""Serves, in one process, all the hooks that Claude Code waits for at an event.

Guards come first, and the first hook that stops something answers alone. So a convenience never
runs while a guard's stop is still to be given, and neither its crash nor its delay can lose one.
"""

from __future__ import annotations

from cody.base.core.errors import CodyError
from cody.hooks.launch import load_hook, log_error
from cody.hooks.payload import reply
from cody.hooks.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.base.core.paths import Folders
    from cody.hooks.payload import Answer, Payload

_AT_EVENT = {
    "UserPromptSubmit": ("gauntlet_stop", "tail"),
    "Stop": ("guard", "gauntlet_stop", "tail"),
}
_BEFORE_TOOL = {
    **dict.fromkeys(("Bash", "PowerShell"), ("guard", "consent")),
    **dict.fromkeys(("Agent", "Task", "Workflow", "SendMessage"), ("guard", "gate")),
}


def main(folders: Folders) -> int:
    try:
        session = Session(folders)
    except CodyError as error:
        return reply(load_hook("guard").after_failure(folders, {}, error))
    answer: Answer = {}
    for name in hooks_for(session.payload):
        try:
            answer = merged(answer, load_hook(name).respond(session))
        except Exception:
            log_error(folders)
        if _stops(answer):
            break
    return reply(answer)


def hooks_for(payload: Payload) -> tuple[str, ...]:
    event, tool = str(payload.get("hook_event_name")), str(payload.get("tool_name"))
    if event == "PreToolUse" and tool in _BEFORE_TOOL:
        return _BEFORE_TOOL[tool]
    return _AT_EVENT.get(event, ("guard",))


def merged(first: Answer, second: Answer) -> Answer:
    """Both answers as one. Their texts are joined, and a decision of the second counts."""
    both = {**first, **second}
    for key in first.keys() & second.keys():
        if key == "hookSpecificOutput":
            both[key] = merged(first[key], second[key])
        elif key in ("systemMessage", "additionalContext"):
            both[key] = f"{first[key]}\n{second[key]}"
    return both


def _stops(answer: Answer) -> bool:
    decision = answer.get("hookSpecificOutput", {}).get("permissionDecision")
    return (decision or answer.get("decision")) in ("deny", "ask", "block")
