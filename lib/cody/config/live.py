"""The config and the key for a process that outlasts edits of their files."""

from __future__ import annotations

from cody.config.credit import Credit
from cody.config.key import read_key
from cody.config.user import Config
from cody.core.files import stamp


class LiveConfig:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.key: str | None = None
        self.key_stamp: list[int] | None = None

    def refresh(self) -> None:
        """Read again whichever file was edited. One that does not load changes nothing."""
        self.config = self.config.current()
        if (seen := stamp(self.config.key_file)) != self.key_stamp:
            self.key, self.key_stamp = read_key(self.config.key_file), seen

    @property
    def credit(self) -> Credit:
        return self.config.settings.credit

    @property
    def has_key(self) -> bool:
        return self.key is not None
