"""What Python programs call: `cody.ask`."""

from __future__ import annotations

from cody.asking import ask as asking
from cody.asking.ask import AskResult
from cody.config.base import to_nano
from cody.core.errors import CodyError
from cody.core.files import MB, PROMPT_LIMIT
from cody.runs.leg import Watcher
from cody.runs.orders import Prompt
from cody.runs.recovery import open_services

__all__ = ["AskResult", "ask"]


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
        if not prompt.strip() or len(prompt.encode(errors="replace")) > PROMPT_LIMIT:
            raise CodyError(f"The prompt is empty, or above the limit of {PROMPT_LIMIT // MB} MB.")
        order = Prompt(
            text=prompt,
            system=system,
            model=model,
            effort=effort,
            timeout=timeout,
            budget=None if budget is None else _budget(budget),
            caller=caller or "",
            start_retries=start_retries,
            emergency=emergency,
        )
        with open_services() as services:
            return asking.ask(services, order, Watcher(), None)
    except (CodyError, OSError) as error:
        return AskResult(ok=False, err=str(error))


def _budget(dollars: float | str) -> int:
    try:
        nano = to_nano(dollars)
    except ValueError as error:
        raise CodyError(f"The budget {error}.") from None
    if not nano:
        raise CodyError("The budget must be above 0.")
    return nano
