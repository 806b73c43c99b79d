"""The exact commands that hooks hand the session's model, and what it does after them."""

from __future__ import annotations

from cody.base.core.text import shell_path, shell_word
from cody.base.messages import localized, msg

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.hooks.session import Session

WAIT_SECONDS = "110"  # the Bash tool gives a command two minutes


def advice(key: str, language: str = "en") -> str:
    return localized(msg(f"handover.{key}", seconds=WAIT_SECONDS), language)


def command_line(*words: str, paths: dict[str, str] | None = None) -> str:
    options = (f"{option} {shell_path(path)}" for option, path in (paths or {}).items())
    return " ".join(["cody", *map(shell_word, words), *options])


def detached(session: Session, *words: str, paths: dict[str, str]) -> str:
    """The command that starts a run. `claude -p` and subagents cannot be woken, so they wait."""
    waiting = "" if session.attended else f" --wait {WAIT_SECONDS}"
    return f"{command_line(*words, paths=paths)} --detach{waiting}"


def afterwards(session: Session, language: str = "en") -> str:
    return advice("attended" if session.attended else "unattended", language)
