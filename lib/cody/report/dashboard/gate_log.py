"""The Agent gate's latest decisions."""

from __future__ import annotations

import os
from itertools import islice
from typing import Any

from cody.core.logs import last_lines
from cody.core.paths import Folders


def gate_decisions(folders: Folders, limit: int) -> list[dict[str, Any]]:
    """Newest first."""
    logs = (os.path.join(folders.state, name) for name in ("gate.log", "gate.log.1"))
    return list(
        islice(filter(_is_decision, (row for log in logs for row in last_lines(log))), limit)
    )


def _is_decision(row: Any) -> bool:
    return (
        isinstance(row, dict)
        and isinstance(row.get("at"), int | float)
        and row.get("decision") in ("deny", "pass")
    )
