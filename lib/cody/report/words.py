"""The texts of notices and the dashboard, from `words.toml`."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cody.config.base import parse_toml


@functools.cache
def catalogue() -> dict[str, Any]:
    path = Path(__file__).with_name("words.toml")
    return parse_toml(path.read_text(encoding="utf-8"), path)


def translator(language: str) -> Callable[[str], str]:
    """Gives the text under a dotted key."""

    def translate(key: str) -> str:
        english, korean = functools.reduce(dict.__getitem__, key.split("."), catalogue())
        return korean if language == "ko" else english

    return translate
