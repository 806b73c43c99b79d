"""Runs first inside the Linux sandbox: listens on its loopback, then becomes the command.

The listening sockets go to cody, which serves them from outside. Only this file's text is passed
in, so it imports the standard library alone. Arguments: a socket's number, the ports, the command.
"""

import contextlib
import os
import signal
import socket
import sys

if __name__ == "__main__" and sys.platform == "linux":
    listeners = []
    for port in map(int, sys.argv[2].split(",")):
        try:
            listeners.append(socket.create_server(("127.0.0.1", port)))
        except OSError as error:
            print(f"The port {port} of sandbox.ports cannot be opened: {error.strerror}")
            sys.exit(126)  # as a shell does for a command that cannot start
        with contextlib.suppress(OSError):  # the machine may have no IPv6
            listeners.append(socket.create_server(("::1", port), family=socket.AF_INET6))
    with socket.socket(fileno=int(sys.argv[1])) as channel:
        socket.send_fds(channel, [b"."], [listener.fileno() for listener in listeners])
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execvp(sys.argv[3], sys.argv[3:])
