"""What the page's buttons ask for, as calls of the client."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from cody.app.client.facade import Client
from cody.app.client.reviewing import Comment, with_comments
from cody.app.report.result import commit_lines
from cody.app.report.run_view import RunView
from cody.app.report.views import Tone
from cody.base.core.errors import CodyError, Refused
from cody.base.messages import joined, msg

CALLER = "ui"
REVIEW_BUDGET_USD = 1  # is added to what the run has left


class Seen(BaseModel):
    """A run as it was on the screen."""

    id: str
    patch: str
    leg: int


class Action(BaseModel):
    verb: str
    runs: list[Seen] = []
    reviewed: bool = False
    text: str = ""
    comments: list[Comment] = []
    lessons: list[str] = []  # to be kept if the action succeeds
    budget: str = ""
    branch: str = ""
    only: list[str] = []
    before: str = ""  # the queued task that a moved one is to precede
    root: str = ""
    tier: str = ""
    test: str = ""
    when: Literal["now", "spare"] = "now"
    is_list: bool = False

    @property
    def message(self) -> str:
        return with_comments(self.text, self.comments)

    @property
    def terms(self) -> dict[str, Any]:
        """Those of a task that were filled in."""
        typed = {"tier": self.tier, "test": self.test.strip(), "budget": self.budget.strip()}
        return {name: value for name, value in typed.items() if value}


class Line(NamedTuple):
    text: str
    run_id: str = ""  # to link to
    url: str = ""


class Reply(NamedTuple):
    headline: str
    tone: Tone
    lines: Sequence[Line] = ()


Progress = Callable[[str], None]


def perform(client: Client, action: Action, on_progress: Progress) -> Reply:
    if action.verb in _ON_NO_RUN:
        return _ON_NO_RUN[action.verb](client, action)
    if action.verb in ("land", "commit", "branch", "pr"):
        return _deliver(client, action, on_progress)
    if action.verb not in _ON_ONE_RUN or len(action.runs) != 1:
        raise CodyError(msg("web.bad_request"))
    (seen,) = action.runs
    # A running worker's patch changes under way, and is not on the screen.
    patch = None if action.verb in ("steer", "cancel") else seen.patch
    run = client.as_seen(seen.id, patch, seen.leg)
    with client.adding_lessons(run.record.project_root, action.lessons):
        return _ON_ONE_RUN[action.verb](client, seen, action)


def _deliver(client: Client, action: Action, on_progress: Progress) -> Reply:
    """Deliver the patches that are still as the user saw them, and name the others."""
    if not action.runs:
        raise CodyError(msg("web.nothing_ticked"))
    if action.verb == "branch" and not action.branch.strip():
        raise CodyError(msg("web.no_branch"))
    patches, changed = {}, []
    for seen in action.runs:
        try:
            root = client.as_seen(seen.id, seen.patch, seen.leg).record.project_root
            patches[seen.id] = seen.patch
        except Refused:
            changed.append(Line(msg("web.changed_and_left"), seen.id))
    if not patches:
        return Reply(msg("land.none_landed"), "bad", changed)
    with client.adding_lessons(root, action.lessons):
        reply = (_open_pull if action.verb == "pr" else _land)(client, patches, action, on_progress)
    tone = "attention" if changed and reply.tone == "good" else reply.tone
    return Reply(reply.headline, tone, [*changed, *reply.lines])


def _land(client: Client, patches: dict[str, str], action: Action, on_progress: Progress) -> Reply:
    landing = client.land(
        list(patches),
        patch_hashes=patches,
        reviewed=action.reviewed,
        commit=action.verb == "commit",
        branch=action.branch.strip() if action.verb == "branch" else None,
        on_progress=on_progress,
    )
    left = [Line(it.message, it.run_id) for it in landing.left]
    notes = _lines(commit_lines(landing.commits_made), *landing.notes)
    return Reply(landing.headline, landing.tone, [*left, *notes])


def _open_pull(
    client: Client, patches: dict[str, str], action: Action, on_progress: Progress
) -> Reply:
    pull = client.pr(
        list(patches), patch_hashes=patches, reviewed=action.reviewed, on_progress=on_progress
    )
    lines = [Line("", url=pull.url), *_lines(*pull.notes)]
    return Reply(msg("web.pushed", branch=pull.branch), "good", lines)


def _add(client: Client, action: Action) -> Reply:
    added = client.queue_add(
        action.text,
        is_list=action.is_list,
        when=action.when,
        repo=action.root or ".",
        caller=CALLER,
        **action.terms,
    )
    known = msg("web.already_added", n=added.already_added) if added.already_added else ""
    return Reply(msg("web.added", n=len(added.run_ids)), "good", _lines(known))


def _start_queue(client: Client, action: Action) -> Reply:
    ran = client.queue_run(total=action.budget.strip(), wait=False)
    if ran.stopped_because:
        raise CodyError(ran.why_closed or msg(f"queue.runner_{ran.stopped_because}"))
    return Reply(msg("web.queue_started"), "good")


def _stop_queue(client: Client, action: Action) -> Reply:
    client.queue_stop()
    return Reply(msg("web.queue_stopped"), "good")


def _add_lesson(client: Client, action: Action) -> Reply:
    client.add_lesson(action.text, repo=action.root or ".")
    return Reply(msg("web.lesson_kept"), "good")


def _remove_lesson(client: Client, action: Action) -> Reply:
    """By its words, since its number may have changed."""
    lessons = client.lessons(repo=action.root).lessons
    if action.text not in lessons:
        raise CodyError(msg("web.bad_request"))
    client.remove_lesson(lessons.index(action.text) + 1, repo=action.root)
    return Reply(msg("web.lesson_removed"), "good", _lines(action.text))


def _apply(client: Client, run: Seen, action: Action) -> Reply:
    if action.verb == "apply_some" and not action.only:
        raise CodyError(msg("web.no_files"))
    applied = client.apply(
        run.id,
        patch_hash=run.patch,
        reviewed=action.reviewed,
        only=action.only,
        force_check=action.text if action.verb == "force" else None,
        accept_old_failures=action.verb == "accept_old",
    )
    return _now(applied, *applied.notes)


def _undo(client: Client, run: Seen, action: Action) -> Reply:
    undone = client.undo(run.id, alone=action.verb == "undo")
    return Reply(msg("web.undone", n=len(undone.undone), files=len(undone.restored)), "good")


def _revise(client: Client, run: Seen, action: Action) -> Reply:
    text = action.message
    if action.verb == "from_pr":
        text = f"{text}\n\n{client.pr_feedback(run.id)}".strip()
    budget = action.budget.strip() or None
    return _now(client.revise(run.id, text, wait=False, budget=budget, caller=CALLER))


def _move(client: Client, run: Seen, action: Action) -> Reply:
    client.queue_move(run.id, before=action.before or None)
    return Reply(msg("web.moved"), "good")


def _now(run: RunView, *notes: str) -> Reply:
    return Reply(joined(": ", [run.title, run.headline]), run.tone, _lines(*notes))


def _lines(*texts: str) -> list[Line]:
    return [Line(text) for text in texts if text]


_ON_NO_RUN: dict[str, Callable[[Client, Action], Reply]] = {
    "add": _add,
    "start_queue": _start_queue,
    "stop_queue": _stop_queue,
    "add_lesson": _add_lesson,
    "remove_lesson": _remove_lesson,
}
_ON_ONE_RUN: dict[str, Callable[[Client, Seen, Action], Reply]] = {
    **dict.fromkeys(("apply", "apply_some", "force", "accept_old"), _apply),
    **dict.fromkeys(("undo", "undo_all"), _undo),
    **dict.fromkeys(("revise", "from_pr"), _revise),
    "move": _move,
    "accept": lambda client, run, _: _now(client.accept_test_changes(run.id, patch_hash=run.patch)),
    "prepare": lambda client, run, _: _now(client.prepare(run.id, patch_hash=run.patch)),
    "rebase": lambda client, run, _: _now(client.rebase(run.id)),
    "resolve": lambda client, run, _: _now(client.rebase(run.id, resolve=True)),
    "review": lambda client, run, _: _now(client.review(run.id, budget=REVIEW_BUDGET_USD)),
    "discard": lambda client, run, _: _now(client.discard(run.id)),
    "cancel": lambda client, run, _: _now(client.cancel(run.id)),
    "edit": lambda client, run, it: _now(client.queue_edit(run.id, it.text, **it.terms)),
    "steer": lambda client, run, it: Reply(client.steer(run.id, it.message).text, "good"),
    "answer": lambda client, run, it: _now(
        client.answer(run.id, it.message, wait=False, caller=CALLER)
    ),
}
