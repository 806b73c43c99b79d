"""Starting a part of cody in a process of its own."""

from __future__ import annotations

import json
import os
import sys

_BOOT = "import json, sys; sys.path[:] = json.loads(sys.argv.pop(1)); import {0}; {0}.main()"


def python_command(module: str, *arguments: str) -> list[str]:
    """Calls the module's `main`, with this process's import path and no other."""
    path = json.dumps([os.path.abspath(folder) for folder in sys.path if folder])
    return [sys.executable, "-I", "-c", _BOOT.format(module), path, *arguments]
