"""Joining a shared ledger and leaving it."""

import contextlib
import random
import sys

import pytest

from cody.app.client.facade import Client
from cody.base.config.key import typed_url
from cody.base.core.clock import DAY, HOUR
from cody.base.core.errors import CodyError
from cody.base.core.money import CENT, USD
from cody.base.core.secrets import mask, without_password
from cody.base.store.money_types import Usage
from cody.money.credit.spending import Spender, correct
from tests.money.credit.account import MONTHLY, request_for
from tests.money.credit.postgres import PASSWORD
from tests.support import KEY, write_files


def live_a_history(ledger, wait, seed):
    """Runs, estimates, corrections, anchors and top-ups, over three cycles."""
    dice, balances = random.Random(seed), []
    for number in range(15):
        wait(dice.choice((60, HOUR, 9 * DAY)))
        spender = Spender(ledger, ledger.hold(f"{seed}-{number}", USD))
        spender.charge(spender.reserve(request_for(50 * CENT)), Usage(0, dice.randint(1, 9) * CENT))
        spender.reserve(request_for(20 * CENT))
        ledger.settle(spender.hold.run_id)
        wait(60)
        if dice.random() < 0.2:
            ledger.anchor(dice.randint(150, 190) * USD)
        if dice.random() < 0.2:
            ledger.topup(5 * USD)
        correct(ledger, f"{seed}-{dice.randint(0, number)}", "", dice.randint(10, 30) * CENT)
        balances.append({**ledger.standing(), "shared": None})
    return balances


def test_the_same_history_gives_the_same_figures_on_both_stores(account, team):
    def lived(machine, seed):
        def wait(seconds):
            account.now += seconds
            if machine.services.shared_ledger():
                team.set_clock(account.now)

        return live_a_history(machine.ledger, wait, seed)

    start = account.now
    alone, moving = (team.machine(name, MONTHLY, connected=False) for name in ("alone", "moving"))
    expected = [lived(alone, 1)[-1], *lived(alone, 2)]
    account.now = start
    lived(moving, 1)
    team.start_afresh()
    team.set_clock(account.now)
    assert moving.connect().first
    assert [{**moving.ledger.standing(), "shared": None}, *lived(moving, 2)] == expected
    assert moving.client.verify().rows["charge"] == alone.client.verify().rows["charge"] == 90


def test_a_later_machine_adds_only_what_the_balance_does_not_count(team):
    desktop, laptop = (team.machine(name, connected=False) for name in ("desktop", "laptop"))
    laptop.spend(7)
    desktop.ledger.anchor(193 * USD)  # the Console's figure, which has the laptop's $7
    desktop.spend(1.24)
    laptop.spend(2)
    laptop.ledger.topup(50 * USD)
    assert (desktop.connect().balance_usd, laptop.connect().added_usd) == (191.76, 2)
    assert [machine.connect().added_usd for machine in (laptop, desktop)] == [0, 0]
    assert (desktop.balance, laptop.balance) == (189.76, 189.76)
    assert laptop.services.runs.newest() == [] and laptop.ledger.costs(["laptop1"])

    desktop.client.configure({"credit.floor_usd": 20, "credit.burn.hours": 3})
    assert laptop.client.disconnect() == 189.76
    assert "CODY_LEDGER_URL" not in (laptop.user.state / "secrets.env").read_text()
    laptop.spend(1)
    credit = laptop.client.config().settings.credit
    assert (laptop.balance, desktop.balance) == (188.76, 189.76)
    assert (credit.floor, credit.burn.hours) == (20 * USD, 3)
    assert laptop.client.verify().ok
    assert (laptop.connect().added_usd, desktop.balance) == (1, 188.76)


@pytest.mark.parametrize(
    "point", ["schema_made", "history_sent", "rows_committed", "joined", "batch_sent"]
)
def test_a_connect_that_is_killed_can_be_repeated(team, point):
    if is_later := point == "batch_sent":
        team.machine("first")
    machine = team.machine("killed", connected=False)
    machine.spend(3)
    fault = {"CODY_FAULT": f"connect.{point} kill 1"}
    killed = machine.user.cody("ledger", "connect", machine.url, env=fault, expect=None)
    assert killed.returncode not in (0, 2) and (machine.user.state / "fault-reached").exists()
    assert machine.connect().first == (not is_later and point in ("schema_made", "history_sent"))
    assert (machine.balance, machine.client.verify().rows["charge"]) == (197, 1)


def test_the_commands_from_a_pipe_to_a_disconnect(team):
    other = team.machine("민수")
    other.spend(4)
    machine = team.machine("mine", "grant_usd = 5", connected=False)
    user, typed = machine.user, f'\ufeffDATABASE_URL="{machine.url}"\r\n'
    said = [user.cody("ledger", "connect", "-", "--member", "Ji Won", input=typed).stdout]
    assert "as Ji Won" in said[0] and "$196.00" in said[0]
    assert (user.state / "secrets.env").read_text().splitlines() == [
        f"ANTHROPIC_CREDIT_API_KEY={KEY}",
        f"CODY_LEDGER_URL={machine.url}",
    ]
    said += [
        user.cody("ledger", *words).stdout for words in (["allow", "ji won", "$30"], ["members"])
    ]
    assert [line.split() for line in said[-1].splitlines()[1:]] == [
        ["민수", "$4.00", "$0.00", "-"],
        ["Ji", "Won", "$0.00", "$0.00", "$30.00", "you"],
    ]
    (charge,) = user.json("ledger", "export", "--type", "charge")
    assert (charge["member"], charge["project"], charge["amount_usd"]) == ("민수", "가게", 4)
    machine.ledger.note("applied", forced="why")
    kinds = [event["kind"] for event in machine.client.export(["event"])]
    assert (kinds, team.sql("SELECT count(*) FROM events")) == (
        ["config", "cap", "applied"],
        [(2,)],
    )
    assert user.json("config", "get", "credit.grant_usd") == 200
    said.append(user.cody("ledger", "disconnect").stdout)
    assert "$196.00" in said[-1] and PASSWORD not in "".join(said)
    for file in user.state.iterdir():
        assert file.is_dir() or PASSWORD.encode() not in file.read_bytes(), file


