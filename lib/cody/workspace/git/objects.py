"""Streams files into and out of cody's own git repositories, and keeps those that a patch needs."""

from __future__ import annotations

import os
import re
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from cody.base.core.errors import CodyError
from cody.base.core.files import replace
from cody.base.messages import msg
from cody.workspace.git.calls import Git, own_git
from cody.workspace.git.entries import Entry, chunks, digest, length, open_content

_NEEDS_ESCAPE = re.compile(rb'["\\\n]')


class TreeWriter:
    """Edits one tree through `git fast-import`, which writes one pack instead of many files."""

    def __init__(self, commands: IO[bytes], answers: IO[bytes], base: str | None) -> None:
        self._commands, self._answers = commands, answers
        self.tree = self.commit = ""
        message = b"The files at the start of the task"
        commands.write(
            b"feature done\ncommit refs/heads/main\nmark :1\ncommitter cody <> %d +0000\n"
            b"data %d\n%s\n" % (time.time(), len(message), message)
        )
        if base:
            commands.write(b'M 040000 %s ""\n' % base.encode())

    def remove(self, path: str) -> None:
        self._commands.write(b"D %s\n" % quoted(path))

    def put(self, path: str, mode: str, content: IO[bytes]) -> None:
        left = length(content)
        self._commands.write(b"M %s inline %s\ndata %d\n" % (mode.encode(), quoted(path), left))
        for chunk in chunks(content, left):
            left -= self._commands.write(chunk)
        if left:
            raise CodyError(msg("workspace.changed_while_read", path=path))

    def finish(self) -> None:
        self._commands.write(b'ls ""\n\nget-mark :1\ndone\n')
        self._commands.close()
        if len(words := self._answers.read().decode().split()) != 4:
            raise EOFError
        self.tree, self.commit = words[2:]


@contextmanager
def write_tree(git_dir: Path, base: str | None = None) -> Iterator[TreeWriter]:
    git = own_git(git_dir, "fastimport.unpackLimit=0", "pack.compression=0")
    with git.talk("fast-import", "--quiet", "--force", "--depth=0") as (commands, answers):
        writer = TreeWriter(commands, answers, base)
        yield writer
        writer.finish()


def read_tree(git_dir: Path, tree: str) -> dict[str, Entry]:
    entries = {}
    for line in own_git(git_dir).names("ls-tree", "-r", "-z", "--long", tree):
        facts, _, path = line.partition("\t")
        mode, _, blob, size = facts.split()
        entries[path] = Entry(mode, blob, int(size))
    return entries


def read_blobs(git: Git, blobs: Iterable[str]) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Each content in pieces, which must all be taken before the next content."""
    with git.talk("cat-file", "--batch") as (questions, answers):
        for blob in blobs:
            questions.write(blob.encode() + b"\n")
            questions.flush()
            size = answers.readline().rpartition(b" ")[2].strip()
            if not size.isdigit():
                raise CodyError(msg("workspace.lacks_object", folder=git.cwd, blob=blob))
            yield blob, chunks(answers, int(size))
            answers.read(1)


def quoted(path: str) -> bytes:
    """A path as git reads it from a line."""
    escaped = _NEEDS_ESCAPE.sub(lambda found: b"\\%03o" % found[0][0], os.fsencode(path))
    return b'"%s"' % escaped


class Blobs:
    def __init__(self, run_folder: Path) -> None:
        self.folder = run_folder / "blobs"

    def path(self, entry: Entry) -> Path:
        return self.folder / entry.blob

    def keep(self, file: Path, mode: str) -> Entry:
        with open_content(file, mode) as content, self._draft().open("wb") as draft:
            entry = digest(content, mode, draft)
        replace(self._draft(), self.path(entry))
        return entry

    def fetch(self, record: Path, entries: Iterable[Entry]) -> None:
        lacking = {entry.blob for entry in entries if not self.path(entry).exists()}
        for blob, pieces in read_blobs(own_git(record), lacking) if lacking else ():
            with self._draft().open("wb") as draft:
                draft.writelines(pieces)
            replace(self._draft(), self.folder / blob)

    def is_intact(self, entry: Entry) -> bool:
        """Checked and flushed before an apply, whose way back may be the only one left."""
        if not self.path(entry).is_file():
            return False
        with self.path(entry).open("r+b") as content:
            os.fsync(content.fileno())
            return digest(content, entry.mode) == entry

    def _draft(self) -> Path:
        self.folder.mkdir(exist_ok=True)
        return self.folder / f"draft-{os.getpid()}-{threading.get_ident()}"
