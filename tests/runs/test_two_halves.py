"""Money and records change in two steps. A kill between them is completed by the next command."""

import pytest

from cody.base.config.user import load_config
from cody.runs.services import Services
from tests.points import fault
from tests.runs.scenario import MEND, billed
from tests.support import done


def open_holds(user):
    with Services(load_config(user.folders)) as services:
        return [hold.amount for hold in services.ledger.open_holds()]


@pytest.mark.parametrize("store", ["sqlite", "postgres"])
def test_a_kill_between_the_halves_leaves_no_hold_and_loses_no_outcome(scenario, store, request):
    if store == "postgres":
        request.getfixturevalue("team").machine("a", user=scenario.user)

    def killed_at(point, *words):
        with fault(scenario.user, point):
            scenario.cody(*words, expect=None)
        assert len(open_holds(scenario.user)) == 1
        runs = scenario.json("runs")["runs"]
        assert scenario.spent() == billed(scenario.api)
        return [(run["status"], run["cost_usd"] > 0) for run in runs]

    assert killed_at("leg.held", "run", "A task") == []
    scenario.script(MEND, done())
    assert killed_at("leg.recorded", "run", "A task") == [("ready", True)]
    assert killed_at("leg.held", "revise", "last", "More") == [("ready", True)]
