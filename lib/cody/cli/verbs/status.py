"""`cody status`."""

from __future__ import annotations

import click

from cody.cli.options import json_option
from cody.cli.output import print_json, row, say, style
from cody.core.money import brief_usd, fine_usd, usd
from cody.core.text import one_line
from cody.notify.updates import after_change
from cody.report.status import Overview
from cody.report.times import minute, span
from cody.runs.recovery import open_services

_SHOWN_RUNS = 3
_FLOORS = {"ok": "", "burn": " in the burn window"}
_WHY_CLOSED = {
    "floor": "the floor is reached",
    "off": "cody is switched off",
    "not_set_up": "no credit is set up",
    "no_key": "there is no API key",
    "not_started": "the cycle has not started",
    "expired": "the credit has expired",
    "key_rejected": "blocked, since the API rejected the key",
    "empty": "blocked, since the API says that the balance is empty",
    "host": "plan credit does not cover this host",
}
_RUN_LABELS = {"review_required": "to review"}


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Show the balance, the route, the pace, and the next thing to do."""
    with open_services() as services:
        overview = Overview(services)
        after_change(services)
    if as_json:
        print_json(overview.as_json())
        return
    _credit(overview)
    _time(overview)
    _runs(overview)
    for warning in overview.warnings:
        row("warning", style(warning, fg="yellow"))
    row("next", style(overview.next_step(), bold=True))


def _credit(overview: Overview) -> None:
    route, standing = overview.route, overview.standing
    say(
        style(usd(standing["balance"]), bold=True),
        f" of {brief_usd(standing['grant'])} {standing['kind']} credit",
        style(" (estimated)" if standing["estimated"] else "", dim=True),
    )
    if route.is_open:
        row("route", style("API", fg="green"), f": {usd(route.room)} is free above the floor")
    else:
        row("route", style("subscription", fg="red"), f": {_WHY_CLOSED[route.reason]}")
    emergency = standing["emergency_floor"]
    lower = f"; {brief_usd(emergency)} in an emergency" if emergency < route.floor else ""
    row("floor", brief_usd(route.floor), _FLOORS[route.floor_kind], lower)
    row("held", usd(standing["held"]))


def _time(overview: Overview) -> None:
    route, standing = overview.route, overview.standing
    pace = "" if overview.pace is None else f" against a pace of {usd(overview.pace)}"
    in_emergency = standing["emergency_today"]
    emergency = f"; {fine_usd(in_emergency)} of it in emergencies" if in_emergency else ""
    row("today", fine_usd(standing["spent_today"]), pace, emergency)
    if route.expires_at is None:
        row("expires", "never")
    elif route.expired:
        row("expired", minute(route.expires_at, overview.zone))
    else:
        left = span(overview.time_left)
        row("expires", f"{minute(route.expires_at, overview.zone)}, with {left} left")
    if overview.unused is not None:
        unused = f"{usd(overview.unused)} will expire unused"
        row("outlook", f"at {fine_usd(overview.rate)} a day, {unused}")
    age = overview.anchor_age
    row("anchor", "none in this cycle" if age is None else f"{span(age)} ago")


def _runs(overview: Overview) -> None:
    for status, runs in overview.runs.items():
        label = _RUN_LABELS.get(status, status)
        for run in runs[:_SHOWN_RUNS]:
            facts = f"  {run.tier or run.kind}  {fine_usd(run.cost)}  {one_line(run.title, 40)}"
            row(label, style(run.id, fg="cyan"), facts)
            label = ""
        if len(runs) > _SHOWN_RUNS:
            row("", style(f"and more: `cody runs --status {status}`", dim=True))
