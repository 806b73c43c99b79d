"""The values that the ledger takes and gives, in nano-dollars, and what it needs of a database."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from cody.base.core.errors import CodyError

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


class Labels(NamedTuple):
    """All that the ledger knows of what a hold is for."""

    project: str = ""
    tier: str = ""  # or the kind of a run that has none
    model: str = ""


NO_LABELS = Labels()


class Hold(NamedTuple):
    id: int
    run_id: str
    amount: int
    emergency: str | None
    spent: int


class SilentHold(NamedTuple):
    """An open hold in a shared ledger, whose machine has stopped reporting."""

    id: int
    run_id: str
    member: str
    project: str
    model: str
    left: int
    seen_at: float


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
    source: str  # "manual", "text", "browser", "shared", or "cycle" for one that an edit leaves
    expected: int  # what cody took the balance to be
    last_charge_id: int
    last_topup_id: int


class Cost(NamedTuple):
    """What a run was charged, and how much of that is an estimate."""

    amount: int = 0
    estimated: int = 0


class Spending(NamedTuple):
    member: str
    project: str
    tier: str
    model: str
    amount: int
    usage: Usage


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
