"""A ledger that several machines share on PostgreSQL.

Only a hold needs the server, which admits one at a time. A run then reserves and charges inside
its hold in this machine's file, at no cost in round trips, and those rows follow. The server
takes each of them once, however often it is sent.

The server's lock is always taken before the file's, so nothing here that uses the network may be
called inside a transaction on the file.
"""

from __future__ import annotations

import contextlib
import copy
import json
import threading
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Protocol

from cody.base.config.credit import Credit
from cody.base.core import clock
from cody.base.core.errors import CodyError
from cody.base.core.faults import fault_point
from cody.base.core.route import RouteClosed, as_of
from cody.base.messages import msg
from cody.base.store.database import Database
from cody.base.store.history import History
from cody.base.store.money_types import NO_LABELS, Hold, Labels, ServerUnusable
from cody.base.store.server_rows import Head, ServerRows
from cody.base.store.sharing import (
    Mark,
    Sharing,
    batches,
    present_mark,
    read_sharing,
    write_sharing,
)
from cody.money.credit.balance import standing
from cody.money.credit.ledger import Ledger, Terms
from cody.money.credit.membership import join, open_server, with_zone

if TYPE_CHECKING:
    from cody.base.core.route import Standing
    from cody.base.store.server import Server

SYNC_INTERVAL = 2.0  # so that `off` and a new floor reach a run elsewhere within five seconds


class Machine(Terms, Protocol):
    """What stays with each machine. Its own `credit` no longer counts."""

    @property
    def ledger_url(self) -> str | None: ...

    @property
    def is_switched_off(self) -> bool:
        """Whether a `cody off` has yet to reach the server."""

    def forget_switch(self) -> None: ...


