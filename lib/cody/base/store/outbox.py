"""Notices that have not reached every service yet."""

from __future__ import annotations

import json
from typing import NamedTuple

from cody.base.core.clock import DAY, HOUR
from cody.base.store.database import Database

FIRST_RETRY = 120  # longer than a sender lives, so that no two send the same notice
LONGEST_WAIT = HOUR
SHELF_LIFE = 3 * DAY
BATCH = 10


class Notice(NamedTuple):
    id: int
    title: str
    body: str
    reached: list[str]  # a digest of each service that has it


class Outbox:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, now: float, title: str, body: str) -> None:
        self._db.insert("outbox", at=now, due_at=now, title=title, body=body)

    def claim(self, now: float) -> list[int]:
        """Those that are due. Their next try is set now, since the sender may be killed."""
        with self._db.transaction():
            self._db.rows("DELETE FROM outbox WHERE at < ?", now - SHELF_LIFE)
            # Only a clock that jumped back can leave a wait longer than the longest.
            due = self._db.rows(
                "SELECT id, tries FROM outbox WHERE due_at NOT BETWEEN ? AND ? ORDER BY id LIMIT ?",
                now + 0.001,
                now + 2 * LONGEST_WAIT,
                BATCH,
            )
            for number, tries in due:
                due_at = now + min(LONGEST_WAIT, FIRST_RETRY * 2**tries)
                sql = "UPDATE outbox SET tries = tries + 1, due_at = ? WHERE id = ?"
                self._db.rows(sql, due_at, number)
        return [number for number, _ in due]

    def get(self, number: int) -> Notice | None:
        row = self._db.row("SELECT title, body, reached FROM outbox WHERE id = ?", number)
        return Notice(number, row[0], row[1], json.loads(row[2])) if row else None

    def note_reached(self, number: int, service: str) -> None:
        sql = "UPDATE outbox SET reached = json_insert(reached, '$[#]', ?) WHERE id = ?"
        self._db.rows(sql, service, number)

    def note_failure(self, number: int, problem: str) -> None:
        self._db.rows("UPDATE outbox SET problem = ? WHERE id = ?", problem, number)

    def remove(self, number: int) -> None:
        self._db.rows("DELETE FROM outbox WHERE id = ?", number)

    def problems(self) -> list[str]:
        """One for each notice whose last try failed, oldest first."""
        rows = self._db.rows("SELECT problem FROM outbox WHERE problem IS NOT NULL ORDER BY id")
        return [row[0] for row in rows]
