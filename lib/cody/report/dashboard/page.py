"""Writing the static page."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from filelock import FileLock

from cody.config.tiers import tiers_in_force
from cody.config.user import Config
from cody.core.errors import CodyError
from cody.core.files import write_atomically
from cody.core.secrets import mask
from cody.policy.findings import VERDICTS
from cody.policy.verdicts import recent_verdicts
from cody.report.board import grouped_runs
from cody.report.dashboard.figures import credit_figures
from cody.report.dashboard.gate_log import gate_decisions
from cody.report.dashboard.place import status_file
from cody.report.dashboard.templating import templates
from cody.report.diffs import file_diffs
from cody.report.run_view import view_of
from cody.report.status import Overview
from cody.report.status_view import status_view
from cody.services import Services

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
            group: [(view_of(run), file_diffs(run, DIFF_LINES)) for run in runs]
            for group, runs in grouped_runs(services).items()
            if runs
        },
        "decisions": gate_decisions(services.folders, LOG_LINES),
        "verdicts": [each for each in verdicts if each["verdict"] in VERDICTS],
    }


def _tiers(config: Config) -> dict[str, Any]:
    """A broken tier table is shown in its place, and the rest of the page stands."""
    try:
        tiers, problem = tiers_in_force(config), None
    except CodyError as error:
        tiers, problem = {}, str(error)
    return {"tiers": tiers, "tier_problem": problem, "worker": config.settings.worker}
