"""UserPromptExpansion: what follows a slash command reaches `cody` as data, not as shell source."""

from __future__ import annotations

import re
import shlex
import subprocess
import sys

from cody.base.core.errors import CodyError
from cody.base.core.text import printable
from cody.base.messages import joined, localized, msg
from cody.hooks import dialog
from cody.hooks.consent import grant
from cody.hooks.handover import advice, afterwards, command_line, detached
from cody.hooks.payload import reply, typed_by_human
from cody.hooks.project import project_facts
from cody.hooks.session import Session, session_client
from cody.hooks.snapshot import users_language

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.app.client.facade import Client
    from cody.base.core.paths import Folders

_VALUED_IN_APPLY = ("--force-check", "--only", "--branch")
_APPLY_ALONE = ("--force-check", "--only")  # `land` has no such option
DIFF_SHOWN = 9_000  # characters
_VALUED = (
    "tier",
    "budget",
    "test",
    "setup",
    "model",
    "effort",
    "timeout",
    "role",
    "project",
    "repo",
    "on",
    "after",
    "when",
    "priority",
    "file",
)
_FLAGS = ("emergency", "escalate", "read-only", "accept-old-failures", "review", "no-review")
_RUN_THIS = "cody's note: run exactly this with Bash."
_ADD_CONTEXT = (
    "The worker cannot see this conversation. If the task refers to anything in it, such as a "
    "plan, an error or a decision, add `--context 'TEXT'` with all of that written out in full."
)
_RUN_ID = re.compile(r"\s*([0-9a-f]{8})(?:\s+|$)", re.IGNORECASE)


def main(folders: Folders) -> int:
    session = Session(folders)
    name = session.payload["command_name"].removeprefix("cody:")
    typed = session.payload.get("command_args") or ""
    try:
        _COMMANDS[name](session, typed)
    except (CodyError, OSError) as error:
        _answer(joined(" ", ["cody:", str(error)]), folders)
    return 0


def split_options(typed: str) -> tuple[list[str], str]:
    """The options of `cody run` that stand before the task, and the task exactly as typed."""
    options: list[str] = []
    rest = typed.lstrip()
    while rest.startswith("--"):
        name = rest.split(maxsplit=1)[0].partition("=")[0]
        if name[2:] not in (*_VALUED, *_FLAGS):
            break
        options.append(name)
        rest = rest[len(name) :].removeprefix("=").lstrip()
        if name[2:] in _VALUED:
            value, rest = _first_word(rest, name)
            options.append(value)
    return options, rest


def _first_word(text: str, option: str) -> tuple[str, str]:
    """Split off one word or quotation. A backslash is an ordinary letter, as in a Windows path."""
    if text[:1] in ("'", '"'):
        word, closed, rest = text[1:].partition(text[0])
        if not closed:
            raise CodyError(msg("slash.open_quote", option=option))
        return word, rest.lstrip()
    word, rest, *_ = [*text.split(maxsplit=1), "", ""]
    return word, rest


def _run(session: Session, typed: str) -> None:
    options, task = split_options(typed)
    if not task.strip():
        raise CodyError(msg("slash.no_task"))
    _grant(session, ["run", *options])
    paths = {"--prompt-file": session.save_text("task", task)}
    notes = [_RUN_THIS, detached(session, "run", *options, "--caller", "cody-run", paths=paths)]
    notes.append(_ADD_CONTEXT)
    if {"--test", "--read-only"}.isdisjoint(options) and not project_facts(session)["has_test"]:
        notes.append(advice("add_test") + " Leave it out only if the project has no tests.")
    session.tell_model("\n".join([*notes, afterwards(session)]))


def _queue(session: Session, typed: str) -> None:
    verb, *rest = typed.split() or ["list"]
    if verb in ("list", "stop", "digest") and not rest:
        return _answer(f"cody queue {verb}\n" + _output_of("queue", verb))
    if verb == "run" and (not rest or rest[0].startswith("--")):
        arguments = ["queue", "run", *rest, "--detach"]
        _grant(session, arguments)
        return session.tell_model(f"{_RUN_THIS}\n{command_line(*arguments)}")
    return _queue_task(session, typed)


def _queue_task(session: Session, typed: str) -> None:
    options, task = split_options(typed)
    if not task.strip() and "--file" not in options:
        raise CodyError(msg("slash.no_task"))
    _grant(session, ["queue", "add", *options])
    paths = {"--file": session.save_text("task", task)} if task.strip() else {}
    line = command_line("queue", "add", *options, paths=paths)
    session.tell_model("\n".join([_RUN_THIS, line, _ADD_CONTEXT]))


def _apply(session: Session, typed: str) -> None:
    try:
        words = shlex.split(typed)
    except ValueError:
        raise CodyError(msg("slash.open_reason")) from None
    _require_a_person(session, ["apply", *words])
    with session_client(session) as client:
        _hand_over(session, apply_arguments(client, words))


def _undo(session: Session, typed: str) -> None:
    arguments = ["undo", *typed.split()]
    _require_a_person(session, arguments)
    _hand_over(session, arguments)


def _require_a_person(session: Session, arguments: list[str]) -> None:
    if not typed_by_human(session.payload):
        raise CodyError(msg("slash.only_a_person", command=command_line(*arguments)))


def _hand_over(session: Session, arguments: list[str]) -> None:
    grant(session, arguments)
    session.tell_model(f"{_RUN_THIS}\n{command_line(*arguments)}")


def _diff(session: Session, typed: str) -> None:
    with session_client(session) as client:
        patch = client.diff(typed.strip() or "last")
    shown = printable(patch.diff[:DIFF_SHOWN]).rpartition("\n")[0]
    more = msg("slash.more_diff", run=patch.run_id) if len(patch.diff) > DIFF_SHOWN else ""
    _answer(joined("\n", [f"cody diff {patch.run_id}", shown, more]), session.folders)


def _revise(session: Session, typed: str) -> None:
    run_id, rest = _named_run(typed)
    options, feedback = split_options(rest)
    if not feedback.strip():
        raise CodyError(msg("slash.no_feedback"))
    with session_client(session) as client:
        arguments = ["revise", client.show(run_id, with_patch=True).run_id, *options]
    _grant(session, arguments)
    line = detached(session, *arguments, paths={"--file": session.save_text("task", feedback)})
    session.tell_model("\n".join([_RUN_THIS, line, afterwards(session)]))


def _named_run(typed: str) -> tuple[str, str]:
    """The id that the text starts with, or else "last"; and the rest."""
    named = _RUN_ID.match(typed)
    return (named[1], typed[named.end() :]) if named else ("last", typed)


def _steer(session: Session, typed: str) -> None:
    run_id, text = _named_run(typed)
    with session_client(session) as client:
        try:
            said = client.steer(run_id, text).text if text.strip() else msg("steer.say_what")
        except CodyError as error:
            said = str(error)
        _answer("cody: " + localized(said, client.language))


def _status(session: Session, typed: str) -> None:
    _answer("cody status\n" + _output_of("status"))


def _questions(session: Session, typed: str) -> None:
    options = ["--emergency"] if "--emergency" in typed.split() else []
    if not session.attended:
        return _answer(_output_of("questions"))
    _grant(session, ["answer", *options])
    note = dialog.begin(session, options)
    return session.tell_model(note) if note else _answer(msg("slash.no_questions"), session.folders)


def _grant(session: Session, arguments: list[str]) -> None:
    if typed_by_human(session.payload):
        grant(session, arguments)


def _answer(text: str, folders: Folders | None = None) -> None:
    """Show text to the user, with no model request. With `folders`, in their language."""
    text = localized(text, users_language(folders)) if folders else text
    reply({"continue": False, "stopReason": text.rstrip()})


def _output_of(*words: str) -> str:
    command = [sys.executable, "-I", "-m", "cody", *words]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")
    return done.stdout + done.stderr


_COMMANDS = {
    "cody-run": _run,
    "cody-queue": _queue,
    "cody-apply": _apply,
    "cody-undo": _undo,
    "cody-diff": _diff,
    "cody-revise": _revise,
    "cody-steer": _steer,
    "cody-status": _status,
    "cody-questions": _questions,
}


def apply_arguments(client: Client, words: list[str]) -> list[str]:
    """The arguments of `cody`. They name the run, so that the user's word is for this very one."""
    pairs = zip(["", *words], words, strict=False)
    named = [word for before, word in pairs if word[:1] != "-" and before not in _VALUED_IN_APPLY]
    if named[1:] or "--all" in words or "--proven" in words:
        return ["land", *words]
    if not named:
        named = [client.show(with_patch=True).run_id]
        words = [*named, *words]
    can_land = not any(word.startswith(_APPLY_ALONE) for word in words)
    return ["land" if can_land and _has_drifted(client, named[0]) else "apply", *words]


def _has_drifted(client: Client, run_id: str) -> bool:
    from cody.base.core.errors import CodyError
    from cody.proof.check import DRIFT

    try:
        return any(finding.rule == DRIFT for finding in client.check(run_id).findings)
    except CodyError:  # `apply` will say why
        return False
