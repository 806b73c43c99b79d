"""Settings for what cody shows: the Agent gate, the answer's tail, notices and the dashboard."""

from __future__ import annotations

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, field_validator

from cody.base.config.base import OneOrMany, Section, Usd
from cody.base.core.money import USD
from cody.base.core.secrets import remember
from cody.base.messages import msg

PLACEHOLDER = re.compile(r"\$\{(\w+)\}")
PAGE_ENDINGS = (".html", ".htm")


def _spelled(target: object) -> str:
    word = str(target).strip()
    return word.upper() if len(word) == 2 else word.lower()


Target = Annotated[
    Literal["L1", "L2", "L3", "L4", "L5", "consult", "off"], BeforeValidator(_spelled)
]
DEFAULT_AGENTS = {
    "worker-sonnet-medium": "L1",
    "worker-sonnet-high": "L2",
    "worker-opus-high": "L3",
    "worker-opus-xhigh": "L4",
    "worker-opus-max": "L5",
    "opus-max-consult": "consult",
}


class Gate(Section):
    enabled: bool | None = Field(
        None, description="Send mapped agents' work to the credit. On by default with plan credit."
    )
    agents: dict[str, Target] = Field(
        {},
        validate_default=True,
        description="Agent names (globs), each with a tier, `consult` or `off`. "
        "The first match counts, and cody's own agents come last.",
    )
    consult_budget: Usd = Field(
        3 * USD, alias="consult_budget_usd", gt=0, description="The budget of a consultation."
    )

    @field_validator("agents", mode="before")
    @classmethod
    def _before_own_agents(cls, given: Any) -> Any:
        return {**given, **DEFAULT_AGENTS, **given} if isinstance(given, dict) else given


class Tail(Section):
    enabled: bool = Field(True, description="End each answer with the context and the balance.")
    enforce: bool = Field(False, description="Block once when an answer lacks the tail.")
    context_window: int | None = Field(
        None, gt=0, description="The tokens that count as 100%. Follows the session by default."
    )


def _service_url(written: str) -> str:
    url = written.strip()
    if not re.match(rf"\w+://|{PLACEHOLDER.pattern}$", url):
        raise ValueError(msg("config.bad_notify_url"))
    if not PLACEHOLDER.search(url):
        remember(url.partition("://")[2])
    return url


def _page_name(path: str) -> str:
    if path and not path.lower().endswith(PAGE_ENDINGS):
        raise ValueError(msg("config.bad_page"))
    return path


class Notify(Section):
    urls: Annotated[list[Annotated[str, AfterValidator(_service_url)]], OneOrMany] = Field(
        [], description="Apprise URLs. `${NAME}` is filled from the key file."
    )
    run_ended: bool = Field(False, description="Also send a notice when a run ends or asks.")


class Dashboard(Section):
    path: Annotated[str, AfterValidator(_page_name)] | None = Field(
        None, description="An HTML file to keep current, with the status as JSON beside it."
    )
