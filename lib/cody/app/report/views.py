"""What the client returns: frozen values whose fields have the names that `--json` prints."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from cody.base.core.findings import Finding
from cody.base.core.suites import Expectation

Tone = Literal["plain", "good", "busy", "attention", "bad"]


class Row(NamedTuple):
    """A labelled part of a report, for people. The text may have several lines."""

    label: str
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class View:
    """A field with `repr=False` is for showing to people, and stays out of the JSON."""

    def as_json(self) -> dict[str, Any]:
        shown = (it.name for it in fields(self) if it.repr)
        return {name: _as_json(getattr(self, name)) for name in shown}


def _as_json(value: object) -> object:
    if isinstance(value, View | Finding):
        return value.as_json()
    if isinstance(value, BaseModel):
        return value.model_dump()
    if isinstance(value, Expectation):
        return {**vars(value), "before": [*value.before], "after": [*value.after]}
    return [_as_json(item) for item in value] if isinstance(value, list) else value
