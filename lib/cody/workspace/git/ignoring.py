"""The ignore rules that reach a project from outside its own folder."""

from __future__ import annotations

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from cody.workspace.git.calls import (
    nul_separated,
    own_git,
    repository_of,
    scratch_repository,
    users_git,
)

CACHES = ("__pycache__/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/")
ENVIRONMENTS = (".venv", ".tox")  # never source, even where no rule ignores them
DEPENDENCIES = ("node_modules", "venv", *ENVIRONMENTS)
VERSION_FILES = ("_version.py", "version.py", "__version__.py")  # written by an install


def outer_ignore_rules(root: Path) -> str:
    """The user's and the repository's rules, as a .gitignore file in `root` would state them."""
    top = repository_of(root)
    if top is None:
        return "".join(name + "\n" for name in DEPENDENCIES)
    git = users_git(top)
    config = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"))
    rules = _read(
        top / (git.line("config", "--path", "core.excludesFile") or config / "git/ignore")
    )
    rules += _read(top / (git.line("rev-parse", "--git-path", "info/exclude") or ""))
    folder = top
    for name in root.relative_to(top).parts:
        rules += _read(folder / ".gitignore")
        rules = [below for rule in rules for below in _rules_below(rule, name)]
        folder /= name
    return "".join(rule + "\n" for rule in rules)


def _read(file: Path) -> list[str]:
    text = file.read_bytes().removeprefix(b"\xef\xbb\xbf") if os.path.isfile(file) else b""
    return [os.fsdecode(line) for line in text.splitlines() if not line.startswith(b"#")]


def _rules_below(rule: str, name: str) -> list[str]:
    """What is left of a rule inside the subfolder `name`."""
    negation, pattern = ("!", rule[1:]) if rule.startswith("!") else ("", rule)
    if "/" not in pattern.rstrip("/ "):  # it holds at any depth
        return [rule]
    first, _, rest = pattern.removeprefix("/").partition("/")
    if first == "**":
        return [rule, *_rules_below(f"{negation}/{rest}", name)]
    matches = fnmatchcase(name, first.replace("\\", ""))
    return [f"{negation}/{rest}"] if matches and rest.strip() else []


def matching_rules(paths: Sequence[str], rules: str, tree: Path | None = None) -> set[str]:
    """Return the paths that match `rules`, in .gitignore's syntax, or a .gitignore of `tree`."""
    if not paths:
        return set()
    with scratch_repository() as git_dir:
        (git_dir / "info/exclude").write_bytes(os.fsencode(rules))
        git = own_git(git_dir, tree=tree or git_dir / "refs/heads")  # an empty folder
        asked = nul_separated("./" + path for path in paths)  # a leading colon would be magic
        found = git.names("check-ignore", "--no-index", "-z", "--stdin", feed=asked, ok=(0, 1))
    return {path.removeprefix("./") for path in found}
