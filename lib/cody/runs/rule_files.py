"""The user's standing rules: files that a worker must read, and that an ask gets excerpts of."""

from __future__ import annotations

from pathlib import Path

from cody.config.user import Config
from cody.core.files import MB, read_text, write_atomically
from cody.core.secrets import mask
from cody.core.text import folded

FILE_LIMIT = 1 * MB
EXCERPT_LIMIT = 12_000  # characters of each file
EXCERPTS_LIMIT = 48_000


def required_rules(config: Config, project: str) -> dict[str, str]:
    """The text of each rule file, by a name that is unique among them."""
    written = list(config.settings.worker.rule_files)
    for name, named in config.settings.projects.items():
        written += named.rule_files if folded(name) == folded(project) else []
    rules: dict[str, str] = {}
    for path in dict.fromkeys(config.path(each).resolve() for each in written):
        taken = path.name.casefold() in map(str.casefold, rules)
        if (text := mask(read_text(path, FILE_LIMIT))).strip():
            rules[f"{len(rules) + 1}-{path.name}" if taken else path.name] = text
    return rules


def hand_over(rules: dict[str, str], folder: Path) -> None:
    """Write read-only copies, so that the files' own folders can stay hidden from the worker."""
    for name, text in rules.items():
        write_atomically(folder / name, text.encode(), mode=0o400)


def excerpts(rules: dict[str, str]) -> str:
    share = min(EXCERPT_LIMIT, EXCERPTS_LIMIT // max(1, len(rules)))
    return "\n\n".join(
        f"# The user's rules: {name}\n\n{text[:share]}" + ("\n[cut]" if len(text) > share else "")
        for name, text in rules.items()
    )
