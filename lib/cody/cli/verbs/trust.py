from __future__ import annotations

from pathlib import Path

import click

from cody.base.config.mcp import are_trusted, named_servers, trust_servers
from cody.base.config.project import distrust, load_project, trust
from cody.base.config.user import load_config
from cody.base.core.errors import CodyError
from cody.base.core.paths import user_folders
from cody.base.messages import localized, msg
from cody.cli.options import confirm, json_option
from cody.cli.output import print_json, row, say
from cody.guards.loosening import kind_label, loosenings
from cody.workspace.git.listing import find_root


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
        trust_servers({}, root, folders)
        return _report(root, False, [], as_json)
    project = load_project(root, folders)
    servers = named_servers(load_config(folders), project)
    if not project.files and not servers:
        raise CodyError(msg("trust.nothing_to_trust", root=root))
    try:
        asked = list(loosenings(project))
    except CodyError as error:
        raise CodyError(str(error)) from None  # a wrong config, whatever `rules check` exits with
    asked += (
        ("starts", msg("trust.server", name=name, how=it.describe()))
        for name, it in servers.items()
    )
    is_trusted = project.trusted and are_trusted(servers, root, folders)
    if agreed := _agreed(root, asked, is_trusted or yes, as_json):
        trust(project, folders)
        trust_servers(servers, root, folders)
    return _report(root, agreed, asked, as_json)


def _agreed(root: Path, asked: list[tuple[str, str]], already: bool, as_json: bool) -> bool:
    if as_json:
        return already
    say(msg("trust.asks", root=root) if asked else msg("trust.asks_nothing", root=root))
    for kind, detail in asked:
        row(kind_label(kind), localized(detail).replace("\n", "\n" + " " * 12))
    return already or confirm(msg("trust.question"))


def _report(root: Path, trusted: bool, asked: list[tuple[str, str]], as_json: bool) -> None:
    if as_json:
        asks = [{"kind": kind, "detail": detail} for kind, detail in asked]
        print_json({"root": str(root), "trusted": trusted, "asks": asks})
    elif trusted:
        say(msg("trust.trusted"))
    else:
        say(msg("trust.not_trusted"))
