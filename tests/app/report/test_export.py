import csv
import io
import json
from pathlib import Path

import pytest

from cody.app.report.export import write_csv
from cody.base.core.money import USD
from tests.money.credit.account import MONTHLY
from tests.support import KEY


def test_both_forms_hold_every_row_in_order(account):
    ledger = account.open(MONTHLY)
    account.now += 1
    account.spend(0.000000123, project="가게", title=f'Use "{KEY}",\nthen stop')
    account.now += 1
    ledger.anchor(150 * USD)
    account.now += 1
    ledger.topup(5 * USD)
    for name in ("장부.csv", "장부.JSON"):
        account.cody("ledger", "export", "--out", name)
    data = (account.user.home / "장부.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbftime,")
    table = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
    rows = json.loads((account.user.home / "장부.JSON").read_bytes())
    types = ["event", "hold", "reservation", "charge", "settlement", "anchor", "topup"]
    assert [row["type"] for row in table] == [row["type"] for row in rows] == types
    assert (table[3]["amount_usd"], rows[3]["amount_usd"]) == ("0.000000123", 0.000000123)
    for charge in (table[3], rows[3]):
        assert (charge["project"], charge["task"]) == ("가게", 'Use "[masked]",\nthen stop')
        assert charge["time"] == "2026-10-20T12:00:01+09:00"
    assert [row["amount_usd"] for row in account.json("ledger", "export", "--type", "topup")] == [5]


@pytest.mark.parametrize("text", ["=cmd|' /C calc'!A0", "+1", "-1+2", "@SUM(A1)", "\t=1", "＝1"])
def test_a_formula_stays_text_and_a_refund_stays_a_number(text):
    file = io.StringIO()
    write_csv([{"task": text, "amount_usd": -1.5}], file)
    (row,) = csv.DictReader(io.StringIO(file.getvalue()))
    assert (row["task"], row["amount_usd"]) == ("'" + text, "-1.5")


def test_an_export_never_replaces_the_ledger(account):
    account.open()
    path = account.user.folders.ledger
    assert "cody's own files" in account.cody("ledger", "export", "--out", path, expect=2).stderr
    assert Path(path).read_bytes().startswith(b"SQLite")


def test_verify_fails_on_a_wrong_sum(account):
    ledger = account.open()
    account.spend(1)
    ledger.database.rows("UPDATE hours SET spent = 0")
    assert "spending by the hour" in account.cody("ledger", "verify", expect=1).stdout
