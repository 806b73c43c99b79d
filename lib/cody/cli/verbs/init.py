from __future__ import annotations

from pathlib import Path

import click

from cody.app.proposals.settings import proposed_settings
from cody.base.config.project import load_project
from cody.base.config.user import load_config
from cody.base.core.paths import PACKAGE, Folders, user_folders
from cody.base.core.roots import GUARDED_MARK, PROJECT_FILE, PROJECT_RULES
from cody.base.messages import msg
from cody.cli.options import json_option
from cody.cli.output import print_json, row, say
from cody.guards.baseline import Baseline, audit
from cody.guards.layers import policy_at, policy_of
from cody.guards.loosening import loosenings
from cody.hooks.wiring import FILES, Wiring, has_plugin, plan_wiring
from cody.workspace.git.listing import find_root

TEMPLATES = Path(PACKAGE, "guards", "shipped")


@click.command()
@click.option(
    "--host",
    "hosts",
    type=click.Choice(list(FILES), case_sensitive=False),
    multiple=True,
    help="Wire the guard into this host. cody's plugin already does that for Claude Code.",
)
@json_option
def command(hosts: tuple[str, ...], as_json: bool) -> None:
    """Set this project up for rules and guards. A file that is there is kept."""
    root, folders = find_root(Path.cwd()), user_folders()
    # Whatever can fail comes first: a policy that does not load would block every call.
    policy_of(load_config(folders), load_project(root, folders))
    by_plugin = has_plugin()
    wanted = [host for host in dict.fromkeys(hosts) if host != "claude" or not by_plugin]
    wirings = {host: plan_wiring(root, host, folders) for host in wanted}
    files, steps = _missing_files(root)
    audit(folders, policy_at(folders, str(root)), thorough=True)

    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    done = [("wrote", name) for name in files] + _wire(root, wirings)
    if done:
        Baseline(folders, policy_at(folders, str(root))).forget()
    steps += _next_steps(root, folders, wanted, by_plugin)

    _report(root, done, steps, as_json)


def _report(root: Path, done: list[tuple[str, str]], steps: list[str], as_json: bool) -> None:
    if as_json:
        return print_json({"root": str(root), "changed": [name for _, name in done], "next": steps})
    say(msg("init.done", root=root) if done else msg("init.already", root=root))
    for action, name in done:
        row(msg(f"init.{action}"), name)
    for step in steps:
        row(msg("init.next"), step)
    return None


def _missing_files(root: Path) -> tuple[dict[str, str], list[str]]:
    """The text of each, and what the proposed settings still need."""
    files, notes = {}, []
    if not (root / PROJECT_FILE).exists():
        proposal = proposed_settings(root)
        proposed = proposal.toml or '# test = "python -m pytest -q"\n'
        files[PROJECT_FILE] = _template("init.toml").replace("# PROPOSED\n", proposed)
        notes = list(proposal.notes)
    if not (root / PROJECT_RULES).exists():
        files[f"{PROJECT_RULES}/project.rules"] = _template("init.rules")
    if not (root / GUARDED_MARK).exists():
        files[GUARDED_MARK] = (
            "While this file is here, a policy that does not load blocks every call.\n"
        )
    return files, notes


def _template(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")


def _wire(root: Path, wirings: dict[str, Wiring]) -> list[tuple[str, str]]:
    done = []
    for host, wiring in wirings.items():
        if wiring.wanted != wiring.found:
            backup = wiring.write()
            done.append(("wired", FILES[host]))
            done += [("backup", backup.relative_to(root).as_posix())] if backup else []
    return done


def _next_steps(root: Path, folders: Folders, hosts: list[str], by_plugin: bool) -> list[str]:
    project = load_project(root, folders)
    steps: list[str] = [msg("init.write_rules", file=PROJECT_FILE, folder=PROJECT_RULES)]
    if not project.trusted and any(loosenings(project)):
        steps.append(msg("init.trust", file=PROJECT_FILE))
    for host in hosts:
        steps += [msg(f"init.approve_{host}"), msg("init.keep_out_of_git", file=FILES[host])]
    if not hosts and not by_plugin:
        steps.append(msg("init.no_host"))
    return steps
