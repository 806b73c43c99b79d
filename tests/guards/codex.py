"""The real `codex`, with a scripted Responses API on loopback."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from tests.support import EXE, TOOLS, require, write_files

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


class Responses(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        requests, script = self.server.requests, self.server.script
        requests.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        turn = len(requests)
        done = {"type": "message", "role": "assistant", "content": []}
        item = {**script[turn - 1], "call_id": f"call{turn}"} if turn <= len(script) else done
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in (
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": f"response{turn}"}},
        ):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())


@contextlib.contextmanager
def scripted_codex(user, project, script):
    """The environment in which codex meets the script, and the requests that it makes."""
    with HTTPServer(("127.0.0.1", 0), Responses) as server:
        server.script, server.requests = script, []
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        config = f"""
            model = "gpt-5.5"
            model_provider = "scripted"
            check_for_update_on_startup = false
            analytics.enabled = false
            features.plugins = false
            projects.'{project}'.trust_level = "trusted"
            [model_providers.scripted]
            name = "scripted"
            base_url = "http://127.0.0.1:{server.server_port}/v1"
            env_key = "MADE_UP_KEY"
        """
        write_files(user.home, {".codex/config.toml": config})
        env = {"CODEX_HOME": str(user.home / ".codex"), "MADE_UP_KEY": "made-up"}
        try:
            yield env, server.requests
        finally:
            server.shutdown()


def run_codex(user, project, script):
    """All that the model was last sent."""
    with scripted_codex(user, project, script) as (env, requests):
        user.run(pinned_codex(), "exec", *OPTIONS, "Go.", cwd=project, env=env)
    return requests[-1]["input"]
