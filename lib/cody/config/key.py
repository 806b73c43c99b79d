"""The one file that holds the API key. It may be a `.env` that other programs share."""

from __future__ import annotations

import io
import re
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from cody.config.base import CONFIG_LIMIT
from cody.core.errors import CodyError
from cody.core.files import read_text, write_atomically
from cody.core.secrets import remember

KEY_NAME = "ANTHROPIC_CREDIT_API_KEY"
_KEY_SHAPE = re.compile(r"[\w.~+/=-]{8,1000}", re.ASCII)


def read_secrets(key_file: Path) -> dict[str, str]:
    """Every value of the file, by its name in upper case."""
    if not key_file.exists():
        return {}
    values = dotenv_values(stream=io.StringIO(read_text(key_file, CONFIG_LIMIT)), interpolate=False)
    return {name.upper(): value.strip() for name, value in values.items() if value}


def read_key(key_file: Path) -> str | None:
    key = read_secrets(key_file).get(KEY_NAME)
    if key and not _KEY_SHAPE.fullmatch(key):
        raise CodyError(f"{KEY_NAME} in {key_file} is not a key. Replace it with `cody key set`.")
    remember(key or "")
    return key or None


def typed_key(typed: str) -> str:
    """The key, alone or as a whole line of a `.env` file."""
    key = re.sub(r"^(export\s+)?\w*API_KEY\s*=\s*", "", typed.strip()).strip("'\"")
    if not _KEY_SHAPE.fullmatch(key):
        raise CodyError(
            "That is not an API key. Copy one from the Console; it starts with sk-ant-."
        )
    if key.startswith(("sk-ant-oat", "sk-ant-admin")):
        raise CodyError("That is a login token or an Admin key. Make an API key in the Console.")
    return key


def write_key(key_file: Path, key: str) -> None:
    """All other lines keep their bytes, and only the owner may read the file."""
    target = key_file.resolve()
    before = ""
    if target.exists():
        read_text(target, CONFIG_LIMIT)  # refuses what could not be written back whole
        before = target.read_bytes().decode()
    mark = "\ufeff" if before.startswith("\ufeff") else ""
    newline = "\r\n" if "\r\n" in before else "\n"
    kept = "".join(
        line.original.string
        for line in parse_stream(io.StringIO(before.removeprefix(mark), newline=""))
        if (line.key or "").upper() != KEY_NAME
    )
    if kept and not kept.endswith("\n"):
        kept += newline
    write_atomically(target, f"{mark}{kept}{KEY_NAME}={key}{newline}".encode(), durable=True)
