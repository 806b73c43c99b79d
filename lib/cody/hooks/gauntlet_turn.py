"""A turn in a project whose gauntlet guards the end of it, in Claude Code or Codex."""

from __future__ import annotations

import contextlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from cody.base.config.project import PROJECT_FILE, ProjectSettings, load_project, parse_project
from cody.base.config.user import load_config
from cody.base.core.errors import CodyError
from cody.base.core.secrets import mask
from cody.base.core.text import one_line, printable
from cody.base.messages import localized, msg
from cody.gauntlet.report import Report
from cody.gauntlet.tree import UsersTree
from cody.hooks.launch import log_error
from cody.hooks.project import GAUNTLET_NOTE, gauntlet_may_be_on
from cody.hooks.session import Session
from cody.workspace.git.changes import base_commit

if TYPE_CHECKING:
    from cody.hooks.payload import Answer

MOST_BLOCKS = 6
TIME_LIMIT_S = 3300  # the host ends the hook after an hour, and then nobody is told anything
_AGENTS = ("subagent", "workflow", "teammate")


@dataclass
class Watch:
    """What is kept between the hooks of a session, outside the project."""

    root: str
    toml: str  # as it was last trusted, so that an edit neither loosens nor disarms the gates
    base: str | None = None  # from the start of the turn, so that a commit hides nothing
    start: str | None = None  # the tree's fingerprint before the work that is not yet judged
    settled: bool = True
    turn: str | None = None
    blocks: int = 0

    def settings(self) -> ProjectSettings:
        return parse_project(self.toml, PROJECT_FILE)


def serve(session: Session, root: str) -> Answer:
    event = session.payload.get("hook_event_name")
    if event == "UserPromptSubmit":
        _begin(session, root)
    if event != "Stop" or _agents_at_work(session):
        return {}
    try:
        return _end(session, root)
    except Exception as error:
        log_error(session.folders)
        cause = one_line(mask(str(error) or repr(error)), 400)
        return {"systemMessage": _say(session, msg("stop_hook.broken", error=cause))}


def _begin(session: Session, root: str) -> None:
    """Record the tree at a prompt, unless work is still unjudged: agents' results prompt too."""
    watch = _watch(session, root)
    if watch and watch.settled:
        watch.base = _base(watch)
        watch.start, watch.settled = UsersTree.read(Path(watch.root), watch.base).fingerprint, False
    session.remember(GAUNTLET_NOTE, asdict(watch) if watch else {})


def _end(session: Session, root: str) -> Answer:
    if not (watch := _watch(session, root)):
        return _mention_trust(session, root)
    _count_from_this_turn(session, watch)
    if watch.start is None:  # turned on in the middle of this turn
        watch.base, watch.start = _base(watch), ""
    tree = UsersTree.read(Path(watch.root), watch.base)
    due = tree.fingerprint != watch.start and not tree.has_passed(watch.settings(), session.folders)
    report = _judge(session, watch, tree) if due else None
    watch.settled = report is None or report.ok or watch.blocks >= MOST_BLOCKS
    if watch.settled:
        watch.start = tree.fingerprint
    else:
        watch.blocks += 1
    session.remember(
        GAUNTLET_NOTE, asdict(watch)
    )  # first: a block that is not counted could be endless
    return _answer(session, watch, report) if report else {}


def _watch(session: Session, root: str) -> Watch | None:
    """The session's watch, if the gauntlet is on. It stays with a project that the agent left."""
    note = session.recall(GAUNTLET_NOTE)
    watch = Watch(**note) if note else None
    if watch is None or (watch.settled and watch.root != root and gauntlet_may_be_on(root)):
        watch = Watch(root, "")
    if (toml := _trusted_text(session, watch.root)) is not None:
        watch.toml = toml
    gauntlet = watch.settings().gauntlet
    return watch if gauntlet and gauntlet.stop_hook else None


def _trusted_text(session: Session, root: str) -> str | None:
    try:
        project = load_project(Path(root), session.folders)
    except CodyError:
        return None
    return project.files.get(PROJECT_FILE, "") if project.trusted else None


def _base(watch: Watch) -> str | None:
    gauntlet = watch.settings().gauntlet
    return base_commit(Path(watch.root), gauntlet.base) if gauntlet else None


def _agents_at_work(session: Session) -> bool:
    """Whether an agent still works. A background shell does not count: it may never end."""
    return any(
        task.get("status") in ("running", "pending") and task.get("type") in _AGENTS
        for task in session.payload.get("background_tasks") or ()
    )


def _count_from_this_turn(session: Session, watch: Watch) -> None:
    payload = session.payload
    turn = session.turn or payload.get("turn_id")
    if not payload.get("stop_hook_active") and (turn is None or turn != watch.turn):
        watch.blocks = 0
    watch.turn = turn


def _judge(session: Session, watch: Watch, tree: UsersTree) -> Report:
    from cody.gauntlet.context import users_context
    from cody.gauntlet.run import run_gates

    project = watch.settings()
    assert project.gauntlet
    limit = {"timeout_s": min(project.gauntlet.timeout_s, TIME_LIMIT_S)}
    with users_context(tree.root, project, project.gauntlet.model_copy(update=limit)) as context:
        report = run_gates(context, tree.changes)
    if report.ok:
        tree.record_pass(project, session.folders)
    return report


def _answer(session: Session, watch: Watch, report: Report) -> Answer:
    outcome = "passed" if report.ok else "gave_up" if watch.settled else "block"
    rounds = {"round": watch.blocks, "most": MOST_BLOCKS}
    text = _say(session, msg(f"stop_hook.{outcome}", **rounds, report=report.message()))
    if report.ok:
        text += printable("".join(f"\n{note}" for note in report.notes))
    if _trusted_text(session, watch.root) is None:
        text += "\n" + _say(session, msg("stop_hook.pinned"))
    return {"systemMessage": text} if watch.settled else {"decision": "block", "reason": text}


def _mention_trust(session: Session, root: str) -> Answer:
    project = load_project(Path(root), session.folders)
    gauntlet = project.settings.gauntlet
    if gauntlet and gauntlet.stop_hook and not session.recall("gauntlet-off"):
        session.remember("gauntlet-off", {"mentioned": True})
        return {"systemMessage": _say(session, msg("stop_hook.untrusted"))}
    return {}


def _say(session: Session, message: str) -> str:
    language = "en"
    with contextlib.suppress(CodyError):
        language = load_config(session.folders).settings.language
    return localized(message, language)
