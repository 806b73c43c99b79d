"""Writing the static page."""

from __future__ import annotations

import json
import os
from itertools import islice
from pathlib import Path
from typing import Any

from filelock import FileLock

from cody.app.report.board import grouped_runs
from cody.app.report.dashboard.figures import credit_figures
from cody.app.report.dashboard.templating import templates
from cody.app.report.dashboard_place import status_file
from cody.app.report.diffs import FileDiff, file_diffs
from cody.app.report.run_view import view_of
from cody.app.report.status import Overview
from cody.app.report.status_view import status_view
from cody.base.config.tiers import tiers_in_force
from cody.base.config.user import Config
from cody.base.core.errors import CodyError
from cody.base.core.files import write_atomically
from cody.base.core.findings import VERDICTS
from cody.base.core.logs import last_lines
from cody.base.core.paths import Folders
from cody.base.core.secrets import mask
from cody.base.store.records import Run
from cody.guards.verdicts import recent_verdicts
from cody.runs.services import Services

PATIENCE = 30
DIFF_LINES = 800  # for each run
LOG_LINES = 200


def write_dashboard(services: Services, page: Path, language: str | None = None) -> Path:
    """Write the page, and the status as JSON beside it. Returns the path of the latter."""
    status = status_file(page)
    # Writers take turns, so that an older view never replaces a newer one.
    with FileLock(Path(services.folders.state, "dashboard.lock"), timeout=PATIENCE):
        overview = Overview(services)
        values = {**credit_figures(services, overview), **_work(services)}
        environment = templates(language or services.config.settings.language, overview.zone)
        html = environment.get_template("page.html").render(values)
        write_atomically(page, html.encode(errors="replace"))
        write_atomically(
            status, mask(json.dumps(status_view(overview).as_json(), indent=2)).encode()
        )
    return status


def _work(services: Services) -> dict[str, Any]:
    verdicts = recent_verdicts(services.folders, LOG_LINES)
    return {
        **_tiers(services.config),
        "groups": {
            group: [(view_of(run), _diffs(run)) for run in runs]
            for group, runs in grouped_runs(services).items()
            if runs
        },
        "decisions": gate_decisions(services.folders, LOG_LINES),
        "verdicts": [each for each in verdicts if each["verdict"] in VERDICTS],
    }


def _diffs(run: Run) -> list[FileDiff]:
    """A damaged patch is listed by its files, and the rest of the page stands."""
    try:
        return file_diffs(run, DIFF_LINES)
    except (CodyError, OSError):
        return []


def _tiers(config: Config) -> dict[str, Any]:
    """A broken tier table is shown in its place, and the rest of the page stands."""
    try:
        tiers, problem = tiers_in_force(config), None
    except CodyError as error:
        tiers, problem = {}, str(error)
    return {"tiers": tiers, "tier_problem": problem, "worker": config.settings.worker}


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
