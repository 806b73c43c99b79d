"""Sums over many rows, for reports. Nothing here is on the path of a request."""

from __future__ import annotations

from typing import NamedTuple

from cody.store.database import Database
from cody.store.ledger_rows import Usage


class Spending(NamedTuple):
    project: str
    tier: str  # or the kind of a run that has none
    model: str
    amount: int
    usage: Usage


def spending(database: Database, since: float) -> list[Spending]:
    """One for each project, tier and model that occur together."""
    sums = ", ".join(f"sum({name}) AS {name}" for name in ("amount", *Usage._fields))
    rows = database.rows(
        f"""SELECT coalesce(json_extract(record, '$.project'), ''),
              coalesce(json_extract(record, '$.tier'), json_extract(record, '$.kind'), ''),
              model, {sums}
            FROM (SELECT hold_id, model, {sums} FROM charges WHERE at >= ? GROUP BY 1, 2)
            JOIN (SELECT id AS hold_id, run_id FROM holds) USING (hold_id)
            LEFT JOIN runs ON runs.id = run_id GROUP BY 1, 2, 3""",
        since,
    )
    return [Spending(row[0], row[1], row[2], row[3], Usage(*row[4:])) for row in rows]


def topups(database: Database, since: float) -> list[tuple[float, int]]:
    rows = database.rows("SELECT at, amount FROM topups WHERE at >= ? ORDER BY id", since)
    return [(at, amount) for at, amount in rows]
