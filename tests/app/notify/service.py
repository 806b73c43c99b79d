"""A web server on loopback, which stands in for the Console or a notification service."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Service(ThreadingHTTPServer):
    """Serves `page`, and answers a POST with `status` once `awake` is set."""

    def __init__(self, page=""):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.page, self.status, self.visits, self.posts = page, 200, [], []
        self.address = f"127.0.0.1:{self.server_port}"
        self.awake = threading.Event()
        self.awake.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.awake.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.visits.append(self.path)
        self._reply(200, self.server.page)

    def do_POST(self):
        status, body = self.server.status, self.rfile.read(int(self.headers["content-length"]))
        self.server.posts.append({"path": self.path, **json.loads(body)})
        self.server.awake.wait()
        self._reply(status, "{}")

    def _reply(self, status, text):
        self.send_response(status)
        self.send_header("content-type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *message):
        """Keeps the test's output clean."""
