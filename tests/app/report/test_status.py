import contextlib
import os
import subprocess
import sys

import pytest

from cody.app.report import status as disk
from cody.app.report.status import Overview
from cody.base.core.clock import DAY, HOUR
from cody.base.core.money import USD
from cody.runs.folder import RunFolder
from tests.money.credit.account import FIXED
from tests.support import KEY, require, write_files


def test_one_screen_has_every_figure(account):
    ledger = account.open(FIXED)
    account.go_to("2026-10-17 11:00")
    ledger.anchor(180 * USD)
    account.go_to("2026-10-20 12:00")
    account.spend(3)
    account.spend(1, "manual", status="waiting", title="표 고치기", answer_by=account.now + DAY)
    account.spender(5, "0000000a")
    account.record("0000000a", status="running", title="Fix the parser")
    with RunFolder(account.services.folders, "0000000a").owned():
        screen, status = account.cody("status").stdout, account.json("status")
    assert screen.splitlines() == [
        "$176.00 of $200 plan credit (estimated)",
        "  route     API: $71.00 is free above the floor",
        "  floor     $100; $10 in an emergency",
        "  held      $5.00",
        "  today     $4.00 against a pace of $5.77; $1.00 of it in emergencies",
        "  expires   2026-11-02 00:00, with 13 days left",
        "  outlook   at $4.00 a day, $126.00 will expire unused",
        "  anchor    3 days ago",
        "  backlog   empty; too short by $126.00: add work with `cody queue add --when spare`",
        "  landed    L2: 1 of 1 in 30 days, $3.00 each",
        "  running   0000000a  L2  $0.00  Fix the parser",
        "  waiting   00000002  L2  $1.00  표 고치기",
        '  next      cody answer 00000002 "your answer"',
    ]
    promised = {"balance_usd": 176, "reserved_usd": 5, "floor_usd": 100, "today_usd": 4}
    promised |= {"route": "api", "reason": "ok", "pace_usd": 5.769230769, "days_left": 13}
    assert {name: status[name] for name in promised} == promised


def test_a_new_user_is_sent_to_setup(user):
    assert "Run `cody setup`" in user.cody("status").stdout.splitlines()[-1]


def test_a_run_whose_supervisor_died_is_not_shown_as_running(account):
    account.open()
    account.spender(5, "0000000a")
    account.record("0000000a", status="running")
    status = account.json("status")
    assert (status["running"], status["reserved_usd"]) == ([], 0)


def test_the_next_step_is_the_most_pressing(account):
    ledger = account.open(FIXED)

    def step():
        return Overview(account.services).next_step()

    assert "cody ledger anchor" in step()
    ledger.anchor(190 * USD)
    account.spend(1)
    assert "Hand over a task" in step()
    account.now += 7 * DAY
    assert "cody ledger anchor" in step()
    account.go_to("2026-11-01 10:00")
    assert "before it expires" in step()
    done = {"finished": True, "patch": __file__, "files": [{"path": "a", "kind": "added"}]}
    account.record("aa", status="ready", **done)
    assert "cody apply aa" in step()
    account.record("bb", status="review_required", tier="L4", **done)
    assert "cody apply bb --reviewed" in step()
    ledger.block("key_rejected")
    assert "`cody key set`" in step()
    account.now += 14 * HOUR
    assert "has expired" in step()


def on_a_terminal(user, **env):
    require(sys.platform != "win32", "Windows has no pty")
    ours, theirs = os.openpty()
    command = [sys.executable, "-I", "-m", "cody", "status"]
    subprocess.run(command, stdout=theirs, env=user.env | env, check=True)
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
        while piece := terminal.read(4096):
            shown += piece
    return shown.decode()


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_colour_from_cody_alone(account, no_color):
    account.open()
    account.record("aa", status="ready", title=f"\x1b[2J {KEY}"[:38])
    shown = on_a_terminal(account.user, NO_COLOR=no_color)
    assert ("\x1b" in shown) == (not no_color)
    assert "\ufffd[2J [masked]" in shown


def test_runs_that_fill_the_disk_are_pointed_out(account, monkeypatch):
    account.open()
    monkeypatch.setattr(disk, "MUCH", 100_000)
    write_files(account.user.state, {"runs/aa/log": "x" * 60_000})
    assert Overview(account.services).warnings == []
    write_files(account.user.state, {"runs/bb/log": "x" * 60_000})
    assert "cody clean" in Overview(account.services).warnings[0]


def test_the_rate_of_landings_counts_only_the_newest_runs(account, monkeypatch):
    monkeypatch.setattr(disk, "MOST_RUNS_COUNTED", 2)
    account.open(FIXED)
    for day in (17, 18, 19):
        account.go_to(f"2026-10-{day} 12:00")
        account.spend(day)
    (rate,) = Overview(account.services).landed
    assert (rate.applied, rate.tries) == (2, 2)
