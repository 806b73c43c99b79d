"""Recognising the sentences of click and pydantic, so that they can be shown in Korean too."""

from __future__ import annotations

import re

from cody.messages import Message, area, msg


def recognized(text: str) -> str:
    """The same English, as a message if the catalogue has its pattern."""
    if isinstance(text, Message):
        return text
    for name, (english, _) in area("libraries").items():
        pattern = re.sub(r"\\{(\w+)\\}", r"(?P<\1>.+?)", re.escape(english))
        if found := re.fullmatch(pattern, text, re.DOTALL):
            fields = {field: recognized(part) for field, part in found.groupdict().items()}
            return msg(f"libraries.{name}", **fields)
    return text
