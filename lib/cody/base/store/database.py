"""One connection to the ledger file, which is migrated when old and never replaced when bad."""

from __future__ import annotations

import contextlib
import math
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from typing import Any

from cody.base.core.faults import fault_point
from cody.base.core.files import replace
from cody.base.core.text import folded
from cody.base.messages import msg
from cody.base.store.migrations import MIGRATIONS
from cody.base.store.money_types import LedgerUnusable, Sql

LOCK_PATIENCE = 30.0


class Database(Sql):
    """A SQLite connection that threads may share."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._at_commit: dict[Callable[[], object], None] = {}
        with self._explained():
            if not os.path.exists(path):
                _create(path)
            self._connection = sqlite3.connect(
                path, timeout=LOCK_PATIENCE, isolation_level=None, check_same_thread=False
            )
        try:
            self._prepare()
        except LedgerUnusable:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def rows(self, sql: str, /, *values: object, **named: object) -> list[Any]:
        with self._lock, self._explained():
            return self._connection.execute(sql, named or values).fetchall()

    def stream(self, sql: str) -> Iterator[sqlite3.Row]:
        with self._lock, self._explained():
            yield from self._connection.execute(sql)

    def insert(self, table: str, /, **columns: object) -> int:
        names, marks = ", ".join(columns), ", ".join("?" * len(columns))
        with self._lock, self._explained():
            sql = f"INSERT INTO {table} ({names}) VALUES ({marks})"
            return self._connection.execute(sql, tuple(columns.values())).lastrowid or 0

    @contextlib.contextmanager
    def transaction(self, *, writing: bool = True) -> Iterator[None]:
        """Writers take turns across processes. A reader sees one moment, and holds nobody up."""
        with self._lock, self._explained():
            if self._connection.in_transaction:
                yield
                return
            self._connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            try:
                with self._connection:
                    yield
                    for action in list(self._at_commit):
                        action()
            finally:
                self._at_commit.clear()

    def before_commit(self, action: Callable[[], object]) -> None:
        """Call `action` once, as the last step of the transaction that is open."""
        self._at_commit[action] = None

    def faults(self) -> list[str]:
        faults = [row[0] for row in self.rows("PRAGMA integrity_check") if row[0] != "ok"]
        return faults + [
            msg("ledger.missing_row", row=str(row[1]), table=row[0], other=row[2])
            for row in self.rows("PRAGMA foreign_key_check")
        ]

    def damaged(self, cause: object) -> LedgerUnusable:
        return self._unusable("damaged", cause=cause)

    def _unusable(self, how: str, **fields: object) -> LedgerUnusable:
        return LedgerUnusable(msg(f"ledger.{how}", path=self.path, **fields), code=f"ledger_{how}")

    def _prepare(self) -> None:
        self._connection.row_factory = sqlite3.Row
        self._connection.create_function("folded", 1, folded, deterministic=True)
        self._connection.create_function("floor", 1, math.floor, deterministic=True)
        self.rows("PRAGMA foreign_keys = ON")
        self.rows("PRAGMA synchronous = FULL")
        version = self.number("PRAGMA user_version")
        if version > len(MIGRATIONS):
            raise self._unusable("newer", format=version)
        if version < 1:
            raise self.damaged(msg("ledger.not_ours"))
        if version < len(MIGRATIONS):
            with self.transaction():
                _migrate(self._connection)
                fault_point("migration.made")

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except sqlite3.DatabaseError as error:
            if "locked" in str(error):
                raise self._unusable("locked") from None
            if any(word in str(error) for word in ("full", "readonly", "I/O", "unable to open")):
                raise self._unusable("unwritable", cause=error) from None
            raise self.damaged(error) from None


def _migrate(connection: sqlite3.Connection) -> None:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    for number, statements in enumerate(MIGRATIONS[version:], version + 1):
        for statement in statements:
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {number}")


def _create(path: str) -> None:
    """Built aside and moved into place, so that an empty file can only mean damage."""
    from filelock import FileLock

    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    with FileLock(path + ".lock"):
        if os.path.exists(path):
            return
        with contextlib.closing(sqlite3.connect(draft, isolation_level=None)) as connection:
            connection.execute("BEGIN")
            with connection:
                _migrate(connection)
            connection.execute("PRAGMA journal_mode = WAL")
        replace(draft, path)
