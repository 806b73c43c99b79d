"""Installing for real, but with no package index: the libraries are the tests' own."""

import subprocess
import sys
import sysconfig
import threading
import venv
from http.server import BaseHTTPRequestHandler, HTTPServer

from tests.support import ROOT

OFFLINE = {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0"}  # pip reads this 0 as "no isolation"


def borrowing_environment(folder):
    """It sees the libraries, but not the editable cody, which hangs on a `.pth` file of its own."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin"


def install(user, *options, source=ROOT, env=None, **how):
    environment = user.home / ".local/share/cody/venv"
    if not environment.exists():
        borrowing_environment(environment)
    command = (sys.executable, "-I", "-S", source / "install.py", *options)
    return user.run(*command, env={**OFFLINE, **(env or {})}, **how)


class GitServer(HTTPServer):
    """Serves one repository on loopback by git's own protocol. Entering gives its URL."""

    def __init__(self, repository, env):
        super().__init__(("127.0.0.1", 0), _UploadPack)
        self.repository, self.env = repository, dict(env)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return f"http://127.0.0.1:{self.server_port}/cody.git"

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _UploadPack(BaseHTTPRequestHandler):
    def do_GET(self):
        self._reply("advertisement", b"001e# service=git-upload-pack\n0000", "--advertise-refs")

    def do_POST(self):
        self._reply("result", b"")

    def _reply(self, kind, head, *options):
        asked = self.rfile.read(int(self.headers.get("content-length", 0)))
        command = ["git", "upload-pack", "--stateless-rpc", *options, self.server.repository]
        served = subprocess.run(command, input=asked, capture_output=True, env=self.server.env)
        self.send_response(200)
        self.send_header("content-type", f"application/x-git-upload-pack-{kind}")
        self.end_headers()
        self.wfile.write(head + served.stdout)

    def log_message(self, *message):
        """Keeps the test's output clean."""
