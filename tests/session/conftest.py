import pytest

from tests.session.host import Host


@pytest.fixture
def host(user):
    return Host(user)
