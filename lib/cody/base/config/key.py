"""The one file that holds the API key and a shared ledger's URL. It may be a shared `.env`.

What the file lacks may come from the environment, as in a CI job.
"""

from __future__ import annotations

import io
import os
import re
from pathlib import Path
from urllib.parse import unquote

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from cody.base.config.base import CONFIG_LIMIT
from cody.base.core.errors import CodyError
from cody.base.core.files import read_text, write_atomically
from cody.base.core.secrets import KEY_NAME, URL_NAME, remember
from cody.base.messages import msg

_KEY_SHAPE = re.compile(r"[\w.~+/=-]{8,1000}", re.ASCII)
# A second @, or a / in the password, would make part of the password pass for the host.
_URL_SHAPE = re.compile(r"postgres(ql)?://([^@/\s]*@)?[^@?\s]*(\?\S*)?")
_PASSWORD = re.compile(r"://[^:@/]*:([^@]+)@|[?&]password=([^&]+)")
_piped: dict[str, str] = {}


def read_secrets(key_file: Path) -> dict[str, str]:
    """Every value of the file, by its name in upper case."""
    if not key_file.exists():
        return {}
    values = dotenv_values(stream=io.StringIO(read_text(key_file, CONFIG_LIMIT)), interpolate=False)
    return {name.upper(): value.strip() for name, value in values.items() if value}


def outside_secrets(key_file: Path) -> dict[str, str]:
    """The key and the URL, where the file has none and the environment or a pipe gave one."""
    given, in_file = {**os.environ, **_piped}, read_secrets(key_file)
    found = {name: given.get(name, "").strip() for name in (KEY_NAME, URL_NAME)}
    return {name: value for name, value in found.items() if value and name not in in_file}


def accept_piped(secrets: dict[str, str]) -> None:
    """Take the `outside_secrets` of the process that started this one."""
    _piped.update(secrets)


def read_ledger_url(key_file: Path) -> str | None:
    url = (read_secrets(key_file) | outside_secrets(key_file)).get(URL_NAME)
    _remember_url(url or "")
    return url


def typed_url(typed: str) -> str:
    """The URL, alone or as a provider shows it: quoted, in a `.env` line or after `psql`."""
    url = re.sub(r"^((export\s+)?\w+\s*=|psql\s)\s*", "", typed.strip()).strip("'\"")
    url = re.sub(r"(?i)^(postgres(ql)?)(\+\w+)?://", lambda it: f"{it[1].lower()}://", url)
    _remember_url(url)
    if not _URL_SHAPE.fullmatch(url):
        raise CodyError(msg("shared.bad_url"), code="bad_url")
    return url


def _remember_url(url: str) -> None:
    remember(url)
    for password in map("".join, _PASSWORD.findall(url)):
        # Masking a plain word, such as "postgres", would garble paths and messages.
        is_word = password.isalpha() and len(password) < 16
        for secret in (f":{password}@",) if is_word else (password, unquote(password)):
            remember(secret)


def read_key(key_file: Path) -> str | None:
    key = (read_secrets(key_file) | outside_secrets(key_file)).get(KEY_NAME)
    if key and not _KEY_SHAPE.fullmatch(key):
        raise CodyError(msg("config.stored_key", name=KEY_NAME, file=key_file))
    remember(key or "")
    return key or None


def typed_key(typed: str) -> str:
    """The key, alone or as a whole line of a `.env` file."""
    key = re.sub(r"^(export\s+)?\w*API_KEY\s*=\s*", "", typed.strip()).strip("'\"")
    if not _KEY_SHAPE.fullmatch(key):
        raise CodyError(msg("config.not_a_key"))
    if key.startswith(("sk-ant-oat", "sk-ant-admin")):
        raise CodyError(msg("config.other_key"))
    return key


def write_key(key_file: Path, key: str) -> None:
    write_secret(key_file, KEY_NAME, key)


def write_secret(key_file: Path, name: str, value: str | None) -> None:
    """Set or remove one line. The others keep their bytes, and only the owner may read them."""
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
        if (line.key or "").upper() != name
    )
    if kept and not kept.endswith("\n"):
        kept += newline
    added = f"{name}={value}{newline}" if value else ""
    write_atomically(target, f"{mark}{kept}{added}".encode(), durable=True)
