"""Starts N processes at one instant. Each tries to hold $1 and spend it in two requests.

Further arguments are the state folders of machines, among which the processes are spread.
"""

import multiprocessing
import sys

from cody.base.config.user import load_config
from cody.base.core.money import USD
from cody.base.core.paths import Folders
from cody.base.core.route import RouteClosed
from cody.base.store.money_types import Usage
from cody.money.credit.pricing import Quote
from cody.money.credit.spending import Spender
from cody.runs.services import Services

CONFIGS = [load_config(Folders(state, state)) for state in sys.argv[2:]] or [load_config()]
HALF_A_DOLLAR = Quote("sonnet", CONFIGS[0].settings.prices["claude-sonnet-5-6"], 0, 50_000)


def race(number, start, outcomes):
    start.wait()
    try:
        with Services(CONFIGS[number % len(CONFIGS)]) as services:
            ledger = services.ledger
            spender = Spender(ledger, ledger.hold(f"run{number}", USD))
            for _ in range(2):
                spender.charge(spender.reserve(HALF_A_DOLLAR), Usage(output_tokens=50_000))
            ledger.settle(spender.hold.run_id)
        outcomes.put("spent")
    except RouteClosed as refusal:
        outcomes.put(refusal.route.reason)
    except Exception as error:
        outcomes.put(repr(error))


if __name__ == "__main__":
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    count = int(sys.argv[1])
    if sys.argv[2:]:
        from cody.base.store import server

        server.PATIENCE = 60  # on a loaded machine, a reply may wait that long for a core
    start, outcomes = context.Barrier(count), context.Queue()
    for number in range(count):
        context.Process(target=race, args=(number, start, outcomes)).start()
    print(*(outcomes.get() for _ in range(count)))
