"""Finding a program on PATH, never in the current folder, and starting a part of cody as one."""

from __future__ import annotations

import json
import os
import shutil
import sys

_BOOT = "import json, sys; sys.path[:] = json.loads(sys.argv.pop(1)); import {0}; {0}.main()"


def find_program(name: str) -> str | None:
    """`name` may also be a path, on Windows with or without its ending."""
    if sys.platform != "win32":
        return shutil.which(name)
    # Here `shutil.which` looks in the current folder first, and treats endings by Python's version.
    endings = (os.environ.get("PATHEXT") or ".com;.exe;.bat;.cmd").lower().strip(";").split(";")
    names = [name] if name.lower().endswith(tuple(endings)) else [name + end for end in endings]
    on_path = filter(os.path.isabs, (folder.strip('"') for folder in os.get_exec_path()))
    folders = [""] if os.path.dirname(name) else on_path
    places = (os.path.join(folder, each) for folder in folders for each in names)
    return next(filter(os.path.isfile, places), None)


def python_command(module: str, *arguments: str) -> list[str]:
    """Calls the module's `main`, with this process's import path and no other."""
    path = json.dumps([os.path.abspath(folder) for folder in sys.path if folder])
    return [sys.executable, "-I", "-c", _BOOT.format(module), path, *arguments]
