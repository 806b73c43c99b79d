"""An npm registry on loopback. Each package's install script would leave a mark."""

import base64
import contextlib
import hashlib
import io
import json
import shutil
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import require, write_files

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


def manifest(**dependencies):
    return json.dumps({"name": "shop", "dependencies": dependencies}, indent=2) + "\n"


def using(name, wanted, version="1.0.0"):
    test = f"require('node:test')('{name}', () => assert(require('./{name}s')(1) === {wanted}));"
    return {
        "package.json": manifest(**{name: version}),
        f"{name}s.js": f"module.exports = require('{name}');\n",
        f"{name}.test.js": f"const assert = require('node:assert');\n{test}\n",
    }


@contextlib.contextmanager
def npm_project(user, repo):
    """Makes the repository a locked project without packages. Yields the user's registry."""
    require(shutil.which("npm"), "npm is not installed")
    with npm_registry() as server:
        settings = f"registry={server.url}\naudit=false\nupdate-notifier=false\n"
        write_files(user.home, {".npmrc": settings})
        lock = {"name": "shop", "lockfileVersion": 3, "packages": {"": {"name": "shop"}}}
        files = {"package.json": manifest(), "package-lock.json": json.dumps(lock, indent=2)}
        files["old.test.js"] = "require('node:test')('old', () => {});\n"
        write_files(repo, files | {".gitignore": "node_modules\n"})
        yield server
