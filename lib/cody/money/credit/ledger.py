"""The money ledger: holds, charges, anchors and top-ups. Each change is one transaction.

It knows a run only by its id and its labels. Requests are reserved and charged in `spending`.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Protocol

from cody.base.config.credit import Credit
from cody.base.core import clock
from cody.base.core.errors import CodyError
from cody.base.core.route import Route, RouteClosed, host_entrypoint
from cody.base.messages import msg
from cody.base.store.database import Database
from cody.base.store.history import History
from cody.base.store.ledger_rows import LedgerRows
from cody.base.store.money_types import NO_LABELS, NO_USAGE, Anchor, Cost, Hold, Labels, Usage
from cody.money.credit.balance import balance, standing

if TYPE_CHECKING:
    from cody.base.core.route import Standing


class Terms(Protocol):
    """The grant, floors and cycle that the ledger works under, which may change at any time."""

    @property
    def credit(self) -> Credit: ...

    @property
    def has_key(self) -> bool: ...

    def refresh(self) -> None:
        """Take in any change, or raise CodyError and keep the last terms."""


class Ledger:
    """The ledger of one machine. `rows` and `changing` are for this package alone."""

    def __init__(self, database: Database, terms: Terms, on_change: Callable[[], None]) -> None:
        self.database = database
        self.rows = LedgerRows(database)
        self._terms = terms
        self._on_change = on_change

    @property
    def credit(self) -> Credit:
        return self._terms.credit

    @property
    def skew(self) -> float:
        """How far the ledger's clock is ahead of this machine's."""
        return 0

    def now(self) -> float:
        return clock.now() + self.skew

    @contextlib.contextmanager
    def changing(self, *, publish: bool = True) -> Iterator[None]:
        """Open a transaction on this machine's file, or join the one that is open."""
        with self.database.transaction():
            # Terms that are broken just now must not stop a cost from being recorded.
            with contextlib.suppress(CodyError):
                self.refresh()
            yield
            if publish:
                self._on_change()

    @contextlib.contextmanager
    def deciding(self, *, publish: bool = True) -> Iterator[LedgerRows]:
        """The rows that the balance is made of, which nobody else can change meanwhile."""
        with self.changing(publish=publish):
            yield self.rows

    @contextlib.contextmanager
    def history(self, *, or_local: bool = False) -> Iterator[History]:
        """Everyone's rows at one moment. Enter it outside any transaction.

        With `or_local`, this machine's rows stand in while a shared ledger is away.
        """
        with self.database.transaction(writing=False):
            yield self.rows

    def verify(self) -> tuple[list[str], dict[str, int]]:
        """The sums that disagree with their rows, and how many rows there are of each type."""
        with self.history() as history:
            return history.inconsistencies(), history.counts()

    def refresh(self) -> None:
        """Take in a change of the terms. The caller is inside a transaction."""
        self._terms.refresh()
        self._record_terms(self.rows, self._terms.credit)

    def catch_up(self) -> None:
        """Send a shared ledger what it lacks, if it can be reached."""

    def standing(self) -> Standing:
        """The balance and the floors now. Raises CodyError if the terms do not load."""
        with self.database.transaction():
            self.refresh()
            return self._standing()

    def last_standing(self) -> Standing:
        """The same under the last terms that loaded, and without the network."""
        with self.changing(publish=False):
            return self._standing()

    def route(self, *, budget: int = 1, emergency: bool = False) -> Route:
        return self.route_for(self.standing(), budget, emergency)

    def route_for(self, figures: Standing, budget: int = 1, emergency: bool = False) -> Route:
        host = host_entrypoint()
        return Route(figures, self.now(), budget=budget, emergency=emergency, entrypoint=host)

    def hold(
        self, run_id: str, amount: int, emergency: str | None = None, labels: Labels = NO_LABELS
    ) -> Hold:
        """Set `amount` aside, if the floor allows it with every other open hold counted.

        Asking again for a hold that is open and untouched gives that hold.
        """
        with self.changing():
            if again := self._untouched_hold(run_id, amount, emergency):
                return again
            return self._admit(self.standing(), run_id, amount, emergency, labels)

    def settle(self, run_id: str) -> None:
        """Release the run's holds, if any. A request that never finished costs its reservation."""
        with self.changing():
            now = self.now()
            for hold in self.rows.open_holds():
                if hold.run_id != run_id:
                    continue
                for reserved in self.rows.open_reservations():
                    if reserved.hold_id == hold.id:
                        self.rows.add_charge(now, reserved, "estimate", reserved.amount, NO_USAGE)
                self.rows.add_settlement(now, hold.id)

    def open_holds(self) -> list[Hold]:
        """This machine's."""
        return self.rows.open_holds()

    def costs(self, run_ids: Iterable[str]) -> dict[str, Cost]:
        """What each of these runs of this machine was charged, if anything."""
        return self.rows.costs(run_ids)

    def committed(self, run_ids: Iterable[str]) -> int:
        """The most that these runs can come to: their charges, and the rest of their open holds."""
        return self.rows.committed(run_ids)

    def usage_of(self, run_id: str) -> Usage:
        return self.rows.usage_of(run_id)

    def anchor(
        self,
        amount: int,
        *,
        estimated: bool = False,
        source: str = "manual",
        at: float | None = None,
    ) -> Anchor:
        """Say what the balance is, or was `at` an earlier moment."""
        with self.deciding() as rows:
            current = self._running_cycle(rows, "anchor")
            if at is not None:
                at += self.skew
                given = [anchor.at for anchor in rows.anchors() if anchor.source != "cycle"]
                if at < max([*given[:1], current["starts_at"] or 0]):
                    raise CodyError(msg("ledger.stale_figure"), code="stale_figure")
            self.unblock()
            return self._add_anchor(rows, amount, current["balance"], estimated, source, at)

    def take_over(self, figures: Standing) -> None:
        """Start from the balance of another ledger."""
        with self.changing():
            amount = figures["balance"]
            self._add_anchor(self.rows, amount, amount, figures["estimated"], "shared")

    def topup(self, amount: int) -> None:
        with self.deciding() as rows:
            self._running_cycle(rows, "topup")
            rows.add_topup(self.now(), amount)
            self.unblock()

    def block(self, cause: str | None, until: float | None = None) -> None:
        """Close the route because of the API's answer, until it is unblocked or `until` passes."""
        with self.changing():
            last = self.rows.last_event("blocked")
            if (last.get("cause"), last.get("until")) != (cause, until):
                self.rows.add_event(self.now(), "blocked", cause=cause, until=until)

    def unblock(self) -> None:
        self.block(None)

    def block_number(self) -> int:
        """Tells one block from the next."""
        return self.rows.last_event_id("blocked")

    def note(self, kind: str, **detail: object) -> None:
        """Keep an event for the export. It stays on this machine."""
        self.rows.add_event(self.now(), kind, **detail)

    def tell_once(
        self, news: Mapping[str, object], tell: Callable[[str], None], *, everyone: bool = True
    ) -> None:
        """Call `tell` for each topic whose occurrence is new, and not None.

        Of all processes only the first is told: on every machine, unless `everyone` is false.
        """
        with self.deciding(publish=False) if everyone else self.changing(publish=False) as shared:
            rows = shared or self.rows
            for topic, occurrence in news.items():
                if rows.last_event(f"notice:{topic}").get("about") != occurrence:
                    rows.add_event(self.now(), f"notice:{topic}", about=occurrence)
                    if occurrence is not None:
                        tell(topic)

    def _standing(self) -> Standing:
        return self._on_this_machine(standing(self.rows, self.credit, self.now()))

    def _on_this_machine(self, figures: Standing) -> Standing:
        """Add what each machine has of its own: its key, and the API's answer to that key."""
        figures["has_key"] = self._terms.has_key
        block = self.rows.last_event("blocked")
        if self.now() < (block.get("until") or math.inf):
            figures["blocked"], figures["blocked_until"] = block.get("cause"), block.get("until")
        return figures

    def _untouched_hold(self, run_id: str, amount: int, emergency: str | None) -> Hold | None:
        wanted = (run_id, amount, emergency, 0)
        return next((hold for hold in self.rows.open_holds() if hold[1:] == wanted), None)

    def _admit(
        self, figures: Standing, run_id: str, amount: int, emergency: str | None, labels: Labels
    ) -> Hold:
        route = self.route_for(figures, amount, emergency is not None)
        if not route.is_open:
            raise RouteClosed(route)
        # A folder's name need not be valid text.
        labels = Labels(*(label.encode(errors="replace").decode() for label in labels))
        return self.rows.add_hold(self.now(), run_id, amount, emergency, labels)

    def _running_cycle(self, rows: LedgerRows, action: str) -> Standing:
        """The standing, unless it is outside the cycle, where a row would count for nothing."""
        self._terms.refresh()
        route = self.route_for(standing(rows, self.credit, self.now()))
        if route.expired or self.now() < (route.standing["starts_at"] or 0):
            state = "cycle_expired" if route.expired else "cycle_not_started"
            raise CodyError(msg(f"ledger.{state}", action=msg(f"ledger.to_{action}")), code=state)
        return route.standing

    def _add_anchor(
        self,
        rows: LedgerRows,
        amount: int,
        balance_now: int,
        estimated: bool,
        source: str,
        at: float | None = None,
    ) -> Anchor:
        charge_id, topup_id = rows.last_id("charges", at), rows.last_id("topups", at)
        expected = balance_now
        if at is not None:
            expected += rows.charged_until() - rows.charged_until(charge_id)
            expected -= rows.topped_up(topup_id)
        at = min(at or math.inf, self.now())
        anchor = Anchor(0, at, amount, estimated, source, expected, charge_id, topup_id)
        return rows.add_anchor(anchor)

    def _record_terms(self, rows: LedgerRows, credit: Credit) -> None:
        """Record changed terms. Moving a running cycle must not make spent money reappear."""
        written = credit.as_written()
        last = rows.last_event("config")
        if last.get("credit", {}) == written:
            return
        now, before = self.now(), Credit.model_validate(last.get("credit", {}))
        rows.add_event(now, "config", credit=written)
        starts_at, expiries = before.bounds(now)
        if (starts_at, expiries) == credit.bounds(now) or (expiries and now >= expiries[0]):
            return
        # With nothing recorded there is nothing to keep, and the new grant stands.
        if any(map(rows.last_id, ("charges", "topups", "anchors"))):
            stood = balance(rows, before, starts_at, now)
            self._add_anchor(rows, stood, stood, True, "cycle")
