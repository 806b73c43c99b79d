"""Recognising keys and tokens, so that they are masked wherever text is kept or shown."""

from __future__ import annotations

import re

SECRET = re.compile(
    r"""(?x)
    (?<![A-Za-z0-9]) (?:
        sk-ant-[\w-]{16,}
      | sk-(?:proj-[\w-]{20,}|[A-Za-z0-9]{32,})
      | [sr]k_live_[A-Za-z0-9]{16,}
      | gh[pousr]_[A-Za-z0-9]{30,} | github_pat_\w{40,} | glpat-[\w-]{20,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b
      | AIza[\w-]{35}
      | xox[abeprs]-[A-Za-z0-9-]{16,}
      | npm_[A-Za-z0-9]{36} | pypi-[\w-]{50,} | hf_[A-Za-z0-9]{30,}
      | eyJ[\w-]{10,2000}\.eyJ[\w-]{10,}\.[\w-]{10,}
    )
    | (?<!\d) \d{8,10}:[\w-]{35}(?![\w-])   # a Telegram bot's token
    | -----BEGIN\ [A-Z ]{0,20}PRIVATE\ KEY----- (?:(?:\s|\\n)+[+-]?[A-Za-z0-9+/=]{16,})*
    """,
    re.ASCII,
)
KEY_NAME = "ANTHROPIC_CREDIT_API_KEY"
URL_NAME = "CODY_LEDGER_URL"
MASK = "[masked]"
_known: set[str] = set()


def remember(secret: str) -> None:
    """Mask this value from now on, whatever its shape."""
    if len(secret) >= 8:
        _known.add(secret)


def mask(text: str, *, keep_lines: bool = False) -> str:
    for secret in tuple(_known):
        text = text.replace(secret, MASK)
    if keep_lines:
        return SECRET.sub(lambda found: MASK + f"\n{MASK}" * found[0].count("\n"), text)
    return SECRET.sub(MASK, text)


def without_password(url: str) -> str:
    url = re.sub(r"(://[^:/]*:).*@", rf"\1{MASK}@", url)
    return re.sub(r"([?&]password=)[^&]*", rf"\1{MASK}", url)


def masked_json(value: object) -> object:
    """A JSON value, with every text in it masked."""
    if isinstance(value, dict):
        return {key: masked_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [masked_json(item) for item in value]
    return mask(value) if isinstance(value, str) else value
