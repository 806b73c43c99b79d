"""What a host hands a hook on standard input, and the hook's answer. UTF-8 under any locale."""

from __future__ import annotations

import os
import sys

from cody.base.core import fastjson
from cody.base.core.errors import CodyError
from cody.base.core.files import MB, size_label

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Payload = dict[str, Any]
    Answer = dict[str, Any]  # empty where a hook has nothing to say

PAYLOAD_LIMIT = 32 * MB


def read_payload() -> Payload:
    data = sys.stdin.buffer.read(PAYLOAD_LIMIT + 1)
    try:
        payload = fastjson.loads(data) if len(data) <= PAYLOAD_LIMIT else None
    except ValueError:
        payload = None
    if not isinstance(payload, dict):
        from cody.base.messages import msg

        raise CodyError(msg("policy.bad_input", most=size_label(PAYLOAD_LIMIT)))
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
