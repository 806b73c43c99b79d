"""Finds the files that git stores encrypted, which lie in the user's tree as plain text."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from cody.core.files import MB
from cody.workspace.git import Git, nul_separated

# In a filter's name or commands: git-crypt, transcrypt, git-agecrypt, strongbox, sops and the like.
_ENCRYPTS = re.compile(
    r"crypt|cipher|sops|vault|strongbox|openssl|secret|secure|redact"
    r"|(?<![a-z])(r?age|gpg|pgp|kms|enc)(?![a-z])",
    re.IGNORECASE,
)
# How stored contents begin that are unlike their file and hide nothing: pointers and archives.
_OPEN_FORMS = (b"version https://", b"/annex/objects/", b"#$# git-fat", b"\x1f\x8b", b"PK\x03\x04")
_WORD = re.compile(rb"\w{4,}")
_SAMPLES = 5


def encrypted_files(git: Git, names: Sequence[str]) -> list[str]:
    """Return those of one repository's files whose filter encrypts them."""
    fields = git.names("check-attr", "-z", "--stdin", "filter", feed=nul_separated(names))
    by_filter = defaultdict(list)
    for name, driver in zip(fields[::3], fields[2::3], strict=True):
        if driver not in ("unspecified", "unset", "set", "lfs"):
            by_filter[driver].append(name)
    return [
        name
        for driver, files in by_filter.items()
        if _encrypts(git, driver, files)
        for name in files
    ]


def _encrypts(git: Git, driver: str, files: Sequence[str]) -> bool:
    """Judge a filter by its name and programs, or else by what it has stored."""
    commands = (git.line("config", f"filter.{driver}.{it}") for it in ("clean", "process"))
    # A word with a slash may be any path, of which only the program's own name tells something.
    words = [os.path.basename(word) for line in commands if line for word in line.split()]
    if _ENCRYPTS.search(" ".join([driver, *words])):
        return True
    samples = [_is_hidden(git, name) for name in files[:_SAMPLES]]
    return bool(words) and True in samples and False not in samples


def _is_hidden(git: Git, name: str) -> bool | None:
    """Whether the stored form has hardly a word of the file's. None if there is none to compare."""
    file = Path(git.cwd, name)
    if file.is_symlink() or not file.is_file() or file.stat().st_size > MB:
        return None
    stored, plain = git.attempt("cat-file", "blob", f":./{name}").stdout, file.read_bytes()
    if not stored or not plain:
        return None
    if stored == plain or stored.startswith(_OPEN_FORMS):
        return False
    words = set(_WORD.findall(stored))
    return len(words.intersection(_WORD.findall(plain))) <= len(words) / 10
