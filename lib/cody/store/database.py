"""One connection to the ledger file, which is migrated when old and never replaced when bad."""

from __future__ import annotations

import contextlib
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from typing import Any

from cody.core.errors import CodyError
from cody.core.files import replace
from cody.core.text import folded
from cody.store.migrations import MIGRATIONS

LOCK_PATIENCE = 30.0


class LedgerUnusable(CodyError):
    """The file is damaged, locked, unwritable, or from a newer cody."""


class Database:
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

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._lock, self._explained():
            return self._connection.execute(sql, values).fetchall()

    def row(self, sql: str, *values: object) -> Any:
        return next(iter(self.rows(sql, *values)), None)

    def number(self, sql: str, *values: object) -> int:
        """0 where the query finds nothing."""
        row = self.row(sql, *values)
        return (row and row[0]) or 0

    def stream(self, sql: str) -> Iterator[sqlite3.Row]:
        with self._lock, self._explained():
            yield from self._connection.execute(sql)

    def insert(self, table: str, **columns: object) -> int:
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

    def damaged(self, cause: object) -> LedgerUnusable:
        return LedgerUnusable(
            f"The ledger {self.path} is damaged ({cause}), and was left as it is. Restore a "
            "backup, or move it away and give the balance with `cody ledger anchor`."
        )

    def _prepare(self) -> None:
        self._connection.row_factory = sqlite3.Row
        self._connection.create_function("folded", 1, folded, deterministic=True)
        self.rows("PRAGMA foreign_keys = ON")
        self.rows("PRAGMA synchronous = FULL")
        version = self.number("PRAGMA user_version")
        if version > len(MIGRATIONS):
            raise LedgerUnusable(
                f"The ledger {self.path} is from a newer cody (format {version}). Upgrade cody."
            )
        if version < 1:
            raise self.damaged("it is empty, or not cody's")
        if version < len(MIGRATIONS):
            with self.transaction():
                _migrate(self._connection)

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except sqlite3.DatabaseError as error:
            if "locked" in str(error):
                problem = "is locked by another program. Close that program and try again"
            elif any(word in str(error) for word in ("full", "readonly", "I/O", "unable to open")):
                problem = f"cannot be written ({error}). Check its rights and the free space"
            else:
                raise self.damaged(error) from None
            raise LedgerUnusable(f"The ledger {self.path} {problem}.") from None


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
