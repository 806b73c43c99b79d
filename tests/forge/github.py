"""GitHub on loopback, for the real `gh` and `git`: real bare repositories, and a scripted API.

Both programs reach it as their HTTP proxy, under the name that `gh` keeps for a local GitHub.
"""

import contextlib
import json
import re
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from tests.support import require

HOST = "github.localhost"
TOKEN = "ghp_" + "madeup" * 6
PAGE = 2  # items, so that every list takes several requests


class GitHub:
    def __init__(self, user):
        self.user, self.folder = user, user.folder / "github"
        self.pulls, self.threads, self.reviews, self.checks, self.statuses = [], [], [], [], []
        self.permissions = {}  # by login
        self.writable = set()  # the repositories that the user may push to
        self.refusal = None  # a status and a message, for every request of the API

    def host(self, name, repo, remote="origin", writable=True):
        """Publish the repository as "owner/name"."""
        self.user.git(repo, "clone", "-q", "--bare", ".", self.bare(name))
        self.user.git(self.bare(name), "config", "http.receivepack", "true")
        self.user.git(repo, "remote", "add", remote, f"http://{HOST}/{name}.git")
        if writable:
            self.writable.add(name)

    def bare(self, name):
        return self.folder / f"{name}.git"

    def comment(self, login, body, path="a", line=1, is_resolved=False):
        comments = {"nodes": [{"body": body, "author": {"login": login}}]}
        thread = {"isResolved": is_resolved, "path": path, "line": line, "comments": comments}
        self.threads.append(thread)

    def answer(self, method, path, query, body):
        """Returns the status, the JSON, and whether there is a further page."""
        if self.refusal:
            return self.refusal[0], {"message": self.refusal[1]}, False
        if path == "/graphql":
            return 200, {"data": self._graphql(body)}, False
        name, rest = re.fullmatch(r"/repos/([^/]+/[^/]+)/?(.*)", path).groups()
        lists = {"reviews": self.reviews, "check-runs": self.checks, "status": self.statuses}
        if (last := rest.rpartition("/")[2]) in lists:
            start = (int(query.get("page", 1)) - 1) * PAGE
            items = lists[last][start : start + PAGE]
            field = {"check-runs": "check_runs", "status": "statuses"}.get(last)
            return 200, {field: items} if field else items, start + PAGE < len(lists[last])
        return *self._one(method, name, rest, query, body), False

    def _one(self, method, name, rest, query, body):
        if not rest:
            owner, may = {"login": name.split("/")[0]}, {"push": name in self.writable}
            return 200, {"owner": owner, "permissions": may, "default_branch": "main"}
        if login := re.fullmatch(r"collaborators/(.+)/permission", rest):
            if login[1] not in self.permissions:
                return 404, {"message": f"{login[1]} is not a user"}
            return 200, {"permission": self.permissions[login[1]]}
        if (method, rest) == ("POST", "pulls"):
            if not body:  # from a gh whose caller was killed
                return 422, {"message": "Invalid request."}
            number = len(self.pulls) + 1
            pull = {"number": number, "node_id": f"PR_{number}", "state": "open", "merged": False}
            pull |= {"html_url": f"http://{HOST}/{name}/pull/{number}", "repository": name}
            self.pulls.append(pull | body | {"head": {"label": body["head"], "sha": "0" * 40}})
            return 201, self.pulls[-1]
        if rest.endswith("/annotations"):
            return 200, [{"path": "a", "start_line": 1, "message": "Too long"}]
        if rest == "pulls":
            wanted = (query["head"], query["state"])
            return 200, [it for it in self.pulls if (it["head"]["label"], it["state"]) == wanted]
        pull = self.pulls[int(rest.removeprefix("pulls/")) - 1]
        pull.update(body or {})
        return 200, pull

    def _graphql(self, body):
        query, variables = body["query"], body.get("variables", {})
        if "markPullRequestReadyForReview" in query:
            next(it for it in self.pulls if it["node_id"] == variables["id"])["draft"] = False
            return {"markPullRequestReadyForReview": {"clientMutationId": None}}
        if "reviewThreads" in query:
            start = int(variables.get("endCursor", 0))
            end = start + PAGE
            info = {"hasNextPage": end < len(self.threads), "endCursor": str(end)}
            threads = {"nodes": self.threads[start:end], "pageInfo": info}
            return {"repository": {"pullRequest": {"reviewThreads": threads}}}
        name = f"{variables['owner']}/{variables['name']}"
        return {"repository": {"url": f"http://{HOST}/{name}", "nameWithOwner": name}}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        body = b"".join(self._chunks())
        if url.hostname == HOST:
            return self._git(url, body)
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        if TOKEN not in self.headers.get("authorization", ""):
            status, value, has_more = 401, {"message": "Bad credentials"}, False
        else:
            asked = json.loads(body) if body else None
            status, value, has_more = self.server.hub.answer(self.command, url.path, query, asked)
        headers = {"Content-Type": "application/json"}
        if has_more:
            page = int(query.get("page", 1)) + 1
            headers["Link"] = f'<http://{url.netloc}{url.path}?page={page}>; rel="next"'
        return self._send(status, headers, json.dumps(value).encode())

    do_POST = do_PATCH = do_GET

    def _chunks(self):
        yield self.rfile.read(int(self.headers.get("content-length", 0)))
        while "transfer-encoding" in self.headers and (size := int(self.rfile.readline(), 16)):
            yield self.rfile.read(size + 2)[:size]
        if "transfer-encoding" in self.headers:
            self.rfile.readline()

    def _git(self, url, body):
        env = self.server.hub.user.env | {
            "GIT_PROJECT_ROOT": str(self.server.hub.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": self.headers.get("content-type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("content-encoding", ""),
        }
        done = subprocess.run(["git", "http-backend"], input=body, env=env, capture_output=True)
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self._send(int(headers.pop("Status", "200").split()[0]), headers, content)

    def _send(self, status, headers, content):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *words):
        pass


@contextlib.contextmanager
def scripted_github(user):
    """Adds what leads there to the user's environment."""
    require(shutil.which("gh"), "gh is not installed")
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.hub = GitHub(user)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        proxy = f"http://127.0.0.1:{server.server_port}"
        user.env |= {"GH_HOST": HOST, "GH_TOKEN": TOKEN, "GIT_ALLOW_PROTOCOL": "file:http"}
        user.env |= {"http_proxy": proxy, "GH_CONFIG_DIR": str(user.home / "gh")}
        try:
            yield server.hub
        finally:
            server.shutdown()
