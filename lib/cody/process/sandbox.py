"""Confining a command: bubblewrap on Linux, Seatbelt on macOS."""

from __future__ import annotations

import functools
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cody.messages import msg
from cody.process.environment import system_environment

_CREDENTIALS = """.ssh .aws .azure .gnupg .kube .docker .netrc .npmrc .pypirc .git-credentials
    .claude .claude.json .codex .config/gh .config/gcloud .config/git/credentials
    .cargo/credentials.toml Library/Keychains"""
_SEATBELT = "/usr/bin/sandbox-exec"


@dataclass(frozen=True)
class Confinement:
    """All else is read-only, or closed. Of two nested paths, the deeper one decides."""

    writable: Sequence[Path]
    hidden: Sequence[Path] = ()
    readable: Sequence[Path] = ()
    stand_ins: Mapping[Path, Path] = field(default_factory=dict)  # for hidden folders (Linux)
    ports: Sequence[int] = ()  # on the user's loopback
    domains: Sequence[str] = ()
    network: bool = False  # all of it


def credential_files() -> list[Path]:
    """The usual places of logins and keys, as far as this user has them."""
    places = [Path.home() / name for name in _CREDENTIALS.split()]
    places += map(Path, filter(None, [os.environ.get("CLAUDE_CONFIG_DIR")]))
    return [place for place in places if os.path.exists(place)]


@functools.cache
def why_no_sandbox() -> str | None:
    """None where commands can be confined; otherwise the cause and its fix."""
    if sys.platform == "darwin":
        return None if os.path.exists(_SEATBELT) else msg("sandbox.missing", program=_SEATBELT)
    if sys.platform != "linux":
        return msg("sandbox.windows")
    if not shutil.which("bwrap"):
        return msg("sandbox.no_bubblewrap")
    trial = confine(["/bin/sh", "-c", ":"], Confinement(writable=()), Path("/"))
    done = subprocess.run(trial, capture_output=True, env=system_environment(), check=False)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip()
        return msg("sandbox.bubblewrap_fails", cause=cause)
    return None


def confine(command: Sequence[str], confinement: Confinement, cwd: Path) -> list[str]:
    if sys.platform == "darwin":
        return [_SEATBELT, "-p", seatbelt_profile(confinement), *command]
    return [
        *(shutil.which("bwrap") or "bwrap", "--unshare-all", "--die-with-parent", "--new-session"),
        *("--cap-drop", "ALL", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"),
        *(("--share-net",) if confinement.network else ()),
        *_mounts(confinement),
        *("--chdir", str(cwd), "--", *command),
    ]


def _layers(confinement: Confinement) -> list[tuple[Path, str]]:
    def existing(paths: Iterable[Path], access: str) -> dict[Path, str]:
        return {path.resolve(): access for path in paths if os.path.exists(path)}

    layers = existing(confinement.readable, "read") | existing(confinement.hidden, "hide")
    layers |= existing(confinement.writable, "write")
    return sorted(layers.items(), key=lambda layer: len(layer[0].parts))


def _mounts(confinement: Confinement) -> list[str]:
    # A read-only mount still lets a process connect to the sockets on it, such as Docker's.
    masks = [Path(name) for name in ("/run",) if os.path.isdir(name)]
    mounts = [word for mask in masks for word in ("--tmpfs", str(mask))]
    mounts += ["--ro-bind-try", "/run/current-system", "/run/current-system"]  # NixOS's programs
    if confinement.network:  # under systemd, the resolver's file is a link into /run
        mounts += ["--ro-bind-try", *[os.path.realpath("/etc/resolv.conf")] * 2]
    for path, access in _layers(confinement):
        mounts += _mount(path, access, confinement.stand_ins.get(path))
        if access == "hide" and path.is_dir():
            masks.append(path)
    return mounts + [word for mask in masks for word in ("--remount-ro", str(mask))]


def _mount(path: Path, access: str, stand_in: Path | None) -> list[str]:
    if access != "hide":
        return ["--bind" if access == "write" else "--ro-bind", str(path), str(path)]
    if not path.is_dir():
        return ["--ro-bind", os.devnull, str(path)]
    return ["--bind", str(stand_in), str(path)] if stand_in else ["--tmpfs", str(path)]


def seatbelt_profile(confinement: Confinement) -> str:
    """Seatbelt lets the last matching rule decide, so the deepest path comes last."""
    rules = {
        "hide": ["deny file-read-data file-write*"],
        "read": ["allow file-read-data", "deny file-write*"],
        "write": ["allow file-read-data file-write*"],
    }
    lines = [
        "(version 1) (allow default) (deny network*) (deny file-write*) (deny appleevent-send)",
        '(deny mach-lookup (global-name "com.apple.SecurityServer"))',
        '(allow file-write* (subpath "/dev"))',
        # macOS has one loopback for all, so tests that listen there also reach the user's servers.
        '(allow network-bind network-inbound (local ip "localhost:*"))'
        ' (allow network-outbound (remote ip "localhost:*"))',
    ]
    if confinement.network:
        lines.append(
            '(allow network* (local ip "*:*") (remote ip "*:*"))'
            ' (allow network-outbound (literal "/private/var/run/mDNSResponder"))'
        )
    for path, access in _layers(confinement):
        quoted = json.dumps(str(path), ensure_ascii=False)
        lines += [f"({rule} (subpath {quoted}))" for rule in rules[access]]
        if access == "write":
            lines.append(f"(allow network-bind (local unix-socket (subpath {quoted})))")
            lines.append(f"(allow network-outbound (remote unix-socket (subpath {quoted})))")
    return "\n".join(lines)
