from __future__ import annotations

import click
from click.shell_completion import get_completion_class

from cody.base.core.errors import CodyError
from cody.base.messages import msg

SHELLS = ("bash", "zsh", "fish", "powershell")


@click.command("completion")
@click.argument("shell", type=click.Choice(SHELLS, case_sensitive=False))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that completes commands and run ids, for your shell's profile."""
    if not (completion := get_completion_class(shell)):
        raise CodyError(msg("install.old_click", shell=shell))
    click.echo(completion(context.find_root().command, {}, "cody", "_CODY_COMPLETE").source())
