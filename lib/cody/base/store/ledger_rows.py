"""Appending the rows of money, and reading those of single runs."""

from __future__ import annotations

import json
from collections.abc import Iterable

from cody.base.store.history import History
from cody.base.store.money_types import (
    NO_LABELS,
    NO_USAGE,
    Anchor,
    ChargeKind,
    Cost,
    Hold,
    Labels,
    Reservation,
    Usage,
)

_OF_RUNS = "run_id IN (SELECT value FROM json_each(?))"


class LedgerRows(History):
    def add_hold(
        self, at: float, run_id: str, amount: int, emergency: str | None, labels: Labels = NO_LABELS
    ) -> Hold:
        columns = {"run_id": run_id, "amount": amount, "emergency": emergency, **labels._asdict()}
        number = self._db.insert("holds", at=at, member=self.member, **columns)
        return Hold(number, run_id, amount, emergency, 0)

    def last_hold(self, run_id: str) -> tuple[Hold, float] | None:
        """A run's last settled hold, and when it was settled."""
        row = self._db.row(
            """SELECT h.id, run_id, h.amount, emergency, s.amount, s.at
               FROM holds h JOIN settlements s ON s.hold_id = h.id
               WHERE run_id = ? ORDER BY h.id DESC""",
            run_id,
        )
        return (Hold(*row[:5]), row[5]) if row else None

    def add_settlement(self, at: float, hold_id: int) -> None:
        spent = self._db.number("SELECT spent FROM open_holds WHERE hold_id = ?", hold_id)
        self._db.insert("settlements", hold_id=hold_id, at=at, amount=spent)

    def add_reservation(self, at: float, hold_id: int, model: str, amount: int) -> Reservation:
        number = self._db.insert("reservations", at=at, hold_id=hold_id, model=model, amount=amount)
        return Reservation(number, hold_id, model, amount)

    def open_reservations(self) -> list[Reservation]:
        rows = self._db.rows(
            """SELECT id, hold_id, model, amount
               FROM open_reservations CROSS JOIN reservations WHERE id = reservation_id"""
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

    def charged_until(self, charge_id: int = 2**62) -> int:
        sql = "SELECT total FROM charges WHERE id <= ? ORDER BY id DESC LIMIT 1"
        return self._db.number(sql, charge_id)

    def usage_of(self, run_id: str) -> Usage:
        sums = ", ".join(f"coalesce(sum({name}), 0)" for name in Usage._fields)
        sql = f"SELECT {sums} FROM holds h JOIN charges ON hold_id = h.id WHERE run_id = ?"
        return Usage(*self._db.row(sql, run_id))

    def cost_of(self, run_id: str, *kinds: ChargeKind) -> int:
        marks = ", ".join("?" * len(kinds))
        return self._db.number(
            f"""SELECT sum(c.amount) FROM holds h JOIN charges c ON hold_id = h.id
                WHERE run_id = ? AND kind IN ({marks})""",
            run_id,
            *kinds,
        )

    def costs(self, run_ids: Iterable[str]) -> dict[str, Cost]:
        """Of those that were charged. A correction replaces the estimates before it."""
        rows = self._db.rows(
            f"""SELECT run_id, sum(c.amount), sum(CASE WHEN kind = 'estimate' AND NOT EXISTS (
                  SELECT 1 FROM holds fixed JOIN charges fix ON fix.hold_id = fixed.id
                  WHERE fixed.run_id = h.run_id AND fix.kind = 'correction' AND fix.id > c.id
                ) THEN c.amount ELSE 0 END)
                FROM holds h CROSS JOIN charges c WHERE hold_id = h.id AND {_OF_RUNS} GROUP BY 1""",
            json.dumps(list(run_ids)),
        )
        return {run_id: Cost(amount, estimated) for run_id, amount, estimated in rows}

    def committed(self, run_ids: Iterable[str]) -> int:
        """The charges of these runs, plus what is left of their open holds."""
        return self._db.number(
            f"""SELECT sum(coalesce(
                  (SELECT max(spent, h.amount) FROM open_holds WHERE hold_id = h.id),
                  (SELECT sum(amount) FROM charges WHERE hold_id = h.id)
                )) FROM holds h WHERE {_OF_RUNS}""",
            json.dumps(list(run_ids)),
        )

    def add_topup(self, at: float, amount: int) -> None:
        self._db.insert("topups", at=at, amount=amount)

    def topped_up(self, after_id: int) -> int:
        return self._db.number("SELECT sum(amount) FROM topups WHERE id > ?", after_id)

    def last_id(self, table: str, at: float | None = None) -> int:
        """Of all the table's rows, or of those written before any that is dated after `at`."""
        later = f"SELECT min(id) FROM {table} WHERE at > ?"
        first_later = self._db.number(later, at) if at is not None else 0
        return first_later - 1 if first_later else self._db.number(f"SELECT max(id) FROM {table}")

    def add_anchor(self, anchor: Anchor) -> Anchor:
        columns = {**anchor._asdict(), "estimated": int(anchor.estimated)}
        del columns["id"]
        return anchor._replace(id=self._db.insert("anchors", **columns))

    def add_event(self, at: float, kind: str, **detail: object) -> None:
        self._db.insert("events", at=at, kind=kind, detail=json.dumps(detail))

    def last_event_id(self, kind: str) -> int:
        return self._db.number("SELECT max(id) FROM events WHERE kind = ?", kind)
