"""What `status` and the pages say of a shared ledger."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import TYPE_CHECKING

from cody.app.report.times import iso, minute, span
from cody.app.report.views import View
from cody.base.core.money import brief_usd, dollars, fine_usd, usd
from cody.base.core.route import Route
from cody.base.messages import msg
from cody.base.store.money_types import SilentHold
from cody.runs.services import Services

if TYPE_CHECKING:
    from cody.base.core.route import Membership


@dataclass(frozen=True)
class SharingView(View):
    member: str
    spent_usd: float  # by this member, in this cycle
    cap_usd: float | None
    synced_at: str | None
    away: str | None


@dataclass(frozen=True)
class SilentHoldView(View):
    run_id: str
    member: str
    project: str
    held_usd: float
    seen_at: str | None
    warning: str = field(repr=False)


def sharing_view(route: Route, zone: tzinfo | None) -> SharingView | None:
    if not (member := route.standing["shared"]):
        return None
    cap = None if member["cap"] is None else dollars(member["cap"])
    synced_at, away = iso(member["synced_at"], zone), route.standing["away"]
    return SharingView(member["member"], dollars(member["spent"]), cap, synced_at, away)


def silent_hold_view(hold: SilentHold, zone: tzinfo | None) -> SilentHoldView:
    facts = {"run": hold.run_id, "member": hold.member, "held": usd(hold.left)}
    warning = msg("shared.silent_hold", at=minute(hold.seen_at, zone), **facts)
    held, seen_at = dollars(hold.left), iso(hold.seen_at, zone)
    return SilentHoldView(hold.run_id, hold.member, hold.project, held, seen_at, warning)


def describe_member(member: Membership) -> str:
    spent: str = fine_usd(member["spent"])
    if member["cap"] is not None:
        spent = msg("shared.of_cap", spent=spent, cap=brief_usd(member["cap"]))
    return msg("shared.member", member=member["member"], spent=spent)


def sharing_warnings(services: Services, route: Route, silent: list[SilentHold]) -> Iterator[str]:
    standing = route.standing
    if not (member := standing["shared"]):
        return
    if standing["away"]:
        yield msg("shared.old_figures", age=span(route.now - member["synced_at"]))
    if standing["enabled"] and not services.live.credit.enabled:
        yield msg("shared.file_says_off")
    yield from (silent_hold_view(hold, services.ledger.credit.zone).warning for hold in silent)
