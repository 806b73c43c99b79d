"""One connection to the PostgreSQL server of a shared ledger.

It spends few round trips, and waits only so long for each. It keeps no state between
transactions, so that a connection pooler may stand in between.
"""

from __future__ import annotations

import contextlib
import itertools
import os
import re
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from concurrent.futures import TimeoutError as NoReply
from functools import partial
from typing import Any, NamedTuple

import certifi
import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.types.numeric import IntLoader

from cody.base.core.secrets import mask
from cody.base.core.text import one_line
from cody.base.messages import msg
from cody.base.store.money_types import LedgerAway, ServerUnusable, Sql

PATIENCE = 2.5  # for a reply, so that a command can give up within five seconds
LONG_PATIENCE = 600.0  # for a reply that has to read or write every row
LOCK_PATIENCE = 30.0
PAUSE = 5.0  # after a silence, so that one command does not wait for it again and again
_PAGE = 5_000
_SETTINGS = "SET LOCAL search_path = cody; SET LOCAL jit = off"
_READING = f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {_SETTINGS}"
# A wait for the lock ends before PATIENCE does, which tells a busy server from a silent one.
# A machine that vanishes with the lock loses it.
_WRITING = f"""BEGIN ISOLATION LEVEL READ COMMITTED; {_SETTINGS}; SET LOCAL lock_timeout = '1s';
    SET LOCAL idle_in_transaction_session_timeout = '10s'; SET LOCAL synchronous_commit = on"""
_NO_LEDGER = (errors.UndefinedTable, errors.UndefinedFunction, errors.InvalidSchemaName)


_THIS_MACHINE = re.compile(r"|[/@].*|localhost|127(\.\d+){3}|::1", re.IGNORECASE)


class Address(NamedTuple):
    version: int
    encoding: str
    user: str


class Row(tuple[Any, ...]):
    """Read by position or by name, like SQLite's."""

    names: list[str]

    def keys(self) -> list[str]:
        return self.names

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(self.names.index(key) if isinstance(key, str) else key)


