"""Runs the status line that the user had before cody's, and ends it if it is slow."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Iterator

from cody.confine import tree_mark
from cody.hooks.launch import full_python

TIME_LIMIT_S = 5


def output_of(command: str, payload: str) -> bytes:
    """What the command prints, or nothing if it cannot start or takes too long."""
    try:
        with _started(command, f"status-line-{os.urandom(6).hex()}") as process:
            return process.communicate(payload.encode(errors="replace"), TIME_LIMIT_S)[0]
    except (OSError, subprocess.TimeoutExpired):
        return b""


if sys.platform == "win32":

    @contextlib.contextmanager
    def _started(command: str, tree: str) -> Iterator[subprocess.Popen[bytes]]:
        """Only a job object, made at the start, finds all that Git Bash has started."""
        full_python()
        from pathlib import Path

        from cody.confine.tree import process_tree

        git_bash = os.environ.get("CLAUDE_CODE_GIT_BASH_PATH") or os.environ.get("SHELL")
        shell = [git_bash, "-c"] if git_bash else ["powershell", "-NoProfile", "-Command"]
        with process_tree(
            [*shell, command],
            name=tree,
            cwd=Path.cwd(),
            env=os.environ,
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as process:
            yield process

else:

    @contextlib.contextmanager
    def _started(command: str, tree: str) -> Iterator[subprocess.Popen[bytes]]:
        """A line that ends in time costs no import of psutil, and may refresh a cache later."""
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # the host has a newer redraw
        process = None
        try:
            process = subprocess.Popen(
                ["/bin/sh", "-c", command],
                env={**os.environ, tree_mark(tree): "1"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            yield process
        except BaseException:
            full_python()
            from cody.confine.tree import end_tree

            end_tree(tree, process)
            raise
