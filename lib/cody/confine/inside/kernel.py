"""Landlock and seccomp, as system calls."""

from __future__ import annotations

import ctypes
import errno
import os
import socket
import stat
import struct
import sys

assert sys.platform == "linux"

OLDEST_LANDLOCK = 3  # Linux 6.2; before it, any readable file could be truncated
SCOPES_SIGNALS = 6
_IS_ARM = os.uname().machine == "aarch64"
_ARCHITECTURE = 0xC00000B7 if _IS_ARM else 0xC000003E
# Each call's number on x86-64 and on ARM64, which lacks the old ones.
_NUMBERS = """socket 41 198, socketpair 53 199, connect 42 203, sendto 44 206, sendmsg 46 211,
    sendmmsg 307 269, chmod 90 -1, fchmod 91 52, fchmodat 268 53, fchmodat2 452 452, chown 92 -1,
    fchown 93 55, lchown 94 -1, fchownat 260 54, utime 132 -1, utimes 235 -1, futimesat 261 -1,
    utimensat 280 88, setxattr 188 5, lsetxattr 189 6, fsetxattr 190 7, removexattr 197 14,
    lremovexattr 198 15, fremovexattr 199 16, setxattrat 463 463, removexattrat 466 466,
    file_setattr 469 469, kill 62 129, tkill 200 130, tgkill 234 131, rt_sigqueueinfo 129 138,
    rt_tgsigqueueinfo 297 240, pidfd_send_signal 424 424, io_uring_setup 425 425, add_key 248 217,
    request_key 249 218, keyctl 250 219, seccomp 317 277, capset 126 91, pidfd_getfd 438 438,
    landlock_create_ruleset 444 444, landlock_add_rule 445 445, landlock_restrict_self 446 446"""
CALLS = {it.split()[0]: int(it.split()[1 + _IS_ARM]) for it in _NUMBERS.split(",")}
SIGNALLING = ("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo")
_ASKED = ("connect", "chmod", "fchmod", "fchmodat", "fchmodat2", "utimensat")
_REFUSED = {
    0: "chown fchown lchown fchownat",  # they seem to succeed, since archivers insist on them
    errno.ENOSYS: """utime utimes futimesat io_uring_setup add_key request_key keyctl setxattrat
        removexattrat file_setattr pidfd_send_signal""",
    errno.EOPNOTSUPP: "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr",
}
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_MAKE_DEVICES = 1 << 6 | 1 << 11
_ALL = (1 << 15) - 1
_RIGHTS = {
    "list": _READ_DIR,
    "read": _EXECUTE | _READ_FILE | _READ_DIR,
    "write": _ALL & ~_MAKE_DEVICES,
    "device": _ALL & ~_MAKE_DEVICES & ~_READ_DIR,
}
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x45, 0x06
_ALLOW, _ASK, _FAIL = 0x7FFF0000, 0x7FC00000, 0x50000
Instruction = tuple[int, int, int, int]  # its code, its two jumps and its value

libc = ctypes.CDLL(None, use_errno=True)


def checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def call(name: str, *arguments: int | bytes | None) -> int:
    wide = [ctypes.c_long(it) if isinstance(it, int) else it for it in arguments]
    return checked(libc.syscall(ctypes.c_long(CALLS[name]), *wide))


def set_option(option: int, value: int) -> None:
    checked(libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))))


def landlock_version() -> int:
    return call("landlock_create_ruleset", None, 0, 1)


def drop_privileges() -> None:
    """For good, and also for root."""
    set_option(38, 1)  # PR_SET_NO_NEW_PRIVS
    call("capset", struct.pack("Ii", 0x20080522, 0), bytes(24))


def restrict_files(grants: list[tuple[str, str]], version: int) -> None:
    scopes = 0b11 if version >= SCOPES_SIGNALS else 0  # abstract sockets and signals
    ruleset = call("landlock_create_ruleset", struct.pack("QQQ", _ALL, 0, scopes), 24, 0)
    for right, path in grants:
        try:
            opened = os.open(path, os.O_PATH)
        except OSError:
            continue
        allowed = _RIGHTS[right]
        if not stat.S_ISDIR(os.fstat(opened).st_mode):
            allowed &= _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
        call("landlock_add_rule", ruleset, 1, struct.pack("=Qi", allowed, opened), 0)
        os.close(opened)
    call("landlock_restrict_self", ruleset, 0)
    os.close(ruleset)


def filter_calls(version: int, *, has_network: bool) -> int:
    """Install the filter, and return the descriptor on which the kernel asks about calls."""
    refuse, allow = (_RETURN, 0, 0, _FAIL | errno.EACCES), (_RETURN, 0, 0, _ALLOW)
    asked = [*_ASKED, *(SIGNALLING if version < SCOPES_SIGNALS else ())]
    bodies = {name: [(_RETURN, 0, 0, _ASK)] for name in asked}
    for error, names in _REFUSED.items():
        bodies |= {name: [(_RETURN, 0, 0, _FAIL | error)] for name in names.split()}
    bodies["socket"] = bodies["socketpair"] = [*_allowed_sockets(has_network), refuse]
    for name, flags in (("sendto", 3), ("sendmsg", 2), ("sendmmsg", 3)):  # these could connect too
        bodies[name] = [_argument(flags), (_IF_ANY_BIT, 0, 1, socket.MSG_FASTOPEN), refuse, allow]
    program = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, _ARCHITECTURE), refuse]
    program += [(_LOAD, 0, 0, 0), (_IF_AT_LEAST, 0, 1, 0x40000000), refuse]  # x32's own numbers
    for name, body in bodies.items():
        program += [(_IF_EQUAL, 0, len(body), CALLS[name]), *body] if CALLS[name] >= 0 else []
    code = ctypes.create_string_buffer(
        b"".join(struct.pack("HBBI", *it) for it in [*program, allow])
    )
    header = struct.pack("HP", len(program) + 1, ctypes.addressof(code))
    # With a listener; and once it has taken a call, no signal makes the caller repeat it.
    return call("seccomp", 1, 1 << 3 | 1 << 5, header)


def _argument(number: int) -> Instruction:
    return (_LOAD, 0, 0, 16 + 8 * number)


def _allowed_sockets(has_network: bool) -> list[Instruction]:
    """Datagrams name their address without `connect`, so they need the whole network."""
    internet = [(socket.SOCK_STREAM, 0), (socket.SOCK_STREAM, socket.IPPROTO_TCP)]
    if has_network:
        internet += [(socket.SOCK_DGRAM, 0), (socket.SOCK_DGRAM, socket.IPPROTO_UDP)]
    kinds = [(family, *it) for family in (socket.AF_INET, socket.AF_INET6) for it in internet]
    kinds += [(socket.AF_UNIX, it, 0) for it in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET)]
    kinds += [(socket.AF_NETLINK, it, 0) for it in (socket.SOCK_RAW, socket.SOCK_DGRAM)]
    program: list[Instruction] = []
    for family, kind, protocol in kinds:
        program += [_argument(0), (_IF_EQUAL, 0, 6, family)]
        program += [_argument(1), (_AND, 0, 0, 0xF), (_IF_EQUAL, 0, 3, kind)]
        program += [_argument(2), (_IF_EQUAL, 0, 1, protocol), (_RETURN, 0, 0, _ALLOW)]
    return program
