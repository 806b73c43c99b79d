"""An npm registry on loopback. Each package's install script would leave a mark."""

import base64
import contextlib
import hashlib
import io
import json
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PACKAGES = {"double": ({"helper": "1.0.0"}, 2), "triple": ({}, 3), "helper": ({}, 1)}


def _manifest(name):
    scripts = {"postinstall": "echo ran > installed"}
    return {"name": name, "version": "1.0.0", "dependencies": PACKAGES[name][0], "scripts": scripts}


def _archive(name):
    code = f"module.exports = (n) => n * {PACKAGES[name][1]};"
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for path, text in {"package.json": json.dumps(_manifest(name)), "index.js": code}.items():
            entry = tarfile.TarInfo(f"package/{path}")
            entry.size = len(text)
            tar.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.strip("/").removesuffix(".tgz")
        self.server.asked.append(self.path)
        if name not in PACKAGES:
            return self.send_error(404)
        content = _archive(name)
        if not self.path.endswith(".tgz"):
            digest = base64.b64encode(hashlib.sha512(content).digest()).decode()
            dist = {"tarball": f"{self.server.url}/{name}.tgz", "integrity": f"sha512-{digest}"}
            versions = {"1.0.0": _manifest(name) | {"dist": dist}}
            facts = {"name": name, "dist-tags": {"latest": "1.0.0"}, "versions": versions}
            content = json.dumps(facts).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return self.wfile.write(content)

    def log_message(self, *words):
        pass


@contextlib.contextmanager
def npm_registry():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url, server.asked = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
