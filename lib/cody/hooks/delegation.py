"""Finding, in a tool call, the work that it gives to an agent of `gate.agents`."""

from __future__ import annotations

from cody.core.text import folded
from cody.policy.globs import name_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    AgentMap = Sequence[Sequence[str]]  # pairs of a glob and its target

_WORKFLOW = (
    "Do, by yourself and in order, the work that this workflow script gives to agents.\n\n"
    "{script}\n\nIts `args`: {args}\n"
)


class Delegation:
    """`target` is a tier, `consult`, or None for an agent that is not mapped."""

    def __init__(self, agent: str, target: str | None, task: object) -> None:
        self.agent, self.target = agent, target
        self.task = task if isinstance(task, str) else ""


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
