"""JSON for hooks, straight from the C half of the `json` module.

Importing `json` itself brings in `re` and `enum`, which costs as much as starting Python.
"""

from __future__ import annotations

from _json import encode_basestring_ascii, make_encoder, make_scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Options:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(data: bytes | str) -> Any:
    """The value of a UTF-8 document, with or without a BOM. Raises ValueError if it has none."""
    text = (data if isinstance(data, str) else data.decode()).strip("\ufeff \t\r\n")
    try:
        value, end = make_scanner(_Options)(text, 0)  # type: ignore[arg-type]
    # The scanner's own error class is in `json`. Until 3.12, its absence is a SystemError.
    except (StopIteration, SystemError, RecursionError):
        raise ValueError("invalid JSON") from None
    if end != len(text):
        raise ValueError("text after the JSON")
    return value


def dumps(value: object) -> str:
    """What `json.dumps(value)` gives."""
    encode = make_encoder(
        None, _refuse, encode_basestring_ascii, None, ": ", ", ", False, False, True
    )
    return "".join(encode(value, 0))


def _refuse(value: object) -> None:
    raise TypeError(f"{type(value).__name__} has no JSON form")
