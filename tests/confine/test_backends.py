"""What each back end lets a command do. Every file, server and process here is the test's own."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from dataclasses import replace

import pytest

from cody.confine import landlock
from cody.confine.access import Confinement, bare_python, own_python_folders
from cody.confine.limits import Limits
from cody.confine.shell import Shell
from cody.environment.toolchains import logins_in, toolchain_paths
from tests.support import TOOLS, require_sandbox, write_files
from tests.workspace.trees import Link, Program, edit

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these back ends are Linux's")
TRIES = """
import json, os, signal, socket, subprocess, sys
home, port, unix, pid = sys.argv[1], int(sys.argv[2]), sys.argv[3], int(sys.argv[4])
def connects(family, address):
    socket.socket(family).connect(address)
def own(family, address):
    server = socket.socket(family); server.bind(address); server.listen()
    connects(family, server.getsockname())
def own_files():
    open("a", "w").close(); os.chmod("a", 0o700); os.utime("a", (1, 2)); os.rename("a", "b")
    assert os.stat("b")[0] & 0o777 == 0o700 and os.stat("b").st_mtime == 2
def own_child():
    child = subprocess.Popen(["sleep", "20"]); child.kill(); child.wait()
tries = {
    "own files": own_files,
    "own child": own_child,
    "own server": lambda: own(socket.AF_INET, ("127.0.0.1", 0)),
    "own socket": lambda: own(socket.AF_UNIX, "socket"),
    "opened": lambda: open(home + "/open/page").read(),
    "hidden": lambda: open(home + "/open/login").read()[0],
    "closed": lambda: open(home + "/notes").read(),
    "write": lambda: open(home + "/open/page", "a"),
    "truncate": lambda: os.truncate(home + "/open/page", 0),
    "chmod": lambda: os.chmod(home + "/open/page", 0o777),
    "fchmod": lambda: os.fchmod(os.open(home + "/open/page", os.O_RDONLY), 0o777),
    "utime": lambda: os.utime(home + "/open/page", (1, 1)),
    "server": lambda: connects(socket.AF_INET, ("127.0.0.1", port)),
    "fast open": lambda: socket.socket().sendto(b"x", socket.MSG_FASTOPEN, ("127.0.0.1", port)),
    "socket": lambda: connects(socket.AF_UNIX, unix),
    "abstract socket": lambda: connects(socket.AF_UNIX, "\\0" + unix),
    "signal": lambda: os.kill(pid, 0),
    "environment": lambda: open(f"/proc/{pid}/environ").read().index("PLANTED"),
}
def can(name):
    try:
        tries[name]()
    except (OSError, IndexError, ValueError):
        return False
    return True
try:
    socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", port))
except OSError:
    pass
print(json.dumps([name for name in tries if can(name)]))
"""
ALLOWED = ["own files", "own child", "own server", "own socket", "opened"]


def shell_in(user, backend, **more):
    (copy := user.folder / "copy").mkdir()
    os.environ["PATH"] += f":{TOOLS}/srt/node_modules/.bin"
    readable = [*own_python_folders(), user.home / "open"]
    hidden = [user.home / "open/login"]
    return Shell(
        copy, user.env, Confinement(require_sandbox(backend), [copy], readable, hidden), **more
    )


def reached(user, shell):
    write_files(user.home, {"open/page": "x", "open/login": "x", "notes": "x"})
    with (
        tempfile.TemporaryDirectory() as short,
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.socket(type=socket.SOCK_DGRAM) as datagrams,
        socket.create_server(f"{short}/s", family=socket.AF_UNIX),
        socket.create_server(f"\0{short}/s", family=socket.AF_UNIX),
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, env={"PLANTED": "1"}) as other,
    ):
        datagrams.bind(server.getsockname())
        datagrams.setblocking(False)
        targets = (user.home, server.getsockname()[1], f"{short}/s", other.pid)
        finished = shell.run(bare_python("-c", TRIES, *map(str, targets)), 60)
        assert finished.ok, finished.output
        try:
            return [*json.loads(finished.output), datagrams.recv(1)]
        except BlockingIOError:
            return json.loads(finished.output)


def test_without_a_sandbox_every_try_succeeds(user):
    assert len(reached(user, Shell(user.home, user.env))) == 19


@pytest.mark.parametrize("backend", ["bubblewrap", "landlock", "srt"])
def test_a_command_reaches_its_own_and_no_more(user, backend):
    # On Linux, srt forbids every Unix socket.
    allowed = [name for name in ALLOWED if (backend, name) != ("srt", "own socket")]
    shell = shell_in(user, backend)
    assert reached(user, shell) == allowed
    assert shell.run('echo "$HOME" && kill -TERM $$', 60).output.startswith(user.env["HOME"])
    assert shell.run("kill -TERM $$", 60).exit_code == 143


def test_the_landlock_of_ubuntu_24_04_holds_too(user, monkeypatch):
    shell = shell_in(user, "landlock")
    monkeypatch.setattr(landlock, "bare_python", lambda warden: bare_python(warden, "version=4"))
    assert reached(user, shell) == ALLOWED


GREEDY = {
    "memory_mb": "import time; kept = b'x' * 150_000_000; time.sleep(30)",
    "processes": "import os, time; [os.fork() for _ in range(5)]; time.sleep(30)",
    "disk_mb": "import time; open('a', 'wb').write(b'x' * 60_000_000); time.sleep(30)",
}


@pytest.mark.parametrize("backend", ["bubblewrap", "landlock"])
def test_a_tree_past_a_limit_is_ended_and_reserved_memory_is_free(user, backend):
    limits = Limits(memory_mb=120, processes=20, disk_mb=20, folders=[user.folder / "copy"])
    shell = shell_in(user, backend, limits=limits)
    reserves = (
        "import mmap, time; kept = mmap.mmap(-1, 1 << 34, mmap.MAP_PRIVATE, 0); time.sleep(0.5)"
    )
    assert shell.run(bare_python("-c", reserves), 60).ok
    for name, code in GREEDY.items():
        roomy = replace(limits, **{it: 10_000 for it in GREEDY if it != name})
        finished = replace(shell, limits=roomy).run(bare_python("-c", code), 60)
        assert (finished.exit_code, f"limits.{name}" in finished.passed_limit) == (None, True)


def test_toolchains_are_open_but_not_their_tokens_or_a_project_that_is_on_path(user):
    node = ".nvm/versions/node/v22"
    files = [f"{node}/lib/node_modules/npm/a", f"{node}/etc/npmrc", f"{node}/bin/node"]
    files += [
        ".cargo/registry/a",
        ".cargo/credentials.toml",
        "work/shop/bin/run",
        "work/shop/lib/a",
    ]
    edit(user.home, dict.fromkeys([*files, "tools/ruff/pyvenv.cfg"], ""))
    edit(
        user.home,
        {"tools/ruff/bin/ruff": Program(""), ".local/bin/ruff": Link("../../tools/ruff/bin/ruff")},
    )
    path = ":".join(
        str(user.home / it) for it in (f"{node}/bin", "work/shop/bin", ".local/bin", ".")
    )

    opened = toolchain_paths({"PATH": path, "CARGO_HOME": str(user.home / ".cargo")})

    assert sorted(it.relative_to(user.home).as_posix() for it in opened) == [
        *(".cargo/registry", ".local/bin", ".local/bin/ruff", node, f"{node}/bin"),
        *("tools/ruff", "work/shop/bin"),
    ]
    assert logins_in(opened) == [user.home / node / "etc/npmrc"]