class SharedLedger(Ledger):
    def __init__(
        self,
        database: Database,
        machine: Machine,
        on_change: Callable[[], None],
        *,
        offline: bool = False,
    ) -> None:
        super().__init__(database, machine, on_change)
        self._machine = machine
        self._offline = offline
        self._server: Server | None = None
        self._turn = threading.RLock()
        self._credit, self._terms_id, self._skew = machine.credit, 0, 0.0
        self._head: Head
        self._held_for: set[str] = set()
        self._syncer: threading.Thread | None = None
        self._closed = threading.Event()
        if sharing := read_sharing(database):
            self._take_terms(sharing.terms_id, sharing.terms)
            self._skew = sharing.skew

    def close(self) -> None:
        self._closed.set()
        with self._turn:
            if self._server:
                self._server.close()

    @property
    def credit(self) -> Credit:
        is_off = self._machine.is_switched_off
        return self._credit.model_copy(update={"enabled": False}) if is_off else self._credit

    @property
    def skew(self) -> float:
        return self._skew

    def refresh(self) -> None:
        if (sharing := read_sharing(self.database)) and sharing.terms_id > self._terms_id:
            self._take_terms(sharing.terms_id, sharing.terms)
        self._machine.refresh()

    def standing(self) -> Standing:
        """While the server is away, the last one that it gave, with the reason."""
        away = None
        try:
            self.sync()
        except ServerUnusable as error:
            away = str(error)
        return _marked(super().standing(), away)

    def hold(
        self, run_id: str, amount: int, emergency: str | None = None, labels: Labels = NO_LABELS
    ) -> Hold:
        self._machine.refresh()
        try:
            with self._visit(lock=True) as visit:
                figures = self._on_this_machine(visit.read_standing(self.credit, self.now()))
                with self.changing():
                    hold = self._untouched_hold(run_id, amount, emergency)
                    hold = hold or self._admit(figures, run_id, amount, emergency, labels)
                fault_point("shared.hold_written")
                visit.send_at_commit()
        except ServerUnusable as error:
            # The commit may have gone through. Then the server learns of this release later.
            super().settle(run_id)
            figures = _marked(self.last_standing(), str(error))
            raise RouteClosed(self.route_for(figures, amount, emergency is not None)) from None
        fault_point("shared.hold_admitted")
        self._keep_in_sync(run_id)
        return hold

    def settle(self, run_id: str) -> None:
        super().settle(run_id)
        self._held_for.discard(run_id)
        fault_point("shared.settled_here")
        self.catch_up()

    def catch_up(self) -> None:
        with contextlib.suppress(CodyError):
            sharing = read_sharing(self.database)
            is_behind = sharing and sharing.sent != present_mark(self.database)
            if is_behind or self._machine.is_switched_off:
                self.sync()

    def sync(self) -> None:
        """Send this machine's new rows, and learn the standing."""
        with self._visit(lock=False) as visit:
            visit.read_standing(self._credit, self.now())

    def change_terms(self, edit: Callable[[Credit], Credit]) -> None:
        with self.deciding() as rows:
            self._record_terms(rows, with_zone(edit(self._credit)))
            self._take_head(rows.receive())

    @contextlib.contextmanager
    def deciding(self, *, publish: bool = True) -> Iterator[ServerRows]:
        with self._visit(lock=True) as visit:
            yield visit.rows
            if publish:
                visit.read_standing(self._credit, self.now())

    @contextlib.contextmanager
    def history(self, *, or_local: bool = False) -> Iterator[History]:
        with contextlib.ExitStack() as opened:
            try:
                history: History = opened.enter_context(self.server_history())
            except ServerUnusable:
                if not or_local:
                    raise
                history = opened.enter_context(super().history())
            yield history

    def verify(self) -> tuple[list[str], dict[str, int]]:
        """Rows from a file that is in doubt are not sent."""
        with super().history() as own:
            if problems := own.inconsistencies():
                return problems, own.counts()
        return super().verify()

    @contextlib.contextmanager
    def server_history(self) -> Iterator[ServerRows]:
        with (
            self._visit(lock=False) as visit,
            visit.rows.server.transaction(writing=False, slow=True),
        ):
            yield visit.rows

    @contextlib.contextmanager
    def _visit(self, *, lock: bool) -> Iterator[_Visit]:
        """Send the unsent rows and take in the terms. Afterwards, keep the standing, if read."""
        with self._turn:
            with contextlib.suppress(CodyError):
                self._machine.refresh()
            is_off = self._machine.is_switched_off
            visit = _Visit(self.database, *self._connection())
            lock = lock or is_off
            with contextlib.ExitStack() as locked:
                self._take_head(visit.send(locked if lock else None))
                fault_point("shared.rows_sent")
                if is_off:
                    self._record_terms(visit.rows, self.credit)
                    self._take_head(visit.rows.receive())
                    visit.read_standing(self._credit, self.now())
                yield visit
            self._keep(visit)
            if is_off:
                self._machine.forget_switch()

    def _connection(self) -> tuple[ServerRows, Sharing]:
        if self._offline:
            raise ServerUnusable(msg("shared.offline"), code="ledger_away")
        if not (url := self._machine.ledger_url):
            raise ServerUnusable(msg("shared.no_url"), code="ledger_url_missing")
        if self._server is None or self._server.url != url:
            self._server = open_server(url)
        server = self._server
        # A CI job has the URL and nothing else.
        sharing = read_sharing(self.database) or join(self.database, server, None).sharing
        return ServerRows(server, sharing.member, sharing.ledger_id), sharing

    def _take_head(self, head: Head) -> None:
        self._head, self._skew = head, head.now - clock.now()
        self._take_terms(head.terms_id, head.terms)

    def _take_terms(self, terms_id: int, terms: str) -> None:
        if terms_id != self._terms_id:
            self._credit = Credit.model_validate(json.loads(terms)["credit"])
            self._terms_id = terms_id

    def _keep(self, visit: _Visit) -> None:
        """Save what the server said, unless another process has meanwhile saved newer news."""
        if visit.standing is None:
            return
        before, head = visit.before, self._head
        heard = Sharing(
            ledger_id=before.ledger_id,
            member=before.member,
            sent=visit.sent,
            standing=visit.standing,
            own_held=visit.own_held,
            terms=head.terms,
            terms_id=head.terms_id,
            credits=head.credits,
            heard_at=head.now,
            skew=self._skew,
        )
        with self.changing():
            kept = read_sharing(self.database)
            if kept == before or (kept and not kept.is_newer_than(heard)):
                write_sharing(self.database, heard)
                if kept and heard.credits > kept.credits:
                    self._lift_block_for_no_credit()

    def _lift_block_for_no_credit(self) -> None:
        if self.rows.last_event("blocked").get("cause") == "empty":
            self.unblock()

    def _standing(self) -> Standing:
        """The server's last word, with what this machine has done since."""
        sharing = read_sharing(self.database)
        figures = self._since(sharing) if sharing else standing(self.rows, self.credit, self.now())
        figures["enabled"] &= not self._machine.is_switched_off
        return self._on_this_machine(figures)

    def _since(self, sharing: Sharing) -> Standing:
        figures = as_of(sharing.standing, self.now())
        unsent = self.rows.charged_until() - self.rows.charged_until(sharing.sent.charges)
        more_held = self.rows.held() - sharing.own_held
        figures["balance"] -= unsent
        figures["spent_today"] += unsent
        figures["held"] = max(0, figures["held"] + more_held)
        figures["estimated"] |= bool(unsent)
        if member := figures["shared"]:
            member["spent"] += unsent
            member["held"] = max(0, member["held"] + more_held)
        return figures

    def _keep_in_sync(self, run_id: str) -> None:
        self._held_for.add(run_id)
        if self._syncer is None:
            self._syncer = threading.Thread(target=self._sync_while_holding, daemon=True)
            self._syncer.start()

    def _sync_while_holding(self) -> None:
        while not self._closed.wait(SYNC_INTERVAL):
            with self._turn, contextlib.suppress(CodyError):
                if self._held_for and not self._closed.is_set():
                    self.sync()


class _Visit:
    """One exchange with the server, and how much of this machine's file it now has."""

    def __init__(self, database: Database, rows: ServerRows, before: Sharing) -> None:
        self._database = database
        self.rows = rows
        self.before = before
        self.sent = before.sent
        self.own_held = 0
        self.standing: Standing | None = None

    def send(self, locked: contextlib.ExitStack | None) -> Head:
        """With `locked`, the last batch opens a transaction that keeps the lock until it closes."""
        with self._database.transaction(writing=False):
            present = present_mark(self._database)
            self.own_held = History(self._database).held()
        last: list[dict[str, object]] = []
        for batch in self._unsent(present):
            if last:
                self.rows.receive(last)
            last = batch
        if locked is not None:
            locked.enter_context(self.rows.server.transaction())
        return self.rows.receive(last, lock=locked is not None)

    def send_at_commit(self) -> None:
        """Send a new hold. The standing that was read has not counted it, so `sent` stays."""
        for batch in batches(self._database, self.sent, present_mark(self._database)):
            self.rows.receive_at_commit(batch)

    def read_standing(self, credit: Credit, now: float) -> Standing:
        self.standing = standing(self.rows, credit, now)
        return copy.deepcopy(self.standing)

    def _unsent(self, present: Mark) -> Iterator[list[dict[str, object]]]:
        sent, self.sent = self.sent, present
        return batches(self._database, sent, present)


def _marked(figures: Standing, away: str | None) -> Standing:
    figures["away"] = away
    return figures
