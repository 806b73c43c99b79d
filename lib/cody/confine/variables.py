"""Environments built from nothing: a child gets the variables that are named here, and no other."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from cody.base.core.secrets import KEY_NAME, URL_NAME, mask

_OWN = (KEY_NAME, URL_NAME)  # no child gets these, even if the config names them
_SYSTEM = """PATH TZ SHELL SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT PROGRAMFILES
    PROGRAMFILES(X86) PROGRAMDATA NUMBER_OF_PROCESSORS PROCESSOR_ARCHITECTURE
    PROGRAMW6432 COMMONPROGRAMFILES OS USERNAME CLAUDE_CODE_GIT_BASH_PATH"""
_TOOLCHAINS = """VIRTUAL_ENV CONDA_PREFIX PYENV_VERSION JAVA_HOME GOROOT GOFLAGS NVM_DIR
    DOTNET_ROOT LD_LIBRARY_PATH DEVELOPER_DIR SDKROOT"""
# Toolchains look for themselves under HOME, which a worker does not share with the user.
_UNDER_HOME = {
    "PYENV_ROOT": ".pyenv",
    "PYTHONUSERBASE": "AppData/Roaming/Python" if sys.platform == "win32" else ".local",
    "RUSTUP_HOME": ".rustup",
    "CARGO_HOME": ".cargo",
    "GOPATH": "go",
    "ASDF_DATA_DIR": ".asdf",
    "VOLTA_HOME": ".volta",
    "RBENV_ROOT": ".rbenv",
    "COREPACK_HOME": ".cache/node/corepack",
}


def inherited(names: Iterable[str]) -> dict[str, str]:
    return {name: os.environ[name] for name in names if name in os.environ and name not in _OWN}


def system_environment() -> dict[str, str]:
    """The least that any program needs to start."""
    return inherited(_SYSTEM.split())


def without_secrets() -> dict[str, str]:
    """The user's environment, for the user's own programs, less each value that holds a key."""
    return {name: value for name, value in inherited(os.environ).items() if mask(value) == value}


def isolated_environment(home: Path, temp: Path, more: Iterable[str] = ()) -> dict[str, str]:
    """For code that is not trusted: the user's toolchains, but a home and temp of its own."""
    places = {name: Path.home() / folder for name, folder in _UNDER_HOME.items()}
    environment = {name: str(place) for name, place in places.items() if os.path.isdir(place)}
    environment |= inherited([*_SYSTEM.split(), *_TOOLCHAINS.split(), *_UNDER_HOME, *more])
    environment["LANG"] = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
    return {**environment, **own_folders(home, temp), "PYTHONUTF8": "1"}


def own_folders(home: Path, temp: Path) -> dict[str, str]:
    """The variables that name a program's home and its temporary folder."""
    variables = {"HOME": str(home), "TMPDIR": str(temp)}
    if sys.platform == "win32":
        variables |= dict.fromkeys(("USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(home))
        variables |= dict.fromkeys(("TEMP", "TMP"), str(temp))
    return variables
