"""The programs and package caches that PATH leads to: all of a home folder that stays open."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

# What shows that the folder above a `bin` is an installation, and no project of the user's.
_SIGNS = """pyvenv.cfg conda-meta lib/python3* lib/pypy* lib/node_modules lib/ruby lib/rustlib
    lib/jvm.cfg lib/server lib/gradle-*.jar boot/plexus* pkg/tool shims Cellar"""
# Below the folder that each variable names. Tokens lie beside these, not in them.
_BY_VARIABLE = {
    "CARGO_HOME": "bin registry git",
    "GOPATH": "bin pkg/mod",
    "PYTHONUSERBASE": "lib/python* Python*",
    "NVM_DIR": "versions",
    "VOLTA_HOME": "bin tools",
    **dict.fromkeys(["RUSTUP_HOME", "PYENV_ROOT", "RBENV_ROOT", "ASDF_DATA_DIR"], "."),
    **dict.fromkeys(["JAVA_HOME", "GOROOT", "DOTNET_ROOT", "COREPACK_HOME", "GOMODCACHE"], "."),
    **dict.fromkeys(["VIRTUAL_ENV", "CONDA_PREFIX", "DEVELOPER_DIR", "SDKROOT"], "."),
    **dict.fromkeys(["SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"], "."),
    **dict.fromkeys(["NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO", "LD_LIBRARY_PATH"], "."),
}
_IN_HOME = ".local/share/uv/python .local/share/mise/installs .sdkman/candidates"
_LOGINS = "etc/npmrc .condarc condarc pip.conf pip.ini credentials credentials.toml .env"


def toolchain_paths(env: Mapping[str, str], programs: Iterable[Path] = ()) -> list[Path]:
    """For an environment, and for more `programs` that are named by their paths."""
    found = [Path.home() / name for name in _IN_HOME.split()]
    found += _of_variables(env)
    found += _cargo_settings(env)
    for folder in _folders_in(env.get("PATH", "")):
        found += _of_folder(folder)
    found += (path for program in programs for path in _of_program(program))
    too_wide = {Path.home(), *Path.home().parents, Path.home() / ".local"}
    return [path for path in dict.fromkeys(found) if path not in too_wide and os.path.exists(path)]


def logins_in(toolchains: Iterable[Path]) -> list[Path]:
    files = (folder / name for folder in toolchains for name in _LOGINS.split())
    return [file for file in files if os.path.isfile(file)]


def _of_variables(env: Mapping[str, str]) -> list[Path]:
    found: list[Path] = []
    for name, patterns in _BY_VARIABLE.items():
        for folder in _folders_in(env.get(name, "")):
            inside = (path for pattern in patterns.split() for path in folder.glob(pattern))
            found += [folder] if patterns == "." else inside
    return found


def _folders_in(value: str) -> list[Path]:
    return [Path(name) for name in value.split(os.pathsep) if os.path.isabs(name)]


def _cargo_settings(env: Mapping[str, str]) -> list[Path]:
    """They name the user's mirror, under which Cargo files its downloads."""
    file = Path(env.get("CARGO_HOME", os.devnull), "config.toml")
    return [file] if file.is_file() and b"token" not in file.read_bytes() else []


def _of_folder(folder: Path) -> Iterator[Path]:
    yield from _installation(folder)
    if not folder.is_relative_to("/usr/bin") and folder.resolve() != Path("/usr/bin"):
        with contextlib.suppress(OSError):
            links = [Path(entry.path) for entry in os.scandir(folder) if entry.is_symlink()]
            yield from (path for link in links for path in _of_program(link))


def _of_program(program: Path) -> Iterator[Path]:
    """The program, and the installations that it and its links lie in."""
    if os.path.isfile(program):
        yield program
        for folder in {program.parent, program.resolve().parent}:
            yield from (path for path in _installation(folder) if path != folder)


def _installation(folder: Path) -> Iterator[Path]:
    yield folder
    if "node_modules" in folder.parts:
        yield Path(*folder.parts[: folder.parts.index("node_modules") + 1])
    elif any(any(folder.parent.glob(sign)) for sign in _SIGNS.split()):
        yield folder.parent
        with contextlib.suppress(OSError):
            settings = (folder.parent / "pyvenv.cfg").read_text(encoding="utf-8", errors="replace")
            for base in re.findall(r"(?m)^home *= *(.+)", settings):
                yield from _installation(Path(base)) if Path(base) != folder else ()
