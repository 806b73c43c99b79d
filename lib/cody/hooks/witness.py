"""`/cody-witness` in Claude Code, and the prompt `cody witness` in Codex. No model is asked."""

from __future__ import annotations

import os

from cody.hooks.launch import full_python
from cody.hooks.payload import read_payload, reply, typed_by_human

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.base.core.paths import Folders
    from cody.hooks.payload import Payload

ENDINGS = (["end"], ["off"], ["--end"])


def main(folders: Folders) -> int:
    payload = read_payload()
    if str(payload.get("command_name")).removeprefix("cody:") == "cody-witness":
        ends = str(payload.get("command_args")).lower().split() in ENDINGS
        said = _answer(folders, payload, "/cody-witness", ends, typed_by_human(payload))
        return reply({"continue": False, "stopReason": said})
    words = str(payload.get("prompt"))[:100].lower().replace("cody-", "cody ").split()
    if words[:2] == ["cody", "witness"] and words[2:] in ([], *ENDINGS):
        said = _answer(folders, payload, "cody witness", bool(words[2:]), _typed_in_codex(payload))
        return reply({"decision": "block", "reason": said})
    return 0


def _typed_in_codex(payload: Payload) -> bool:
    """Whether a person typed the prompt. A `codex` that an agent starts inherits its variables."""
    from cody.guards.witnessing import SET_FOR_AN_AGENT
    from cody.hooks.hosts import is_interactive

    by_agent = payload.get("agent_id") or any(name in os.environ for name in SET_FOR_AN_AGENT)
    return not by_agent and is_interactive(str(payload.get("transcript_path")))


def _answer(folders: Folders, payload: Payload, command: str, ends: bool, by_human: bool) -> str:
    full_python()
    from cody.base.messages import localized, msg
    from cody.guards.layers import policy_at
    from cody.guards.witnessing import Witness

    policy = policy_at(folders, payload["cwd"])
    witness = Witness(folders, policy, payload["session_id"])
    if ends:
        witness.end()
        said = msg("witness.ended")
    elif not by_human:
        said = msg("witness.not_typed", command=command)
    elif policy["guarded"] and policy["faults"]:
        said = msg("witness.broken_policy", fault=policy["faults"][0]["message"])
    else:
        witness.begin()
        said = msg("witness.begun", minutes=f"{policy['witness_minutes']:g}", command=command)
    return localized(said, policy["language"])