class Server(Sql):
    """Threads take turns on it, a transaction at a time."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.lock = threading.RLock()
        self._connection: psycopg.Connection[Any] | None = None
        self._patience = PATIENCE
        self._silent_until = 0.0
        self._waiting: list[tuple[str, Any]] = []  # statements that go with the next round trip
        self._in_transaction = self._has_begun = False
        self._cursors = itertools.count()
        try:
            parts = conninfo_to_dict(url)
        except psycopg.Error:
            raise ServerUnusable(msg("shared.bad_url"), code="bad_url") from None
        port = f":{parts['port']}" if parts.get("port") else ""
        self.name = f"{parts.get('host', 'localhost')}{port}/{parts.get('dbname', '')}"

    def close(self) -> None:
        with self.lock:
            connection, self._connection = self._connection, None
            if connection:
                connection.close()

    def address(self) -> Address:
        with self.lock:
            user, encoding = self.row("SELECT current_user, current_setting('server_encoding')")
            assert self._connection
            info = self._connection.info
            return Address(info.server_version // 10_000, encoding, user)

    def rows(self, sql: str, /, *values: object, **named: object) -> list[Any]:
        with self.lock:
            if self._in_transaction:
                self.later(sql, *values, **named)
                return self._send()
            self._waiting = [(_WRITING, None)]
            self.later(sql, *values, **named)
            self.later("COMMIT")
            return self._send()

    def later(self, sql: str, /, *values: object, **named: object) -> None:
        """Send a statement with the transaction's next query, or with its commit."""
        if values or named:
            sql = sql.replace("%", "%%")
            sql = re.sub(r"(?<!:):(\w+)", r"%(\1)s", sql) if named else sql.replace("?", "%s")
        self._waiting.append((sql, named or values or None))

    def stream(self, sql: str) -> Iterator[Any]:
        cursor = f"page_{next(self._cursors)}"
        self.later(f"DECLARE {cursor} CURSOR FOR {sql}")
        while page := self.rows(f"FETCH {_PAGE} FROM {cursor}"):
            yield from page

    def insert(self, table: str, /, **columns: object) -> int:
        names, marks = ", ".join(columns), ", ".join("?" * len(columns))
        sql = f"INSERT INTO {table} ({names}) VALUES ({marks}) RETURNING *"
        return self.number(sql, *columns.values())

    def faults(self) -> list[str]:
        return []  # its foreign keys are always enforced

    @contextlib.contextmanager
    def transaction(self, *, writing: bool = True, slow: bool = False) -> Iterator[None]:
        """A reader sees one moment, and holds nobody up."""
        with self.lock:
            self._waiting = [(_WRITING if writing else _READING, None)]
            self._in_transaction, self._patience = True, LONG_PATIENCE if slow else PATIENCE
            try:
                yield
                self._commit(writing)
            except BaseException:
                self._roll_back()
                raise
            finally:
                self._in_transaction = self._has_begun = False
                self._patience = PATIENCE

    def _commit(self, writing: bool) -> None:
        try:
            self.rows("COMMIT")
        except LedgerAway:
            if not writing:
                raise
            raise LedgerAway(msg("shared.commit_unknown", server=self.name)) from None

    def _roll_back(self) -> None:
        if self._has_begun and self._connection:
            self._waiting = [("ROLLBACK", None)]
            with contextlib.suppress(ServerUnusable):
                self._send()

    def _send(self) -> list[Any]:
        """One round trip. Returns the rows of the last statement that has any."""
        statements, self._waiting = self._waiting, []
        deadline = time.monotonic() + LOCK_PATIENCE
        undo: list[tuple[str, Any]] = []
        while True:
            was_connected = self._connection is not None
            try:
                rows = self._try([*undo, *statements])
            except psycopg.Error as error:
                undo = [("ROLLBACK", None)]
                will_retry = self._is_worth_retrying(error, was_connected)
                will_retry &= time.monotonic() < deadline
                if not (will_retry and isinstance(error, errors.LockNotAvailable)):
                    self.close()
                if not will_retry:
                    raise self._explained(error) from None
            else:
                self._has_begun = self._in_transaction
                return rows

    def _is_worth_retrying(self, error: psycopg.Error, was_connected: bool) -> bool:
        """First statements can be repeated, if the lock was taken or the connection was stale."""
        was_cut = was_connected and isinstance(error, psycopg.OperationalError)
        return not self._has_begun and (was_cut or isinstance(error, errors.LockNotAvailable))

    def _try(self, statements: list[tuple[str, Any]]) -> list[Any]:
        if self._connection is None:
            if self._has_begun or time.monotonic() < self._silent_until:
                raise self._away(msg("shared.no_reply"))
            self._connection = self._in_time(partial(_connect, self.url), PATIENCE)
        return list(self._in_time(partial(_execute, self._connection, statements), self._patience))

    def _in_time(self, call: Callable[[], Any], seconds: float) -> Any:
        """Call on a thread that can be left behind: neither DNS nor a socket times out soon."""
        outcome: Future[Any] = Future()

        def run() -> None:
            try:
                outcome.set_result(call())
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        try:
            return outcome.result(seconds)
        except NoReply:
            self._silent_until = time.monotonic() + PAUSE
            raise self._away(msg("shared.no_reply")) from None
        finally:
            if not outcome.done() and (abandoned := self._connection):
                self._connection = None
                outcome.add_done_callback(lambda _: abandoned.close())

    def _away(self, cause: str) -> LedgerAway:
        return LedgerAway(msg("shared.away", server=self.name, cause=cause))

    def _explained(self, error: psycopg.Error) -> ServerUnusable:
        cause = mask(str(error)).strip().partition("\n")[0]
        cause = one_line(re.sub(r"^.*failed: (FATAL: +)?", "", cause), 200)
        if isinstance(error, errors.InsufficientPrivilege):
            refusal = msg("shared.no_rights", server=self.name, cause=cause)
            return ServerUnusable(refusal, code="ledger_rights")
        if re.search(r"SSL was required|certificate", str(error)):
            refusal = msg("shared.no_tls", server=self.name, cause=cause)
            return ServerUnusable(refusal, code="ledger_tls")
        if isinstance(error, _NO_LEDGER):
            return ServerUnusable(msg("shared.no_ledger", server=self.name), code="ledger_missing")
        if isinstance(error, psycopg.OperationalError | errors.IdleInTransactionSessionTimeout):
            return self._away(cause)
        refusal = msg("shared.refused", server=self.name, cause=cause)
        return ServerUnusable(refusal, code="ledger_refused")


def _tls_by_default(url: str) -> dict[str, str]:
    """A server on another host must prove its name, unless the URL itself says otherwise."""
    parts = conninfo_to_dict(url)
    places = (parts.get(key) or os.environ.get(f"PG{key.upper()}") for key in ("host", "hostaddr"))
    hosts = [host for place in filter(None, places) for host in str(place).split(",")]
    if "sslmode" in parts or all(map(_THIS_MACHINE.fullmatch, hosts)):
        return {}
    roots = os.environ.get("PGSSLROOTCERT") or os.environ.get("SSL_CERT_FILE") or certifi.where()
    return {"sslmode": "verify-full", "sslrootcert": str(parts.get("sslrootcert") or roots)}


def _connect(url: str) -> psycopg.Connection[Any]:
    connection = psycopg.connect(
        make_conninfo(url, **_tls_by_default(url)),
        autocommit=True,
        cursor_factory=psycopg.ClientCursor,
        prepare_threshold=None,
        client_encoding="UTF8",
        connect_timeout=10,
        keepalives_idle=30,
        fallback_application_name="cody",
    )
    connection.adapters.register_loader("numeric", IntLoader)  # what a sum of integers is
    return connection


def _execute(connection: psycopg.Connection[Any], statements: list[tuple[str, Any]]) -> list[Row]:
    cursor = psycopg.ClientCursor(connection)
    cursor.execute(";\n".join(cursor.mogrify(sql, values) for sql, values in statements))
    rows = []
    while True:
        if cursor.description:
            names = [column.name for column in cursor.description]
            rows = [Row(values) for values in cursor.fetchall()]
            for row in rows:
                row.names = names
        if not cursor.nextset():
            return rows
