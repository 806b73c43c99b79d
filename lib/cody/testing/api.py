"""A scripted Anthropic Messages API on loopback that the real Claude Code CLI accepts.

script = [Turn(tools=[("Bash", {"command": "ls"})]), Turn(text="Done.")]
with MockAPI(script) as api:
    ...  # run `claude` with ANTHROPIC_BASE_URL=api.url and a made-up key
api.requests  # every call received
api.billed  # model and usage of every reply served
"""

from __future__ import annotations

import contextlib
import json
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

Json = dict[str, Any]


@dataclass
class Turn:
    """The answer to one POST /v1/messages."""

    text: str = ""
    tools: Sequence[tuple[str, Json]] = ()  # (tool name, tool input)
    input_tokens: int = 100
    output_tokens: int = 20  # above the request's max_tokens, the reply is truncated
    cache_read: int = 0
    cache_write_5m: int = 0
    cache_write_1h: int = 0
    stop_reason: str | None = None  # default: tool_use or end_turn
    stop_details: Json | None = None  # of a refusal: {"type": "refusal", "category": "cyber"}
    usage: Json = field(default_factory=dict)  # more fields, such as inference_geo
    status: int = 200  # anything else sends `body` and bills nothing
    body: Json | None = None
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0.0  # seconds before the first byte
    stall: float = 0.0  # seconds between the content and the final usage event
    cut: bool = False  # drop the connection before the final usage event
    overloaded: bool = False  # HTTP 200, then an error event in the stream; bills nothing
    events_before_error: int = 1  # of an overloaded stream, whose first is message_start

    @classmethod
    def error(cls, status: int, kind: str, message: str, **headers: str) -> Turn:
        """An API error. Underscores in header names become hyphens."""
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return cls(status=status, body=_error_body(kind, message), headers=named)


@dataclass
class Request:
    """One call received. Header names are lower case."""

    method: str
    path: str
    headers: dict[str, str]
    body: Json
    size: int


@dataclass
class Bill:
    """What one reply cost. Cut and abandoned replies count in full."""

    model: str
    usage: Json


def _error_body(kind: str, message: str) -> Json:
    return {"type": "error", "error": {"type": kind, "message": message}}


_OVERLOADED = _error_body("overloaded_error", "Overloaded")


def _message(turn: Turn, request: Json) -> Json:
    limit = request.get("max_tokens", turn.output_tokens)
    truncated = turn.output_tokens > limit
    tools = () if truncated else turn.tools
    content: list[Json] = [{"type": "text", "text": turn.text}] if turn.text else []
    content += [
        {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:24]}", "name": name, "input": args}
        for name, args in tools
    ]
    stop_reason = turn.stop_reason or ("tool_use" if tools else "end_turn")
    return {
        "id": f"msg_{uuid.uuid4().hex[:24]}",
        "type": "message",
        "role": "assistant",
        "model": request.get("model", ""),
        "content": content,
        "stop_reason": "max_tokens" if truncated else stop_reason,
        "stop_sequence": None,
        "stop_details": turn.stop_details,
        "usage": {
            "input_tokens": turn.input_tokens,
            "output_tokens": min(turn.output_tokens, limit),
            "cache_read_input_tokens": turn.cache_read,
            "cache_creation_input_tokens": turn.cache_write_5m + turn.cache_write_1h,
            "cache_creation": {
                "ephemeral_5m_input_tokens": turn.cache_write_5m,
                "ephemeral_1h_input_tokens": turn.cache_write_1h,
            },
            **turn.usage,
        },
    }


def _events(message: Json) -> Iterator[Json]:
    """The message as server-sent events. Output tokens are known only in message_delta."""
    usage = message["usage"]
    opening: Json = {"content": [], "stop_reason": None, "stop_details": None}
    opening["usage"] = {**usage, "output_tokens": 1}
    yield {"type": "message_start", "message": {**message, **opening}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": {key: message[key] for key in ("stop_reason", "stop_sequence", "stop_details")},
        "usage": {key: value for key, value in usage.items() if key != "cache_creation"},
    }
    yield {"type": "message_stop"}


class MockAPI:
    """Serves a list of Turns in order, or asks a function for each one.

    A list that ends in an error repeats it, so retries meet the same failure. Any other
    list answers 400 once it runs out.
    """

    def __init__(
        self,
        script: Sequence[Turn] | Callable[[Json], Turn],
        port: int = 0,
    ) -> None:
        self.requests: list[Request] = []
        self.billed: list[Bill] = []
        self._script = script
        self._position = 0
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.api = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> MockAPI:
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def tool_results(self) -> list[str]:
        """The text of each tool result that the last request carried."""
        contents = (message["content"] for message in self.requests[-1].body["messages"])
        blocks = (block for content in contents if isinstance(content, list) for block in content)
        results = (block["content"] for block in blocks if block["type"] == "tool_result")
        return [it if isinstance(it, str) else json.dumps(it) for it in results]

    def _next_turn(self, body: Json) -> Turn:
        if callable(self._script):
            return self._script(body)
        with self._lock:
            position = self._position
            self._position += 1
        if position < len(self._script):
            return self._script[position]
        if self._script and self._script[-1].status != 200:
            return self._script[-1]
        return Turn.error(400, "invalid_request_error", "The mock script has no more turns.")

    def _record(self, entry: Request | Bill) -> None:
        with self._lock:
            if isinstance(entry, Request):
                self.requests.append(entry)
            else:
                self.billed.append(entry)


class _Server(ThreadingHTTPServer):
    api: MockAPI
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # clients get killed mid-reply
            super().handle()

    def do_POST(self) -> None:
        length = int(self.headers.get("content-length", 0))
        if len(raw := self.rfile.read(length)) < length:  # the sender has died
            self.close_connection = True
            return
        try:
            body = json.loads(raw or b"{}")
        except ValueError:
            self._send(400, _error_body("invalid_request_error", "The body is not JSON."))
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.api._record(Request(self.command, self.path, headers, body, len(raw)))
        route = (self.command, urlsplit(self.path).path)
        if route == ("POST", "/v1/messages"):
            self._answer(body)
        elif route == ("POST", "/v1/messages/count_tokens"):
            self._send(200, {"input_tokens": len(raw) // 4})
        elif self.command == "HEAD":  # connection warm-up
            self._send(200, {})
        else:
            self._send(404, _error_body("not_found_error", "Not found."))

    do_GET = do_HEAD = do_POST

    def _answer(self, body: Json) -> None:
        api = self.server.api
        turn = api._next_turn(body)
        api._closing.wait(turn.delay)
        if turn.status != 200:
            self._send(turn.status, turn.body or _error_body("api_error", "Error."), turn.headers)
            return
        message = _message(turn, body)
        if not turn.overloaded:
            api._record(Bill(message["model"], message["usage"]))
        if body.get("stream"):
            self._stream(message, turn)
        elif turn.overloaded:
            self._send(529, _OVERLOADED)
        elif turn.cut:
            self.close_connection = True
        else:
            self._send(200, message, turn.headers)

    def _stream(self, message: Json, turn: Turn) -> None:
        framing = {"content-type": "text/event-stream", "transfer-encoding": "chunked"}
        self._start(200, {**framing, **turn.headers})
        events = list(_events(message))
        if turn.overloaded:
            events[turn.events_before_error :] = [_OVERLOADED]
        for event in events:
            if event["type"] == "message_delta":
                self.server.api._closing.wait(turn.stall)
                if turn.cut:
                    self.close_connection = True
                    return
            data = f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
        self.wfile.write(b"0\r\n\r\n")

    def _send(self, status: int, body: Json, headers: dict[str, str] | None = None) -> None:
        data = json.dumps(body).encode()
        framing = {"content-type": "application/json", "content-length": str(len(data))}
        self._start(status, {**framing, **(headers or {})})
        if self.command != "HEAD":
            self.wfile.write(data)

    def _start(self, status: int, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in {"request-id": f"req_{uuid.uuid4().hex[:24]}", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
