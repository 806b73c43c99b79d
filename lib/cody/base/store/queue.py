"""The rows of the queue. A queued task is also a run record, with the same id."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from typing import NamedTuple

from cody.base.store.database import Database

_PAGE = 16
_COLUMNS = "run_id, priority, spare, budget, root, branch, parents, problem"


class Entry(NamedTuple):
    run_id: str
    priority: int
    spare: bool
    budget: int
    root: str
    branch: str | None
    parents: list[str]
    problem: str | None = None  # what kept it from starting at the last try


class Batch(NamedTuple):
    """What a runner started between two moments of having nothing to do."""

    id: int
    session: str
    stopped_because: str | None  # None while it is open


class QueueRows:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, entry: Entry, key: str, task: str) -> None:
        row = entry._asdict() | {"parents": json.dumps(entry.parents), "key": key}
        last = self._db.number("SELECT max(id) FROM queue")
        self._db.insert("queue", place=last + 1, **row)
        self._db.insert("queued_tasks", run_id=entry.run_id, task=task)

    def task(self, run_id: str) -> str | None:
        """None once the run has left the queue."""
        row = self._db.row("SELECT task FROM queued_tasks WHERE run_id = ?", run_id)
        return str(row[0]) if row else None

    def replace_task(self, run_id: str, budget: int, task: str) -> None:
        self._db.rows(
            "UPDATE queue SET budget = ?, problem = NULL WHERE run_id = ?", budget, run_id
        )
        self._db.rows("UPDATE queued_tasks SET task = ? WHERE run_id = ?", task, run_id)

    def has(self, run_id: str) -> bool:
        return bool(self._db.row("SELECT 1 FROM queue WHERE run_id = ?", run_id))

    def added_as(self, key: str) -> str | None:
        """The newest run that was added under this key."""
        row = self._db.row("SELECT run_id FROM queue WHERE key = ? ORDER BY id DESC", key)
        return str(row[0]) if row else None

    def entries(self, *, spare: bool = True, most: float = float("inf")) -> Iterator[Entry]:
        """Those still queued, in the order of starting, with a budget of at most `most`."""
        sql = f"""SELECT {_COLUMNS} FROM queue WHERE is_queued AND spare <= ? AND budget <= ?
                  ORDER BY priority DESC, place LIMIT ? OFFSET ?"""
        read, size = 0, _PAGE
        while rows := self._db.rows(sql, spare, most, size, read):
            for row in rows:
                yield Entry(
                    **{**row, "spare": bool(row["spare"]), "parents": json.loads(row["parents"])}
                )
            read, size = read + size, size * 4

    def is_empty(self) -> bool:
        return not self._db.row("SELECT 1 FROM queue WHERE is_queued LIMIT 1")

    def backlog(self) -> tuple[int, int]:
        """How many tasks are queued, and the sum of their budgets."""
        row = self._db.row("SELECT count(*), coalesce(sum(budget), 0) FROM queue WHERE is_queued")
        return row[0], row[1]

    def unreviewed(self) -> int:
        """How many finished patches, from the queue or not, are still there to be dealt with."""
        sql = """SELECT json_extract(record, '$.patch') FROM runs
                 WHERE status IN ('ready', 'review_required') AND json_valid(record)"""
        return sum(os.path.exists(row[0] or "") for row in self._db.rows(sql))

    def running(self) -> list[str]:
        """The runs at work that came from the queue, whichever runner started them."""
        sql = (
            "SELECT runs.id FROM runs CROSS JOIN queue ON run_id = runs.id WHERE status = 'running'"
        )
        return [row[0] for row in self._db.rows(sql)]

    def reorder(self, order: list[str], moved: str, priority: int) -> None:
        """Give the queued tasks this order, in which one of them has a new priority."""
        self._db.rows("UPDATE queue SET priority = ? WHERE run_id = ?", priority, moved)
        for place, run_id in enumerate(order):
            self._db.rows("UPDATE queue SET place = ? WHERE run_id = ?", place, run_id)

    def set_batch(self, run_id: str, batch: int | None, problem: str | None = None) -> None:
        sql = "UPDATE queue SET batch = ?, problem = ? WHERE run_id = ?"
        self._db.rows(sql, batch, problem, run_id)

    def open_batch(self, session: str) -> int:
        """A new batch, or the one that a killed runner left open."""
        sql = "UPDATE batches SET session = ? WHERE stopped_because IS NULL"
        self._db.rows(sql, session)
        left = self._db.number("SELECT max(id) FROM batches WHERE stopped_because IS NULL")
        return left or self._db.insert("batches", session=session)

    def close_batch(self, batch: int, because: str) -> None:
        self._db.rows("UPDATE batches SET stopped_because = ? WHERE id = ?", because, batch)

    def batch(self, number: int | None = None) -> Batch | None:
        """That batch; by default the newest that has started something, else the newest."""
        row = self._db.row(
            """SELECT * FROM batches WHERE id = coalesce(
                 ?, (SELECT max(batch) FROM queue), (SELECT max(id) FROM batches))""",
            number,
        )
        return Batch(*row) if row else None

    def last_batch_of(self, session: str) -> int:
        return self._db.number("SELECT max(id) FROM batches WHERE session = ?", session)

    def started_in(self, batch: int) -> list[str]:
        sql = "SELECT run_id FROM queue WHERE batch = ? AND NOT is_queued ORDER BY id"
        return [row[0] for row in self._db.rows(sql, batch)]

    def started_since(self, moment: float) -> list[str]:
        """The tasks that a runner has started, and that have been at work since then."""
        sql = """SELECT run_id FROM queue JOIN runs ON runs.id = run_id WHERE batch IS NOT NULL
                 AND NOT is_queued AND coalesce(json_extract(record, '$.ended_at'), ?1) >= ?1"""
        return [row[0] for row in self._db.rows(sql, moment)]
