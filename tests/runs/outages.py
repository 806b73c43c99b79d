"""A real run on a shared ledger whose server goes away at a chosen step."""

from cody.base.core.money import from_dollars
from tests.runs.scenario import MEND, billed, tool
from tests.support import done, until

# The first message to the server that has these bytes.
STEPS = {
    "lock": b"receive(",
    "standing": b"FROM members",
    "hold": b'"type": "hold"',
    "reservation": b'"type": "reservation"',
    "charge": b'"type": "charge"',
    "settlement": b'"type": "settlement"',
}
BEFORE_THE_RUN = ("lock", "standing", "hold")


def run_through_an_outage(scenario, machine, postgres, step, *, delivered, killed):
    """The connection is cut, or the server killed, before the step arrives or before its reply."""
    wire, gone = machine.wire, []

    def go_away():
        if killed:
            postgres.kill()
        gone.append(step)

    def once_it_is_gone(body):
        until(lambda: gone or step == "settlement")
        return MEND

    wire.go_down(STEPS[step], delivered=delivered, then=go_away)
    turns = (tool("Glob", pattern="*.py"), once_it_is_gone, done())
    if step in BEFORE_THE_RUN:
        assert scenario.run(expect=3)["reason"] == "away"
    else:
        assert scenario.run(*turns)["status"] == "ready"
    until(lambda: gone)
    postgres.start()
    wire.state = "up"
    scenario.cody("runs")


def assert_equals_the_bill(scenario, other):
    """As another machine sees it."""
    verified = other.client.verify()
    assert verified.problems == []
    assert from_dollars(200) - from_dollars(verified.balance_usd) == billed(scenario.api)
    assert other.ledger.standing()["held"] == 0
