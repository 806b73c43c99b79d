from __future__ import annotations

from pathlib import Path

import click

from cody.cli.options import json_option, run_argument
from cody.cli.output import print_json, say, style
from cody.core.errors import CodyError
from cody.core.secrets import mask
from cody.report.result import has_patch
from cody.runs.recovery import open_services

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command("diff")
@run_argument
@json_option
def command(run_id: str, as_json: bool) -> None:
    """Show a run's patch, for reading: secrets are masked."""
    with open_services() as services:
        run = services.runs.find(run_id, with_patch=True)
    if run.status == "running":
        raise CodyError(f"Run {run.id} is still at work. Wait with `cody wait {run.id}`.")
    if not run.patch or not has_patch(run):
        raise CodyError(f"Run {run.id} has no patch. See `cody show {run.id}`.")
    text = mask(Path(run.patch).read_bytes().decode(errors="replace")).replace("\r\n", "\n")
    if as_json:
        print_json({"run_id": run.id, "patch": run.patch, "diff": text})
        return
    for line in text.split("\n")[:-1]:
        say(style(line, fg=_COLOURS.get(line[:1])))
