"""Trees as plain values: text or bytes for a file, `Link`, `Program`, and None to delete."""

import os
import shutil
from typing import NamedTuple

from tests.support import tree_bytes, write_files

POEM = "".join(f"line {number}\n" for number in range(1, 21))
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))


class Link(NamedTuple):
    target: str


class Program(NamedTuple):
    text: str


def edit(folder, edits):
    for name, content in edits.items():
        path = folder / name
        if path.is_symlink() or (path.is_file() and isinstance(content, Link | None)):
            path.unlink()
        elif path.is_dir():
            shutil.rmtree(path)
        if isinstance(content, Link):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(content.target)
        elif isinstance(content, Program):
            write_files(folder, {name: content.text})
            path.chmod(0o755)
        elif content is not None:
            write_files(folder, {name: content})


def files(folder):
    """Each file's bytes and each link's target, without the repository at the top."""
    return {
        name: found if isinstance(found, str) else found[0]
        for name, found in tree_bytes(folder).items()
        if name.split("/")[0] != ".git"
    }


def exactly(folder):
    """All that there is to a tree: `.git`, modes and empty folders too."""
    return tree_bytes(folder) | {top: os.stat(top).st_mode for top, _, _ in os.walk(folder)}
