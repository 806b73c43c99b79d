"""`cody gauntlet`"""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import click

from cody.base.config.gauntlet import Gauntlet
from cody.base.config.project import PROJECT_FILE, Project, load_project
from cody.base.core.errors import CodyError
from cody.base.core.paths import user_folders
from cody.base.messages import current_language, msg
from cody.cli.options import json_option
from cody.cli.output import print_json, say, style
from cody.gauntlet.context import GateContext, users_context
from cody.gauntlet.focus import is_there, settings_for, with_focus
from cody.gauntlet.report import Report
from cody.gauntlet.run import run_gates
from cody.gauntlet.self_test import self_test
from cody.gauntlet.tree import UsersTree
from cody.workspace.git.changes import base_commit
from cody.workspace.git.listing import find_root

_COLOURS = {"  ok ": "green", "  FAIL ": "red", "  note ": "yellow"}
_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.command()
@click.option("--all", "everything", is_flag=True, help="Judge all source, not only the changes.")
@click.option("--base", metavar="REF", help="Judge the changes since this commit or branch.")
@click.option("--reports", type=_FOLDER, help="Use its junit.xml and coverage; run no tests.")
@click.option("--self-test", "proving", is_flag=True, help="Show that each gate can fail.")
@click.option("--focus", metavar="PATH:FUNCTION", help="Judge this function too, changed or not.")
@json_option
def command(
    everything: bool,
    base: str | None,
    reports: Path | None,
    proving: bool,
    focus: str | None,
    as_json: bool,
) -> int:
    """Judge the work by tests, CRAP, mutants and duplicates.

    The gates are set in cody.toml; see `cody docs gauntlet`. Exits with 1 if one fails.
    """
    _refuse_clashes(everything, base, reports, proving)
    project = load_project(find_root(Path.cwd()), user_folders())
    settings = settings_for(_settings(project), focus)
    with users_context(project.root, project.settings, settings) as context:
        if proving:
            report = self_test(context)
        elif everything:
            report = run_gates(context, None, reports)
        else:
            report = _judge_changes(project, context, base or settings.base, reports, focus)
    if as_json:
        print_json(report.as_json())
    else:
        _show(report)
    return 0 if report.ok else 1


def _refuse_clashes(
    everything: bool, base: str | None, reports: Path | None, proving: bool
) -> None:
    if everything and base:
        raise CodyError(msg("gauntlet.two_scopes"))
    if proving and (base or reports):
        raise CodyError(msg("gauntlet.self_test_alone"))


def _settings(project: Project) -> Gauntlet:
    if project.settings.gauntlet is None:
        place = project.root / PROJECT_FILE
        if place.exists():  # which `init` would leave as it is
            raise CodyError(msg("gauntlet.table_left_out", place=place))
        raise CodyError(msg("gauntlet.no_table", place=place))
    if not project.trusted:
        raise CodyError(msg("gauntlet.untrusted", file=PROJECT_FILE))
    return project.settings.gauntlet


def _judge_changes(
    project: Project, context: GateContext, ref: str, reports: Path | None, focus: str | None
) -> Report:
    tree = UsersTree.read(project.root, base_commit(project.root, ref))
    if focus:
        return run_gates(
            context,
            with_focus(tree.changes or (), _existing(focus, project.root), project.root),
            reports,
        )
    report = run_gates(context, tree.changes, reports)
    if report.ok and not reports:
        tree.record_pass(project.settings, user_folders())
    if tree.changes is None or tree.changes:
        return report
    return replace(report, notes=[msg("gauntlet.nothing_differs", ref=ref)])


def _existing(focus: str, root: Path) -> str:
    focus = focus.replace("\\", "/").removeprefix("./")
    if not is_there(focus, root):
        raise CodyError(msg("gauntlet.no_such_focus", focus=focus))
    return focus


def _show(report: Report) -> None:
    for line in report.text(current_language()).splitlines():
        label = next((label for label in _COLOURS if line.startswith(label)), "")
        say(style(label, fg=_COLOURS.get(label)) if label else "", line.removeprefix(label))
