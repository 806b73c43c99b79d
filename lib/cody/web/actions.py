"""What the page's buttons ask for, as calls of the client."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel

from cody.app.client import Client
from cody.app.client.reviewing import Comment
from cody.app.report.run_view import RunView
from cody.app.report.views import Tone
from cody.base.core.errors import CodyError
from cody.base.messages import joined, msg

CALLER = "ui"


class Seen(BaseModel):
    """A run as it was on the screen."""

    id: str
    patch: str
    leg: int


class Action(BaseModel):
    verb: Literal[
        "apply", "land", "undo", "rebase", "discard", "cancel", "answer", "steer", "revise",
        "move", "add",
    ]  # fmt: skip
    runs: list[Seen] = []
    reviewed: bool = False
    text: str = ""
    comments: list[Comment] = []
    budget: str = ""
    before: str = ""  # the queued task that a moved one is to precede
    root: str = ""
    tier: str = ""
    test: str = ""
    when: Literal["now", "spare"] = "now"
    is_list: bool = False


class Reply(NamedTuple):
    headline: str
    tone: Tone
    lines: Sequence[str] = ()


def perform(client: Client, action: Action, on_progress: Callable[[str], None]) -> Reply:
    if action.verb == "add":
        return _add(client, action)
    if action.verb == "land":
        return _land(client, action, on_progress)
    if len(action.runs) != 1:
        raise CodyError(msg("web.bad_request"))
    (run,) = action.runs
    # A running worker's patch changes under way, and is not on the screen.
    client.as_seen(run.id, None if action.verb in ("steer", "cancel") else run.patch, run.leg)
    return _ON_ONE_RUN[action.verb](client, run, action)


def _add(client: Client, action: Action) -> Reply:
    added = client.queue_add(
        action.text,
        is_list=action.is_list,
        when=action.when,
        repo=action.root or ".",
        tier=action.tier or None,
        test=action.test.strip() or None,
        budget=action.budget.strip() or None,
        caller=CALLER,
    )
    known = [msg("web.already_added", n=added.already_added)] if added.already_added else []
    return Reply(msg("web.added", n=len(added.run_ids)), "good", known)


def _land(client: Client, action: Action, on_progress: Callable[[str], None]) -> Reply:
    patches = {run.id: run.patch for run in action.runs}
    landing = client.land(
        [*patches], patch_hashes=patches, reviewed=action.reviewed, on_progress=on_progress
    )
    left = [
        joined(" ", [f"{client.show(it.run_id).title}:", it.message, msg("land.fix", fix=it.fix)])
        for it in landing.left
    ]
    return Reply(landing.headline, landing.tone, [*left, *landing.notes])


def _apply(client: Client, run: Seen, action: Action) -> Reply:
    applied = client.apply(run.id, patch_hash=run.patch, reviewed=action.reviewed)
    return _now(applied, applied.notes)


def _undo(client: Client, run: Seen, action: Action) -> Reply:
    undone = client.undo(run.id)
    return Reply(msg("web.undone", n=len(undone.undone), files=len(undone.restored)), "good")


def _revise(client: Client, run: Seen, action: Action) -> Reply:
    budget = action.budget.strip() or None
    return _now(
        client.comment(
            run.id, action.comments, action.text, wait=False, budget=budget, caller=CALLER
        )
    )


def _move(client: Client, run: Seen, action: Action) -> Reply:
    client.queue_move(run.id, before=action.before or None)
    return Reply(msg("web.moved"), "good")


def _now(run: RunView, lines: Sequence[str] = ()) -> Reply:
    return Reply(joined(": ", [run.title, run.headline]), run.tone, lines)


_ON_ONE_RUN: dict[str, Callable[[Client, Seen, Action], Reply]] = {
    "apply": _apply,
    "undo": _undo,
    "revise": _revise,
    "move": _move,
    "rebase": lambda client, run, _: _now(client.rebase(run.id)),
    "discard": lambda client, run, _: _now(client.discard(run.id)),
    "cancel": lambda client, run, _: _now(client.cancel(run.id)),
    "steer": lambda client, run, action: Reply(client.steer(run.id, action.text).text, "good"),
    "answer": lambda client, run, action: _now(
        client.answer(run.id, action.text, wait=False, caller=CALLER)
    ),
}
