"""The user's `config.toml`. Every key has a default."""

from __future__ import annotations

import locale
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from cody.base.config.base import CONFIG_LIMIT, AnyCase, Section, parse_toml, validate
from cody.base.config.credit import Credit
from cody.base.config.gauntlet import Command
from cody.base.config.guard import Guard, Rules
from cody.base.config.session import Dashboard, Gate, Notify, Tail
from cody.base.config.work import (
    DEFAULT_TIERS,
    SETUP_HELP,
    Ask,
    Check,
    CodexSettings,
    Copy,
    LimitSettings,
    NamedProject,
    Price,
    SandboxSettings,
    Tier,
    TierName,
    Worker,
)
from cody.base.core.errors import CodyError
from cody.base.core.files import read_text, stamp
from cody.base.core.paths import Folders, user_folders
from cody.base.messages import msg


def _locale_language() -> Literal["en", "ko"]:
    names = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, names), None) or locale.setlocale(locale.LC_CTYPE)
    return "ko" if name.lower().startswith(("ko_", "ko-", "korean")) else "en"


def _over(defaults: dict[str, Any], given: Any, spell: Any = str) -> Any:
    """The given tables laid over the default ones, key by key."""
    if not isinstance(given, dict):
        return given
    merged = dict(defaults)
    for name, table in given.items():
        default = defaults.get(spell(name), {})
        merged[spell(name)] = {**default, **table} if isinstance(table, dict) else table
    return merged


class Api(Section):
    key_file: str = Field(
        "secrets.env", description="Holds `ANTHROPIC_CREDIT_API_KEY=...`; relative to the config."
    )
    base_url: str = Field(
        "https://api.anthropic.com", description="Where the meter sends requests."
    )

    @field_validator("base_url")
    @classmethod
    def _web_address(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError(msg("config.bad_base_url"))
        return url.rstrip("/")


class Settings(Section):
    language: Annotated[Literal["en", "ko"], AnyCase] = Field(
        default_factory=_locale_language,
        description="`en` or `ko`, for the session, notices and dashboard. Follows the locale.",
    )
    setup: Command | None = Field(None, description=SETUP_HELP)
    api: Api = Field(default_factory=Api)
    credit: Credit = Field(default_factory=Credit)
    tiers: dict[TierName, Tier] = Field({}, validate_default=True)
    prices: dict[str, Price] = Field({}, validate_default=True)
    worker: Worker = Field(default_factory=Worker)
    codex: CodexSettings = Field(default_factory=CodexSettings)
    ask: Ask = Field(default_factory=Ask)
    sandbox: SandboxSettings = Field(default_factory=SandboxSettings)
    limits: LimitSettings = Field(default_factory=LimitSettings)
    projects: dict[str, NamedProject] = Field({})
    copying: Copy = Field(default_factory=Copy, alias="copy")
    check: Check = Field(default_factory=Check)
    rules: Rules = Field(default_factory=Rules)
    guard: Guard = Field(default_factory=Guard)
    gate: Gate = Field(default_factory=Gate)
    tail: Tail = Field(default_factory=Tail)
    notify: Notify = Field(default_factory=Notify)
    dashboard: Dashboard = Field(default_factory=Dashboard)

    @field_validator("tiers", mode="before")
    @classmethod
    def _over_default_tiers(cls, given: Any) -> Any:
        return _over(DEFAULT_TIERS, given, str.upper)

    @field_validator("prices", mode="before")
    @classmethod
    def _over_shipped_prices(cls, given: Any) -> Any:
        shipped = Path(__file__).with_name("prices.toml")
        return _over(parse_toml(shipped.read_text(encoding="utf-8"), shipped), given)


@dataclass(frozen=True)
class Config:
    """The settings as they were read, and where they came from."""

    folders: Folders
    settings: Settings
    read_stamp: list[int] | None

    def path(self, written: str) -> Path:
        """A path from the config file, which may start with `~` or be relative to that file."""
        return Path(self.folders.config, os.path.expanduser(written))

    @property
    def key_file(self) -> Path:
        return self.path(self.settings.api.key_file)

    def current(self) -> Config:
        """This config, or a fresh one if the file has been edited since."""
        unchanged = stamp(self.folders.config_file) == self.read_stamp
        return self if unchanged else load_config(self.folders)

    def priced_model(self, name: str) -> str:
        """The id behind a model's id or alias. A model without a price is never used."""
        prices = self.settings.prices
        for model, price in reversed(prices.items()):
            if name.strip().lower() in (known.lower() for known in (model, *price.aliases)):
                return model
        raise CodyError(
            msg(
                "config.no_price",
                name=name,
                models=", ".join(prices),
                file=self.folders.config_file,
            )
        )


def parse_settings(text: str, source: str) -> Settings:
    return validate(Settings, parse_toml(text, source), source)


def load_config(folders: Folders | None = None) -> Config:
    folders = folders or user_folders()
    seen = stamp(folders.config_file)
    text = read_text(folders.config_file, CONFIG_LIMIT) if seen else ""
    return Config(folders, parse_settings(text, folders.config_file), seen)
