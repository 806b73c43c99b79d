"""Reading the rows of money, in SQL that both stores run. No sum for a balance scans the past."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cody.base.core.clock import HOUR
from cody.base.store import audit
from cody.base.store.money_types import Anchor, EmergencyUse, Hold, SilentHold, Spending, Sql, Usage


class Figures(NamedTuple):
    """The sums that a standing is made of. `anchor` is the newest one of the cycle."""

    charged_ever: int
    anchor_amount: int | None
    anchor_is_exact: bool  # it was no estimate, and nothing was charged since
    exact_anchor_at: float | None
    charged_since_anchor: int
    topped_up: int  # since the anchor, or else since the cycle's start
    dated_in_cycle: int
    written_in_cycle: int  # from the cycle's first charge on, whatever the dates say
    spent_today: int
    emergency_today: int
    held: int
    cap: int | None
    member_spent: int
    member_held: int


def charged_since_sql(at: str, hour: str, *, in_emergency: bool = False, where: str = "") -> str:
    """SQL for the charges since `at`. Those from the next whole `hour` on are summed already."""
    summed, only = ("in_emergency", "AND emergency IS NOT NULL") if in_emergency else ("spent", "")
    return f"""(
        (SELECT coalesce(sum({summed}), 0) FROM hours WHERE hour >= {hour} {where}) +
        (SELECT coalesce(sum(c.amount), 0) FROM charges c CROSS JOIN holds h
         WHERE h.id = hold_id AND c.at >= {at} AND c.at < {hour} * 3600.0 {only} {where}))"""


def held_sql(where: str = "") -> str:
    return f"""(
        SELECT coalesce(sum((SELECT amount - spent FROM holds
                             WHERE id = hold_id AND amount > spent {where})), 0) FROM open_holds)"""


def _total(charge_id: str = "") -> str:
    where = charge_id and f"WHERE id <= {charge_id}"
    return f"coalesce((SELECT total FROM charges {where} ORDER BY id DESC LIMIT 1), 0)"


def _backdated(after_id: str, until: str) -> str:
    return f"""(SELECT coalesce(sum(amount), 0) FROM backdated_charges
                WHERE id > {after_id} AND at <= {until})"""


def _newest_anchor(column: str, where: str = "") -> str:
    return f"(SELECT {column} FROM anchors WHERE at >= :start {where} ORDER BY id DESC LIMIT 1)"


_ANCHORED = _newest_anchor("last_charge_id")
# A figure that the user gave already holds the true cost of all that was spent before it.
_GIVEN_AT = "coalesce({}, :start)".format(_newest_anchor("at", "AND source != 'cycle'"))
_FIRST = "(SELECT id FROM charges WHERE at BETWEEN :start AND :now ORDER BY at, id LIMIT 1)"
# One statement, so that a shared ledger needs one round trip and reads one moment.
_FIGURES = f"""SELECT
    {_total()},
    {_newest_anchor("amount")},
    {_newest_anchor("estimated")} = 0 AND {_total(_ANCHORED)} = {_total()},
    {_newest_anchor("at", "AND estimated = 0")},
    {_total()} - {_total(_ANCHORED)} - {_backdated(_ANCHORED, _GIVEN_AT)},
    (SELECT coalesce(sum(amount), 0) FROM topups
     WHERE coalesce(id > {_newest_anchor("last_topup_id")}, at >= :start)),
    CASE WHEN :start > 0 THEN {charged_since_sql(":start", ":start_hour")} ELSE 0 END,
    CASE WHEN {_FIRST} IS NULL THEN 0
         ELSE {_total()} - {_total(f"{_FIRST} - 1")} - {_backdated(_FIRST, ":start")} END,
    {charged_since_sql(":day", ":day_hour")},
    {charged_since_sql(":day", ":day_hour", in_emergency=True)},
    {held_sql()}"""


class History:
    _MEMBER_FIGURES = "NULL, 0, 0"  # only a shared ledger has members
    _SETTLED = "kind != 'correction'"  # which charges a settlement `s` sums

    def __init__(self, database: Sql, member: str = "") -> None:
        self._db = database
        self.member = member

    def figures(self, start: float, day: float, now: float) -> Figures:
        """For the cycle that began at `start`, and the day that began at `day`."""
        hours = {"start_hour": math.ceil(start / HOUR), "day_hour": math.ceil(day / HOUR)}
        sql = f"{_FIGURES}, {self._MEMBER_FIGURES}"
        return Figures(
            *self._db.row(sql, start=start, day=day, now=now, member=self.member, **hours)
        )

    def open_holds(self) -> list[Hold]:
        rows = self._db.rows(
            """SELECT id, run_id, amount, emergency, spent
               FROM open_holds CROSS JOIN holds WHERE id = hold_id"""
        )
        return [Hold(*row) for row in rows]

    def silent_holds(self) -> list[SilentHold]:
        return []  # on one machine, recovery finds a dead supervisor by its lock

    def held(self) -> int:
        return self._db.number(f"SELECT {held_sql()}")

    def last_emergency(self, since: float) -> EmergencyUse | None:
        row = self._db.row(
            """SELECT id, at, run_id, emergency FROM holds
               WHERE emergency IS NOT NULL ORDER BY id DESC LIMIT 1"""
        )
        return EmergencyUse(*row) if row and row["at"] >= since else None

    def first_charge_at(self) -> float:
        return self._db.number("SELECT min(at) FROM charges")

    def charged_since(self, at: float) -> int:
        return self.charged_since_each([at])[0]

    def charged_since_each(self, moments: Sequence[float]) -> list[int]:
        each = ", ".join(["(?, CAST(? AS DOUBLE PRECISION), ?)"] * len(moments))
        sql = f"""WITH moments (place, since, first_hour) AS (VALUES {each})
                  SELECT {charged_since_sql("since", "first_hour")} FROM moments ORDER BY place"""
        values = ((place, at, math.ceil(at / HOUR)) for place, at in enumerate(moments))
        return [row[0] for row in self._db.rows(sql, *(it for row in values for it in row))]

    def spending(self, since: float) -> list[Spending]:
        """One for each member, project, tier and model that occur together."""
        sums = ", ".join(f"sum({name}) AS {name}" for name in ("amount", *Usage._fields))
        rows = self._db.rows(
            f"""SELECT member, project, tier, model, {sums}
                FROM (SELECT hold_id, model, {sums} FROM charges WHERE at >= ? GROUP BY 1, 2) c
                JOIN (SELECT id, member, project, tier FROM holds) h ON h.id = hold_id
                GROUP BY 1, 2, 3, 4""",
            since,
        )
        return [Spending(row[0], row[1], row[2], row[3], row[4], Usage(*row[5:])) for row in rows]

    def topups(self, since: float = 0) -> list[tuple[float, int]]:
        rows = self._db.rows("SELECT at, amount FROM topups WHERE at >= ? ORDER BY id", since)
        return [(at, amount) for at, amount in rows]

    def anchors(self, since: float = 0) -> list[Anchor]:
        """Newest first."""
        rows = self._db.rows("SELECT * FROM anchors WHERE at >= ? ORDER BY id DESC", since)
        return [Anchor(*row) for row in rows]

    def last_event(self, kind: str) -> dict[str, Any]:
        """The detail of the newest event of this kind; empty if there is none."""
        sql = "SELECT detail FROM events WHERE kind = ? ORDER BY id DESC LIMIT 1"
        row = self._db.row(sql, kind)
        return dict(json.loads(row[0])) if row else {}

    def entries(self, entry_type: str) -> Iterator[dict[str, Any]]:
        return audit.entries(self._db, entry_type)

    def counts(self) -> dict[str, int]:
        return audit.counts(self._db)

    def inconsistencies(self) -> list[str]:
        return audit.inconsistencies(self._db, self._SETTLED)
