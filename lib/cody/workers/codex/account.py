"""The user's Codex: its program, its login, and the settings that say which service it talks to."""

from __future__ import annotations

import contextlib
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cody.base.config.base import CONFIG_LIMIT, parse_toml
from cody.base.config.user import Config
from cody.base.core.errors import CodyError
from cody.base.core.files import read_text, write_atomically
from cody.base.messages import msg
from cody.confine.programs import find_program
from cody.confine.variables import inherited
from cody.workers.versions import is_older, version_of

OLDEST_VERSION = "0.177.3"  # the one that cody is tested with
LOGIN = "auth.json"
_NPM_BUILD = f"@openai/codex-*/vendor/*/bin/codex{'.exe' if sys.platform == 'win32' else ''}"
# The user's other settings would bring their MCP servers, hooks and permissions along.
_SERVICE_SETTINGS = re.compile(r"model|model_providers?|(openai|chatgpt)_base_url|forced_\w+")
_SERVICE_VARIABLES = re.compile(
    r"(?i)CODEX_(API_KEY|CA_CERTIFICATE|REFRESH_TOKEN_URL_OVERRIDE)|OPENAI_\w+"
    r"|(https?|all|no)_proxy|SSL_CERT_(FILE|DIR)"
)


@dataclass(frozen=True)
class Account:
    home: Path
    settings: dict[str, Any]

    @property
    def _provider(self) -> dict[str, Any]:
        providers = self.settings.get("model_providers", {})
        return dict(providers.get(self.settings.get("model_provider"), {}))

    @property
    def variables(self) -> dict[str, str]:
        """For Codex itself, and never for its commands."""
        provider = self._provider
        named = [provider.get("env_key", ""), *provider.get("env_http_headers", {}).values()]
        return inherited([*named, *filter(_SERVICE_VARIABLES.fullmatch, os.environ)])

    def require_login(self) -> None:
        provider = self._provider
        if key := provider.get("env_key"):
            if key not in self.variables:
                raise CodyError(msg("codex.no_variable", name=key), code="no_login")
        elif not provider or provider.get("requires_openai_auth"):
            has_login = (self.home / LOGIN).is_file() or "CODEX_API_KEY" in self.variables
            if not has_login:
                raise CodyError(msg("codex.no_login", home=self.home), code="no_login")

    @contextlib.contextmanager
    def lent_to(self, home: Path) -> Iterator[None]:
        """A link, and no copy: a refresh spends the old token, and the user needs the new one."""
        own, lent = self.home / LOGIN, home / LOGIN
        lent.unlink(missing_ok=True)
        if own.is_file():
            (os.link if sys.platform == "win32" else os.symlink)(own, lent)
        try:
            yield
        finally:
            if own.is_file() and lent.is_file() and not lent.samefile(own):
                write_atomically(own, lent.read_bytes())
            lent.unlink(missing_ok=True)


def codex_home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex").absolute()


def users_account() -> Account:
    home = codex_home()
    file = home / "config.toml"
    settings = parse_toml(read_text(file, CONFIG_LIMIT), file) if file.is_file() else {}
    return Account(
        home, {key: settings[key] for key in settings if _SERVICE_SETTINGS.fullmatch(key)}
    )


def find_codex(config: Config) -> tuple[Path, str]:
    """The program and its version."""
    named = config.settings.codex.program
    found = (named and find_program(str(config.path(named)))) or find_program(named or "codex")
    if not found:
        raise CodyError(msg("codex.not_installed"), code="no_codex")
    program = _behind_shim(Path(found).resolve())
    version = version_of(str(program), Path(config.folders.state), msg("codex.install"))
    version = version.rpartition("codex-cli ")[2]  # a warning may come first
    if is_older(version, OLDEST_VERSION):
        said = msg("codex.too_old", version=version, oldest=OLDEST_VERSION)
        raise CodyError(said, code="too_old")
    return program, version


def _behind_shim(program: Path) -> Path:
    """npm installs a script, which would need Node and more of the disk inside the sandbox."""
    if program.suffix.lower() not in (".js", ".cmd", ".bat"):
        return program
    for folder in program.parents[:5]:
        for modules in ("node_modules", "node_modules/@openai/codex/node_modules"):
            for native in sorted(folder.glob(f"{modules}/{_NPM_BUILD}")):
                return native
    raise CodyError(msg("codex.not_installed"), code="no_codex")
