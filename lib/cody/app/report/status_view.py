"""`cody status` as a value, and in words."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from cody.app.report import result
from cody.app.report.patch_costs import PatchCost
from cody.app.report.sharing import SharingView, describe_member, sharing_view
from cody.app.report.status import Overview
from cody.app.report.times import iso, minute, span
from cody.app.report.views import Row, View
from cody.base.core.money import USD, brief_usd, dollars, fine_usd, usd
from cody.base.core.text import one_line
from cody.base.messages import joined, msg
from cody.base.store.records import Run
from cody.runs import state

RUNS_SHOWN = 3
PROJECTS_SHOWN = 8


@dataclass(frozen=True)
class ListedRun(View):
    run_id: str
    title: str
    project: str
    tier: str | None
    cost_usd: float
    can_apply: bool


@dataclass(frozen=True)
class StatusView(View):
    route: str
    reason: str
    balance_usd: float
    reserved_usd: float
    floor_usd: float
    grant_usd: float
    free_usd: float
    today_usd: float
    emergency_today_usd: float
    pace_usd: float | None
    daily_rate_usd: float
    unused_at_expiry_usd: float | None
    expires_at: str | None
    days_left: int | None
    burn_window: bool
    estimated: bool
    anchored_at: str | None
    anchor_age_s: float | None
    running: list[ListedRun]
    waiting: list[ListedRun]
    review_required: list[ListedRun]
    ready: list[ListedRun]
    shared: SharingView | None
    queued: int
    backlog_usd: float  # what the queued tasks are likely to cost
    unused_after_backlog_usd: float | None
    landed: list[PatchCost]  # in the last 30 days, by project and tier
    warnings: list[str]
    next: str
    at: str
    overview: Overview = field(repr=False)

    @property
    def headline(self) -> str:
        standing = self.overview.standing
        kind, estimated = msg(f"status.kind_{standing['kind']}"), msg("status.estimated")
        amounts = {"balance": usd(standing["balance"]), "grant": brief_usd(standing["grant"])}
        form = "headline_above" if standing["balance"] > standing["grant"] else "headline"
        whole = msg(f"status.{form}", kind=kind, **amounts)
        return joined("", [whole, estimated if self.estimated else ""])

    @property
    def rows(self) -> list[Row]:
        overview = self.overview
        warnings = (Row(_label("warning"), text, "attention") for text in self.warnings)
        facts = (
            *_credit(overview),
            *_time(overview),
            *_backlog(overview),
            *_landed(self.landed),
            *_runs(overview),
            *warnings,
        )
        return [*facts, Row(_label("next"), self.next)]


def status_view(overview: Overview) -> StatusView:
    route, standing, zone = overview.route, overview.standing, overview.zone
    amounts = {
        "grant": standing["grant"],
        "free": max(0, route.room),
        "today": standing["spent_today"],
        "emergency_today": standing["emergency_today"],
        "pace": overview.pace,
        "daily_rate": overview.rate,
        "unused_at_expiry": overview.unused,
        "backlog": overview.backlog_cost,
        "unused_after_backlog": overview.unused_after_backlog,
    }
    named: dict[str, Any] = {
        **route.figures(),
        **{f"{name}_usd": None if it is None else dollars(it) for name, it in amounts.items()},
        **{status: [*map(_listed, runs)] for status, runs in overview.runs.items()},
        "at": iso(overview.now, zone),
    }
    return StatusView(
        **named,
        expires_at=iso(route.expires_at, zone),
        days_left=overview.days_left,
        burn_window=route.burning,
        estimated=standing["estimated"],
        anchored_at=iso(overview.anchor.at if overview.anchor else None, zone),
        anchor_age_s=overview.anchor_age,
        shared=sharing_view(route, zone),
        queued=overview.queued,
        landed=overview.landed,
        warnings=overview.warnings,
        next=overview.next_step(),
        overview=overview,
    )


def _listed(run: Run) -> ListedRun:
    cost = dollars(run.cost)
    return ListedRun(
        run.id, run.terms.title, run.terms.project, run.terms.tier, cost, state.can_apply(run)
    )


def _label(name: str) -> str:
    return msg(f"status.label_{name}")


def _credit(overview: Overview) -> Iterator[Row]:
    route, standing = overview.route, overview.standing
    if overview.fits_no_tier:
        least = brief_usd(min(overview.budgets.values()))
        text = msg("status.no_tier", free=usd(route.room), least=least)
        yield Row(_label("route"), text, "attention")
    elif route.is_open:
        bound = "status.open" if route.room == route.above_floor else "shared.open_to_cap"
        yield Row(_label("route"), msg(bound, free=usd(route.room)), "good")
    else:
        yield Row(
            _label("route"), msg("status.closed", why=msg(f"status.why_{route.reason}")), "bad"
        )
    floor: str = brief_usd(route.floor)
    if route.floor_kind == "burn":
        floor = msg("status.burn_floor", floor=floor)
    if standing["emergency_floor"] < route.floor:
        floor = msg(
            "status.emergency_floor", floor=floor, lower=brief_usd(standing["emergency_floor"])
        )
    yield Row(_label("floor"), floor)
    yield Row(_label("held"), usd(standing["held"]))
    if member := standing["shared"]:
        yield Row(msg("shared.label"), describe_member(member))


def _time(overview: Overview) -> Iterator[Row]:
    route, standing = overview.route, overview.standing
    today: str = fine_usd(standing["spent_today"])
    if overview.pace is not None:
        today = msg("status.against_pace", spent=today, pace=usd(overview.pace))
    if standing["emergency_today"]:
        today = msg(
            "status.in_emergencies", spent=today, part=fine_usd(standing["emergency_today"])
        )
    yield Row(_label("today"), today)
    if route.expires_at is None:
        yield Row(_label("expires"), msg("status.never"))
    elif route.expired:
        yield Row(_label("expired"), minute(route.expires_at, overview.zone))
    else:
        yield Row(
            _label("expires"),
            msg(
                "status.expires",
                at=minute(route.expires_at, overview.zone),
                left=span(overview.time_left),
            ),
        )
    if overview.unused is not None:
        outlook = msg("status.outlook", rate=fine_usd(overview.rate), unused=usd(overview.unused))
        rests = msg("status.rests", floor=brief_usd(standing["floor"]))
        yield Row(
            _label("outlook"), joined("; ", [outlook, rests if overview.rests_at_floor else ""])
        )
    age = overview.anchor_age
    yield Row(
        _label("anchor"),
        msg("status.no_anchor") if age is None else msg("status.ago", age=span(age)),
    )


def _backlog(overview: Overview) -> Iterator[Row]:
    left = overview.unused_after_backlog
    size = msg("status.backlog", n=overview.queued, cost=usd(overview.backlog_cost))
    parts = [size if overview.queued else msg("status.no_backlog")]
    if left and left >= USD:
        parts.append(msg("status.backlog_short", left=usd(left)))
    if overview.queued or len(parts) > 1:
        yield Row(_label("backlog"), joined("; ", parts))


def _landed(costs: list[PatchCost]) -> Iterator[Row]:
    if any(it.applied for it in costs):
        busiest = sorted(costs, key=lambda it: -it.tries)[:PROJECTS_SHOWN]
        lines = (
            msg(
                "status.landed",
                name=one_line(it.name, 30),
                n=it.applied,
                of=it.tries,
                each=it.per_patch,
            )
            for it in busiest
        )
        yield Row(_label("landed"), joined("\n", lines))


def _runs(overview: Overview) -> Iterator[Row]:
    for status, runs in overview.runs.items():
        for run in runs[:RUNS_SHOWN]:
            facts = (
                run.id,
                run.terms.tier or run.kind,
                fine_usd(run.cost),
                one_line(run.terms.project, 20),
            )
            text = joined("  ", [*facts, one_line(run.terms.title, 40)])
            yield Row(state.status_word(run), text, result.tone(run))
        if len(runs) > RUNS_SHOWN:
            yield Row("", msg("status.more_runs", status=status))
