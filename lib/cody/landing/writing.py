"""Writes a patch into the user's files, with the commits that they asked for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

from cody.core.errors import CodyError
from cody.core.text import one_line
from cody.messages import joined, msg
from cody.runs.recovery import journals_folder
from cody.services import Services
from cody.store.records import Commit, Run
from cody.workspace.apply import apply_patch
from cody.workspace.commit import commit_earlier_edits, commit_patch, files_of_commit
from cody.workspace.copy import Workspace
from cody.workspace.patch import Patch
from cody.workspace.stored import listed


def write_patch(
    services: Services,
    workspace: Workspace,
    patch: Patch,
    runs: Sequence[Run],
    record: Callable[[], object],
    *,
    commit: bool,
) -> list[Commit]:
    """Apply the patch of these runs, and return the commits made. `record` saves the runs."""
    earlier = commit_earlier_edits(workspace, patch) if commit else None
    commits = [described(workspace.root, earlier, "your_edits")] if earlier else []
    for run in runs:
        run.commit, run.commits = None, [*run.commits, *commits]
    try:
        apply_patch(workspace, patch, journals_folder(services.folders), record)
        if commit:
            commits += _commit(services, workspace, patch, runs)
    except CodyError as error:
        for made in commits:
            said = msg(
                "patches.edits_were_committed", commit=made.id[:12], files=listed(made.files)
            )
            error.args = (joined(" ", [str(error), said]),)
        error.details["commits_made"] = [made.model_dump() for made in commits]
        raise
    return commits


def described(root: Path, commit: str, holds: Literal["patch", "your_edits"]) -> Commit:
    return Commit(id=commit, holds=holds, files=files_of_commit(root, commit))


def _commit(
    services: Services, workspace: Workspace, patch: Patch, runs: Sequence[Run]
) -> list[Commit]:
    """Make one commit, since only the whole was tested."""
    try:
        commit = commit_patch(workspace, patch, commit_message(runs))
    except CodyError as error:
        raise CodyError(msg("patches.not_committed", error=error)) from None
    commits = [described(workspace.root, commit, "patch")] if commit else []
    for run in runs:
        run.commit, run.commits = commit, [*run.commits, *commits]
        services.runs.save(run)
    return commits


def commit_message(runs: Sequence[Run]) -> str:
    titles = [
        one_line(run.commit_title or run.summary.partition("\n")[0] or run.title, 72)
        for run in runs
    ]
    subject, body = titles[0], runs[0].summary.removeprefix(titles[0] + "\n").strip()
    if runs[1:]:
        subject, body = f"Land {len(runs)} patches", "\n".join(f"- {title}" for title in titles)
    trailers = "\n".join(f"Cody-Run: {run.id}" for run in runs)
    return "\n\n".join(dict.fromkeys(filter(None, [subject, body, trailers]))) + "\n"
