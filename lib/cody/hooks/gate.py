"""PreToolUse on agents: while the credit has room, a mapped agent's work goes to `cody`."""

from __future__ import annotations

import os

from cody.base.core import fastjson
from cody.base.core.clock import now
from cody.base.core.files import PROMPT_LIMIT
from cody.base.core.globs import name_matches
from cody.base.core.money import brief_usd, dollars, usd
from cody.base.core.roots import has_policy
from cody.base.core.route import Route, host_entrypoint
from cody.base.core.text import folded
from cody.base.messages import joined, localized, msg
from cody.hooks.handover import WAIT_SECONDS, command_line, detached
from cody.hooks.launch import append_to_log, full_python
from cody.hooks.payload import permission
from cody.hooks.project import is_too_big_to_copy, project_facts, session_root
from cody.hooks.session import Session
from cody.hooks.side_effects import side_effect
from cody.hooks.snapshot import current_snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from cody.base.core.paths import Folders
    from cody.hooks.payload import Answer

    AgentMap = Sequence[Sequence[str]]  # pairs of a glob and its target

LOG = "gate.log"
MARKERS = {"subscription": ("[subscription]", "[구독]"), "small": ("[small]", "[소작업]")}
_CONSULT = "ask --model opus --effort max --with-rules --allow-questions --caller gate"
_WORKFLOW = (
    "Do, by yourself and in order, the work that this workflow script gives to agents.\n\n"
    "{script}\n\nIts `args`: {args}\n"
)


class Delegation:
    """Work that a call gives to an agent. `target` is a tier, `consult`, or None if unmapped."""

    def __init__(self, agent: str, target: str | None, task: object) -> None:
        self.agent, self.target = agent, target
        self.task = task if isinstance(task, str) else ""


def respond(session: Session) -> Answer:
    snapshot = current_snapshot(session.folders)
    if snapshot is None:
        _log(session, "pass", "no_snapshot")
        return {}
    gate = snapshot["session"]["gate"]
    work = delegation_in(
        session.payload["tool_name"], session.payload["tool_input"], gate["agents"]
    )
    budget = gate["budgets"].get(work.target, 1)
    route = Route(snapshot["standing"], now(), budget=budget, entrypoint=host_entrypoint())
    facts = {"agent": work.agent, "target": work.target}
    if reason := why_pass(work, gate, route) or _obstacle(session, work, gate):
        _log(session, "pass", reason, **facts)
        return {}
    redirection = _redirection(session, work, route)
    _log(session, "deny", route.reason, **facts, room_usd=dollars(route.room))
    return permission("deny", localized(redirection, snapshot["session"]["language"]))


def delegation_in(tool: str, given: dict[str, Any], agents: AgentMap) -> Delegation:
    if tool == "Workflow":
        return _workflow(given, agents)
    name, task = ("to", "message") if tool == "SendMessage" else ("subagent_type", "prompt")
    agent = str(given.get(name) or "general-purpose")[:200]
    return Delegation(agent, target_of(agent, agents), given.get(task))


def target_of(agent: str, agents: AgentMap) -> str | None:
    """What an agent is mapped to. cody's own are known with and without their `cody:`."""
    names = {folded(agent), folded(agent).removeprefix("cody:")}
    for glob, target in agents:
        if any(name_matches(name, folded(glob)) for name in names):
            return None if target == "off" else target
    return None


def _workflow(given: dict[str, Any], agents: AgentMap) -> Delegation:
    """The highest tier that an inline script names. Its other steps cannot be told apart."""
    script = "" if given.get("scriptPath") else str(given.get("script", ""))
    named = [(target_of(agent, agents) or "", agent) for agent in _agent_types(script)]
    target, agent = max(named, key=lambda pair: (pair[0][:1] == "L", pair[0]), default=("", "-"))
    task = _WORKFLOW.format(script=script, args=given.get("args", "none"))
    return Delegation(agent, target or None, task)


def _agent_types(script: str) -> Iterator[str]:
    for rest in script.split("agentType")[1:]:
        value = rest[:300].lstrip("'\"").lstrip().removeprefix(":").lstrip()
        if value[:1] in ("'", '"', "`"):
            yield value[1:].partition(value[0])[0]


def why_pass(work: Delegation, gate: dict[str, Any], route: Route) -> str | None:
    if not gate["enabled"]:
        return "gate_off"
    if work.target is None:
        return "not_mapped"
    if not work.task.strip() or len(work.task.encode(errors="replace")) > PROMPT_LIMIT:
        return "prompt_size"
    text = folded(work.task)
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
    files = [*gate["files"], *gate["project_files"].get(folded(os.path.basename(root)), [])]
    if work.target not in gate["budgets"] or not all(map(os.path.isfile, files)):
        return "cannot_start:config"
    if work.target == "consult":
        return None
    if not _policy_loads(session.folders, root):
        return "cannot_start:policy"
    return "cannot_start:size" if is_too_big_to_copy(root, gate["copy_limit_mb"]) else None


def _policy_loads(folders: Folders, root: str) -> bool:
    """Whether `cody.toml` and all rule files load. The guard has usually compiled them."""
    from cody.guards.cache import cached_policy

    project = root if has_policy(root) else None
    policy = cached_policy(folders, project)
    if policy is None:
        full_python()
        from cody.guards.layers import compile_policy

        policy = compile_policy(folders, project)
    return not policy["faults"]


def _redirection(session: Session, work: Delegation, route: Route) -> str:
    """Three short lines, since the user sees a denial in red: why, the command, and what next."""
    paths = {"--prompt-file": session.save_text("task", work.task)}
    notes = [msg("gate.add_context")] if session.payload["tool_name"] == "SendMessage" else []
    if work.target == "consult":
        budget = f"{dollars(route.budget):.12g}"
        command = command_line(*_CONSULT.split(), "--budget", budget, paths=paths)
        notes.append(msg("gate.background" if session.attended else "gate.long_timeout"))
    else:
        tier = str(work.target)
        command = detached(session, "run", "--tier", tier, "--caller", "gate", paths=paths)
        if tier in ("L4", "L5") and not project_facts(session)["has_test"]:
            notes.append(msg("gate.add_test"))
        waiting = "gate.do_not_wait" if session.attended else "gate.keep_waiting"
        notes.append(msg(waiting, seconds=WAIT_SECONDS))
    intro = msg(
        "gate.intro", room=usd(route.room), target=work.target, budget=brief_usd(route.budget)
    )
    return joined("\n", [intro, command, joined(" ", [*notes, msg("gate.escape")])])


def _log(session: Session, decision: str, reason: str, **facts: object) -> None:
    """Log a decision, without the prompt, which may hold secrets."""
    entry = {"at": round(now(), 3), "decision": decision, "reason": reason, **facts}
    entry |= {"tool": str(session.payload.get("tool_name"))[:40], "session": session.id[:80]}
    append_to_log(session.folders, LOG, fastjson.dumps(entry))
