"""Opens and updates the pull request of some runs, and settles them when it ends."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from cody.base.core import clock
from cody.base.core.errors import CodyError, Refused
from cody.base.core.faults import fault_point
from cody.base.messages import msg
from cody.base.store.records import PullRequest, Run
from cody.forge import description
from cody.forge.github import PATIENCE, Repository, repository_for
from cody.forge.pushing import Target, branch_for, push_runs
from cody.landing.candidates import Candidate, admit
from cody.landing.land import land_runs, require_one_project
from cody.landing.outcome import LandOptions, Left
from cody.runs import state
from cody.runs.folder import Busy, RunFolder
from cody.runs.parents import with_ancestors
from cody.runs.services import Services
from cody.workspace.apply.branch import require_identity
from cody.workspace.git import remotes
from cody.workspace.git.calls import current_branch

_MARK_READY = """mutation($id: ID!) {
  markPullRequestReadyForReview(input: {pullRequestId: $id}) { clientMutationId }
}"""


def publish(
    services: Services, named: Sequence[Run], options: LandOptions, *, ready: bool
) -> tuple[PullRequest, list[str]]:
    """Push the runs as one branch, and open or update its pull request. Returns notes too."""
    root = Path(named[0].root)
    require_identity(root)
    options = replace(options, for_pull=True)
    runs, known = _with_those_in_its_pull(services, named)
    if runs[1:] or runs[0].unapplied_parents:
        _refuse_any(land_runs(services, runs, replace(options, dry_run=True)).left)
    repository = repository_of(root, known) if known else repository_for(root)
    target, head = _target(repository, runs[0], known)
    with contextlib.ExitStack() as locks:
        admitted = list(admit(services, runs, options, locks))
        _refuse_any([it for it in admitted if isinstance(it, Left)])
        runs = [it.run for it in admitted if isinstance(it, Candidate)]
        has_pushed = push_runs(services.runs, runs, target)
        found = _open_or_update(services, repository, runs, target, head, ready=ready)
        fault_point("pr.opened")
        pull = PullRequest(
            url=found["html_url"],
            number=found["number"],
            host=repository.host,
            repository=repository.name,
            remote=target.remote,
            branch=target.branch,
            base=target.base,
            runs=[run.id for run in runs],
        )
        _record(services, runs, pull)
    return pull, _notes(services, runs, target, has_pushed=has_pushed)


def repository_of(root: Path, pull: PullRequest, patience: float = PATIENCE) -> Repository:
    return Repository(root, pull.host, pull.repository, patience)


def _with_those_in_its_pull(
    services: Services, named: Sequence[Run]
) -> tuple[list[Run], PullRequest | None]:
    require_one_project(named)
    settle_ended(services, named)
    named = [services.runs.find(run.id) for run in named]
    if merged := next((run for run in named if run.status == "merged"), None):
        raise CodyError(msg("forge.merged_already", run=merged.id), code="wrong_status")
    known = _open_pull_of(named)
    wanted = {run.id: run for run in named}
    for other in map(services.runs.find, known.runs if known else ()):
        if other.status != "discarded":
            wanted.setdefault(other.id, other)
    return [run for run in with_ancestors(services, [*wanted.values()]) if run.id in wanted], known


def _open_pull_of(runs: Sequence[Run]) -> PullRequest | None:
    pulls = {it.url: it for it in (run.delivery.pull for run in runs) if it and it.is_open}
    if len(pulls) > 1:
        raise CodyError(msg("forge.two_pulls", urls=", ".join(pulls)), code="two_pulls")
    return next(iter(pulls.values()), None)


def _refuse_any(left: Sequence[Left]) -> None:
    for it in left:
        fix = it.fix.replace("cody land", "cody pr")
        said = msg("forge.not_opened", run=it.run_id, why=it.message, fix=fix)
        raise Refused(said, run_id=it.run_id, left=[each.as_json() for each in left])


def _target(repository: Repository, first: Run, known: PullRequest | None) -> tuple[Target, str]:
    """Where to push, and the branch's name as GitHub wants it: "owner:branch"."""
    root, named = repository.root, remotes.remotes(repository.root)
    upstream = next((it for it in named if named[it].lower() == repository.name.lower()), "origin")
    wanted = (known.remote if known else remotes.chosen_for_pushing(root), "origin", upstream)
    remote = next((it for it in wanted if it in named), None)
    if not remote:
        raise CodyError(msg("forge.no_remote"), code="no_remote")
    own = replace(repository, name=named[remote]).get("")
    if not own.get("permissions", {}).get("push"):
        raise CodyError(msg("forge.no_write_access", name=named[remote]), code="no_write_access")
    wanted_base = known.base if known else first.terms.added_on or current_branch(root)
    base, tip = _base(repository, upstream, wanted_base)
    branch = known.branch if known else branch_for(first)
    return Target(root, remote, branch, base, tip), f"{own['owner']['login']}:{branch}"


