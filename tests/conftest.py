import contextlib
import itertools
import os
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

from cody.testing.api import MockAPI
from tests.app.report.chromium import started_chromium
from tests.forge.github import scripted_github
from tests.landing.project import Project
from tests.money.credit.account import account_of
from tests.money.credit.postgres import Postgres
from tests.money.credit.team import Team
from tests.runs.scenario import Scenario
from tests.runs.scripted import Desk
from tests.support import User

pytest_plugins = ["tests.workspace.fixtures"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-forks", action="store_true", help="start Python anew for each command")
    parser.addoption("--rewrite-guides", action="store_true", help="write today's output into them")


def pytest_configure(config):
    User.forks = not config.getoption("--no-forks")


def pytest_collection_modifyitems(items):
    """Quick are the flow's tests, and those that need no made-up user and no server."""
    for item in items:
        needs = set(item.fixturenames)
        is_plain = needs.isdisjoint({"user", "postgres", "tmp_path_factory"})
        if is_plain or item.path.name == "test_flow.py":
            item.add_marker(pytest.mark.quick)


@pytest.fixture
def user(tmp_path):
    """A made-up user. The test's own process takes on their environment too."""
    user = User(tmp_path.resolve())
    kept = {name: os.environ[name] for name in ("CI", "PYTEST_CURRENT_TEST") if name in os.environ}
    with mock.patch.dict(os.environ, {**user.env, **kept}, clear=True):
        yield user


@pytest.fixture
def serve():
    """`serve(script)` starts a scripted API that lasts as long as the test."""
    with contextlib.ExitStack() as servers:
        yield lambda script: servers.enter_context(MockAPI(script))


@pytest.fixture
def scenario(user, serve):
    with contextlib.closing(Scenario(user, serve)) as scenario:
        yield scenario


@pytest.fixture
def desk(user, monkeypatch):
    """The sample repository and a client, with a scripted worker in place of Claude Code."""
    with contextlib.closing(Desk(user, monkeypatch)) as desk:
        yield desk


@pytest.fixture
def account(user):
    with account_of(user) as opened:
        yield opened


@pytest.fixture
def project(user):
    """`project(files)` is a new repository, with a client."""
    numbers = itertools.count()
    user.configure()

    def project(files):
        made = Project(user, user.repo(files, f"my 저장소 {next(numbers)}"))
        clients.enter_context(made.client)
        return made

    with contextlib.ExitStack() as clients:
        yield project


@pytest.fixture
def github(user):
    with scripted_github(user) as hub:
        os.environ.update(user.env)
        yield hub


@pytest.fixture(scope="session")
def postgres():
    with contextlib.closing(Postgres()) as server:
        yield server


@pytest.fixture
def team(postgres, user):
    """An empty database, and machines that can share it."""
    postgres.start()
    with contextlib.closing(Team(postgres, user)) as team:
        yield team


@pytest.fixture(scope="module")
def running_chromium(tmp_path_factory):
    with started_chromium(tmp_path_factory.mktemp("chromium")) as browser:
        yield browser


@pytest.fixture
def chromium(running_chromium):
    yield running_chromium
    running_chromium.close_tabs()
