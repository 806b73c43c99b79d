"""The one decision between API and subscription, shared by the ledger, the CLI and the hooks."""

from __future__ import annotations

import os
import time

from cody.base.core.errors import CodyError
from cody.base.core.money import CENT, brief_usd, dollars, usd
from cody.base.messages import msg

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class Expiry(TypedDict):
        at: float
        utc_offset: int  # seconds, in the user's zone at that instant

    class Membership(TypedDict):
        """This machine's member of a shared ledger."""

        member: str
        cap: int | None  # for each cycle
        spent: int
        held: int
        synced_at: float  # when the server last gave the figures

    class Standing(TypedDict):
        """All that the decision needs, as plain values that stay true while time passes."""

        enabled: bool
        kind: str
        has_key: bool
        blocked: str | None  # "key_rejected", "empty" or "spend_limit"
        blocked_until: float | None  # when a spend limit lifts by itself
        grant: int
        balance: int
        held: int
        floor: int
        emergency_floor: int
        burn_floor: int
        burn_seconds: float
        starts_at: float | None
        expiries: list[Expiry]  # this cycle's, then those of its renewals
        anchored_at: float | None  # of the cycle's last anchor that was not an estimate
        estimated: bool  # false only while nothing was charged since such an anchor
        day_ends_at: float
        spent_today: int
        emergency_today: int
        shared: Membership | None
        away: str | None  # why a shared ledger's server cannot be used


ENTRYPOINT_VARIABLE = "CLAUDE_CODE_ENTRYPOINT"
_UNCOVERED_HOSTS = ("vscode", "jetbrains", "desktop", "github-action")
HOST_ADVICE = msg("route.host")


def host_entrypoint() -> str:
    return os.environ.get(ENTRYPOINT_VARIABLE, "")


def is_covered(kind: str, entrypoint: str) -> bool:
    return kind != "plan" or not any(host in entrypoint for host in _UNCOVERED_HOSTS)


def as_of(standing: Standing, now: float) -> Standing:
    """The standing once the day and cycle boundaries up to `now` have passed."""
    current = standing.copy()
    member = current.get("shared")
    member = current["shared"] = member.copy() if member else None
    if now >= current["day_ends_at"]:
        current["spent_today"] = current["emergency_today"] = 0
    if now >= (current.get("blocked_until") or float("inf")):
        current["blocked"] = current["blocked_until"] = None
    while current["expiries"] and now >= current["expiries"][0]["at"]:
        ended, *renewals = current["expiries"]
        if not renewals:
            current["balance"] = 0
            break
        current["starts_at"], current["expiries"] = ended["at"], renewals
        current["balance"] = current["grant"]
        current["anchored_at"], current["estimated"] = None, True
        if member:
            member["spent"] = 0
    return current


class Route:
    """Whether the API may be used for `budget` now, and the figures that say why.

    `reason` is `ok`, `burn` or `emergency` on an open route, naming the floor in force.
    On a closed one it is one of those in `_obstacle`, or the cause of a block.
    """

    def __init__(
        self,
        standing: Standing,
        now: float,
        *,
        budget: int = 1,
        emergency: bool = False,
        entrypoint: str = "",
    ) -> None:
        self.standing = standing = as_of(standing, now)
        self.now, self.budget = now, budget
        self.expires_at = standing["expiries"][0]["at"] if standing["expiries"] else None
        left = None if self.expires_at is None else self.expires_at - now
        self.expired = left is not None and left <= 0
        self.burning = left is not None and 0 < left <= standing["burn_seconds"]
        self.floor_kind, self.floor = self._floor_in_force(emergency)
        self.above_floor = self.room = standing["balance"] - standing["held"] - self.floor
        if (member := standing["shared"]) and member["cap"] is not None:
            self.room = min(self.room, member["cap"] - member["spent"] - member["held"])
        obstacle = self._obstacle(now, entrypoint)
        self.is_open = obstacle is None
        self.reason = obstacle or self.floor_kind

    def _floor_in_force(self, emergency: bool) -> tuple[str, int]:
        floors = {"ok": self.standing["floor"]}
        if self.burning:
            floors["burn"] = self.standing["burn_floor"]
        if emergency:
            floors["emergency"] = self.standing["emergency_floor"]
        return min(floors.items(), key=lambda item: item[1])

    def _obstacle(self, now: float, entrypoint: str) -> str | None:
        standing = self.standing
        starts_at = standing["starts_at"]
        obstacles = (
            ("off", not standing["enabled"]),
            ("away", standing.get("away")),
            ("expired", self.expired),
            ("not_set_up", standing["grant"] == 0 and standing["balance"] == 0),
            ("not_started", starts_at is not None and now < starts_at),
            (standing["blocked"], standing["blocked"] is not None),
            ("host", not is_covered(standing["kind"], entrypoint)),
            ("floor", self.above_floor < self.budget),
            ("cap", self.room < self.budget),
            ("no_key", not standing["has_key"]),
        )
        return next((reason for reason, applies in obstacles if applies), None)

    def explain(self) -> str:
        """Why a closed route is closed, and what opens it."""
        if self.reason == "spend_limit":
            until = time.gmtime(self.standing["blocked_until"])
            return msg("route.spend_limit", until=time.strftime("%Y-%m-%d %H:%M UTC", until))
        if self.reason == "away":
            return msg("route.away", problem=self.standing["away"])
        if self.reason == "cap" and (member := self.standing["shared"]):
            return _explain_cap(member)
        if self.reason != "floor":
            return msg(f"route.{self.reason}")
        fix = msg("route.add_credit")
        if self.budget > 1 and self.room >= CENT:
            fix = msg("route.smaller_budget", most=usd(self.room - self.room % CENT))
        return msg(
            "route.floor",
            balance=usd(self.standing["balance"]),
            held=usd(self.standing["held"]),
            budget=msg("route.less_budget", budget=usd(self.budget)) if self.budget > 1 else "",
            floor=brief_usd(self.floor),
            fix=fix,
        )

    def figures(self) -> dict[str, object]:
        return {
            "route": "api" if self.is_open else "subscription",
            "reason": self.reason,
            "balance_usd": dollars(self.standing["balance"]),
            "reserved_usd": dollars(self.standing["held"]),
            "floor_usd": dollars(self.floor),
        }


def _explain_cap(member: Membership) -> str:
    figures = {"cap": brief_usd(member["cap"] or 0), "held": usd(member["held"])}
    return msg("route.cap", member=member["member"], spent=usd(member["spent"]), **figures)


class RouteClosed(CodyError):
    """The API may not be used now, and nothing was spent."""

    code = "route_closed"

    def __init__(self, route: Route) -> None:
        super().__init__(msg("route.closed", why=route.explain()), **route.figures())
        self.route = route
        # A missing key is a fault of the setup, not a state of the credit.
        self.exit_code = 2 if route.reason == "no_key" else 3
