"""The settings that hooks need, as plain values for the snapshot."""

from __future__ import annotations

from typing import Any

from cody.config.user import Config


def hook_settings(config: Config) -> dict[str, Any]:
    settings = config.settings
    gate = settings.gate
    budgets = {name: tier.budget for name, tier in settings.tiers.items()}
    return {
        "language": settings.language,
        "gate": {
            "enabled": settings.credit.kind == "plan" if gate.enabled is None else gate.enabled,
            "agents": list(gate.agents.items()),
            "budgets": {**budgets, "consult": gate.consult_budget},
        },
        "tail": settings.tail.model_dump(),
    }
