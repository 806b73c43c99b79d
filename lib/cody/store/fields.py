"""The base of every stored record, and the kinds of field that need their own stored form."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator

from cody.core.findings import Finding
from cody.core.secrets import masked_json
from cody.messages import from_json, to_json

# Text that keeps its place in the message catalogue when it is stored.
StoredText = Annotated[
    str,
    PlainValidator(from_json),
    PlainSerializer(lambda text: masked_json(to_json(text)), when_used="json"),
]


class Record(BaseModel):
    model_config = ConfigDict(defer_build=True)


def _read_finding(stored: Finding | dict[str, Any]) -> Finding:
    if isinstance(stored, Finding):
        return stored
    message, path = from_json(stored["message"]), stored.get("path") or ""
    return Finding(rule=stored["rule"], message=message, path=path, line=stored.get("line"))


def _write_finding(finding: Finding) -> object:
    return masked_json({**finding.as_json(), "message": to_json(finding.message)})


StoredFinding = Annotated[Finding, PlainValidator(_read_finding), PlainSerializer(_write_finding)]
