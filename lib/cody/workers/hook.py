"""The worker's own hook: `python -I -S hook.py POLICY_FILE`. Exit 2 denies the tool call."""

from __future__ import annotations

import json
import os
import sys

if __name__ == "__main__":  # last, so that nothing beside the package shadows the standard library
    sys.path.append(os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__)))))

from cody.base.core.findings import ADVISED, ASKED, BLOCKED, Finding
from cody.base.core.secrets import mask
from cody.guards import verdicts as history
from cody.guards.calls import read_call
from cody.guards.judge import Judgement
from cody.guards.verdicts import record
from cody.workers.limits import ALLOWLIST, NOTICE, UNLISTED, unlisted_commands, worker_findings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from cody.workers.limits import WorkerPolicy

DENY = 2


def judge(policy_file: str, payload: dict[str, Any]) -> list[Finding]:
    with open(policy_file, "rb") as file:
        frozen: WorkerPolicy = json.load(file)
    policy, history_file = frozen["policy"], policy_file + ".succeeded"
    call = read_call(payload["tool_name"], payload["tool_input"], payload["cwd"])
    call.agent = "worker"
    if payload.get("hook_event_name") == "PostToolUse":
        history.note_success(history_file, call, payload.get("tool_response"))
        return []
    judgement = Judgement(policy, call, history.succeeded(history_file))
    for finding in judgement.findings:
        if finding.verdict == ASKED:
            finding.verdict = BLOCKED
    findings = judgement.findings + worker_findings(frozen, judgement) + _foreign_skill(payload)
    if {finding.rule for finding in findings if finding.blocking} == {ALLOWLIST}:
        _note_unlisted(policy_file, unlisted_commands(frozen, judgement))
    if findings or call.acts:
        subject = call.subject(policy["root"])
        record({**policy, "root": frozen["project"]}, "worker", subject, findings)
    return findings


def _foreign_skill(payload: dict[str, Any]) -> list[Finding]:
    """Claude Code has skills of its own, and cody has vetted only the project's."""
    if payload["tool_name"] != "Skill" or payload["tool_input"]["skill"].startswith("project:"):
        return []
    return [Finding(BLOCKED, "worker-tool", "A worker uses only the skills named project:NAME.")]


def _note_unlisted(policy_file: str, commands: list[list[str]]) -> None:
    with open(policy_file + UNLISTED, "ab") as file:
        file.write("".join(json.dumps(argv) + "\n" for argv in commands).encode())


def take_notice(policy_file: str, payload: dict[str, Any]) -> list[str]:
    """The supervisor's notice, once. The final answer has no result that the model would see."""
    if (
        payload.get("hook_event_name") == "PostToolUse"
        or payload["tool_name"] == "StructuredOutput"
    ):
        return []
    taken = f"{policy_file}{NOTICE}.taken"
    try:
        os.replace(policy_file + NOTICE, taken)  # of parallel calls, one succeeds
        with open(taken, encoding="utf-8") as file:
            return [file.read()]
    except OSError:
        return []


def main() -> int:
    try:
        payload = json.loads(sys.stdin.buffer.read())
        findings = judge(sys.argv[1], payload)
    except Exception as error:
        return _deny(f"cody could not judge this call, so it is denied: {error!r}")
    notice = take_notice(sys.argv[1], payload)
    if blocks := [str(finding) for finding in findings if finding.blocking]:
        return _deny("\n".join(["cody denied this call.", *blocks[:5], *notice]))
    if advice := [str(finding) for finding in findings if finding.verdict == ADVISED] + notice:
        context = {"hookEventName": "PreToolUse", "additionalContext": mask("\n".join(advice))}
        print(json.dumps({"hookSpecificOutput": context}))
    return 0


def _deny(reason: str) -> int:
    sys.stderr.buffer.write(mask(reason).encode(errors="replace") + b"\n")
    return DENY


if __name__ == "__main__":
    sys.exit(main())
