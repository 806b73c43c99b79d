import contextlib

import pytest

from cody.base.config.user import load_config
from cody.money.credit.spending import Spender
from cody.money.meter.meter import Meter
from cody.runs.services import Services
from tests.money.credit.account import nano


@pytest.fixture
def metered(user):
    with contextlib.ExitStack() as stack:

        def start(url, budget=1.0):
            user.configure(url)
            services = stack.enter_context(Services(load_config()))
            spender = Spender(services.ledger, services.ledger.hold("run", nano(budget)))
            return stack.enter_context(Meter(spender, services.live, user.state / "bound.json"))

        yield start
