"""Starts an MCP server in the user's tree: `python -I -S mcp_start.py STARTS_FILE NAME`.

Claude Code would start it in the copy and with the worker's environment. It runs outside the
sandbox, so it must load nothing that the worker can write.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys


def main(starts_file: str, name: str) -> int:
    with open(starts_file, "rb") as file:
        start = json.load(file)[name]
    os.chdir(start["cwd"])
    marks = {key: value for key, value in os.environ.items() if key.startswith("CODY_TREE_")}
    program, *arguments = start["command"]
    found = shutil.which(program, path=start["env"].get("PATH"))  # `npx` is npx.cmd on Windows
    return subprocess.call([found or program, *arguments], env={**start["env"], **marks})


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
