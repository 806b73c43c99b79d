from __future__ import annotations

from pathlib import Path

import click

from cody.cli.options import confirm, json_option
from cody.cli.output import print_json, row, say
from cody.config.project import PROJECT_FILE, distrust, load_project, trust
from cody.config.user import user_folders
from cody.core.errors import CodyError
from cody.policy.loosening import loosenings
from cody.workspace.listing import find_root


@click.command()
@click.option(
    "--repo",
    type=click.Path(exists=True, file_okay=False),
    default=".",
    help="A folder of the project, if not this one.",
)
@click.option("--yes", is_flag=True, help="Do not ask.")
@click.option("--revoke", is_flag=True, help="Take the trust back.")
@json_option
def command(repo: str, yes: bool, revoke: bool, as_json: bool) -> None:
    """Let this project's commands and `allow` rules count, until its policy changes."""
    root, folders = find_root(Path(repo)), user_folders()
    if revoke:
        distrust(root, folders)
        return _report(root, False, [], as_json)
    project = load_project(root, folders)
    if not project.files:
        raise CodyError(f"{root} has no {PROJECT_FILE} to trust. `cody init` writes one.")
    try:
        asked = list(loosenings(project))
    except CodyError as error:
        raise CodyError(str(error)) from None  # a wrong config, whatever `rules check` exits with
    if not as_json:
        _show(root, asked)
    agreed = project.trusted or yes or (not as_json and confirm("Trust it?"))
    if agreed:
        trust(project, folders)
    return _report(root, agreed, asked, as_json)


def _show(root: Path, asked: list[tuple[str, str]]) -> None:
    say(f"{root} asks for this:" if asked else f"{root} runs and loosens nothing.")
    for kind, detail in asked:
        row(kind, detail.replace("\n", "\n" + " " * 12))


def _report(root: Path, trusted: bool, asked: list[tuple[str, str]], as_json: bool) -> None:
    if as_json:
        asks = [{"kind": kind, "detail": detail} for kind, detail in asked]
        print_json({"root": str(root), "trusted": trusted, "asks": asks})
    elif trusted:
        say(f"Trusted, until {PROJECT_FILE} or a rule or role in .cody changes.")
    else:
        say("Not trusted. Only what tightens counts.")
