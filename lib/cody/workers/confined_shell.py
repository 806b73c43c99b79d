"""Confines each command of the worker's shell, as the tests are confined.

A worker's program starts it as `python -I -S confined_shell.py ORDERS_FILE -c LINE`. Claude Code
does the same for an MCP server, which the user has trusted, and which runs as it is.
"""

from __future__ import annotations

import contextlib
import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

if __name__ == "__main__":  # last, so that nothing beside the package shadows the standard library
    sys.path.append(str(Path(__file__).absolute().parents[2]))

from cody.confine.access import Confinement
from cody.confine.backends import backend_of


def orders_for(
    env: Mapping[str, str], confinement: Confinement | None, servers: Sequence[Sequence[str]] = ()
) -> str:
    """The text of the orders file."""
    fields = confinement and {**vars(confinement), "stand_ins": [*confinement.stand_ins.items()]}
    return json.dumps({"env": dict(env), "confinement": fields, "servers": servers}, default=str)


def main(orders_file: str, line: str) -> int:
    orders = json.loads(Path(orders_file).read_bytes())
    with contextlib.suppress(ValueError):
        if (words := shlex.split(line)) in orders["servers"]:
            return subprocess.call(words)
    shell = shutil.which("bash") or os.environ.get("SHELL") or "/bin/sh"
    marks = {name: it for name, it in os.environ.items() if name.startswith("CODY_TREE_")}
    env = {**orders["env"], "GIT_EDITOR": "true", "SHELL": shell}
    if not orders["confinement"]:
        return subprocess.call([shell, "-c", line], env=env | marks)
    fields = orders["confinement"]
    fields |= {name: [*map(Path, fields[name])] for name in ("writable", "readable", "hidden")}
    fields["stand_ins"] = {Path(place): Path(other) for place, other in fields["stand_ins"]}
    confinement = Confinement(**fields)
    with backend_of(confinement).wrap([shell, "-c", line], confinement, Path.cwd(), env) as inside:
        return subprocess.call(
            inside.command, env={**inside.env, **marks}, pass_fds=inside.inherited
        )


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[-1]))
