"""The real `codex`, with a scripted Responses API on loopback."""

import base64
import collections
import contextlib
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import EXE, NOWHERE, TOOLS, require, write_files

MADE_UP_KEY = "sk-proj-" + "madeup" * 5
USAGE = {"input_tokens": 900, "output_tokens": 100, "total_tokens": 1_000}
# The second flag stands for the user's approval in /hooks.
OPTIONS = ("--sandbox", "danger-full-access", "--dangerously-bypass-hook-trust")


def pinned_codex():
    found = sorted(TOOLS.glob("codex/node_modules/@openai/codex-*/vendor/*/bin/codex" + EXE))
    require(found, "the pinned codex is missing; run `python3 tests/run.py`")
    return found[0]


def shell(line, **more):
    arguments = json.dumps({"cmd": line, **more})
    return {"type": "function_call", "name": "exec_command", "arguments": arguments}


def patch(body):
    text = f"*** Begin Patch\n{body}\n*** End Patch\n"
    return {"type": "custom_tool_call", "name": "apply_patch", "input": text}


def answer(summary="Done.", questions=(), **more):
    text = json.dumps({"summary": summary, "title": None, "questions": questions, **more})
    return {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": text}],
    }


def token(name, expires):
    claims = {"exp": expires, "name": name}
    body = base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=")
    return f"e30.{body}.made-up"


MENDS = patch(
    "*** Update File: cart.py\n@@\n-    return sum(prices) - discount_percent\n"
    "+    return sum(prices) * (100 - discount_percent) / 100"
)


class Responses(BaseHTTPRequestHandler):
    """An item of the script may be a function that gives it, or the time of a limit's reset."""

    def log_message(self, *_):
        pass

    def do_POST(self):
        server = self.server
        body = self.rfile.read(int(self.headers["content-length"]))
        if self.path == "/token":
            renewed = {"access_token": token("new", 2**32), "refresh_token": "renewed-1234"}
            return self._send(200, "application/json", json.dumps(renewed))
        server.requests.append(json.loads(body))
        server.logins.append(self.headers["authorization"])
        item = server.script.popleft() if server.script else {**answer(), "content": []}
        item, turn = item() if callable(item) else item, len(server.requests)
        if isinstance(item, int):
            error = json.dumps({"error": {"type": "usage_limit_reached", "resets_at": item}})
            window = {"x-codex-primary-used-percent": 100, "x-codex-primary-reset-at": item}
            return self._send(429, "application/json", error, window)
        events = (
            {"type": "response.output_item.done", "item": {**item, "call_id": f"call{turn}"}},
            {"type": "response.completed", "response": {"id": f"response{turn}", "usage": USAGE}},
        )
        text = "".join(f"event: {it['type']}\ndata: {json.dumps(it)}\n\n" for it in events)
        return self._send(200, "text/event-stream", text)

    def _send(self, status, kind, text, more=None):
        with contextlib.suppress(OSError):  # it was cancelled
            self.send_response(status)
            for name, value in {"content-type": kind, **(more or {})}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text.encode())


@contextlib.contextmanager
def responses_api(user, project, login='env_key = "MADE_UP_KEY"'):
    """The server, with the environment in which codex reaches it as `env`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Responses) as server:
        server.script, server.requests, server.logins = collections.deque(), [], []
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        config = f"""
            model = "gpt-5.5"
            model_provider = "scripted"
            chatgpt_base_url = "{url}/backend"
            check_for_update_on_startup = false
            analytics.enabled = false
            features.plugins = false
            projects.'{project}'.trust_level = "trusted"
            [model_providers.scripted]
            name = "scripted"
            base_url = "{url}/v1"
            {login}
        """
        write_files(user.home, {".codex/config.toml": config})
        server.env = {"CODEX_HOME": str(user.home / ".codex"), "MADE_UP_KEY": MADE_UP_KEY}
        server.env["CODEX_REFRESH_TOKEN_URL_OVERRIDE"] = f"{url}/token"
        server.env["HTTPS_PROXY"] = NOWHERE  # so that nothing can reach OpenAI
        try:
            yield server
        finally:
            server.shutdown()


@contextlib.contextmanager
def scripted_codex(user, project, script):
    """The environment in which codex meets the script, and the requests that it makes."""
    with responses_api(user, project) as server:
        server.script.extend(script)
        yield server.env, server.requests


@contextlib.contextmanager
def installed_codex(user, project, **options):
    """The same for cody, which finds npm's script on the PATH."""
    pinned_codex()
    with responses_api(user, project, **options) as server:
        user.env |= server.env
        user.env["PATH"] += os.pathsep + str(TOOLS / "codex/node_modules/.bin")
        yield server


def run_codex(user, project, script):
    """All that the model was last sent."""
    with scripted_codex(user, project, script) as (env, requests):
        user.run(pinned_codex(), "exec", *OPTIONS, "Go.", cwd=project, env=env)
    return requests[-1]["input"]
