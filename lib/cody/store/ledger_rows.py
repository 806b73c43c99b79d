"""The rows of money: appending them, and the sums that a balance needs. No sum scans the past."""

from __future__ import annotations

import json
import math
from typing import Any, Literal, NamedTuple

from cody.core.clock import HOUR
from cody.store.database import Database

ChargeKind = Literal["usage", "estimate", "free", "correction"]


class Usage(NamedTuple):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_write_5m_tokens: int = 0
    cache_write_1h_tokens: int = 0
    cache_read_tokens: int = 0

    @property
    def context(self) -> int:
        return sum(self) - self.output_tokens


NO_USAGE = Usage()


class Hold(NamedTuple):
    id: int
    run_id: str
    amount: int
    emergency: str | None
    spent: int


class EmergencyUse(NamedTuple):
    hold_id: int
    at: float
    run_id: str
    cause: str


class Reservation(NamedTuple):
    id: int
    hold_id: int
    model: str
    amount: int


class Anchor(NamedTuple):
    id: int
    at: float
    amount: int
    estimated: bool
    source: str  # "manual", "text", "browser", or "cycle" for the one that an edit leaves
    expected: int  # what cody took the balance to be
    last_charge_id: int
    last_topup_id: int


class LedgerRows:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add_hold(self, at: float, run_id: str, amount: int, emergency: str | None) -> Hold:
        number = self._db.insert("holds", at=at, run_id=run_id, amount=amount, emergency=emergency)
        return Hold(number, run_id, amount, emergency, 0)

    def open_holds(self) -> list[Hold]:
        rows = self._db.rows(
            """SELECT id, run_id, amount, emergency, spent
               FROM open_holds CROSS JOIN holds ON id = hold_id"""
        )
        return [Hold(*row) for row in rows]

    def last_hold(self, run_id: str) -> tuple[Hold, float] | None:
        """A run's last settled hold, and when it was settled."""
        row = self._db.row(
            """SELECT h.id, run_id, h.amount, emergency, s.amount, s.at
               FROM holds h JOIN settlements s ON s.hold_id = h.id
               WHERE run_id = ? ORDER BY h.id DESC""",
            run_id,
        )
        return (Hold(*row[:5]), row[5]) if row else None

    def last_emergency(self, since: float) -> EmergencyUse | None:
        row = self._db.row(
            """SELECT id, at, run_id, emergency FROM holds
               WHERE emergency IS NOT NULL ORDER BY id DESC LIMIT 1"""
        )
        return EmergencyUse(*row) if row and row["at"] >= since else None

    def add_settlement(self, at: float, hold_id: int) -> None:
        spent = self._db.number("SELECT spent FROM open_holds WHERE hold_id = ?", hold_id)
        self._db.insert("settlements", hold_id=hold_id, at=at, amount=spent)

    def add_reservation(self, at: float, hold_id: int, model: str, amount: int) -> Reservation:
        number = self._db.insert("reservations", at=at, hold_id=hold_id, model=model, amount=amount)
        return Reservation(number, hold_id, model, amount)

    def open_reservations(self) -> list[Reservation]:
        rows = self._db.rows(
            """SELECT id, hold_id, model, amount
               FROM open_reservations CROSS JOIN reservations ON id = reservation_id"""
        )
        return [Reservation(*row) for row in rows]

    def add_charge(
        self, at: float, reserved: Reservation, kind: ChargeKind, amount: int, usage: Usage
    ) -> None:
        self._db.insert(
            "charges",
            at=at,
            hold_id=reserved.hold_id,
            reservation_id=None if kind == "correction" else reserved.id,
            kind=kind,
            model=reserved.model,
            amount=amount,
            overshoot=max(0, amount - reserved.amount) if kind == "usage" else 0,
            total=self.charged_until() + amount,
            **usage._asdict(),
        )

    def add_correction(self, at: float, hold_id: int, model: str, amount: int) -> None:
        self.add_charge(at, Reservation(0, hold_id, model, 0), "correction", amount, NO_USAGE)

    def charged_until(self, charge_id: float = math.inf) -> int:
        sql = "SELECT total FROM charges WHERE id <= ? ORDER BY id DESC LIMIT 1"
        return self._db.number(sql, charge_id)

    def first_charge_at(self) -> float:
        return self._db.number("SELECT min(at) FROM charges")

    def earliest_charge(self, since: float, until: float) -> int:
        """Its id, or 0."""
        sql = "SELECT id FROM charges WHERE at BETWEEN ? AND ? ORDER BY at LIMIT 1"
        return self._db.number(sql, since, until)

    def charged_since(self, at: float) -> tuple[int, int]:
        """In all, and in emergencies. Whole hours come from their summary."""
        hour = math.ceil(at / HOUR)
        row = self._db.row(
            """SELECT coalesce(sum(spent), 0), coalesce(sum(in_emergency), 0) FROM (
                 SELECT spent, in_emergency FROM hours WHERE hour >= ?
                 UNION ALL
                 SELECT c.amount, c.amount * (emergency IS NOT NULL)
                 FROM charges c CROSS JOIN holds h ON h.id = hold_id WHERE c.at >= ? AND c.at < ?)
            """,
            *(hour, at, hour * HOUR),
        )
        return row[0], row[1]

    def late_corrections(self, after_charge_id: int, before: float) -> int:
        """Corrections that were written after that charge, of runs that ended before that time."""
        return self._db.number(
            """SELECT sum(amount) FROM charges INDEXED BY corrections
               WHERE kind = 'correction' AND id > ? AND at <= ?""",
            *(after_charge_id, before),
        )

    def usage_of(self, run_id: str) -> Usage:
        sums = ", ".join(f"coalesce(sum({name}), 0)" for name in Usage._fields)
        sql = f"SELECT {sums} FROM holds h JOIN charges ON hold_id = h.id WHERE run_id = ?"
        return Usage(*self._db.row(sql, run_id))

    def cost_of(self, run_id: str, *kinds: ChargeKind) -> int:
        marks = ", ".join("?" * len(kinds))
        return self._db.number(
            f"""SELECT sum(c.amount) FROM holds h JOIN charges c ON hold_id = h.id
                WHERE run_id = ? AND kind IN ({marks})""",
            *(run_id, *kinds),
        )

    def add_topup(self, at: float, amount: int) -> None:
        self._db.insert("topups", at=at, amount=amount)

    def topped_up(self, *, since: float = 0, after_id: int = 0) -> int:
        sql = "SELECT sum(amount) FROM topups WHERE at >= ? AND id > ?"
        return self._db.number(sql, since, after_id)

    def last_ids(self, at: float | None) -> tuple[int, int]:
        """The last charge and the last top-up: of all, or of those before anything after `at`."""

        def last(table: str) -> int:
            later = f"SELECT min(id) FROM {table} WHERE at > ?"
            first_later = self._db.number(later, at) if at is not None else 0
            return (first_later or self._db.number(f"SELECT max(id) + 1 FROM {table}") or 1) - 1

        return last("charges"), last("topups")

    def add_anchor(self, anchor: Anchor) -> Anchor:
        return anchor._replace(id=self._db.insert("anchors", **{**anchor._asdict(), "id": None}))

    def anchors(self, since: float = 0) -> list[Anchor]:
        """Newest first."""
        rows = self._db.rows("SELECT * FROM anchors WHERE at >= ? ORDER BY id DESC", since)
        return [Anchor(*row) for row in rows]

    def add_event(self, at: float, kind: str, **detail: object) -> None:
        self._db.insert("events", at=at, kind=kind, detail=json.dumps(detail))

    def last_event(self, kind: str) -> dict[str, Any]:
        """The detail of the newest event of this kind; empty if there is none."""
        sql = "SELECT detail FROM events WHERE kind = ? ORDER BY id DESC LIMIT 1"
        row = self._db.row(sql, kind)
        return dict(json.loads(row[0])) if row else {}

    def last_event_id(self, kind: str) -> int:
        return self._db.number("SELECT max(id) FROM events WHERE kind = ?", kind)
