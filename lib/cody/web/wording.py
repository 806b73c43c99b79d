"""Rewords cody's messages for the page: buttons in place of commands, titles in place of ids."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from cody.base.messages import Message, area, msg

_RUN_ID = re.compile(r"\b[0-9a-f]{8}\b")


def for_page(text: Any, title_of: Callable[[str], str]) -> Any:
    if isinstance(text, list):
        return [for_page(part, title_of) for part in text]
    if not isinstance(text, Message):
        return text
    own = text.key.replace(".", "_")
    key = f"page.{own}" if own in area("page") else text.key
    fields = {name: for_page(value, title_of) for name, value in text.fields.items()}
    reworded = msg(key, **fields)
    if "cody " in reworded:  # a command that is left needs the id
        return reworded
    for name in fields.keys() & {"run", "runs"}:
        fields[name] = _RUN_ID.sub(lambda it: f"“{title_of(it[0])}”", str(fields[name]))
    return msg(key, **fields)
