"""The config and the key for a process that outlasts edits of their files."""

from __future__ import annotations

import contextlib
import os

from cody.base.config.base import CONFIG_LIMIT, parse_toml
from cody.base.config.credit import Credit
from cody.base.config.key import read_key, read_ledger_url
from cody.base.config.user import Config
from cody.base.core.errors import CodyError
from cody.base.core.files import read_text, stamp
from cody.base.messages import msg


class LiveConfig:
    """Keeps the last config and key that loaded. `problem` says why the present ones do not."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.key: str | None = None
        self.ledger_url: str | None = None
        self.key_stamp: list[int] | None = []  # never a file's, so that the first refresh reads
        self.problem: str | None = None
        self.is_switched_off = False

    def refresh(self) -> None:
        """Read again whichever file was edited. Raises CodyError if one does not load."""
        self.is_switched_off = os.path.exists(self.config.folders.off_switch)
        try:
            try:
                self.config = self._current_config()
            finally:
                if (seen := stamp(self.config.key_file)) != self.key_stamp:
                    self.ledger_url = read_ledger_url(self.config.key_file)
                    self.key, self.key_stamp = read_key(self.config.key_file), seen
        except CodyError as error:
            self.problem = str(error)
            self.is_switched_off |= _says_off(self.config.folders.config_file)
            raise
        self.problem = None

    @property
    def credit(self) -> Credit:
        credit = self.config.settings.credit
        return credit.model_copy(update={"enabled": False}) if self.is_switched_off else credit

    @property
    def has_key(self) -> bool:
        return self.key is not None

    def forget_switch(self) -> None:
        """Remove the file of a `cody off` that a shared ledger now knows of."""
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self.config.folders.off_switch)
        self.is_switched_off = False

    def _current_config(self) -> Config:
        """An editor that saves a file empties or removes it for a moment, which is no edit."""
        current = self.config.current()
        if self.config.settings.model_fields_set and not current.settings.model_fields_set:
            raise CodyError(msg("meter.config_emptied", file=current.folders.config_file))
        return current


def _says_off(config_file: str) -> bool:
    """Whether a config with a wrong key or value still has `credit.enabled = false`."""
    with contextlib.suppress(CodyError, LookupError, TypeError):
        written = parse_toml(read_text(config_file, CONFIG_LIMIT), config_file)
        return written["credit"]["enabled"] is False
    return False
