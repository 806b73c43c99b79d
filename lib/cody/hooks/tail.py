"""The line that ends each answer: given at UserPromptSubmit, and checked at Stop."""

from __future__ import annotations

from cody.core.clock import now
from cody.core.locks import is_held
from cody.core.route import Route, host_entrypoint
from cody.hooks.balance import current_snapshot, unmentioned_config_fault
from cody.hooks.context import current_context, learn_window
from cody.hooks.figures import TAIL_MARK, Figures
from cody.hooks.payload import reply
from cody.hooks.session import Session
from cody.hooks.transcript import turn_used_tools, wait_for_answer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.core.paths import Folders
    from cody.core.snapshot import LiveRun, Snapshot

LAST_LINES = 15
_ANSWERING = ("/cody-questions", "/cody:cody-questions")
_END_WITH = {
    "en": "End your final answer of this turn with this line, exactly as it is:\n",
    "ko": "이번 턴의 최종 답변 맨 끝에 다음 줄을 그대로 붙이세요:\n",
}


def main(folders: Folders) -> int:
    session = Session(folders)
    if not session.attended:
        return 0
    snapshot = current_snapshot(folders)
    if session.payload["hook_event_name"] == "UserPromptSubmit":
        _give(session, snapshot)
    elif session.payload["hook_event_name"] == "Stop":
        _check(session, snapshot)
    return 0


def session_figures(session: Session, snapshot: Snapshot) -> Figures:
    moment, settings = now(), snapshot["session"]
    # By the end of that turn, the count of questions would be wrong.
    answering = str(session.payload.get("prompt")).startswith(_ANSWERING)

    def is_live(run: LiveRun) -> bool:
        if run["status"] == "running":
            return is_held(session.folders.run_lock(run["id"]))
        return not answering and (run["answer_by"] is None or moment < run["answer_by"])

    return Figures(
        Route(snapshot["standing"], moment, entrypoint=host_entrypoint()),
        list(filter(is_live, snapshot["runs"])),
        current_context(session, settings["tail"]["context_window"]),
        settings["language"],
    )


def has_tail(answer: str) -> bool:
    lines = answer.rstrip().rsplit("\n", LAST_LINES)[-LAST_LINES:]
    plain = "\n".join(lines).replace("*", "").replace("\\", "")  # Markdown around it is fine
    return f"{TAIL_MARK}$" in plain or f"{TAIL_MARK}-$" in plain


def _is_wanted(snapshot: Snapshot) -> bool:
    standing = snapshot["standing"]
    return snapshot["session"]["tail"]["enabled"] and bool(standing["grant"] or standing["balance"])


def _request(session: Session, snapshot: Snapshot) -> str:
    return _END_WITH[snapshot["session"]["language"]] + session_figures(session, snapshot).tail()


def _give(session: Session, snapshot: Snapshot | None) -> None:
    if snapshot:
        if _is_wanted(snapshot):
            session.tell_model(_request(session, snapshot))
        session.remember("unread", {})
        return
    if fault := unmentioned_config_fault(session.folders):
        reply({"systemMessage": f"cody is paused until its config is mended. {fault}"})
    session.remember("unread", {"turn": session.turn})


def _check(session: Session, snapshot: Snapshot | None) -> None:
    if not snapshot or not _is_wanted(snapshot):
        return
    learn_window(session)
    payload = session.payload
    answer = payload.get("last_assistant_message") or ""
    if has_tail(answer) or session.recall("unread") == {"turn": session.turn}:
        return
    transcript = payload.get("transcript_path") or ""
    wait_for_answer(transcript, answer)
    may_block = snapshot["session"]["tail"]["enforce"] and not payload.get("stop_hook_active")
    if may_block and turn_used_tools(transcript):
        reply({"decision": "block", "reason": _request(session, snapshot)})
    else:
        reply({"systemMessage": session_figures(session, snapshot).tail()})
