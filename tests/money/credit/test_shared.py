"""Machines that share a ledger: one floor, one switch, and a server that comes and goes."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cody.app.client.facade import Client
from cody.app.notify.notices import queue_notices
from cody.base.core import clock
from cody.base.core.clock import DAY
from cody.base.core.errors import CodyError
from cody.base.core.money import USD
from cody.base.core.route import Route, RouteClosed
from cody.base.core.snapshot import read_snapshot
from cody.base.store.money_types import Usage
from cody.base.store.outbox import Outbox
from cody.hooks.figures import Figures
from cody.money.credit import shared
from cody.money.credit.team import check_server
from tests.money.credit.account import MONTHLY, request_for
from tests.money.credit.postgres import PASSWORD
from tests.money.credit.team import request
from tests.support import ROOT, until

RACE = Path(__file__).with_name("race.py")


@pytest.fixture(autouse=True)
def no_background_sync(monkeypatch):
    monkeypatch.setattr(shared, "SYNC_INTERVAL", DAY)


def closed_for(call, *arguments):
    with pytest.raises(RouteClosed) as raised:
        call(*arguments)
    assert raised.value.exit_code == 3
    return raised.value.route.reason


def test_64_processes_on_8_machines_never_pass_the_floor(team):
    machines = [team.machine(f"m{n}", "grant_usd = 123\nfloor_usd = 100") for n in range(8)]
    for machine in machines:
        machine.client.connect(team.postgres.url(team.database))
    states = [machine.user.state for machine in machines]
    outcomes = team.user.run(sys.executable, RACE, 64, *states).stdout.split()
    assert sorted(outcomes) == ["floor"] * 41 + ["spent"] * 23
    verified = machines[0].client.verify()
    assert (verified.balance_usd, verified.rows["charge"], verified.rows["hold"]) == (100, 46, 23)
    assert machines[1].ledger.standing()["held"] == 0


def test_the_servers_clock_decides(team, monkeypatch):
    right = team.machine("right", MONTHLY + "\nburn.enabled = false")
    right.spend(60)
    real_now = clock.now
    for days in (40, -40):
        with monkeypatch.context() as patch:
            patch.setattr(clock, "now", lambda days=days: real_now() + days * DAY)
            wrong = team.machine(f"off by {days}", connected=False)
            wrong.spend(1)
            wrong.connect()
            assert closed_for(wrong.spender, 40) == "floor"
            wrong.spend(4)
    standing = right.ledger.standing()
    assert standing["balance"] == 130 * USD
    assert team.sql("SELECT max(abs(at - clock())) < 600 FROM charges") == [(True,)]


def test_the_terms_belong_to_the_ledger_and_reach_a_running_run(team, monkeypatch):
    first, second = team.machine("first", MONTHLY), team.machine("second", "grant_usd = 50")
    for machine in (first, second, first, second):
        machine.spend(1)
    assert team.sql("SELECT count(*) FROM anchors") == [(0,)]
    second.services.forget_shared_ledger()
    monkeypatch.setattr(shared, "SYNC_INTERVAL", 0.05)
    spender = second.spender(5)
    for values, reason in (
        ({"credit.floor_usd": 196}, "floor"),
        ({"credit.enabled": False}, "off"),
    ):
        first.client.configure(values)
        until(lambda r=reason: second.ledger.route_for(second.ledger.last_standing()).reason == r)
        assert closed_for(request, spender, 1) == reason
    assert "196" not in Path(first.user.folders.config_file).read_text()
    second.client.configure({"credit.floor_usd": 10, "credit.enabled": True, "language": "en"})
    assert first.ledger.route().is_open
    with pytest.raises(CodyError, match=r"nearest valid one is credit\.floor_usd"):
        first.client.configure({"credit.flor_usd": 1})


def test_off_acts_here_at_once_while_the_server_is_away(team):
    here, there = team.machine("here"), team.machine("there")
    spender, heard = here.spender(5), []
    here.wire.state = "down"
    with Client(folders=here.user.folders, on_notice=heard.append) as client:
        with here.running(spender):
            client.off()
        assert closed_for(request, spender, 1) == "off"
        assert there.ledger.route().is_open and "only this machine is off" in heard[0]
        here.wire.state = "up"
        client.runs()
    assert there.ledger.route().reason == "off"
    there.client.on()
    assert here.ledger.route().is_open


def test_a_cap_is_as_hard_as_the_floor(team):
    lead, kim = team.machine("lead"), team.machine("kim")
    kims_other = team.machine("other", connected=False)
    assert kims_other.client.connect(kims_other.url, "KIM").member == "kim"
    kim.spend(4)
    assert lead.client.allow("Kim", 10).spent_usd == 4
    spender = kim.spender(5)
    assert closed_for(kims_other.spender, 1.01, "manual") == "cap"
    assert "kim may spend $10" in kims_other.ledger.route(budget=2 * USD).explain()
    lead.spend(50)
    lead.client.allow("kim", 6)
    kim.ledger.sync()
    assert spender.reserve(request_for(5 * USD)).reservation.amount == 2 * USD
    assert closed_for(request, spender, 1) == "cap"
    lead.client.allow("kim", None)
    assert [(it.member, it.spent_usd, it.held_usd, it.cap_usd) for it in lead.client.members()] == [
        ("lead", 50, 0, None),
        ("kim", 4, 5, None),
    ]


@pytest.mark.parametrize("delivered", [False, True])
@pytest.mark.parametrize("step", ["lock", "hold", "charge", "settlement"])
def test_a_connection_that_is_cut_at_any_step_loses_and_doubles_nothing(team, step, delivered):
    machine, other = team.machine("cut"), team.machine("other")
    message = b"receive(" if step == "lock" else f'"type": "{step}"'.encode()
    machine.wire.go_down(message, delivered=delivered)
    if step in ("lock", "hold"):
        assert closed_for(machine.spender, 5) == "away"
        assert machine.ledger.open_holds() == []
    else:
        spender = machine.spender(5)
        request(spender, 1)
        machine.ledger.catch_up()
        request(spender, 2)
        assert machine.balance == 197
        machine.ledger.settle(spender.hold.run_id)
    assert machine.ledger.route().reason == "away"
    machine.wire.state = "up"
    machine.client.runs()
    standing = other.ledger.standing()
    spent = 0 if step in ("lock", "hold") else 3 * USD
    assert (standing["balance"], standing["held"]) == (200 * USD - spent, 0)
    assert other.client.verify().ok


def test_a_silent_server_is_given_up_once_and_status_says_how_old_it_is(team, monkeypatch):
    from cody.base.store import server

    machine = team.machine("a")
    machine.spend(1)
    monkeypatch.setattr(server, "PATIENCE", 0.2)
    machine.wire.state = "silent"
    assert closed_for(machine.spender, 1) == "away"
    tried = machine.wire.round_trips
    assert "did not reply in time" in machine.ledger.route().explain()
    assert machine.wire.round_trips == tried
    status = machine.client.status()
    assert (status.reason, status.balance_usd) == ("away", 199)
    assert "last answered" in status.warnings[0] and status.rows
    assert machine.client.dashboard()[0].exists()


def test_a_busy_server_is_waited_for(team):
    machine, other = team.machine("waits"), team.machine("other")
    with ThreadPoolExecutor() as pool:
        with other.ledger.deciding():
            waiting = pool.submit(machine.spender, 5)
            until(lambda: b"ROLLBACK" in machine.wire.sent)
        assert waiting.result().hold.amount == other.ledger.standing()["held"]


def test_a_change_whose_reply_is_lost_says_that_it_may_have_been_made(team):
    machine = team.machine("a")
    machine.wire.go_down(b"Q\x00\x00\x00\x0bCOMMIT", delivered=True)
    with pytest.raises(CodyError, match="may have been made"):
        machine.ledger.topup(5 * USD)
    machine.wire.state = "up"
    assert machine.balance == 205


def test_an_anchor_covers_charges_that_arrive_after_it(team):
    away, here = team.machine("away"), team.machine("here")
    spender = away.spender(5)
    request(spender, 2)
    here.ledger.block("empty")
    away.ledger.block("empty")
    here.ledger.anchor(198 * USD)
    away.ledger.sync()
    request(spender, 1)
    away.ledger.settle(spender.hold.run_id)
    assert (here.balance, here.client.verify().ok) == (197, True)


def test_the_hold_of_a_lost_machine_ends_only_by_recover(team):
    lost, here = team.machine("lost"), team.machine("here")
    spender = lost.spender(5)
    request(spender, 1)
    lost.ledger.sync()
    permit = spender.reserve(request_for(2 * USD))
    lost.ledger.sync()
    with pytest.raises(CodyError, match="still running"):
        here.client.release("lost1", 3)
    team.set_clock(time.time() + 30 * DAY)
    status = here.client.status()
    assert status.reserved_usd == 4 and "`cody recover lost1 --actual USD`" in status.warnings[0]
    (listed,) = here.user.json("recover", "--scan")["silent_holds"]
    assert (listed["member"], listed["held_usd"]) == ("lost", 4)
    assert here.user.json("recover", "lost1", "--conservative")["cost_usd"] == 5
    assert (here.balance, here.ledger.standing()["held"]) == (195, 0)

    spender.charge(permit, Usage(output_tokens=USD))
    lost.ledger.settle("lost1")
    lost.connect()
    assert (here.balance, here.client.verify().ok) == (198, True)


def test_reports_and_notices_cover_everyone(team):
    soon = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 9999))
    cycle = f"cycle = {{ mode = 'fixed', expires_at = {soon} }}"
    first, second = team.machine("first", f"grant_usd = 200\n{cycle}"), team.machine("second")
    first.spend(3)
    second.spend(1)
    for machine in (second, first, second):
        queue_notices(machine.services, None)
    queued = [Outbox(it.services.database).claim(clock.now()) for it in (first, second)]
    assert list(map(len, queued)) == [0, 1]
    status = second.client.status()
    assert (status.today_usd, status.daily_rate_usd, status.shared.spent_usd) == (4, 4, 1)
    page = second.client.dashboard()[0].read_text("utf-8")
    assert "<span>first</span><b>$3.00</b>" in page and "<span>가게</span><b>$4.00</b>" in page
    team.sql("UPDATE hours SET spent = 0")
    assert second.client.verify().problems == ["the rows disagree with spending by the hour"]


def test_hooks_never_touch_the_network_and_tell_the_age(team):
    machine = team.machine("a")
    machine.spender(5)  # without a supervisor, so that any client settles it
    trips = machine.wire.round_trips
    Path(machine.user.folders.snapshot).unlink()
    with Client(folders=machine.user.folders, offline=True) as client:
        assert client.questions() == []
    machine.services.publish()
    assert machine.wire.round_trips == trips
    standing = read_snapshot(machine.user.folders)["standing"]
    tails = [
        Figures(Route(standing, standing["shared"]["synced_at"] + age), [], None, "en", {}).tail()
        for age in (60, 1201, 7201)
    ]
    assert [tail.partition(") · ")[2] for tail in tails] == [
        "",
        "as of 20 min ago",
        "as of 2 h ago",
    ]


def test_the_doctor_checks_the_rights(team):
    machine = team.machine("a")
    assert "as a; PostgreSQL" in check_server(machine.ledger)
    role = f"member_of_{team.database}"
    team.sql(
        f"""CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'; GRANT USAGE ON SCHEMA cody TO {role};
        GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA cody TO {role}"""
    )
    machine.client.connect(machine.url.replace("//cody", f"//{role}"))
    machine.spend(1)
    assert machine.balance == 199 and "as a;" in check_server(machine.ledger)
    team.sql(f"REVOKE INSERT ON topups FROM {role}")
    with pytest.raises(CodyError, match=r"lacks a right .*\(topups\)"):
        check_server(machine.ledger)


def test_a_ledger_of_the_first_release_opens_whole(team):
    kept = ROOT / "tests/credit/fixtures" / "format-2/shared.sql"
    team.postgres.execute(team.database, kept.read_text("utf-8"))
    (last,) = team.sql("SELECT max(at) FROM charges")[0]
    team.set_clock(last)
    machine = team.machine("third")
    assert (machine.balance, machine.client.verify().ok) == (196.75, True)
    found = {it.member: (it.spent_usd, it.cap_usd) for it in machine.client.members()}
    assert (found["desktop"], found["laptop"]) == ((1.25, None), (2, 10))
