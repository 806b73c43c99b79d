from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

import click

from cody.base.core.errors import CodyError
from cody.base.core.findings import (
    ADVISED,
    BLOCKED,
    PASSED,
    UNATTRIBUTED,
    VERDICTS,
    WITNESSED,
    Finding,
)
from cody.base.core.paths import user_folders
from cody.base.core.roots import PROJECT_FILE
from cody.base.core.text import one_line, padded
from cody.base.messages import joined, localized, msg
from cody.cli.options import confirm, json_option
from cody.cli.output import print_json, say, style
from cody.guards.baseline import audit
from cody.guards.changeset import judge_changes
from cody.guards.layers import policy_at, without_faults
from cody.guards.verdicts import read_verdicts, record
from cody.guards.witnessing import SET_FOR_AN_AGENT, Witness
from cody.workspace.git.calls import repository_of
from cody.workspace.git.changes import range_changes, staged_changes

COLOURS = {BLOCKED: "red", UNATTRIBUTED: "red", ADVISED: "yellow", WITNESSED: "cyan"}


@click.group()
def command() -> None:
    """Hold a change set to the guards, read their verdicts, or be their witness."""


@command.command()
@click.option("--staged", is_flag=True, help="Judge the staged changes. This is the default.")
@click.option("--range", "commits", metavar="A..B", help="Judge what B has done since A.")
@click.option(
    "--enforce",
    type=click.Choice(["advise", "block"], case_sensitive=False),
    default="advise",
    help="With `block`, exit 2 on protected paths and blocking disciplines.",
)
@json_option
def check(staged: bool, commits: str | None, enforce: str, as_json: bool) -> int:
    """Judge staged changes or a range of commits."""
    if staged and commits is not None:
        raise CodyError(msg("explain.staged_or_range"))
    folders = user_folders()
    policy = without_faults(policy_at(folders, "."))
    root = Path(policy["root"])
    if not (root / PROJECT_FILE).is_file():
        raise CodyError(msg("explain.no_policy", root=root, file=PROJECT_FILE))
    top = repository_of(root) or root
    changes = staged_changes(top) if commits is None else range_changes(top, commits)
    findings = judge_changes(folders, policy, top, changes)
    if enforce == "block":
        Witness(folders, policy, os.environ.get("CLAUDE_CODE_SESSION_ID", "")).lift(findings)
    else:
        _only_advise(findings)
    record(policy, "changes", commits or "staged changes", findings)
    blocked = any(finding.blocking for finding in findings)
    if as_json:
        print_json(
            {"ok": not blocked, "files": len(changes), "findings": list(map(vars, findings))}
        )
    else:
        _print_findings(findings, len(changes))
    return 2 if blocked else 0


def _only_advise(findings: list[Finding]) -> None:
    for finding in findings:
        finding.verdict = ADVISED if finding.blocking else finding.verdict


def _print_findings(findings: list[Finding], files: int) -> None:
    for finding in findings:
        say(_label(finding.verdict), str(finding))
    tally = Counter(finding.verdict for finding in findings)
    counts = (msg("explain.tally", n=n, verdict=_word(verdict)) for verdict, n in tally.items())
    say(msg("explain.change_set", n=files, outcome=joined(", ", counts) or _word(PASSED)))
    if tally[BLOCKED] and not any(each.blocking and each.binding for each in findings):
        say(msg("explain.use_witness"))


@command.command()
@click.option("-n", "--limit", type=click.IntRange(1), default=50, help="How many; 50 by default.")
@click.option(
    "--verdict",
    "verdicts",
    type=click.Choice(VERDICTS, case_sensitive=False),
    multiple=True,
    help="Show only these.",
)
@click.option("--all", "everywhere", is_flag=True, help="Also other projects that share the log.")
@json_option
def log(limit: int, verdicts: tuple[str, ...], everywhere: bool, as_json: bool) -> None:
    """Show this project's latest verdicts, oldest first."""
    folders = user_folders()
    policy = policy_at(folders, ".")
    audit(folders, policy, thorough=True)
    rows = (
        row
        for row in read_verdicts(policy["log"])
        if (everywhere or row["root"] == policy["root"])
        and row["verdict"] in (verdicts or VERDICTS)
    )
    shown = list(islice(rows, limit))[::-1]
    if as_json:
        return print_json({"log": policy["log"], "verdicts": shown})
    for row in shown:
        _print_verdict(row)
    return None if shown else say(msg("explain.no_verdict", log=policy["log"]))


@command.command()
@click.option("--end", is_flag=True, help="Stop being the witness.")
def witness(end: bool) -> None:
    """For some minutes, let through what would be blocked in this project, and log it."""
    folders = user_folders()
    policy = policy_at(folders, ".")
    if end:
        Witness(folders, policy).end()
        return say(msg("witness.ended_in_terminal"))
    if not sys.stdin.isatty() or any(name in os.environ for name in SET_FOR_AN_AGENT):
        raise CodyError(msg("witness.no_terminal"))
    minutes = without_faults(policy)["witness_minutes"]
    say(msg("witness.offer", minutes=f"{minutes:g}", root=policy["root"]))
    if confirm(msg("witness.question")):
        Witness(folders, policy).begin()
        say(msg("witness.begun_in_terminal"))
    return None


def _print_verdict(row: Mapping[str, Any]) -> None:
    when = style(f"{datetime.fromtimestamp(row['at']):%m-%d %H:%M:%S}  ", dim=True)
    rule = style(f"  [{row['rule']}]" if row["rule"] else "", dim=True)
    say(when, _label(row["verdict"]), f"{row['surface']:<9}", one_line(row["subject"]), rule)
    if row["reason"]:
        say(" " * 39, style(one_line(localized(row["reason"]), 200), dim=True))


def _label(verdict: str) -> str:
    return style(padded(localized(_word(verdict)), 14), fg=COLOURS.get(verdict))


def _word(verdict: str) -> str:
    return msg(f"explain.{verdict}")
