import pytest

from tests.hooks.host import Host


@pytest.fixture
def host(user):
    return Host(user)
