#!/usr/bin/env python3
"""Sets up all that the tests need, inside the checkout, and runs them.

Arguments that it does not know go to pytest.
"""

from __future__ import annotations

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".tools"
NPM_TOOLS = {
    ".": ["@anthropic-ai/claude-code@2.1.358"],
    "axe": ["axe-core@4.14.1"],
    "codex": ["@openai/codex@0.177.3"],
    "js": ["@stryker-mutator/core@9.6.1", "jscpd@5.4.3", "c8@10.1.3"],
    "srt": ["@anthropic-ai/sandbox-runtime@0.0.78"],
    "runners": ["jest@29.7.0", "vitest@3.2.4", "mocha@11.7.1"],
}
CONDA_TOOLS = {"go": "go-nocgo=1.26.3", "python3.9": "python=3.9", "postgres": "postgresql"}


def once(folder, wanted, *commands):
    """Run the commands, unless they have already made `folder` from the same `wanted`."""
    mark = folder / ".made-from"
    digest = hashlib.sha256(repr(wanted).encode()).hexdigest()
    if mark.exists() and mark.read_text() == digest:
        return
    print(f"Setting up {os.path.relpath(folder)}", flush=True)
    for command in commands:
        if subprocess.run([str(word) for word in command], cwd=ROOT).returncode:
            sys.exit(f"Could not set up {folder}. Mend the fault above, and run this again.")
    mark.write_text(digest)


def python_environment(folder):
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if not python.exists() and sys.version_info < (3, 10):
        sys.exit("The tests need Python 3.10 or newer. Run this file with one.")
    pip = [python, "-m", "pip", "install", "-q", "--disable-pip-version-check"]
    once(
        folder,
        (ROOT, *((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))),
        *([] if python.exists() else [[sys.executable, "-m", "venv", folder]]),
        [*pip, "-c", "constraints.txt", "-e", ".[dev]"],
    )
    return python


def npm_tools(tools):
    npm = shutil.which("npm")
    if not npm:
        sys.exit("The tests run the real Claude Code, which comes from npm. Install Node.js 20+.")
    for name, packages in tools.items():
        quiet = ["--no-audit", "--no-fund", "--loglevel=error", "--ignore-scripts", "--save-exact"]
        (TOOLS / name).mkdir(parents=True, exist_ok=True)
        once(TOOLS / name, packages, [npm, "install", "--prefix", TOOLS / name, *quiet, *packages])


def conda_tools():
    """Where one is missing and so is micromamba, the few tests that need it skip."""
    micromamba = shutil.which("micromamba")
    debians = Path("/usr/lib/postgresql").glob("*/bin")  # which is not on PATH
    path = os.pathsep.join([*os.get_exec_path(), *map(str, debians)])
    for name, package in CONDA_TOOLS.items():
        folder = TOOLS / name
        is_missing = not shutil.which(name, path=path)
        if micromamba and is_missing and not (folder / "bin" / name).exists():
            create = [micromamba, "create", "-q", "-y", "-p", folder, "-c", "conda-forge", package]
            once(folder, package, create)


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--venv", type=Path, default=ROOT / ".venv", help="the environment to use")
    parser.add_argument("--setup-only", action="store_true", help="run no tests")
    options, for_pytest = parser.parse_known_args()
    python = python_environment(options.venv.absolute())
    npm_tools(NPM_TOOLS)
    conda_tools()
    if options.setup_only:
        return 0
    # Most tests wait for processes, so one more worker than cores keeps the cores busy.
    workers = min(8, (os.cpu_count() or 1) + 1)
    pytest = [str(python), "-m", "pytest", "-q", f"-n{workers}", "--dist=worksteal", *for_pytest]
    return subprocess.run(pytest, cwd=ROOT).returncode


if __name__ == "__main__":
    sys.exit(main())
