"""What becomes of a finished patch: checked, applied, merged anew or thrown away."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

from cody.base.core import clock
from cody.base.core.errors import CodyError, Refused
from cody.base.core.findings import Finding
from cody.base.core.text import one_line
from cody.base.messages import joined, msg
from cody.base.store.records import Commit, Run
from cody.base.store.runs import RunRecords
from cody.proof.check import (
    CLOSED,
    NEVER_FORCED,
    Checked,
    accepts_old_failures,
    check,
)
from cody.proof.verdict import is_a_test_change
from cody.runs import state
from cody.runs.folder import RunFolder
from cody.runs.log import shortened
from cody.runs.plan import project_of
from cody.runs.proving import prove_again
from cody.runs.rebasing import move_to_new_start
from cody.runs.services import Services
from cody.workspace.apply.commit import commit_earlier_edits, commit_patch, files_of_commit
from cody.workspace.apply.writing import apply_patch
from cody.workspace.copy.create import Workspace
from cody.workspace.git.stored import listed
from cody.workspace.patch.frozen import Patch, load_patch

SHORTEST_REASON = 4


class CheckRefuses(Refused):
    def __init__(self, run: Run, checked: Checked) -> None:
        forceable = all(finding.rule not in NEVER_FORCED for finding in checked.findings)
        fix = msg("patches.force_it") if forceable else ""
        if all(map(is_a_test_change, checked.findings)):
            fix = joined("", [" ", msg("proof.next_expectations", apply=f"cody apply {run.id}")])
        message = msg("patches.refused", run=run.id, fix=fix)
        super().__init__(message, run_id=run.id, status=run.public_status, **checked.as_json())
        self.checked = checked


def require_patch(run: Run, patch_hash: str | None) -> None:
    """Refuse unless the run's patch is the one that the caller has seen, if they name one."""
    if patch_hash is not None and patch_hash != run.patch_hash:
        raise Refused(msg("patches.changed", run=run.id), code="patch_changed")


def forcing_reason(typed: str | None) -> str | None:
    """The reason given to `--force-check`, as it is recorded."""
    if typed is not None and len(typed.strip()) < SHORTEST_REASON:
        raise CodyError(msg("patches.short_reason", least=SHORTEST_REASON))
    return typed and shortened(typed.strip(), 1_000)


def closed(run: Run) -> Checked | None:
    """The finding against a run that has no patch to judge at this moment. An ask has its own."""
    if state.allows(run, "apply") or run.kind == "ask":
        return None
    return Checked(
        [Finding(rule=CLOSED, message=msg("patches.closed", status=state.status_word(run)))]
    )


def check_run(services: Services, run: Run, *, reviewed: bool) -> Checked:
    if checked := closed(run):
        return checked
    workspace = RunFolder(services.folders, run.id).workspace(run)
    project = project_of(run, services.config)
    return check(services.config, project, run, workspace, reviewed=reviewed)


def accept(services: Services, run: Run, *, old_failures: bool, test_changes: bool) -> None:
    """Note the user's word in the record, which is saved only if the patch is then written."""
    project = project_of(run, services.config)
    if old_failures or accepts_old_failures(services.config, project):
        run.amend(accept_old_failures=True)
    if test_changes:
        run.amend(accepted_patch=run.patch_hash)


def apply_run(
    services: Services,
    run: Run,
    *,
    reviewed: bool,
    force: str | None,
    commit: bool,
    patch_hash: str | None = None,
    accept_old_failures: bool = False,
    accept_test_changes: bool = False,
) -> tuple[Run, Checked]:
    """Check the patch and write it. Returns the run, the findings that were forced, and notes."""
    force = forcing_reason(force)
    if checked := closed(run):
        raise CheckRefuses(run, checked)
    with _owning(services, run) as (run, folder):
        require_patch(run, patch_hash)
        accept(services, run, old_failures=accept_old_failures, test_changes=accept_test_changes)
        checked = check_run(services, run, reviewed=reviewed)
        left = [it for it in checked.findings if force is None or it.rule in NEVER_FORCED]
        if left:
            raise CheckRefuses(run, Checked(left, checked.notes))
        if run.files:
            run.delivery.forced = force if checked.findings else None
            run.observe(findings=checked.findings)
            workspace = folder.workspace(run)
            record = partial(record_event, services, run, "apply")
            write_patch(services, workspace, load_patch(workspace), [run], record, commit=commit)
            folder.drop_idle_copy(applied=True)
        return run, checked


