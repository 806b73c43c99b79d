"""UserPromptExpansion of `/cody-witness`. It is answered here, with no model request."""

from __future__ import annotations

from cody.hooks.launch import full_python
from cody.hooks.payload import read_payload, reply, typed_by_human
from cody.policy.witnessing import Witness

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.core.paths import Folders
    from cody.hooks.payload import Payload


def main(folders: Folders) -> int:
    payload = read_payload()
    if str(payload.get("command_name")).removeprefix("cody:") == "cody-witness":
        reply({"continue": False, "stopReason": _answer(folders, payload)})
    return 0


def _answer(folders: Folders, payload: Payload) -> str:
    full_python()
    from cody.policy.layers import policy_at

    policy = policy_at(folders, payload["cwd"])
    witness = Witness(folders, policy, payload["session_id"])
    if str(payload.get("command_args")).lower().split() in (["end"], ["off"], ["--end"]):
        witness.end()
        return "cody's guards block again."
    if not typed_by_human(payload):
        return "Only a person can be a witness. Type /cody-witness in an interactive session."
    if policy["guarded"] and policy["faults"]:
        return f"No witness lifts a policy that does not load. {policy['faults'][0]['message']}"
    witness.begin()
    return (
        f"You are the witness for {policy['witness_minutes']:g} minutes: what cody would block in "
        "this session is logged and let through, except under managed rules. "
        "`/cody-witness end` ends it."
    )
