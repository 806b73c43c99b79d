"""What a host hands a hook on standard input, and the hook's answer. UTF-8 under any locale."""

from __future__ import annotations

import os
import sys

from cody.core import fastjson
from cody.core.errors import CodyError
from cody.core.files import MB, decode_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Payload = dict[str, Any]
    Answer = dict[str, Any]  # empty where a hook has nothing to say

PAYLOAD_LIMIT = 32 * MB


def read_payload() -> Payload:
    text = decode_text(sys.stdin.buffer.read(PAYLOAD_LIMIT + 1), "The hook's input", PAYLOAD_LIMIT)
    try:
        payload = fastjson.loads(text)
    except ValueError:
        payload = None
    if not isinstance(payload, dict):
        raise CodyError("The hook's input is not a JSON object.")
    return payload


def reply(answer: Answer) -> int:
    """Print the answer, and return its exit code. A host ignores all answers if there are two."""
    if answer:
        sys.stdout.buffer.write(fastjson.dumps(answer).encode() + b"\n")
        sys.stdout.buffer.flush()
    return 2 if answer.get("decision") == "deny" else 0  # which only Grok is told


def permission(decision: str, reason: str) -> Answer:
    """The answer to PreToolUse: `allow`, `ask` or `deny`."""
    return {
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": decision,
            "permissionDecisionReason": reason,
        }
    }


def typed_by_human(payload: Payload) -> bool:
    """Whether a person typed this slash command, which must have `disable-model-invocation`.

    Neither the Skill tool nor a scheduled prompt expands such a command, and `claude -p`, which
    a model can start, is never attended. This stops accidents; it is no security boundary.
    """
    return (
        payload.get("hook_event_name") == "UserPromptExpansion"
        and os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "1"
    )
