"""Runs a command under Landlock, and answers the calls that Landlock cannot judge.

Usage: `warden.py RIGHT=PATH... port=N... [network=all] -- COMMAND...`. The warden makes an allowed
call itself, from its own copy of the arguments, so that no thread can change them after the check.
"""

from __future__ import annotations

import _thread
import contextlib
import ctypes
import errno
import fcntl
import os
import select
import signal
import socket
import struct
import sys
from collections.abc import Iterator

if __name__ == "__main__":  # last, so that nothing beside the package shadows the standard library
    sys.path.append(os.path.abspath(os.path.join(__file__, *[".."] * 4)))

from cody.confine.inside import kernel

assert sys.platform == "linux"

_RECEIVE, _SEND, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40182103
_NAMES = {number: name for name, number in kernel.CALLS.items()}
_AT_FDCWD, _NO_FOLLOW = -100, 0x100
_LOOPBACK = {bytes(4), bytes(16), bytes(15) + b"\1"}  # with 127.*; the wildcards lead there too


def _refuse(code: int = errno.EACCES) -> OSError:
    return OSError(code, os.strerror(code))


def _signed(argument: int) -> int:
    return ctypes.c_int(argument).value


def _descendants() -> list[int]:
    """The warden adopts orphans, so these are all of the command's processes."""
    parents = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as file:
            parents[int(name)] = int(file.read().rpartition(b")")[2].split()[1])
    found = [os.getpid()]
    for pid in found:
        found += [child for child in parents if parents[child] == pid]
    return found[1:]


def _own_sockets() -> set[str]:
    inodes = set()
    for folder in (f"/proc/{pid}/fd" for pid in _descendants()):
        with contextlib.suppress(OSError):
            for name in os.listdir(folder):
                with contextlib.suppress(OSError):
                    inodes.add(os.readlink(f"{folder}/{name}"))
    return {link[len("socket:[") : -1] for link in inodes if link.startswith("socket:[")}


def _rows(table: str) -> Iterator[list[str]]:
    with (
        contextlib.suppress(FileNotFoundError),
        open(f"/proc/net/{table}", errors="replace") as file,
    ):
        yield from (line.split() for line in file)


class Call:
    """One system call, which waits for its answer."""

    def __init__(self, listener: int, notice: bytes) -> None:
        self.listener = listener
        self.id, self.thread, _, number, _, _, *self.arguments = struct.unpack("QIIiIQ6Q", notice)
        self.name = _NAMES[number]

    def memory(self, address: int, size: int) -> bytes:
        with open(f"/proc/{self.thread}/mem", "rb", buffering=0) as file:
            return os.pread(file.fileno(), size, address)

    def field(self, file: str, name: str) -> str:
        with open(f"/proc/{self.thread}/{file}", errors="replace") as lines:
            return next(line.split()[1] for line in lines if line.startswith(name))

    @contextlib.contextmanager
    def opened(self, folder: int, path: bytes, flags: int = 0) -> Iterator[str]:
        """A name that leads to the caller's file, whatever is renamed meanwhile."""
        own = f"/proc/{self.thread}/".encode()
        start = own + (b"cwd" if folder == _AT_FDCWD else b"fd/%d" % folder)
        path = own + path[len("/proc/self/") :] if path.startswith(b"/proc/self/") else path
        follows = os.O_NOFOLLOW if path and flags & _NO_FOLLOW else 0
        descriptor = os.open(os.path.join(start, path) if path else start, os.O_PATH | follows)
        try:
            yield f"/proc/self/fd/{descriptor}"
        finally:
            os.close(descriptor)

    def path(self, address: int) -> bytes:
        return self.memory(address, 4096).partition(b"\0")[0] if address else b""


class Warden:
    def __init__(self, options: list[tuple[str, str]]) -> None:
        self.writable = ["/dev/shm", *(path for name, path in options if name == "write")]
        self.ports = [int(port) for name, port in options if name == "port"]
        self.has_network = ("network", "all") in options

    def answer(self, call: Call) -> None:
        error, goes_on = 0, False
        try:
            if call.name in kernel.SIGNALLING:
                goes_on = self._may_signal(call)
            elif call.name == "connect":
                goes_on = self._connect(call)
            else:
                self._change_file(call)
        except (OSError, ValueError, OverflowError, StopIteration, struct.error) as refusal:
            error = getattr(refusal, "errno", None) or errno.EINVAL
        with contextlib.suppress(OSError):  # the caller may be gone
            fcntl.ioctl(call.listener, _SEND, struct.pack("QqiI", call.id, 0, -error, goes_on))

    def _may_signal(self, call: Call) -> bool:
        target = _signed(call.arguments[0])
        if target > 0 and not os.path.exists(f"/proc/{target}"):
            raise _refuse(errno.ESRCH)
        own = _descendants()
        threads = (os.path.exists(f"/proc/{pid}/task/{abs(target)}") for pid in own)
        if target == 0 or any(threads) or -target in map(os.getpgid, own):
            return True
        raise _refuse(errno.EPERM)

    def _require_writable(self, name: str) -> None:
        place = os.readlink(name) + "/"
        is_own = place.startswith(("/memfd:", "pipe:", "socket:"))
        if not is_own and not any(place.startswith(folder + "/") for folder in self.writable):
            raise _refuse()

    def _change_file(self, call: Call) -> None:
        """Set a file's mode or its times."""
        arguments = call.arguments
        if call.name == "chmod":
            arguments = [_AT_FDCWD, *arguments]
        elif call.name == "fchmod":
            arguments = [arguments[0], 0, arguments[1]]
        folder, path, value = _signed(arguments[0]), call.path(arguments[1]), arguments[2]
        flags = arguments[3] if call.name in ("fchmodat2", "utimensat") else 0
        with call.opened(folder, path, flags) as name:
            self._require_writable(name)
            if call.name == "utimensat":
                times = call.memory(value, 32) if value else None
                kernel.call("utimensat", _AT_FDCWD, name.encode(), times, 0)
            else:
                os.chmod(name, value & 0o7777)

    def _connect(self, call: Call) -> bool:
        """Returns whether the kernel may go on with the caller's own call."""
        address = call.memory(call.arguments[1], min(call.arguments[2] & 0xFFFF, 128))
        family = struct.unpack_from("H", address)[0]
        if family != socket.AF_UNIX:
            if self.has_network:
                return True
            self._require_own_server(family, address)
        elif address[2:3] == b"\0":
            name = "@" + address[3:].replace(b"\0", b"@").decode(errors="replace")
            if not {row[6] for row in _rows("unix") if row[7:] == [name]} & _own_sockets():
                raise _refuse(errno.ECONNREFUSED)
        else:
            with call.opened(_AT_FDCWD, address[2:].partition(b"\0")[0]) as name:
                self._require_writable(name)
                _connect_for(call, family, address[:2] + name.encode())
            return False
        _connect_for(call, family, address)
        return False

    def _require_own_server(self, family: int, address: bytes) -> None:
        if not _is_loopback(family, address):
            raise _refuse(errno.ENETUNREACH)
        if (port := struct.unpack_from(">H", address, 2)[0]) not in self.ports:
            rows = (row for table in ("tcp", "tcp6") for row in _rows(table))
            servers = {it[9] for it in rows if it[3] == "0A" and it[1].endswith(f":{port:04X}")}
            if not servers or not servers <= _own_sockets():
                raise _refuse(errno.ECONNREFUSED)


