"""The one table of what can happen to a run, and from it what the user may do next."""

from __future__ import annotations

from typing import Literal

from cody.base.core import clock
from cody.base.core.errors import CodyError, NotWaiting
from cody.base.core.findings import Finding
from cody.base.messages import msg
from cody.base.store.records import Run, Status, StopReason
from cody.proof.verdict import UNPROVED, is_a_test_change, standing_findings, stored_findings

Action = Literal["answer", "revise", "apply", "undo", "rebase", "cancel", "discard"]
Event = Literal[
    Action,
    "start",
    "ask",
    "finish",
    "reply",
    "retry",
    "fail",
    "stop",
    "die",
    "expire",
    "merge",
    "close",
]
# In the table: a finished run's status follows from its patch, and any other run keeps its own.
BY_PATCH: Literal["by patch"] = "by patch"

FINISHED: tuple[Status, ...] = ("ready", "review_required", "no_changes")
UNFINISHED: tuple[Status, ...] = ("failed", "stopped", "orphan", "expired")
_IDLE: tuple[Status, ...] = (*FINISHED, *UNFINISHED, "undone", "closed")

# For each event, the statuses that it can happen in, and the status that it leads to.
TABLE: dict[Event, tuple[tuple[Status, ...], Status | Literal["by patch"]]] = {
    "start": (("queued",), "running"),
    "ask": (("running",), "waiting"),
    "finish": (("running",), BY_PATCH),
    "reply": (("running",), "answered"),
    "retry": (("failed", "stopped"), "running"),  # an ask, on the other route
    "fail": (("running", "queued"), "failed"),
    "stop": (("running",), "stopped"),
    "die": (("running",), "orphan"),
    "expire": (("waiting",), "expired"),
    "answer": (("waiting",), "running"),
    "revise": (_IDLE, "running"),
    "apply": ((*_IDLE, "waiting", "merged"), "applied"),
    "merge": ((*_IDLE, "waiting"), "merged"),
    "close": ((*FINISHED, "undone"), "closed"),
    "undo": (("applied",), "undone"),
    "rebase": ((*_IDLE, "waiting"), BY_PATCH),
    "cancel": (("queued", "running", "waiting"), "stopped"),
    "discard": ((*_IDLE, "queued", "waiting", "answered", "merged", "discarded"), "discarded"),
}
ACTIONS: tuple[Action, ...] = ("answer", "apply", "undo", "revise", "rebase", "cancel", "discard")
_NEED_A_PATCH = ("revise", "apply", "undo", "rebase")

# The event by which each stop reason ends a leg.
_STOPS: dict[StopReason, Event] = {
    "cancelled": "cancel",
    "time_limit": "stop",
    "stalled": "stop",
    "token_limit": "stop",
    "usage_limit": "stop",
    "resource_limit": "stop",
    "budget": "stop",
    "route_closed": "stop",
    "supervisor_died": "die",
    "unanswered": "expire",
}
# The advice for the stops after which a plain "go on" would meet the same end.
_NEXT_AFTER: dict[StopReason, str] = {
    "patch_too_large": "workspace.next_trim",
    "route_closed": "result.next_route_closed",
    "refusal": "result.next_refusal",
}


def allows(run: Run, event: Event) -> bool:
    return run.status in TABLE[event][0]


def require(run: Run, event: Event, verb: str | None = None) -> None:
    """Raise, naming what can be done instead, unless the table allows the event."""
    if allows(run, event):
        return
    fix = next_step(run) or msg("runs.start_anew")
    message = msg(
        "runs.not_now",
        run=run.id,
        status=status_word(run),
        verb=verb or event,
        fix=fix,
    )
    raise NotWaiting(message) if event == "answer" else CodyError(message, code="wrong_status")


def move(run: Run, event: Event) -> None:
    """Change the run's status as the table says. Saving the run logs the event."""
    require(run, event)
    target = TABLE[event][1]
    if target == "running":
        _forget_the_last_end(run)
    if event == "rebase" and run.progress.stop_reason == "patch_too_large":
        run.progress.finished, run.progress.stop_reason, run.progress.reason = True, None, ""
    run.progress.finished |= event in ("finish", "reply")
    run.status = _by_patch(run) if target == BY_PATCH else target
    run.unsaved_events.append(event)


def _forget_the_last_end(run: Run) -> None:
    progress = run.progress
    progress.finished = progress.refused = False
    progress.stop_reason, progress.reason = None, ""
    progress.questions, progress.answer_by = [], None
    run.ended_at = None
    run.observe(findings=[])


def stop(run: Run, why: StopReason, reason: str) -> None:
    """End the run short of an answer. `reason` tells people why."""
    move(run, _STOPS.get(why, "fail"))
    run.progress.stop_reason, run.progress.reason = why, reason


def is_a_stop(why: StopReason) -> bool:
    """Whether a limit or the user ended the work, and no failure."""
    return why in _STOPS


def _by_patch(run: Run) -> Status:
    if not run.progress.finished:
        return run.status
    if not run.files:
        return "no_changes"
    return "review_required" if run.has_strict_tier else "ready"


