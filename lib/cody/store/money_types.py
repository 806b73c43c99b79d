"""The values that the ledger takes and gives. Amounts are nano-dollars."""

from __future__ import annotations

from typing import Literal, NamedTuple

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
