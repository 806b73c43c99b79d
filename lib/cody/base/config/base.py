"""What all settings share: strict tables, amounts of money, and errors that name the fix."""

from __future__ import annotations

import difflib
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    ValidationError,
    model_validator,
)

from cody.base.core.bugs import recognized
from cody.base.core.errors import CodyError
from cody.base.core.files import MB
from cody.base.core.money import dollars, parse_usd
from cody.base.messages import Message, joined, msg

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

CONFIG_LIMIT = 1 * MB


class UnknownKey(ValueError):
    def __init__(self, key: str, valid: list[str]) -> None:
        self.key = key
        self.nearest = difflib.get_close_matches(key.lower(), valid, n=1, cutoff=0)[0]


class Section(BaseModel):
    """A table of settings. A field's description is its line in the config reference."""

    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        valid = [field.alias or name for name, field in cls.model_fields.items()]
        for key in table if isinstance(table, dict) else ():
            if key not in valid:
                raise UnknownKey(key, valid)
        return table


def to_nano(amount: object) -> int:
    return parse_usd(f"{amount:.9f}" if isinstance(amount, float) else str(amount))


def _regex(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(msg("config.bad_regex", error=error)) from None
    return pattern


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _lowered(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


# Written in dollars under a `*_usd` key, and held in nano-dollars.
Usd = Annotated[int, BeforeValidator(to_nano), PlainSerializer(dollars)]
Regex = Annotated[str, AfterValidator(_regex)]
OneOrMany = BeforeValidator(_listed)
AnyCase = BeforeValidator(_lowered)
S = TypeVar("S", bound=Section)


def parse_toml(text: str, source: Path | str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = msg("config.windows_path") if re.search(r'"\w:\\\w', text) else ""
        raise CodyError(msg("config.bad_toml", source=source, error=error, hint=hint)) from None


def validate(model: type[S], table: dict[str, Any], source: Path | str) -> S:
    try:
        return model.model_validate(table)
    except ValidationError as error:
        raise CodyError(joined(": ", [str(source), _describe(error.errors()[0])])) from None


def _describe(problem: ErrorDetails) -> str:
    place = [str(part) for part in problem["loc"] if part != "[key]"]
    cause = problem.get("ctx", {}).get("error")
    if isinstance(cause, UnknownKey):
        key, nearest = ".".join([*place, cause.key]), ".".join([*place, cause.nearest])
        return msg("config.unknown_key", key=key, nearest=nearest)
    message = str(cause or problem["msg"])
    if problem["type"] in ("model_type", "dict_type"):
        message = msg("config.not_a_table")
    if not isinstance(message, Message):
        message = recognized(message[0].lower() + message[1:].rstrip("."))
    return joined(": ", [".".join(place), joined("", [message, "."])])