def has_expired(run: Run) -> bool:
    return run.status == "waiting" and clock.now() >= (run.progress.answer_by or 0)


def is_failing(run: Run) -> bool:
    """Whether the worker has finished, and cody's own checks of the work went against it."""
    is_against = run.refutations or run.unread_rules or run.review_passed is False
    return run.status in FINISHED and bool(is_against)


def can_apply(run: Run) -> bool:
    """By the stored evidence. `apply` also looks at the user's files as they are then."""
    is_there = allows(run, "apply") and run.has_patch and bool(run.files)
    return is_there and not standing_findings(run) and not stored_findings(run)


def actions(run: Run) -> list[Action]:
    """What the user can do with the run now, without forcing anything."""
    offered = [
        it for it in ACTIONS if allows(run, it) and (run.has_patch or it not in _NEED_A_PATCH)
    ]
    pointless = {
        "apply": not can_apply(run) or run.status == "merged",
        "rebase": not run.files and run.progress.stop_reason != "patch_too_large",
        "discard": run.status == "discarded",
    }
    return [action for action in offered if not pointless.get(action)]


def shown_status(run: Run) -> str:
    """The status for people, which tells a patch that fails its checks from a good one."""
    if is_failing(run):
        return "failing"
    is_flagged = run.status in FINISHED and run.files and _obstacles(run)
    if is_flagged and run.stale_parents:
        return "stale"
    return "flagged" if is_flagged else run.status


def status_word(run: Run) -> str:
    return msg(f"statuses.{shown_status(run)}")


def exit_code(run: Run) -> int:
    """The code that `run` and `wait` exit with."""
    if run.progress.refused and run.status == "stopped":
        return 3
    if is_failing(run):
        return 7
    usual = 1 if run.status in UNFINISHED else 0
    return {"queued": 4, "running": 4, "waiting": 8, "expired": 9}.get(run.status, usual)


def next_step(run: Run) -> str | None:
    """The command to give next, which every front end shows."""
    if run.status in ("queued", "running", "waiting"):
        return msg(f"result.next_{run.status}", run=run.id)
    if not run.has_patch:
        return None
    if run.status == "applied":
        return msg("result.next_applied", run=run.id)
    return _next_for_pull(run) or _next_for_idle(run)


def _next_for_pull(run: Run) -> str | None:
    pull = run.delivery.pull
    if run.status == "merged":
        return "git pull"
    if not (pull and pull.is_open and can_apply(run)):
        return None
    is_pushed = pull.patch_hash == run.patch_hash
    return msg("forge.next_comments" if is_pushed else "forge.next_push", run=run.id)


def _next_for_idle(run: Run) -> str:
    if run.progress.stop_reason in _NEXT_AFTER:
        return msg(_NEXT_AFTER[run.progress.stop_reason], run=run.id)
    if not run.progress.finished:
        more = " --budget USD" if run.progress.stop_reason == "budget" else ""
        return msg("result.next_unfinished", run=run.id, more=more)
    return _next_for_child(run) or _next_for_finished(run)


def _next_for_child(run: Run) -> str | None:
    if run.stale_parents and run.files:
        return msg("land.next_stale", run=run.id)
    if run.unapplied_parents and can_apply(run):
        landing = " ".join(["cody land", *run.unapplied_parents, run.id])
        return msg("result.next_ready", run=run.id, apply=_with_flag(run, landing))
    return None


def _with_flag(run: Run, command: str) -> str:
    return f"{command} --reviewed" if run.has_strict_tier else command


def _next_for_finished(run: Run) -> str:
    stored = {finding.rule for finding in stored_findings(run) if not is_a_test_change(finding)}
    if run.terms.read_only:
        return msg("context.next_read_only", run=run.id)
    if stored == {UNPROVED} and run.files:
        return msg("result.next_untested", run=run.id)
    if stored or not run.files:
        return msg("result.next_failing", run=run.id)
    return _next_for_sound(run)


def _next_for_sound(run: Run) -> str:
    """For a finished patch whose evidence is good."""
    if run.delivery.left_out:
        return f"cody rebase {run.id} --resolve"
    # The files have usually changed since a queued task's copy, and only `land` merges.
    is_for_landing = run.terms.was_queued and (waits_for_acceptance(run) or not _obstacles(run))
    applying: str = _with_flag(run, f"cody {'land' if is_for_landing else 'apply'} {run.id}")
    if waits_for_acceptance(run):
        return msg("proof.next_expectations", apply=applying)
    if _obstacles(run):
        applying = msg("result.next_flagged", run=run.id, apply=applying)
    return msg("result.next_ready", run=run.id, apply=applying)


def waits_for_acceptance(run: Run) -> bool:
    """Whether changes to the tests are all that stands in the patch's way."""
    obstacles = _obstacles(run)
    return allows(run, "apply") and bool(obstacles) and all(map(is_a_test_change, obstacles))


def _obstacles(run: Run) -> list[Finding]:
    return [*standing_findings(run), *stored_findings(run)]
