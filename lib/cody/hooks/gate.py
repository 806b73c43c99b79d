"""PreToolUse on agents: while the credit has room, a mapped agent's work goes to `cody`."""

from __future__ import annotations

import json
import os

from cody.core.clock import now
from cody.core.files import PROMPT_LIMIT
from cody.core.money import brief_usd, dollars, usd
from cody.core.roots import has_policy
from cody.core.route import Route, host_entrypoint
from cody.hooks.balance import current_snapshot
from cody.hooks.delegation import delegation_in
from cody.hooks.handover import advice, afterwards, command_line, detached
from cody.hooks.launch import append_to_log, full_python
from cody.hooks.payload import permission, reply
from cody.hooks.project import is_too_big_to_copy, project_facts, session_root
from cody.hooks.session import Session
from cody.hooks.side_effects import side_effect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from cody.core.paths import Folders
    from cody.core.snapshot import Snapshot
    from cody.hooks.delegation import Delegation

LOG = "gate.log"
MARKERS = {"subscription": ("[subscription]", "[구독]"), "small": ("[small]", "[소작업]")}
_CONSULT = "ask --model opus --effort max --with-rules --allow-questions --caller gate"
_WORDS = {
    "intro": (
        "cody pays for this work from API credit ({room} free above the floor; {target}, at most "
        "{budget}). The prompt is saved. Run this with Bash instead:",
        "이 작업은 API 크레딧으로 처리합니다 (하한 위 여유 {room} · {target} · 최대 {budget}). "
        "프롬프트는 저장해 두었으니 대신 Bash로 다음을 실행하세요:",
    ),
    "consult": (
        "It can take many minutes, so set run_in_background. It sees only the saved prompt.",
        "오래 걸릴 수 있으니 run_in_background로 실행하세요. 자문은 저장된 프롬프트만 봅니다.",
    ),
    "consult_unattended": (
        "It can take minutes, so give Bash its longest timeout. It sees only the saved prompt.",
        "오래 걸릴 수 있으니 Bash의 timeout을 최대로 주세요. 자문은 저장된 프롬프트만 봅니다.",
    ),
    "SendMessage": (
        "The worker has not seen that agent's conversation: first add what it needs to the file.",
        "워커는 그 에이전트의 대화를 모릅니다. 필요한 내용을 먼저 파일에 덧붙이세요.",
    ),
    "escape": (
        "To stay on the subscription, repeat the call with [subscription] in the prompt.",
        "구독으로 처리하려면 프롬프트에 [구독]을 넣어 다시 호출하세요.",
    ),
}


def main(folders: Folders) -> int:
    session = Session(folders)
    snapshot = current_snapshot(folders)
    if snapshot is None:
        _log(session, "pass", "no_snapshot")
        return 0
    gate = snapshot["session"]["gate"]
    work = delegation_in(
        session.payload["tool_name"], session.payload["tool_input"], gate["agents"]
    )
    budget = gate["budgets"].get(work.target, 1)
    route = Route(snapshot["standing"], now(), budget=budget, entrypoint=host_entrypoint())
    facts = {"agent": work.agent, "target": work.target}
    if reason := why_pass(work, gate, route) or _obstacle(session, work, gate):
        _log(session, "pass", reason, **facts)
    else:
        reply(permission("deny", _redirection(session, work, snapshot, route)))
        _log(session, "deny", route.reason, **facts, room_usd=dollars(route.room))
    return 0


def why_pass(work: Delegation, gate: dict[str, Any], route: Route) -> str | None:
    if not gate["enabled"]:
        return "gate_off"
    if work.target is None:
        return "not_mapped"
    if not work.task.strip() or len(work.task.encode(errors="replace")) > PROMPT_LIMIT:
        return "prompt_size"
    text = work.task.lower()
    for name, markers in MARKERS.items():
        if any(marker in text for marker in markers):
            return f"marked:{name}"
    if not route.is_open:
        return route.reason
    # Advice about a deployment deploys nothing.
    word = None if work.target == "consult" else side_effect(work.task)
    return word and f"side_effect:{word}"


def _obstacle(session: Session, work: Delegation, gate: dict[str, Any]) -> str | None:
    """What would make `cody` refuse the command, although the credit has room."""
    root = session_root(session)
    files = [*gate["files"], *gate["project_files"].get(os.path.basename(root).lower(), [])]
    if work.target not in gate["budgets"] or not all(map(os.path.isfile, files)):
        return "cannot_start:config"
    if work.target == "consult":
        return None
    if not _policy_loads(session.folders, root):
        return "cannot_start:policy"
    return "cannot_start:size" if is_too_big_to_copy(root, gate["copy_limit_mb"]) else None


def _policy_loads(folders: Folders, root: str) -> bool:
    """`cody.toml` and the rule files of every layer. The guard has usually compiled them."""
    from cody.policy.cache import cached_policy

    project = root if has_policy(root) else None
    policy = cached_policy(folders, project)
    if policy is None:
        full_python()
        from cody.policy.layers import compile_policy

        policy = compile_policy(folders, project)
    return not policy["faults"]


def _redirection(session: Session, work: Delegation, snapshot: Snapshot, route: Route) -> str:
    language = snapshot["session"]["language"]
    words = {key: pair[language == "ko"] for key, pair in _WORDS.items()}
    paths = {"--prompt-file": session.save_text("task", work.task)}
    if work.target == "consult":
        budget = f"{dollars(route.budget):.12g}"
        command = command_line(*_CONSULT.split(), "--budget", budget, paths=paths)
        notes = [words["consult" if session.attended else "consult_unattended"]]
    else:
        tier = str(work.target)
        command = detached(session, "run", "--tier", tier, "--caller", "gate", paths=paths)
        lacks_test = tier in ("L4", "L5") and not project_facts(session)["has_test"]
        notes = [advice("add_test", language)] * lacks_test + [afterwards(session, language)]
    if session.payload["tool_name"] == "SendMessage":
        notes.insert(0, words["SendMessage"])
    figures = {"room": usd(route.room), "budget": brief_usd(route.budget), "target": work.target}
    return "\n".join([words["intro"].format(**figures), command, *notes, words["escape"]])


def _log(session: Session, decision: str, reason: str, **facts: object) -> None:
    """Never the prompt, which may hold secrets."""
    entry = {"at": round(now(), 3), "decision": decision, "reason": reason, **facts}
    entry |= {"tool": str(session.payload.get("tool_name"))[:40], "session": session.id[:80]}
    append_to_log(session.folders, LOG, json.dumps(entry))
