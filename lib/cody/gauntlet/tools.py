"""Finding the outside tools, and saying how to get one that is missing."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from cody.base.messages import msg

INSTALL = {
    "c8": "npm install --save-dev c8",
    "gremlins": "go install github.com/go-gremlins/gremlins/cmd/gremlins@latest",
    "jscpd": "npm install --save-dev jscpd, or pip install jscpd",
    "mutmut": 'pip install "mutmut>=3.10"',
    "pytest": "pip install pytest",
    "pytest-cov": "pip install pytest-cov",
    "stryker": "npm install --save-dev @stryker-mutator/core",
}
VENV_PROGRAMS = Path(".venv", "Scripts" if sys.platform == "win32" else "bin")


def search_path(root: Path, env: Mapping[str, str]) -> str:
    """The project's own tools come first, as they do under `npm run` and `uv run`."""
    own = [root / "node_modules" / ".bin", root / VENV_PROGRAMS]
    return os.pathsep.join([*(str(f) for f in own if f.is_dir()), env.get("PATH", os.defpath)])


def find_tool(name: str, root: Path, env: Mapping[str, str] = os.environ) -> str | None:
    return shutil.which(name, path=search_path(root, env))


def how_to_get(name: str) -> str:
    return msg("crap.tool_missing", name=name, how=INSTALL.get(name, msg("crap.put_on_path")))
