"""PreToolUse on the shell: the human is asked before the model loosens anything with `cody`.

This stops accidents. It is no security boundary: a script that calls `cody` is not seen.
"""

from __future__ import annotations

from cody.base.core.text import one_line, printable
from cody.hooks.launch import full_python
from cody.hooks.payload import permission
from cody.hooks.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cody.base.core.paths import Folders
    from cody.hooks.payload import Answer

# A verb (or any), the word that makes it loosen (or none), and its effect in messages/consent.py.
# The first match counts.
LOOSENING = (
    ("apply", "--force-check", "force"),
    ("", "--accept-old-failures", "old_failures"),
    ("", "--accept-test-changes", "test_changes"),
    ("prepare", "", "setup_patch"),
    ("", "--setup", "setup"),
    ("", "--install-packages", "packages"),
    ("apply", "--reviewed", "review"),
    ("apply", "", "files"),
    ("land", "--reviewed", "review"),
    ("land", "", "files"),
    ("undo", "", "files"),
    ("pr", "", "push"),
    ("lessons", "add", "lesson"),
    ("lessons", "remove", "lesson"),
    ("revise", "--from-anyone", "strangers"),
    ("discard", "", "delete"),
    ("clean", "--yes", "delete"),
    ("trust", "", "trust"),
    ("ledger", "anchor", "balance"),
    ("ledger", "topup", "balance"),
    ("ledger", "sync", "balance"),
    ("ledger", "connect", "sharing"),
    ("ledger", "disconnect", "sharing"),
    ("ledger", "allow", "cap"),
    ("queue", "run", "queue"),
    ("queue", "--install", "schedule"),
    ("recover", "--actual", "balance"),
    ("config", "set", "settings"),
    ("key", "set", "settings"),
    ("setup", "", "settings"),
    ("init", "", "settings"),
    ("install", "", "settings"),
    ("on", "", "settings"),
    ("ui", "", "page"),
    ("doctor", "--yes", "live"),
    ("", "--emergency", "emergency"),
)
_TELLING_WORDS = {word if word[:1] == "-" else verb for verb, word, _ in LOOSENING}
_ANY_VERBS_FLAGS = {word for verb, word, _ in LOOSENING if not verb}
_AS_SPACES = str.maketrans(dict.fromkeys("'\"`;&|()<>{}=\\", " "))


def respond(session: Session) -> Answer:
    line = session.payload["tool_input"]["command"]
    if "cody" not in line.lower() or _TELLING_WORDS.isdisjoint(line.translate(_AS_SPACES).split()):
        return {}
    typed = session.recall("typed")
    granted = (
        typed.get("arguments", []) if session.turn and typed.get("turn") == session.turn else []
    )
    questions = [
        _question(session.folders, arguments, effect)
        for arguments in _cody_calls(line, session.payload["tool_name"] == "PowerShell")
        if (effect := loosening(arguments)) and not is_covered(arguments, granted)
    ]
    return permission("ask", "\n".join(questions[:10])) if questions else {}


def loosening(arguments: Sequence[str]) -> str | None:
    """The effect that needs the human's word, given the words after `cody`."""
    verb, *rest = [word for word in arguments if word != "--"] or [""]
    if rest[-1:] in (["--help"], ["-h"]) and not any(word[:1] == "-" for word in rest[:-1]):
        return None
    words = {"", *(word.partition("=")[0] for word in rest)}
    matches = (effect for v, word, effect in LOOSENING if v in (verb, "") and word in words)
    return next(matches, None)


def is_covered(arguments: Sequence[str], granted: Sequence[str]) -> bool:
    """Whether the slash command of this turn already said all that these arguments say."""
    if not granted or arguments[0] != granted[0]:
        return False
    if arguments[0] not in ("apply", "land", "undo") and arguments[:2] != ["queue", "run"]:
        flags = _ANY_VERBS_FLAGS.intersection(word.partition("=")[0] for word in arguments)
        is_same_setup = _setup_commands(arguments) <= _setup_commands(granted)
        return bool(flags) and flags <= {*granted} and is_same_setup
    return sorted(word for word in arguments if word != "--json") == sorted(granted)


def _setup_commands(arguments: Sequence[str]) -> set[str]:
    attached = {word.removeprefix("--setup=") for word in arguments if word.startswith("--setup=")}
    return attached | {word for at, word in enumerate(arguments[1:]) if arguments[at] == "--setup"}


def grant(session: Session, arguments: Sequence[str]) -> None:
    """Note what the human typed. It counts until the turn ends."""
    session.remember("typed", {"turn": session.turn, "arguments": list(arguments)})


def _cody_calls(line: str, powershell: bool) -> list[list[str]]:
    full_python()
    from cody.guards.shell import visible_commands
    from cody.guards.shell.programs import cody_arguments

    commands = filter(None, visible_commands(line, powershell))
    return list(filter(None, map(cody_arguments, commands)))


def _question(folders: Folders, arguments: Sequence[str], effect: str) -> str:
    from cody.base.core.secrets import mask, without_password
    from cody.base.messages import localized, msg
    from cody.hooks.snapshot import users_language

    words = map(without_password, arguments)
    command = one_line(printable(mask(" ".join(["cody", *words]))))
    question = msg("consent.question", command=command, effect=msg(f"consent.{effect}"))
    return localized(question, users_language(folders))
