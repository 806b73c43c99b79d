"""The ledger's file when it is damaged, locked, newer, full, or wanted by many at once."""

import contextlib
import shutil
import sqlite3
import sys
from pathlib import Path

import pytest

from cody.base.core.money import USD
from cody.base.store import audit, database
from cody.base.store.database import Database
from cody.base.store.migrations import MIGRATIONS
from cody.base.store.money_types import LedgerUnusable
from tests.money.credit.account import request_for
from tests.support import ROOT

RACE = Path(__file__).with_name("race.py")


def execute(path, script):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


@pytest.fixture
def closed_ledger(account):
    account.open()
    account.spend(1, status="waiting")
    account.services.close()
    return Path(account.services.folders.ledger)


DAMAGE = {
    "text": (lambda path: path.write_text("not a database " * 100), "is damaged"),
    "emptied": (lambda path: path.write_bytes(b""), "is damaged"),
    "cut": (lambda path: path.write_bytes(path.read_bytes()[:10_000]), "is damaged"),
    "a lost table": (lambda path: execute(path, "DROP TABLE runs"), "is damaged"),
    "newer": (lambda path: execute(path, "PRAGMA user_version = 99"), "from a newer cody"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_bad_ledger_gets_one_line_and_is_left_as_it_is(account, closed_ledger, damage):
    harm, message = DAMAGE[damage]
    harm(closed_ledger)
    before = closed_ledger.read_bytes()
    (line,) = account.cody("ledger", "anchor", "5", expect=2).stderr.splitlines()
    assert message in line
    assert str(closed_ledger) in line
    assert closed_ledger.read_bytes() == before


def test_a_locked_ledger_says_so_and_works_afterwards(account, monkeypatch):
    monkeypatch.setattr(database, "LOCK_PATIENCE", 0.05)
    ledger = account.open()
    with contextlib.closing(sqlite3.connect(account.services.folders.ledger)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(LedgerUnusable, match="locked by another program"):
            ledger.hold("run", USD)
    assert ledger.hold("run", USD).amount == USD


def test_a_full_ledger_admits_no_request_and_stays_whole(account):
    ledger = account.open()
    spender = account.spender(5)
    ledger.database.rows("PRAGMA max_page_count = 1")
    with pytest.raises(LedgerUnusable, match="cannot be written"):
        spender.reserve(request_for(USD, model="a name that needs new pages " * 1000))
    assert ledger.rows.open_reservations() == []
    assert audit.inconsistencies(ledger.database) == []


def test_a_migration_is_applied_whole_or_not_at_all(closed_ledger, monkeypatch):
    def open_with(*statements):
        monkeypatch.setattr(database, "MIGRATIONS", [*MIGRATIONS, list(statements)])
        with contextlib.closing(Database(str(closed_ledger))) as opened:
            return opened.number("PRAGMA user_version"), opened.number("SELECT total FROM charges")

    with pytest.raises(LedgerUnusable):
        open_with("CREATE TABLE later (a)", "DROP TABLE missing")
    assert open_with("CREATE TABLE later (a)") == (len(MIGRATIONS) + 1, USD)


@pytest.mark.parametrize(
    ("tampering", "named"),
    [
        ("DROP TRIGGER charges_no_update; UPDATE charges SET total = 5", "running total"),
        ("UPDATE hours SET spent = 0", "by the hour"),
        ("INSERT INTO open_holds VALUES (1, 0)", "open holds"),
        ("INSERT INTO open_reservations VALUES (1)", "open reservations"),
        ("DROP TRIGGER settlements_no_update; UPDATE settlements SET amount = 0", "settlements"),
        ("DROP TRIGGER holds_no_delete; DELETE FROM holds", "missing row of holds"),
    ],
)
def test_each_summary_is_checked_against_its_rows(closed_ledger, tampering, named):
    execute(closed_ledger, tampering)
    with contextlib.closing(Database(str(closed_ledger))) as opened:
        assert named in "\n".join(audit.inconsistencies(opened))


def test_64_processes_racing_for_a_new_ledger_never_pass_the_floor(user):
    user.configure(credit="grant_usd = 123\nfloor_usd = 100")
    outcomes = user.run(sys.executable, RACE, 64).stdout.split()
    assert sorted(outcomes) == ["floor"] * 41 + ["spent"] * 23
    verified = user.json("ledger", "verify")
    assert (verified["balance_usd"], verified["rows"]["charge"]) == (100, 46)


def test_a_ledger_and_a_config_of_format_1_still_open(account):
    kept = ROOT / "tests/credit/fixtures" / "format-1"
    execute(account.user.folders.ledger, (kept / "ledger.sql").read_text("utf-8"))
    shutil.copy(kept / "config.toml", account.user.state)
    account.go_to("2026-10-20 18:00")
    runs = account.json("runs")["runs"]
    assert [(run["status"], run["cost_usd"], run["tests_passed"]) for run in runs] == [
        ("orphan", 0, None),
        ("waiting", 2, None),
        ("orphan", 1.25, None),
        ("applied", 10, True),
    ]
    assert account.json("ledger", "verify")["balance_usd"] == 181.75
    with contextlib.closing(Database(account.user.folders.ledger)) as migrated:
        labels = migrated.rows("SELECT run_id, project, tier, model FROM holds")
    assert {tuple(row) for row in labels} >= {
        (run["run_id"], run["project"], run["tier"] or run["kind"], run["model"])
        for run in runs
        if run["cost_usd"]
    }