def _is_loopback(family: int, address: bytes) -> bool:
    hosts: dict[int, bytes] = {socket.AF_INET: address[4:8], socket.AF_INET6: address[8:24]}
    host = hosts.get(family, b"").removeprefix(bytes(10) + b"\xff\xff")
    return host in _LOOPBACK or (len(host) == 4 and host[0] == 127)


def _connect_for(call: Call, family: int, address: bytes) -> None:
    number = _signed(call.arguments[0])
    with contextlib.ExitStack() as closing:
        try:
            process = os.pidfd_open(int(call.field("status", "Tgid:")))
            closing.callback(os.close, process)
            descriptor = kernel.call("pidfd_getfd", process, number, 0)
        except PermissionError:  # a container's own filter may forbid that
            descriptor = _replace_socket(call, number, family)
        closing.callback(os.close, descriptor)
        kernel.checked(kernel.libc.connect(descriptor, address, len(address)))


def _replace_socket(call: Call, number: int, family: int) -> int:
    """Put a new socket in the place of the caller's, and return the warden's descriptor of it."""
    flags = int(call.field(f"fdinfo/{number}", "flags:"), 8)
    descriptor = socket.socket(family, socket.SOCK_STREAM).detach()
    os.set_blocking(descriptor, not flags & os.O_NONBLOCK)
    request = struct.pack("QIIII", call.id, 1, descriptor, number, flags & os.O_CLOEXEC)
    fcntl.ioctl(call.listener, _ADD_DESCRIPTOR, request)
    return descriptor


def _become(
    command: list[str], options: list[tuple[str, str]], version: int, channel: socket.socket
) -> None:
    os.setsid()
    kernel.set_option(1, signal.SIGKILL)  # PR_SET_PDEATHSIG
    kernel.restrict_files([it for it in options if it[1].startswith("/")], version)
    listener = kernel.filter_calls(version, has_network=("network", "all") in options)
    socket.send_fds(channel, [b"."], [listener])
    os.close(listener)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execvp(command[0], command)


def _serve(warden: Warden, listener: int, child: int) -> int:
    """Answer calls until the command has ended, and return its exit code."""
    ended = os.pidfd_open(child)
    while True:
        if listener in select.select([listener, ended], [], [], 0.1)[0]:
            notice = bytearray(80)
            with contextlib.suppress(OSError):  # the caller was interrupted
                fcntl.ioctl(listener, _RECEIVE, notice)
                # A connection can take its time, and may wait for another call.
                _thread.start_new_thread(warden.answer, (Call(listener, bytes(notice)),))
        while (reaped := os.waitpid(-1, os.WNOHANG))[0]:
            if reaped[0] == child:
                code = os.waitstatus_to_exitcode(reaped[1])
                return code if code >= 0 else 128 - code


def main(words: list[str]) -> int:
    end = words.index("--")
    options = [(word.partition("=")[0], word.partition("=")[2]) for word in words[:end]]
    # `version=N` plays an older kernel.
    version = min(
        [kernel.landlock_version(), *(int(it) for name, it in options if name == "version")]
    )
    if version < kernel.OLDEST_LANDLOCK:
        raise _refuse(errno.ENOSYS)
    kernel.drop_privileges()
    kernel.set_option(36, 1)  # PR_SET_CHILD_SUBREAPER
    ours, theirs = socket.socketpair()
    if not (child := os.fork()):
        _become(words[end + 1 :], options, version, theirs)
    theirs.close()
    if not (listeners := socket.recv_fds(ours, 1, 1)[1]):
        return 126
    for ending in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        return _serve(Warden(options), listeners[0], child)
    finally:
        for pid in _descendants():
            with contextlib.suppress(OSError):
                os.kill(pid, signal.SIGKILL)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except OSError as error:
        print(f"landlock: {error}", file=sys.stderr)
        sys.exit(127)  # as a shell does for a command that cannot start
