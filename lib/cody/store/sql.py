"""What the ledger's queries need of a database, be it the SQLite file or a PostgreSQL server."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

from cody.core.errors import CodyError


class LedgerUnusable(CodyError):
    """The ledger is damaged, locked, unwritable, or from a newer cody."""


class ServerUnusable(LedgerUnusable):
    """A shared ledger's server cannot be used."""


class LedgerAway(ServerUnusable):
    """It cannot be reached just now."""

    exit_code = 3
    code = "ledger_away"


class Sql(ABC):
    """Statements take `?` values or `:name` values. A row is read by position or by name."""

    @abstractmethod
    def rows(self, sql: str, /, *values: object, **named: object) -> list[Any]: ...

    @abstractmethod
    def stream(self, sql: str) -> Iterator[Any]:
        """The rows of a query that may be too large to hold at once."""

    @abstractmethod
    def insert(self, table: str, /, **columns: object) -> int:
        """Add a row, and return its id."""

    @abstractmethod
    def faults(self) -> list[str]:
        """What the database itself finds wrong with its storage."""

    def row(self, sql: str, /, *values: object, **named: object) -> Any:
        return next(iter(self.rows(sql, *values, **named)), None)

    def number(self, sql: str, /, *values: object) -> int:
        """The first value of the first row, or 0 where the query finds nothing."""
        row = self.row(sql, *values)
        return (row and row[0]) or 0
