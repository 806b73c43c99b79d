import pytest

from tests.credit.account import account
from tests.report.chromium import started_chromium

__all__ = ["account"]


@pytest.fixture(scope="package")
def running_chromium(tmp_path_factory):
    with started_chromium(tmp_path_factory.mktemp("chromium")) as browser:
        yield browser


@pytest.fixture
def chromium(running_chromium):
    yield running_chromium
    running_chromium.close_tabs()
