"""The catalogue of what people read, in English and Korean.

Each module here is one area, and maps a name to its two templates. An area is loaded when it is
first used, so that a hook pays only for its own.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

LANGUAGES = ("en", "ko")
_JOINED = "joined"
_language: str | Callable[[], str] = "en"


class Message(str):
    """English text that can also be shown in the user's language.

    JSON, logs and workers get the English. Front ends pass it through `localized`.
    """

    key: str
    fields: dict[str, Any]

    def __str__(self) -> str:
        return self  # so that `str(error)` can still be localized


class _Count(int):
    def __format__(self, spec: str) -> str:
        """`{n:file|files}` gives "1 file" or "1,200 files"."""
        one, bar, many = spec.partition("|")
        return f"{int(self):,} {one if self == 1 else many}" if bar else format(int(self), spec)


def msg(key: str, /, **fields: object) -> Message:
    """The message `area.name`. A field may be a message itself."""
    kept = {name: _plain(value) for name, value in fields.items()}
    message = Message(_render(key, kept, "en"))
    message.key, message.fields = key, kept
    return message


def joined(separator: str, parts: Iterable[str]) -> Message:
    """Like `separator.join`, leaving out empty parts, and still localizable."""
    return msg(_JOINED, separator=separator, parts=[part for part in parts if part])


def use_language(language: str | Callable[[], str]) -> None:
    """Set the language that `localized` gives. A function is asked once, when it is needed."""
    global _language
    _language = language


def current_language() -> str:
    global _language
    if not isinstance(_language, str):
        _language = _language()
    return _language


def localized(text: str, language: str | None = None) -> str:
    """A message in the user's language. Any other text is returned as it is."""
    if not isinstance(text, Message):
        return text
    language = language or current_language()
    return text if language == "en" else _render(text.key, text.fields, language)


def area(name: str) -> dict[str, tuple[str, str]]:
    module = f"{__name__}.{name}"
    __import__(module)
    templates: dict[str, tuple[str, str]] = sys.modules[module].MESSAGES
    return templates


def to_json(value: Any) -> Any:
    """The form in which a message is stored, so that it can be localized when it is read."""
    if isinstance(value, Message):
        fields = {name: to_json(field) for name, field in value.fields.items()}
        return {"text": value[:], "key": value.key, "fields": fields}
    return [to_json(item) for item in value] if isinstance(value, list) else value


def from_json(stored: Any) -> Any:
    """The reverse of `to_json`. A message that the catalogue no longer has keeps its English."""
    if not isinstance(stored, dict):
        return [from_json(item) for item in stored] if isinstance(stored, list) else stored
    try:
        return msg(stored["key"], **{name: from_json(it) for name, it in stored["fields"].items()})
    except (ImportError, LookupError, ValueError):
        return stored["text"]


def _plain(value: object) -> object:
    return value if isinstance(value, (str, int, float, list)) else str(value)


def _render(key: str, fields: dict[str, Any], language: str) -> str:
    if key == _JOINED:
        return str(fields["separator"].join(localized(it, language) for it in fields["parts"]))
    area_name, _, name = key.partition(".")
    values = {
        field: _Count(value) if isinstance(value, int) else localized(value, language)
        for field, value in fields.items()
    }
    return area(area_name)[name][LANGUAGES.index(language)].format(**values)
