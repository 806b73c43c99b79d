"""What `import cody` offers."""

from __future__ import annotations

from cody.app.client.facade import Client
from cody.app.report.run_view import RunView
from cody.app.report.status_view import StatusView
from cody.base.core.errors import CodyError
from cody.runs.ask import AskResult

__all__ = ["AskResult", "Client", "CodyError", "RunView", "StatusView", "ask"]


def ask(
    prompt: str,
    system: str | None = None,
    model: str | None = None,
    effort: str | None = None,
    timeout: float | None = None,
    budget: float | str | None = None,
    caller: str = "",
    start_retries: int = 2,
    *,
    emergency: bool = False,
) -> AskResult:
    """One text call, on the credit or else on the subscription. `budget` is in dollars.

    A failure comes back as a result whose `ok` is false. Calls from several threads share
    nothing, and each reads the config as it is at that moment.
    """
    try:
        with Client() as client:
            return client.ask(
                prompt,
                system=system,
                model=model,
                effort=effort,
                timeout=timeout,
                budget=budget,
                caller=caller or "",
                start_retries=start_retries,
                emergency=emergency,
            )
    except CodyError as error:
        return AskResult(ok=False, err=str(error))
