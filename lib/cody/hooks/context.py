"""How full the context is, counted as `/context` does: against the auto-compact window."""

from __future__ import annotations

import os

from cody.hooks.session import read_note
from cody.hooks.transcript import input_tokens, tokens_in_context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.hooks.session import Session

    Context = tuple[int, int]  # tokens, and the window

SMALLEST_WINDOW = 100_000
MILLION = 1_000_000
WINDOW_OF_A_MILLION_MODEL = 400_000


def current_context(session: Session, chosen_window: int | None) -> Context | None:
    """The tokens in the context and the window's size, or None if either is unknown."""
    reported = session.payload.get("context_window") or {}
    if "current_usage" in reported:  # only the status line is told
        tokens = input_tokens(reported["current_usage"] or {}) or None
    else:
        tokens = tokens_in_context(session.payload.get("transcript_path") or "")
    window = chosen_window or learn_window(session)
    return (tokens, window) if tokens and window else None


def learn_window(session: Session) -> int | None:
    """Work out the auto-compact window, which no payload names, and remember it."""
    reported = session.payload.get("context_window") or {}
    seen = session.recall("window")
    size = reported.get("context_window_size") or seen.get("size")
    if not size:
        return None
    expected = _expected_window(size, session.payload.get("cwd") or "")
    window: int = (seen.get("size") == size and seen.get("measured")) or expected
    tokens = input_tokens(reported.get("current_usage") or {})
    if tokens and (percent := reported.get("used_percentage")) and percent < 100:
        window = fitting_window(tokens, percent, [window, expected, size])
    session.remember("window", {"size": size, "measured": None if window == expected else window})
    return window


def fitting_window(tokens: int, percent: float, likely: list[int]) -> int:
    """The likeliest window, or else the roundest, that gives the host's whole percentage."""
    exact = tokens * 100 / percent
    candidates = [*likely, *(int(round(exact, digits)) for digits in (-5, -4, -3))]
    fitting = (size for size in candidates if size and abs(tokens * 100 / size - percent) <= 0.5)
    return next(fitting, round(exact))


def _expected_window(size: int, project: str) -> int:
    chosen = _tokens(os.environ.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW")) or _setting(project)
    if chosen:
        return min(size, max(SMALLEST_WINDOW, chosen))
    return WINDOW_OF_A_MILLION_MODEL if size >= MILLION else size


def _setting(project: str) -> int | None:
    own = os.path.join(os.environ.get("CLAUDE_PROJECT_DIR") or project, ".claude")
    users = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    files = (f"{own}/settings.local.json", f"{own}/settings.json", f"{users}/settings.json")
    return next(filter(None, (_tokens(read_note(f).get("autoCompactWindow")) for f in files)), None)


def _tokens(written: object) -> int | None:
    digits = str(written).strip().lower().replace("k", "000").replace("m", "000000")
    return int(digits) if digits.isdecimal() else None
