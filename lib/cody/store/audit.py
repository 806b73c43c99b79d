"""Reading every row: for the export, and for checking the summaries against their rows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from cody.store.database import Database

_ENTRIES = {
    "hold": "SELECT * FROM holds",
    "reservation": "SELECT r.*, run_id FROM reservations r JOIN holds h ON h.id = hold_id",
    "charge": """SELECT c.*, run_id, emergency, json_extract(record, '$.project') AS project,
                   json_extract(record, '$.caller') AS caller,
                   json_extract(record, '$.tier') AS tier, json_extract(record, '$.title') AS task
                 FROM charges c CROSS JOIN holds h ON h.id = hold_id
                 LEFT JOIN runs ON runs.id = run_id ORDER BY c.id""",
    "settlement": "SELECT s.*, run_id FROM settlements s JOIN holds h ON h.id = hold_id",
    "anchor": "SELECT * FROM anchors",
    "topup": "SELECT * FROM topups",
    "event": "SELECT * FROM events",
}
ENTRY_TYPES = tuple(_ENTRIES)

# Each summary, and the same computed from the rows.
_SUMMARIES = {
    "the running total of charges": (
        "SELECT id, total FROM charges",
        "SELECT id, sum(amount) OVER (ORDER BY id) FROM charges",
    ),
    "spending by the hour": (
        "SELECT * FROM hours",
        """SELECT CAST(c.at / 3600 AS INTEGER), sum(c.amount),
             sum(c.amount * (emergency IS NOT NULL))
           FROM charges c JOIN holds h ON h.id = hold_id GROUP BY 1""",
    ),
    "the open holds": (
        "SELECT * FROM open_holds",
        """SELECT id, (SELECT coalesce(sum(amount), 0) FROM charges WHERE hold_id = holds.id)
           FROM holds WHERE id NOT IN (SELECT hold_id FROM settlements)""",
    ),
    "the open reservations": (
        "SELECT * FROM open_reservations",
        "SELECT id FROM reservations EXCEPT SELECT reservation_id FROM charges",
    ),
    "the settlements": (
        "SELECT hold_id, amount FROM settlements",
        """SELECT hold_id, (SELECT coalesce(sum(amount), 0) FROM charges c
                            WHERE c.hold_id = s.hold_id AND kind != 'correction')
           FROM settlements s""",
    ),
}


def entries(database: Database, entry_type: str) -> Iterator[dict[str, Any]]:
    """The rows of one of `ENTRY_TYPES`, oldest first."""
    return (dict(row, type=entry_type) for row in database.stream(_ENTRIES[entry_type]))


def counts(database: Database) -> dict[str, int]:
    return {name: database.number(f"SELECT count(*) FROM {name}s") for name in ENTRY_TYPES}


def inconsistencies(database: Database) -> list[str]:
    problems = [row[0] for row in database.rows("PRAGMA integrity_check") if row[0] != "ok"]
    problems += [
        f"row {row[1]} of {row[0]} points at a missing row of {row[2]}"
        for row in database.rows("PRAGMA foreign_key_check")
    ]
    for name, (kept, recomputed) in _SUMMARIES.items():
        for one, other in ((kept, recomputed), (recomputed, kept)):
            if database.row(f"SELECT * FROM ({one}) EXCEPT SELECT * FROM ({other}) LIMIT 1"):
                problems.append(f"the rows disagree with {name}")
                break
    return problems
