"""Several machines, each with a state folder of its own, and one database for them."""

import contextlib

from cody.app.client.facade import Client
from cody.base.config.user import load_config
from cody.base.store.money_types import Labels, Usage
from cody.base.store.server_rows import ServerRows
from cody.money.credit.membership import open_server
from cody.money.credit.spending import Spender
from cody.runs.folder import RunFolder
from cody.runs.services import Services
from tests.money.credit.account import nano, request_for
from tests.money.credit.postgres import Wire
from tests.support import User


class Machine:
    def __init__(self, user, name, wire, url):
        self.user, self.name, self.wire, self.url = user, name, wire, url
        self.client = Client(user.home, folders=user.folders)
        self.services = Services(load_config(user.folders))
        self.services.database.rows("PRAGMA synchronous = OFF")
        self._runs = 0

    @property
    def ledger(self):
        return self.services.ledger

    @property
    def balance(self):
        return self.ledger.route().figures()["balance_usd"]

    def connect(self):
        return self.client.connect(self.url, self.name)

    def spender(self, dollars, emergency=None):
        self._runs += 1
        run_id, labels = f"{self.name}{self._runs}", Labels("가게", "L2", "sonnet")
        return Spender(self.ledger, self.ledger.hold(run_id, nano(dollars), emergency, labels))

    def running(self, spender):
        """Hold the run's lock, as a live supervisor does."""
        return RunFolder(self.user.folders, spender.hold.run_id).owned()

    def spend(self, dollars):
        spender = self.spender(dollars)
        request(spender, dollars)
        self.ledger.settle(spender.hold.run_id)

    def close(self):
        self.client.close()
        self.services.close()
        self.wire.close()


def request(spender, dollars):
    spender.charge(spender.reserve(request_for(nano(dollars))), Usage(output_tokens=nano(dollars)))


class Team:
    def __init__(self, postgres, user):
        self.postgres, self.user = postgres, user
        self.database = postgres.new_database()
        self._machines = contextlib.ExitStack()
        self._server = open_server(postgres.url(self.database))
        self._machines.callback(self._server.close)

    def machine(self, name, credit="grant_usd = 200", *, connected=True, user=None, **more):
        """Each has its own wire to the server. A given `user` keeps the config that it has."""
        if user is None:
            user = User(self.user.folder / name)
            user.configure(credit=credit, **more)
        wire = Wire(self.postgres.port)
        machine = Machine(user, name, wire, self.postgres.url(self.database, wire.port))
        self._machines.callback(machine.close)
        if connected:
            machine.connect()
        return machine

    def sql(self, statement):
        return self._server.rows(statement)

    def start_afresh(self):
        """Leave a schema that no machine has joined."""
        self.sql("DROP SCHEMA IF EXISTS cody CASCADE")
        ServerRows(self._server, "").migrate()

    def set_clock(self, now):
        """Stop the server's clock at that moment."""
        self.sql(
            f"CREATE OR REPLACE FUNCTION clock() RETURNS float8 AS 'SELECT {now}' LANGUAGE sql"
        )

    def close(self):
        self._machines.close()
