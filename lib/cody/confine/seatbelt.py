"""The back end for macOS."""

from __future__ import annotations

import contextlib
import json
import re
import subprocess
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from cody.confine.access import Confinement, Wrapped, as_words
from cody.confine.gateway import on_shared_loopback

_RULES = {
    "hide": ["deny file-read-data file-write*"],
    "read": ["allow file-read-data", "deny file-write*"],
    "write": ["allow file-read-data file-write*"],
}


@contextlib.contextmanager
def wrap(
    command: Sequence[str] | str, confinement: Confinement, cwd: Path, env: Mapping[str, str]
) -> Iterator[Wrapped]:
    with on_shared_loopback(confinement) as (ports, variables):
        listed = subprocess.run(
            ["/usr/sbin/netstat", "-an", "-p", "tcp"], capture_output=True, check=False
        )
        closed = listening_ports(listed.stdout.decode(errors="replace")) - {*ports}
        start = ["/usr/bin/sandbox-exec", "-p", profile(confinement, closed)]
        yield Wrapped([*start, *as_words(command)], {**env, **variables})


def listening_ports(netstat_output: str) -> set[int]:
    return {int(port) for port in re.findall(r"\.(\d+) +\S+ +LISTEN", netstat_output)}


def profile(confinement: Confinement, closed_ports: Collection[int]) -> str:
    """Seatbelt lets the last matching rule decide, so the deepest path comes last."""
    lines = [
        "(version 1) (allow default) (deny network*) (deny appleevent-send) (deny lsopen)",
        '(deny file-write* file-read-data) (allow file-read-data (literal "/"))',
        '(deny mach-lookup (global-name "com.apple.SecurityServer"))',
        "(deny signal) (allow signal (target same-sandbox))",
        # There is one loopback for all. The tests may use it, but for the servers that run already.
        '(allow network-bind network-inbound (local ip "localhost:*"))',
        '(allow network-outbound (remote ip "localhost:*"))',
        *(f'(deny network-outbound (remote ip "localhost:{it}"))' for it in sorted(closed_ports)),
    ]
    if confinement.network:
        lines.append('(allow network* (local ip "*:*") (remote ip "*:*"))')
        lines.append('(allow network-outbound (literal "/private/var/run/mDNSResponder"))')
    for path, right in confinement.rights().items():
        quoted = json.dumps(str(path), ensure_ascii=False)
        lines += [f"({rule} (subpath {quoted}))" for rule in _RULES[right]]
        if right == "write":
            lines.append(f"(allow network-bind (local unix-socket (subpath {quoted})))")
            lines.append(f"(allow network-outbound (remote unix-socket (subpath {quoted})))")
    return "\n".join([*lines, '(allow file-write* (subpath "/dev"))'])
