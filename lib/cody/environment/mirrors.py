"""The user's package mirrors, proxies and certificates, for a command with a home of its own."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path

from cody.base.core.files import write_atomically

_CERTIFICATES = """SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE
    NODE_EXTRA_CA_CERTS GIT_SSL_CAINFO"""
_MIRROR = re.compile(
    r"(?i)(https?|all|no)_proxy|GO(PROXY|PRIVATE|NOPROXY|NOSUMDB|SUMDB)"
    r"|(PIP|UV|PDM|POETRY|PIPENV|NPM_CONFIG|PNPM_CONFIG|YARN|COREPACK|BUN_CONFIG|CARGO)_.*"
    r"(INDEX|REGISTR|REPOSITOR|MIRROR|PROXY|FIND_LINKS|CONFIG_FILE|CONSTRAINT|EXCLUDE_NEWER"
    r"|CERT|CAFILE|CAINFO|TLS|SSL|_HOST|TIMEOUT|OFFLINE).*"
)
_LOGIN_NAME = re.compile(r"(?i)token|password|_auth|secret")
# A line that takes its value from a variable holds no secret itself.
_LOGIN_LINE = re.compile(rb"(?im)^.*(token|password|_auth|authident)[\"']?\s*[=: ](?!.*\$\{).*$")
_MAVEN_LOGINS = re.compile(rb"(?s)<(servers|password|passphrase)>.*?</\1>")
_LOCAL_PATH = re.compile(r"""(?:^|[\s="']|file://)(/[^/\s"']+/[^\s"']+)""")
_IN_HOME = (
    ".m2/settings.xml",
    ".npmrc",
    ".yarnrc",
    ".yarnrc.yml",
    ".pip/pip.conf",
    "pip/pip.ini",
    ".bunfig.toml",
)
_IN_CONFIG = (
    "pip/pip.conf",
    "pip/pip.ini",
    "uv/uv.toml",
    "pypoetry/config.toml",
    "pdm/config.toml",
    "pnpm/rc",
    "pnpm/config.yaml",
    "go/env",
)


def certificate_variables() -> dict[str, str]:
    return {name: os.environ[name] for name in _CERTIFICATES.split() if name in os.environ}


def mirror_variables() -> dict[str, str]:
    wanted = (name for name in os.environ if _MIRROR.fullmatch(name))
    mirrors = {name: os.environ[name] for name in wanted if not _LOGIN_NAME.search(name)}
    return certificate_variables() | mirrors


def copy_mirror_files(home: Path) -> None:
    """Bring the package managers' config files in `home` up to date, without their logins."""
    for source, target in _config_files(home):
        if os.path.isfile(source):
            write_atomically(
                target, _LOGIN_LINE.sub(b"", _MAVEN_LOGINS.sub(b"", source.read_bytes()))
            )
        else:
            target.unlink(missing_ok=True)


def _config_files(home: Path) -> list[tuple[Path, Path]]:
    mine = Path.home()
    folders = _config_folders(mine, home)
    files = {home / name: mine / name for name in _IN_HOME}
    files |= {theirs / name: ours / name for ours, theirs in folders for name in _IN_CONFIG}
    if npmrc := os.environ.get("NPM_CONFIG_USERCONFIG") or os.environ.get("npm_config_userconfig"):  # noqa: SIM112
        files[home / ".npmrc"] = Path(npmrc)
    cargo = Path(os.environ.get("CARGO_HOME") or mine / ".cargo")
    files[home / ".cargo/config.toml"] = cargo / "config.toml"
    return [(source, target) for target, source in files.items()]


def _config_folders(mine: Path, home: Path) -> list[tuple[Path, Path]]:
    """The user's config folders on this platform, each with its counterpart in `home`."""
    folders = [(Path(os.environ.get("XDG_CONFIG_HOME") or mine / ".config"), home / ".config")]
    if sys.platform == "win32":
        folders = [(Path(os.environ.get("APPDATA") or mine), home)]
    elif sys.platform == "darwin":
        folders.append((mine / "Library/Application Support", home / "Library/Application Support"))
    return folders


def local_mirrors() -> list[Path]:
    """The folders and files that the mirror settings name, such as a directory of wheels."""
    files = (source for source, _ in _config_files(Path()) if os.path.isfile(source))
    texts = [*mirror_variables().values(), *(it.read_text("utf-8", "replace") for it in files)]
    return [
        Path(path) for text in texts for path in _LOCAL_PATH.findall(text) if os.path.exists(path)
    ]
