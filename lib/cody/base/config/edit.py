"""Reading and changing single keys of `config.toml`, with its comments and layout kept."""

from __future__ import annotations

import difflib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import filelock
import tomlkit
from tomlkit.exceptions import TOMLKitError

from cody.base.config.base import CONFIG_LIMIT, parse_toml
from cody.base.config.credit import Credit
from cody.base.config.user import Config, parse_settings
from cody.base.core.errors import CodyError
from cody.base.core.files import read_text, write_atomically
from cody.base.core.money import dollars
from cody.base.core.paths import Folders
from cody.base.messages import msg


def value_of(config: Config, key: str | None) -> Any:
    """What is in force, defaults included."""
    value = config.settings.model_dump(mode="json", by_alias=True)
    value["credit"]["floor_usd"] = dollars(config.settings.credit.floor)
    for part in _parts(key) if key else ():
        if not isinstance(value, dict) or part not in value:
            valid = list(value) if isinstance(value, dict) else []
            near = difflib.get_close_matches(part, valid, n=1, cutoff=0)
            hint = msg("config.nearest_word", word=near[0]) if near else msg("config.see_all")
            raise CodyError(msg("config.no_key", key=key, hint=hint))
        value = value[part]
    return value


def typed_value(typed: str) -> Any:
    """A TOML value if it reads as one, and else the text itself."""
    try:
        return tomlkit.value(typed.lower() if typed.lower() in ("true", "false") else typed)
    except (TOMLKitError, RecursionError):
        return typed


def set_values(folders: Folders, values: Mapping[str, Any]) -> None:
    """Change keys of the config. The file changes only if the result is valid.

    Switching off works on a broken config too, through a file that switching on removes.
    """
    try:
        _write_values(folders, values)
    except CodyError:
        if len(values) > 1 or values.get("credit.enabled") is not False:
            raise
        write_atomically(folders.off_switch, b"", durable=True)
    else:
        if "credit.enabled" in values:
            Path(folders.off_switch).unlink(missing_ok=True)


def edited_credit(credit: Credit, values: Mapping[str, Any]) -> Credit:
    """The `[credit]` table with some keys changed, which are named as in the config."""
    document = tomlkit.parse(tomlkit.dumps({"credit": credit.as_written()}))
    for key, value in values.items():
        _put(document, key, value)
    return parse_settings(tomlkit.dumps(document), msg("config.shared_ledger")).credit


def replace_credit(folders: Folders, credit: Credit) -> None:
    """Make the config's `[credit]` table say this."""
    written = credit.as_written()
    keys = [field.alias or name for name, field in Credit.model_fields.items()]
    set_values(folders, {f"credit.{key}": written.get(key) for key in keys})


def is_credit_key(key: str) -> bool:
    return _parts(key)[0] == "credit"


def _write_values(folders: Folders, values: Mapping[str, Any]) -> None:
    path = Path(folders.config_file).resolve()
    Path(folders.state).mkdir(mode=0o700, parents=True, exist_ok=True)
    with filelock.FileLock(Path(folders.state, "config.lock")):
        text = read_text(path, CONFIG_LIMIT) if path.exists() else ""
        parse_toml(text, path)
        document = tomlkit.parse(text)
        for key, value in values.items():
            _put(document, key, value)
        text = tomlkit.dumps(document)
        parse_settings(text, folders.config_file)
        if path.exists() and b"\r\n" in path.read_bytes():
            text = text.replace("\n", "\r\n")
        write_atomically(path, text.encode(), durable=True)


def _put(table: Any, key: str, value: Any) -> None:
    *outer, name = _parts(key)
    for part in outer:
        if part not in table:
            is_inline = isinstance(table, tomlkit.items.InlineTable)
            table[part] = tomlkit.inline_table() if is_inline else tomlkit.table(True)
        table = table[part]
        if not isinstance(table, dict):
            raise CodyError(msg("config.no_table", key=key, part=part))
    if value is None:
        table.pop(name, None)
        return
    if isinstance(value, dict):
        table.pop(name, None)  # a table with a header cannot be replaced in its place
        value, plain = tomlkit.inline_table(), value
        value.update(plain)
    table[name] = value


def _parts(key: str) -> list[str]:
    return [part.strip('"') for part in re.findall(r'"[^"]*"|[^.]+', key.strip())] or [""]
