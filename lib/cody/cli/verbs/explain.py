from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from cody.base.config.project import load_project
from cody.base.core.errors import CodyError
from cody.base.core.paths import Folders, user_folders
from cody.base.core.roots import project_roots
from cody.base.core.text import one_line
from cody.base.messages import joined, localized, msg
from cody.cli.options import json_option
from cody.cli.output import print_json, row, say, style
from cody.guards.layers import policy_at
from cody.guards.loosening import kind_label, loosenings
from cody.guards.model import Discipline, Layer, Policy
from cody.guards.places import relative
from cody.guards.prefix import pattern_text
from cody.guards.protected import POLICY_FILES
from cody.guards.witnessing import Witness
from cody.hooks.wiring import FILES, has_plugin, is_wired
from cody.workers.policy import shipped_layer

DETAILS = ("paths", "pattern", "companions", "first", "agents")


@click.command()
@click.option("--worker", is_flag=True, help="Also list the rules that only workers are held to.")
@json_option
def command(worker: bool, as_json: bool) -> int:
    """Show every rule and guard that is in force here, and where it comes from."""
    folders = user_folders()
    policy = policy_at(folders, ".")
    if worker:
        policy["layers"] += [shipped_layer("deny"), shipped_layer("allow")]
    facts = _facts(folders, policy)
    if as_json:
        print_json({**{key: value for key, value in policy.items() if key != "sources"}, **facts})
    else:
        _print_summary(policy, facts)
        for layer in policy["layers"]:
            _print_layer(layer, policy["root"])
    return 2 if policy["faults"] else 0


def _facts(folders: Folders, policy: Policy) -> dict[str, Any]:
    root = Path(policy["root"])
    try:
        project = load_project(root, folders)
        trusted, asks = (
            project.trusted,
            [joined(" ", [kind_label(k), d]) for k, d in loosenings(project)],
        )
    except CodyError:  # it is among the faults
        trusted, asks = False, []
    wired = [host for host in FILES if is_wired(root, host) or (host == "claude" and has_plugin())]
    return {
        "trusted": trusted,
        "needs_trust": asks,
        "hosts": wired,
        "witness_seconds_left": Witness(folders, policy).seconds_left(),
        "enclosing_projects": list(project_roots(str(root)))[1:],
    }


def _print_notes(policy: Policy, facts: dict[str, Any]) -> None:
    for outer in facts["enclosing_projects"]:
        row(msg("explain.note"), msg("explain.enclosing", root=outer))
    for note in policy["notes"]:
        row(msg("explain.note"), note)


def _print_summary(policy: Policy, facts: dict[str, Any]) -> None:
    say(style(policy["root"], bold=True))
    for fault in policy["faults"]:
        row(msg("explain.broken"), style(fault["message"], fg="red"))
    if policy["guarded"]:
        row(msg("explain.on_fault"), msg("explain.fault_blocks"))
    else:
        row(msg("explain.on_fault"), msg("explain.fault_left_out"))
    row(msg("explain.hosts"), ", ".join(facts["hosts"]) or msg("explain.no_host"))
    for asked in facts["needs_trust"]:
        row(
            msg("explain.trusted" if facts["trusted"] else "explain.untrusted"),
            one_line(localized(asked)),
        )
    left = facts["witness_seconds_left"]
    lasts = msg("policy.lasts", minutes=policy["witness_minutes"])
    row(msg("explain.witness"), lasts, msg("explain.watching", minutes=left / 60) if left else "")
    row(msg("explain.log"), policy["log"])
    if policy["has_project"]:
        row(msg("explain.protected"), ", ".join(name.lstrip("/") for name in POLICY_FILES))
    _print_notes(policy, facts)
    if not policy["layers"]:
        say("\n", msg("explain.nothing_set"))


def _print_layer(layer: Layer, root: str) -> None:
    def place(file: str, line: str = "") -> str:
        return style(f"  {relative(file, root) or file}{line}", dim=True)

    say("\n", style(msg(f"explain.{layer['name']}"), bold=True))
    for rule in layer["rules"]:
        row(
            msg(f"explain.{rule['decision']}"),
            pattern_text(rule),
            place(rule["file"], f":{rule['line']}"),
        )
        if rule["justification"]:
            row("", style(one_line(rule["justification"], 400), dim=True))
    for pattern in layer["protected"]:
        row(msg("explain.protected"), pattern, place(layer["source"]))
    for entry in layer["disciplines"]:
        surfaces = msg(f"explain.on_{'_'.join(sorted(set(entry['on'])))}")
        what = msg("explain.discipline", id=entry["id"], kind=entry["kind"], surfaces=surfaces)
        row(msg(f"explain.{entry['enforce']}"), what, place(layer["source"]))
        row("", _details(entry))
        row("", style(one_line(entry["why"], 400), dim=True))


def _details(entry: Discipline) -> str:
    given = {key: value for key, value in entry.items() if key in DETAILS and value}
    texts = {key: " ".join(v) if isinstance(v, list) else v for key, v in given.items()}
    return "; ".join(f"{key} {text}" for key, text in {**texts, "supply": entry["supply"]}.items())
