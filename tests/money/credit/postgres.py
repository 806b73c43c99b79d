"""A real PostgreSQL in a temporary folder, and a wire to it that can be slowed or cut."""

import contextlib
import importlib.util
import itertools
import os
import queue
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import psutil

from tests.support import TOOLS, require, until

PASSWORD = "made-up-pa55word"
_SETTINGS = "fsync=off max_connections=200 shared_buffers=32MB unix_socket_directories="


def _programs():
    require(importlib.util.find_spec("psycopg"), "psycopg is missing; run `python3 tests/run.py`")
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    places = [TOOLS / "postgres" / "bin", *installed, *os.get_exec_path()]
    found = shutil.which("initdb", path=os.pathsep.join(map(str, places)))
    require(found, "PostgreSQL is missing; install Debian's or conda-forge's postgresql")
    return Path(found).resolve().parent


class Postgres:
    def __init__(self, *settings):
        self._programs = _programs()
        self._settings = [*_SETTINGS.split(), *settings]
        self._folder = Path(tempfile.mkdtemp(prefix="cody-postgres-"))
        self._names = itertools.count()
        self._process = None
        # It refuses to run as root.
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self._folder, self._user)
        options = "-D data -U cody -A password --pwfile password -E UTF8 --no-locale --no-sync"
        assert self._run("initdb", *options.split()).wait() == 0, self._log()
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.start()

    def start(self):
        """Unless it runs already."""
        if self._process is None:
            settings = [f"--{setting}" for setting in self._settings]
            address = ("-h", "127.0.0.1", "-p", str(self.port))
            self._process = self._run("postgres", "-D", "data", *address, *settings)
            until(self._accepts)

    def kill(self):
        """As a power cut would: every process of it, without warning."""
        if process := self._process:
            main, self._process = psutil.Process(process.pid), None
            main.suspend()
            children = main.children()
            for each in (*children, main):
                with contextlib.suppress(psutil.NoSuchProcess):
                    each.kill()
            process.wait()
            until(lambda: not any(map(_lives, children)))

    def close(self):
        if self._process:
            self._run("pg_ctl", "stop", "-D", "data", "-m", "immediate").wait()
            self._process.wait()
        shutil.rmtree(self._folder)

    def url(self, database="postgres", port=None, user="cody"):
        return f"postgresql://{user}:{PASSWORD}@127.0.0.1:{port or self.port}/{database}"

    def new_database(self):
        name = f"team{next(self._names)}"
        self.execute("postgres", f"CREATE DATABASE {name}")
        return name

    def execute(self, database, sql):
        import psycopg

        with psycopg.connect(self.url(database), autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else []

    def _accepts(self):
        import psycopg

        assert self._process.poll() is None, self._log()
        with contextlib.suppress(psycopg.OperationalError):
            return self.execute("postgres", "SELECT 1")

    def _run(self, program, *arguments):
        with open(self._folder / "log", "ab") as log:
            command = [self._programs / program, *arguments]
            return subprocess.Popen(
                command, cwd=self._folder, user=self._user, stdout=log, stderr=log
            )

    def _log(self):
        return (self._folder / "log").read_text(errors="replace")[-2000:]


def _lives(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


class Wire:
    """Relays connections to a port. Its `state` is "up", "down" (they are cut) or "silent"."""

    def __init__(self, target, round_trip=0.0):
        self.state = "up"
        self.round_trips = 0
        self.sent = bytearray()
        self._target, self._delay = target, round_trip / 2
        self._trap = None
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        _in_background(self._accept)

    def close(self):
        _cut(self._listener)

    def go_down(self, at, *, delivered, then=lambda: None):
        """At the first message with the bytes `at`: before it arrives, or before its reply does."""
        self._trap = (at, delivered, then)

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                _in_background(self._relay, self._listener.accept()[0])

    def _relay(self, client):
        with contextlib.suppress(OSError), client:
            time.sleep(2 * self._delay)  # the handshake
            with socket.create_connection(("127.0.0.1", self._target)) as server:
                lose_reply = []
                back = _in_background(self._pump, server, client, self._on_reply, lose_reply)
                self._pump(client, server, self._on_request, lose_reply)
                back.join()

    def _on_request(self, data, lose_reply):
        self.round_trips += 1
        self.sent += data
        if self._trap and self._trap[0] in data:
            (_, delivered, then), self._trap = self._trap, None
            lose_reply.append(then)
            if not delivered:
                self._on_reply(data, lose_reply)

    def _on_reply(self, data, lose_reply):
        if lose_reply:
            self.state = "down"
            lose_reply.pop()()

    def _pump(self, source, sink, inspect, lose_reply):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        under_way = queue.SimpleQueue()
        delivery = _in_background(self._deliver, under_way, sink)
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 20):
                inspect(data, lose_reply)
                if self.state == "down":
                    break
                if self.state == "up":
                    under_way.put((time.monotonic() + self._delay, data))
        under_way.put(None)
        delivery.join()
        _cut(source, sink)

    def _deliver(self, under_way, sink):
        with contextlib.suppress(OSError):
            for due, data in iter(under_way.get, None):
                time.sleep(max(0, due - time.monotonic()))
                sink.sendall(data)


def _cut(*sockets):
    for each in sockets:
        with contextlib.suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)


def _in_background(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread
