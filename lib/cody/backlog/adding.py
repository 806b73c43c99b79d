"""Adding tasks to the queue: all of a list or none, each checked as `cody run` would check it."""

from __future__ import annotations

import graphlib
import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cody.backlog.lists import Item
from cody.base.config.user import Config
from cody.base.core.errors import CodyError
from cody.base.core.files import PROMPT_LIMIT
from cody.base.core.roots import in_main_worktree
from cody.base.core.route import HOST_ADVICE, host_entrypoint, is_covered
from cody.base.core.secrets import mask
from cody.base.core.text import one_line
from cody.base.messages import msg
from cody.base.store.queue import Entry
from cody.base.store.records import Run
from cody.base.store.runs import RunRecords
from cody.runs.folder import RunFolder
from cody.runs.orders import Task
from cody.runs.plan import plan_run
from cody.runs.services import Services
from cody.workspace.git.calls import current_branch

_EDITABLE = {"text", "tier", "budget", "test"}


class HostNotCovered(CodyError):
    exit_code = 3
    code = "route_closed"


@dataclass(frozen=True)
class Placement:
    """Where in the queue new tasks go."""

    after: Sequence[str] = ()
    spare: bool = False
    priority: int = 0


def require_covered_host(config: Config) -> None:
    """The queue must be no way to spend plan credit from a host that it does not cover."""
    if not is_covered(config.settings.credit.kind, host_entrypoint()):
        why = msg("route.closed", why=HOST_ADVICE)
        raise HostNotCovered(why, route="subscription", reason="host")


def add_tasks(
    services: Services, items: list[Item], terms: Task, placement: Placement
) -> list[str]:
    """Queue the items that are new, each on `terms`. Returns their ids, in the list's order."""
    require_covered_host(services.config)
    if not items:
        return []
    if terms.review is None:
        terms = terms.model_copy(update={"review": True})
    terms = terms.model_copy(update={"repository": in_main_worktree(terms.repo)})
    kinds = {repr(item.terms): item.terms for item in items}
    planned = {
        kind: _planned(services.config, terms.model_copy(update=own)) for kind, own in kinds.items()
    }
    first = next(iter(planned.values()))[1]
    root = first.root
    given = [_parent(services.runs, run_id, root) for run_id in placement.after]
    branch, waits_for = current_branch(Path(root)), _dependencies(items)
    with services.database.transaction():
        order, new = _sort_out(services, items, in_main_worktree(first.project_root), planned)
        for at, (key, task, run) in new.items():
            named = [order[it] for it in waits_for[at] if order[it] != run.id]
            run.amend(on=[*given, *named])
            services.runs.save(run)
            priority, spare, parents = placement.priority, placement.spare, run.terms.on
            entry = Entry(run.id, priority, spare, run.terms.budget, root, branch, parents)
            services.queue.add(entry, key, json.dumps(dict(task)))
    return [order[at] for at in new]


def _sort_out(
    services: Services, items: list[Item], root: str, planned: dict[str, tuple[Task, Run]]
) -> tuple[list[str], dict[int, tuple[str, Task, Run]]]:
    """Each item's run id; and for those that are new, by place, the key, order and record."""
    ids: dict[str, str] = {}
    keys, new = [_key(root, item) for item in items], {}
    for at, (key, item) in enumerate(zip(keys, items, strict=True)):
        if not (run_id := ids.get(key) or _already_added(services, key, root, item)):
            new[at] = (key, *_queued_run(item, *planned[repr(item.terms)]))
            run_id = new[at][2].id
        ids[key] = run_id
    return [ids[key] for key in keys], new


def queued_task(services: Services, run: Run) -> Task:
    if not (stored := services.queue.task(run.id)):
        raise CodyError(msg("queue.not_queued", run=run.id), code="wrong_status")
    return Task(**json.loads(stored))


def edit_task(services: Services, run: Run, changes: Task) -> None:
    """Give a queued task the text and the options that are set in `changes`. It keeps its place."""
    given = {name: getattr(changes, name) for name in changes.model_fields_set & _EDITABLE}
    if "tier" in given:
        given.setdefault("budget", 0)  # the new tier's
    with RunFolder(services.folders, run.id).owned():
        task, planned = _planned(
            services.config, queued_task(services, run).model_copy(update=given)
        )
        task = task.model_copy(update={"text": mask(task.text)})
        planned.created_at = run.created_at
        planned.amend(on=run.terms.on)
        with services.database.transaction():
            queued_task(services, run)  # it may have been cancelled meanwhile
            services.runs.save(planned)
            services.queue.replace_task(run.id, task.budget, json.dumps(dict(task)))


