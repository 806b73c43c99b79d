"""Starts the tests' `cody` commands from a process that has imported cody already.

Importing takes most of a command's time, and the tests give about a thousand commands. Each is
still a process of its own, with its own environment, folder and streams.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

# Python reads these as it starts, so a fork would not follow them.
READ_AT_START = ("LANG", "LC_", "PYTHON", "TZ")
STREAMS = {"stdin": "r", "stdout": "w", "stderr": "w"}


def can_fork(env):
    early = {name: value for name, value in env.items() if name.startswith(READ_AT_START)}
    return sys.platform == "linux" and early == {"LANG": "C.UTF-8"}


def start_server(*more):
    """Each fork runs the main program's file anew, so a program names its imports in `more`."""
    from multiprocessing import forkserver

    forkserver.set_forkserver_preload(["tests.preloaded", *more])
    with mock.patch.dict(os.environ, LANG="C.UTF-8", PYTHONPATH=str(Path(__file__).parents[1])):
        forkserver.ensure_running()


def forked_cody(arguments, *, cwd, env, input, timeout, **decoding):
    """Like `subprocess.run` on `python -m cody`, with its output captured."""
    start_server()
    context = multiprocessing.get_context("forkserver")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "stdin").write_text(input, **decoding)
        process = context.Process(target=_main, args=(arguments, cwd, env, folder))
        process.start()
        process.join(timeout)
        if process.is_alive():
            process.kill()
            process.join()
            raise subprocess.TimeoutExpired(arguments, timeout)
        output = [Path(folder, name).read_text(**decoding) for name in ("stdout", "stderr")]
    return subprocess.CompletedProcess(arguments, process.exitcode, *output)


def _main(arguments, cwd, env, folder):
    from cody.cli.main import main

    for number, (name, mode) in enumerate(STREAMS.items()):
        with open(Path(folder, name), mode) as file:
            os.dup2(file.fileno(), number)
    sys.stdin = open(0, encoding="utf-8", errors="surrogateescape")  # noqa: SIM115
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv, tempfile.tempdir = ["cody", *arguments], None
    main()