def accept_changed_tests(services: Services, run: Run, patch_hash: str) -> Run:
    """Keep the user's word on this patch's changed expectations, for a later landing."""
    with _owning(services, run) as (run, _):
        state.require(run, "apply", verb="accept")
        require_patch(run, patch_hash)
        run.amend(accepted_patch=patch_hash)
        run.unsaved_events.append("accept")
        services.runs.save(run)
        return run


def discard_run(services: Services, run: Run) -> Run:
    with _owning(services, run) as (run, folder):
        record_event(services, run, "discard")
        folder.remove()
        return run


def rebase_run(services: Services, run: Run, test: str | None = None) -> Run:
    """Merge the patch onto the user's files as they are now, and test it, with `test` if given."""
    config = services.config
    with _owning(services, run) as (run, folder):
        state.require(run, "rebase")
        workspace = move_to_new_start(services, run)
        run.use_test_command(test)
        state.move(run, "rebase")
        run.delivery.left_out = None
        services.runs.save(run)
        with folder.temp() as temp:
            prove_again(config, run, workspace, temp)
        services.runs.save(run)
        folder.drop_idle_copy()
        return services.runs.find(run.id)  # with its parents as they now stand


@contextlib.contextmanager
def _owning(services: Services, run: Run) -> Iterator[tuple[Run, RunFolder]]:
    """Lock the run, and read its record again."""
    folder = RunFolder(services.folders, run.id)
    with folder.owned():
        yield services.runs.find(run.id), folder


def record_event(services: Services, run: Run, action: state.Action) -> None:
    state.move(run, action)
    if action == "apply":
        run.delivery.applied_at, run.delivery.left_out = clock.now(), None
    detail: dict[str, object] = {"run_id": run.id, "patch_hash": run.patch_hash}
    if action == "apply" and run.delivery.forced:
        detail |= {
            "forced": run.delivery.forced,
            "findings": [it.describe() for it in run.proof.findings],
        }
    with services.database.transaction():
        services.ledger.note(run.status, **detail)
        services.runs.save(run)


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
        run.delivery.commit, run.delivery.commits = None, [*run.delivery.commits, *commits]
    try:
        apply_patch(workspace, patch, Path(services.folders.journals), record)
        if commit:
            commits += _commit(services.runs, workspace, patch, runs)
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
    records: RunRecords, workspace: Workspace, patch: Patch, runs: Sequence[Run]
) -> list[Commit]:
    """Make one commit, since only the whole was tested."""
    try:
        commit = commit_patch(workspace, patch, commit_message(runs))
    except CodyError as error:
        raise CodyError(msg("patches.not_committed", error=error)) from None
    commits = [described(workspace.root, commit, "patch")] if commit else []
    for run in runs:
        run.delivery.commit, run.delivery.commits = commit, [*run.delivery.commits, *commits]
        records.save(run)
    return commits


def commit_message(runs: Sequence[Run]) -> str:
    titles = [
        one_line(
            run.progress.commit_title or run.progress.summary.partition("\n")[0] or run.terms.title,
            72,
        )
        for run in runs
    ]
    subject, body = titles[0], runs[0].progress.summary.removeprefix(titles[0] + "\n").strip()
    if runs[1:]:
        subject, body = f"Land {len(runs)} patches", "\n".join(f"- {title}" for title in titles)
    trailers = "\n".join(f"Cody-Run: {run.id}" for run in runs)
    return "\n\n".join(dict.fromkeys(filter(None, [subject, body, trailers]))) + "\n"