def test_connecting_again_restores_what_a_backup_lacks(team):
    machine = team.machine("a")
    machine.spend(3)
    lost = "holds reservations charges settlements hours"
    deletions = "; ".join(f"DELETE FROM {table}" for table in lost.split())
    team.sql(f"SET LOCAL session_replication_role = replica; {deletions}")
    assert machine.balance == 200
    assert (machine.connect().added_usd, machine.client.verify().balance_usd) == (3, 197)


def test_a_newer_format_is_refused_and_left_as_it_is(team):
    machine = team.machine("old")
    spender = machine.spender(5)
    team.sql("UPDATE ledger SET format = 99")
    machine.ledger.settle(spender.hold.run_id)
    for call in (machine.connect, machine.client.verify, lambda: machine.spender(1)):
        with pytest.raises(CodyError, match=r"newer cody \(format 99\)"):
            call()
    counts = "SELECT (SELECT count(*) FROM holds), (SELECT count(*) FROM settlements), format"
    assert team.sql(f"{counts} FROM ledger") == [(1, 0, 99)]


def test_what_stands_in_the_way_is_named(team, monkeypatch):
    def refusal(call, *arguments, **options):
        with pytest.raises(CodyError) as raised:
            call(*arguments, **options)
        assert PASSWORD not in str(raised.value)
        return raised.value.code

    empty, machine = team.machine("empty", "", connected=False), team.machine("a", connected=False)
    client, url = machine.client, machine.url
    assert refusal(empty.connect) == "not_set_up"
    assert refusal(client.members) == refusal(client.disconnect) == "not_shared"
    assert refusal(client.connect) == "ledger_url_missing"
    assert refusal(client.connect, url, "a\x00b") == "bad_member"
    assert refusal(client.connect, url + "?colour=red") == "bad_url"
    assert refusal(client.connect, url.replace(PASSWORD, "wrong-pa55word")) == "ledger_away"
    reader = f"reader_of_{team.database}"
    team.sql(f"CREATE ROLE {reader} LOGIN PASSWORD '{PASSWORD}'")
    assert refusal(client.connect, url.replace("//cody", f"//{reader}")) == "ledger_rights"
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "cody.base.store.server", None)
        with pytest.raises(CodyError, match=r'-m pip install "psycopg\[binary\]"'):
            machine.connect()
    assert machine.services.shared_ledger() is None

    machine.connect()
    assert refusal(client.allow, "nobody", 5) == "no_such_member"
    machine.wire.state = "down"
    assert refusal(client.disconnect) == "ledger_away"
    write_files(machine.user.state, {"secrets.env": f"ANTHROPIC_CREDIT_API_KEY={KEY}"})
    assert "its URL is missing" in client.balance().why_closed
    assert client.disconnect() == 200


def test_a_ci_job_joins_with_the_environment_alone(team, monkeypatch):
    url = team.machine("owner").url
    job = {"CODY_LEDGER_URL": url, "ANTHROPIC_CREDIT_API_KEY": KEY, "CODY_LEDGER_MEMBER": "ci"}
    for name, value in job.items():
        monkeypatch.setenv(name, value)
    with Client() as client:
        status = client.status()
    assert (status.route, status.balance_usd, status.shared.member) == ("api", 200, "ci")
    assert not (team.user.state / "secrets.env").exists()


def test_a_server_on_another_host_needs_tls_unless_the_url_says_otherwise(team):
    from cody.base.store.server import Server

    elsewhere = team.postgres.url().replace("127.0.0.1", "db.example") + "?hostaddr=127.0.0.1"
    with contextlib.closing(Server(elsewhere)) as server, pytest.raises(CodyError, match="sslmode"):
        server.address()
    with contextlib.closing(Server(elsewhere + "&sslmode=disable")) as server:
        assert server.address().encoding == "UTF8"


@pytest.mark.parametrize(
    "typed",
    [
        " {} \r\n",
        "export CODY_LEDGER_URL='{}'",
        "psql '{}'",
        "PostgreSQL+psycopg://kim:s3cret%40word@db.example/credit?sslmode=require",
    ],
)
def test_a_url_is_taken_as_providers_show_it_and_masked_from_then_on(typed):
    url = "postgresql://kim:s3cret%40word@db.example/credit?sslmode=require"
    assert typed_url(typed.format(url)) == url
    assert "s3cret" not in mask(f"{url} s3cret@word") + without_password(url)


@pytest.mark.parametrize(
    "typed", ["", "mysql://db/x", "postgres://u:p@ss@db/x", "postgres://u:p/ss@db/x", "host=db"]
)
def test_a_url_that_would_be_misread_is_refused_unseen(typed):
    with pytest.raises(CodyError, match="not a PostgreSQL URL") as raised:
        typed_url(typed)
    assert "ss@" not in str(raised.value)
