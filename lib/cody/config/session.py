"""Settings for what cody does inside a session: the Agent gate and the answer's tail."""

from __future__ import annotations

from pydantic import Field

from cody.config.base import Section


class Gate(Section):
    enabled: bool | None = Field(
        None, description="Send mapped agents' work to the credit. On by default with plan credit."
    )


class Tail(Section):
    enforce: bool = Field(False, description="Block once when an answer lacks the tail.")
