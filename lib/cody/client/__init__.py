"""`cody.Client`: the one service under the command line, the hooks, the page and programs."""

from __future__ import annotations

from cody.client.credit import CreditMethods
from cody.client.finding_work import FindingWorkMethods
from cody.client.ledger import LedgerMethods
from cody.client.preparing import PreparingMethods
from cody.client.records import RecordMethods
from cody.client.reviewing import ReviewMethods
from cody.client.steering import SteeringMethods


class Client(
    FindingWorkMethods,
    SteeringMethods,
    ReviewMethods,
    PreparingMethods,
    RecordMethods,
    CreditMethods,
    LedgerMethods,
):
    """Runs, patches and the credit. It never prints, and its errors are `cody.CodyError`.

    A `run_id` may be a unique start of an id, or "last" for the newest run of the project at `cwd`.
    Amounts are dollars. Threads may share one client.
    """
