"""Filling the page. Every value is masked, defused and escaped on its way in."""

from __future__ import annotations

import contextlib
import json
from pathlib import Path
from typing import Any

import jinja2
from filelock import FileLock
from markupsafe import Markup

from cody.config.report import PAGE_ENDINGS
from cody.config.tiers import tiers_in_force
from cody.config.user import Config
from cody.core.clock import DAY
from cody.core.cycles import local
from cody.core.errors import CodyError
from cody.core.files import KB, write_atomically
from cody.core.money import brief_usd, fine_usd, usd
from cody.core.secrets import mask
from cody.core.text import one_line, printable
from cody.credit.balance import balance
from cody.credit.outlook import projection
from cody.messages import localized, msg
from cody.policy.findings import VERDICTS
from cody.policy.verdicts import recent_verdicts
from cody.report.dashboard import activity, figures
from cody.report.dashboard.chart import Chart
from cody.report.status import Overview
from cody.report.status_view import status_view
from cody.report.times import minute, span
from cody.runs import state
from cody.services import Services
from cody.store.history import History

PATIENCE = 30
RUNS = 15
LOG_LINES = 200
PERIOD = 30 * DAY  # without a cycle's start
HORIZON = 7 * DAY  # without an expiry


def default_page(config: Config) -> Path:
    kept_current = config.settings.dashboard.path
    return (
        config.path(kept_current) if kept_current else Path(config.folders.state, "dashboard.html")
    )


def write_dashboard(services: Services, page: Path, language: str | None = None) -> Path:
    """Write the page, and the status as JSON beside it. Returns the path of the latter."""
    if page.suffix.lower() not in PAGE_ENDINGS:
        raise CodyError(f"{page} is not the name of a page. End it with .html.")
    status = page.with_suffix(".json")
    _refuse_other_file(status)
    # Writers take turns, so that an older view never replaces a newer one.
    with FileLock(Path(services.folders.state, "dashboard.lock"), timeout=PATIENCE):
        overview = Overview(services)
        with services.ledger.history(or_local=True) as history:
            values = {**_money(services, history, overview), **_work(services)}
        templates = _templates(language or services.config.settings.language, overview)
        html = templates.get_template("page.html").render(values)
        write_atomically(page, html.encode(errors="replace"))
        write_atomically(
            status, mask(json.dumps(status_view(overview).as_json(), indent=2)).encode()
        )
    return status


def _refuse_other_file(status: Path) -> None:
    """The user named only the page, and `package.html` must not cost them `package.json`."""
    with contextlib.suppress(FileNotFoundError), status.open("rb") as file:
        start = file.read(KB)
        if start and b'"reserved_usd"' not in start:
            raise CodyError(f"The status would replace {status}. Give the page another name.")


def _money(services: Services, history: History, overview: Overview) -> dict[str, Any]:
    route, standing, now = overview.route, overview.standing, overview.now
    until = route.expires_at or now + HORIZON
    end = min(now, until)
    start = standing["starts_at"]
    is_whole_cycle = start is not None and start < end
    if start is None or not is_whole_cycle:
        start = end - PERIOD
    # An expired balance counts as 0, but the line should end at what was lost.
    left = balance(history, services.config.settings.credit, standing["starts_at"], now)
    past = figures.balances(history, start, now, left)
    ahead = [] if route.expired else projection(route, overview.rate, now, until)
    return {
        "is_whole_cycle": is_whole_cycle,
        "chart": Chart(start, until, max(standing["floor"], *(amount for _, amount in past))),
        "past": [point for point in past if point[0] <= until],
        "ahead": ahead,
        "anchors": history.anchors(start),
        "days": figures.by_day(history, start, end, overview.zone),
        **_spending(services, history, start),
        "patches": figures.run_yield(services, start),
    }


def _spending(services: Services, history: History, start: float) -> dict[str, Any]:
    spending = history.spending(start)
    labels = ("member", "project", "tier", "model")[not history.member :]
    return {
        "spent": sum(part.amount for part in spending),
        "shares": {name: figures.shares(spending, name) for name in labels},
        "saved": figures.cache_savings(spending, services.config.settings.prices),
        "cached_tokens": sum(part.usage.cache_read_tokens for part in spending),
        "input_tokens": sum(part.usage.context for part in spending),
    }


def _work(services: Services) -> dict[str, Any]:
    verdicts = recent_verdicts(services.folders, LOG_LINES)
    return {
        **_tiers(services.config),
        "runs": [(run, activity.read_diff(run.patch)) for run in services.runs.newest(limit=RUNS)],
        "decisions": activity.gate_decisions(services.folders, LOG_LINES),
        "verdicts": [each for each in verdicts if each["verdict"] in VERDICTS],
    }


def _tiers(config: Config) -> dict[str, Any]:
    """A broken tier table is shown in its place, and the rest of the page stands."""
    try:
        tiers, problem = tiers_in_force(config), None
    except CodyError as error:
        tiers, problem = {}, str(error)
    return {"tiers": tiers, "tier_problem": problem, "worker": config.settings.worker}


def _templates(language: str, overview: Overview) -> jinja2.Environment:
    zone = overview.zone
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        finalize=lambda value: _safe(localized(value, language)),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "language": language,
        "overview": overview,
        "route": overview.route,
        "standing": overview.standing,
        "t": lambda key, **values: msg(f"dashboard.{key}", **values),
        "state": state,
    }
    environment.filters |= {
        "usd": usd,
        "brief": brief_usd,
        "fine": fine_usd,
        "minute": lambda at: minute(at, zone),
        "day": lambda at: local(at, zone).strftime("%m-%d"),
        "span": span,
        "one_line": one_line,
        "diff_lines": lambda text: activity.diff_lines(_safe(text)),
    }
    return environment


def _safe(value: Any) -> Any:
    is_text = isinstance(value, str) and not isinstance(value, Markup)
    return printable(mask(value)) if is_text else value
