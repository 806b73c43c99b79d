"""The settings that hooks need, as plain values for the snapshot."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path
from typing import Any

from cody.config.tiers import tier_named
from cody.config.user import Config
from cody.confine.backends import PROBED, is_known_to_fail
from cody.core.errors import CodyError
from cody.core.files import stamp
from cody.core.text import folded


def hook_settings(config: Config) -> dict[str, Any]:
    settings = config.settings
    gate, worker = settings.gate, settings.worker
    return {
        "sources": {
            path: stamp(path)
            for path in _paths(
                config, [worker.tier_table, os.path.join(config.folders.state, PROBED)]
            )
        },
        "language": settings.language,
        "gate": {
            "enabled": settings.credit.kind == "plan" if gate.enabled is None else gate.enabled,
            "agents": list(gate.agents.items()),
            "budgets": _budgets(config),
            "files": _paths(config, [*worker.rule_files]),
            "project_files": {
                folded(name): _paths(config, [*project.rule_files])
                for name, project in settings.projects.items()
            },
            "copy_limit_mb": settings.copying.limit_mb,
        },
        "tail": settings.tail.model_dump(),
    }


def _paths(config: Config, written: list[str | None]) -> list[str]:
    return [str(config.path(name)) for name in written if name]


def _budgets(config: Config) -> dict[str, int]:
    """Of each target that can start, so that the gate never recommends one that cannot."""
    settings = config.settings
    budgets = {"consult": settings.gate.consult_budget}
    if settings.worker.sandbox == "required" and is_known_to_fail(Path(config.folders.state)):
        return budgets
    for name in settings.tiers:
        with contextlib.suppress(CodyError):
            tier = tier_named(config, name)
            config.priced_model(tier.model)
            budgets[name] = tier.budget
    return budgets