def _base(repository: Repository, remote: str, wanted: str | None) -> tuple[str, str]:
    """The name and tip of the wanted branch if the remote has it, or else of the default one."""
    if wanted and (tip := remotes.fetched_tip(repository.root, remote, wanted)):
        return wanted, tip
    default = repository.get("")["default_branch"]
    if default and (tip := remotes.fetched_tip(repository.root, remote, default)):
        return default, tip
    raise CodyError(msg("forge.no_base", remote=remote), code="no_base")


def _open_or_update(
    services: Services,
    repository: Repository,
    runs: Sequence[Run],
    target: Target,
    head: str,
    *,
    ready: bool,
) -> Any:
    facts = {}
    for run in runs:
        folder = RunFolder(services.folders, run.id)
        facts[run.id] = folder.task_as_given() or run.terms.title, folder.workspace(run).head or ""
    for found in repository.get("pulls?" + urlencode({"head": head, "state": "open"})):
        body = description.body_with(runs, facts, found["body"] or "")
        repository.send("PATCH", f"pulls/{found['number']}", body=body)
        if ready and found["draft"]:
            repository.query(_MARK_READY, "--raw-field", f"id={found['node_id']}")
        return found
    template = remotes.committed_text(target.root, target.base_tip, description.TEMPLATE)
    return repository.send(
        "POST",
        "pulls",
        title=description.title_of_all(runs),
        body=description.body_with(runs, facts, template),
        head=head,
        base=target.base,
        draft=not ready,
    )


def _record(services: Services, runs: Sequence[Run], pull: PullRequest) -> None:
    with services.database.transaction():
        for run in runs:
            run.delivery.pull = pull.model_copy(update={"patch_hash": run.patch_hash})
            run.delivery.branch = pull.branch
            run.unsaved_events.append("pull_request")
            services.runs.save(run)


def _notes(
    services: Services, runs: Sequence[Run], target: Target, *, has_pushed: bool
) -> list[str]:
    notes: list[str] = [] if has_pushed else [msg("forge.up_to_date")]
    heads = (RunFolder(services.folders, run.id).workspace(run).head for run in runs)
    if not all(head and remotes.is_ancestor(target.root, head, target.base_tip) for head in heads):
        notes.append(msg("forge.proved_elsewhere", base=target.base))
    return notes


def settle_ended(services: Services, runs: Sequence[Run], patience: float = PATIENCE) -> None:
    """Settle those of these runs whose pull requests GitHub reports as merged or closed."""
    pulls = {it.url: (run, it) for run in runs if (it := run.delivery.pull) and it.is_open}
    for run, pull in pulls.values():
        folder = Path(run.root) if Path(run.root).is_dir() else Path(services.folders.state)
        found = repository_of(folder, pull, patience).get(f"pulls/{pull.number}")
        if found["state"] == "closed":
            for run_id in pull.runs:
                _settle(services, run_id, pull.url, "merge" if found["merged"] else "close")


def _settle(services: Services, run_id: str, url: str, event: state.Event) -> None:
    """A run that is at work is settled at a later look. A revision that was never pushed stays."""
    with contextlib.suppress(Busy), RunFolder(services.folders, run_id).owned(patience=0.2):
        run = services.runs.find(run_id)
        if (pull := run.delivery.pull) and pull.url == url:
            pull.is_open = False
            if pull.patch_hash == run.patch_hash and state.allows(run, event):
                state.move(run, event)
                run.delivery.applied_at = clock.now() if event == "merge" else None
            run.delivery.branch = None
            services.runs.save(run)