def move_task(services: Services, run: Run, before: Run | None) -> None:
    """Put a queued task just before another, or else last."""
    with services.database.transaction():
        entries = {entry.run_id: entry for entry in services.queue.entries()}
        for named in filter(None, (run, before)):
            if named.id not in entries:
                raise CodyError(msg("queue.not_queued", run=named.id), code="wrong_status")
        order = list(entries)
        neighbour = before.id if before else order[-1]
        order.insert(order.index(neighbour) + (before is None), "")
        order.remove(run.id)
        order[order.index("")] = run.id
        services.queue.reorder(order, run.id, entries[neighbour].priority)
    services.publish()


def _planned(config: Config, task: Task) -> tuple[Task, Run]:
    run, _ = plan_run(config, task)
    # Fixed now, so that a later edit of the tiers cannot pass a total that the runner checked.
    return task.model_copy(update={"budget": run.terms.budget}), run


def _queued_run(item: Item, terms: Task, pattern: Run) -> tuple[Task, Run]:
    if len(item.text.encode(errors="replace")) > PROMPT_LIMIT:
        raise CodyError(msg("queue.too_long", task=item.text[:40]))
    # The session hears once of the batch, and not of each run.
    task = terms.model_copy(update={"text": mask(item.text), "session": "", "issue": item.issue})
    new = task.new_run()
    run = pattern.model_copy(update={"id": new.id, "unsaved_events": ["queue"]}, deep=True)
    run.amend(title=new.terms.title, session="", issue=item.issue)
    return task.model_copy(update={"queued_as": new.id}), run


def _parent(records: RunRecords, run_id: str, root: str) -> str:
    run = records.find(run_id)
    if run.kind != "run" or run.root != root or run.status == "discarded":
        raise CodyError(msg("queue.bad_parent", run=run.id), code="bad_parent")
    return run.id


def _key(root: str, item: Item) -> str:
    """An item without a key gets one that nothing else has."""
    return hashlib.sha256(ascii((root, item.key or os.urandom(16))).encode()).hexdigest()[:32]


def _already_added(services: Services, key: str, root: str, item: Item) -> str | None:
    run = services.runs.get(services.queue.added_as(key) or "")
    if item.issue.startswith("#") and run and not _has_title_of(run, item):
        raise CodyError(msg("queue.which_tracker", issue=item.issue, run=run.id), code="bad_list")
    if item.issue and not run:
        run = _added_without_address(services, root, item)
    if not run or (run.status in ("failed", "orphan") and not run.patch):
        return None  # one that never got its copy cannot be revised, so it may be added again
    return run.id


def _added_without_address(services: Services, root: str, issue: Item) -> Run | None:
    bare = _key(root, Item("", key=issue.text.split()[0]))
    run = services.runs.get(services.queue.added_as(bare) or "")
    return run if run and _has_title_of(run, issue) else None


def _has_title_of(run: Run, item: Item) -> bool:
    heading = one_line(mask(item.text.partition("\n")[0]), 60).removesuffix("…")
    return run.terms.title.startswith(heading)


def _dependencies(items: list[Item]) -> dict[int, list[int]]:
    """For each item's place in the list, the places of those that it waits for."""
    named: dict[str, int] = {}
    for at, item in enumerate(items):
        if item.name and named.setdefault(item.name, at) != at:
            raise CodyError(msg("queue.name_twice", name=item.name), code="bad_list")
    try:
        graph = {at: [named[name] for name in item.after] for at, item in enumerate(items)}
        graphlib.TopologicalSorter(graph).prepare()
    except KeyError as error:
        raise CodyError(msg("queue.unknown_name", name=error.args[0]), code="bad_list") from None
    except graphlib.CycleError as error:
        names = " -> ".join(str(items[at].name) for at in error.args[1])
        raise CodyError(msg("queue.cycle", names=names), code="cycle") from None
    return graph
