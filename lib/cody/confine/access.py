"""What a confined command may reach. Each back end turns this into its own rules."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Right = Literal["read", "write", "hide"]
_SYSTEM = {
    "linux": """/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /sys /nix /gnu /snap
        /run/current-system /var/lib/dpkg /var/cache/fontconfig /home/linuxbrew/.linuxbrew""",
    "darwin": """/usr /bin /sbin /etc /opt /nix /System/Library /System/Cryptexes /Library /dev
        /System/Volumes/Preboot /Applications /var/db/timezone /var/db/dyld /var/select""",
}
# Only root could read these.
_SYSTEM_SECRETS = "/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssh /etc/ssl/private"
_CREDENTIALS = """.ssh .aws .azure .gnupg .kube .docker .netrc .npmrc .pypirc .git-credentials
    .claude .claude.json .codex .config/gh .config/gcloud .config/git/credentials .pgpass
    .cargo/credentials.toml Library/Keychains"""
_MOVED_LOGINS = ("CLAUDE_CONFIG_DIR", "GH_CONFIG_DIR", "CODEX_HOME")


@dataclass(frozen=True)
class Confinement:
    """The system can be read, and all else is closed. Of two nested paths, the deeper decides."""

    backend: str  # the name of a module of this package
    writable: Sequence[Path]
    readable: Sequence[Path] = ()
    hidden: Sequence[Path] = ()  # even inside what is open
    stand_ins: Mapping[Path, Path] = field(default_factory=dict)  # for hidden folders (bubblewrap)
    ports: Sequence[int] = ()  # on the user's loopback
    domains: Sequence[str] = ()
    network: bool = False  # all of it

    @property
    def opened(self) -> list[Path]:
        """As they were named, so with any links on the way to them."""
        system = map(Path, _SYSTEM.get(sys.platform, "").split())
        resolver = [Path("/etc/resolv.conf")] if self.network else []  # often a link into /run
        return [*system, *resolver, *self.readable, *self.writable]

    def rights(self) -> dict[Path, Right]:
        """For each path that exists, with links resolved, outer before inner."""

        def existing(paths: Iterable[Path], right: Right) -> dict[Path, Right]:
            return {path.resolve(): right for path in paths if os.path.exists(path)}

        secrets = map(Path, _SYSTEM_SECRETS.split() if sys.platform == "linux" else ())
        rights = existing(self.opened, "read") | existing([*secrets, *self.hidden], "hide")
        rights |= existing(self.writable, "write")
        return dict(sorted(rights.items(), key=lambda item: len(item[0].parts)))


@dataclass(frozen=True)
class Wrapped:
    """A command line that starts another one confined."""

    command: Sequence[str] | str
    env: Mapping[str, str]
    inherited: tuple[int, ...] = ()  # file descriptors


def right_at(path: Path, rights: Mapping[Path, Right]) -> Right:
    return next((rights[place] for place in (path, *path.parents) if place in rights), "hide")


def credential_files() -> list[Path]:
    """The usual places of logins and keys. They stay closed even inside a folder that is opened."""
    places = [Path.home() / name for name in _CREDENTIALS.split()]
    places += map(Path, filter(None, map(os.environ.get, _MOVED_LOGINS)))
    if config := os.environ.get("XDG_CONFIG_HOME"):
        places += (Path(config, name) for name in ("gh", "gcloud", "git/credentials"))
    return [place for place in places if os.path.exists(place)]


def as_words(command: Sequence[str] | str) -> list[str]:
    """A `command` as one string is a line for the POSIX shell."""
    return ["/bin/sh", "-c", command] if isinstance(command, str) else [*command]


def bare_python(*arguments: str) -> list[str]:
    """cody's own interpreter, without its packages."""
    program = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
    return [program, "-I", "-S", *arguments]


def own_python_folders() -> list[Path]:
    return [Path(sys.base_prefix), Path(bare_python()[0]), Path(__file__).with_name("inside")]
