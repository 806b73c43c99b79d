"""The line that ends each answer: given at UserPromptSubmit, and checked at Stop."""

from __future__ import annotations

from cody.base.messages import localized, msg
from cody.hooks.context import learn_window
from cody.hooks.figures import TAIL_MARK, session_figures
from cody.hooks.session import Session
from cody.hooks.snapshot import current_snapshot, unmentioned_config_fault
from cody.hooks.transcript import turn_used_tools, wait_for_answer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.base.core.snapshot import Snapshot
    from cody.hooks.payload import Answer

LAST_LINES = 15


def respond(session: Session) -> Answer:
    if not session.attended:
        return {}
    snapshot = current_snapshot(session.folders)
    if session.payload["hook_event_name"] == "UserPromptSubmit":
        return _at_prompt(session, snapshot)
    return _at_stop(session, snapshot) if snapshot and _is_wanted(snapshot) else {}


def has_tail(answer: str) -> bool:
    lines = answer.rstrip().rsplit("\n", LAST_LINES)[-LAST_LINES:]
    plain = "\n".join(lines).replace("*", "").replace("\\", "")  # Markdown around it is fine
    return f"{TAIL_MARK}$" in plain or f"{TAIL_MARK}-$" in plain


def _is_wanted(snapshot: Snapshot) -> bool:
    standing = snapshot["standing"]
    return snapshot["session"]["tail"]["enabled"] and bool(standing["grant"] or standing["balance"])


def _request(session: Session, snapshot: Snapshot) -> str:
    request = msg("tail.end_with", tail=session_figures(session, snapshot).tail())
    return localized(request, snapshot["session"]["language"])


def _at_prompt(session: Session, snapshot: Snapshot | None) -> Answer:
    session.remember("unread", {} if snapshot else {"turn": session.turn})
    if snapshot:
        return session.for_model(_request(session, snapshot)) if _is_wanted(snapshot) else {}
    fault = unmentioned_config_fault(session.folders)
    return {"systemMessage": msg("tail.paused", fault=fault)} if fault else {}


def _at_stop(session: Session, snapshot: Snapshot) -> Answer:
    learn_window(session)
    payload = session.payload
    answer = payload.get("last_assistant_message") or ""
    if has_tail(answer) or session.recall("unread") == {"turn": session.turn}:
        return {}
    transcript = payload.get("transcript_path") or ""
    wait_for_answer(transcript, answer)
    may_block = snapshot["session"]["tail"]["enforce"] and not payload.get("stop_hook_active")
    if may_block and turn_used_tools(transcript):
        return {"decision": "block", "reason": _request(session, snapshot)}
    return {"systemMessage": session_figures(session, snapshot).tail()}
