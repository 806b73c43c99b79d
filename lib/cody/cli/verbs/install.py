from __future__ import annotations

import subprocess
import sys
from pathlib import Path

import click

from cody.base.core.paths import shipped


@click.command("install")
@click.option("--remove", is_flag=True, help="Take the plugin and the status line out again.")
def command(remove: bool) -> int:
    """Register this cody with Claude Code: the plugin, and the status line."""
    installer = Path(shipped("commands")).with_name("install.py")
    words = ["--this-environment", *(["--uninstall"] if remove else [])]
    return subprocess.run([sys.executable, "-I", installer, *words]).returncode
