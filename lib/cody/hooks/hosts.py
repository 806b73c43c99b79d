"""How each host describes a tool call, and how it takes an answer."""

from __future__ import annotations

import os
import sys

from cody.base.core import fastjson
from cody.base.core.files import MB
from cody.guards.cache import DAMAGED
from cody.guards.calls import read_call
from cody.guards.verdicts import note_success
from cody.hooks.payload import permission
from cody.hooks.session import read_note, write_note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.guards.calls import Call
    from cody.hooks.payload import Answer, Payload

READ_LIMIT = 16 * MB  # at one call; anything older that is still unread is passed over


class Claude:
    """Claude Code. The other hosts differ from it in details."""

    name = "claude"
    can_ask = True
    project_variable = "CLAUDE_PROJECT_DIR"
    way_out = "guard.type_witness"  # the message that ends a denial

    def __init__(self, payload: Payload) -> None:
        self.payload = payload
        self.event = str(self.field("hook_event_name") or "PreToolUse").replace("_", "").lower()
        self.session = str(self.field("session_id") or "")
        self.cwd = str(self.field("cwd") or os.getcwd())

    def field(self, name: str) -> object:
        return self.payload.get(name)

    def folders(self) -> list[str]:
        """Where the agent is now, and where it started: a `cd` leaves no policy behind."""
        return [self.cwd, *filter(None, [os.environ.get(self.project_variable)])]

    def call(self) -> Call:
        call = self._call()
        call.agent = str(self.field("agent_type")) if self.field("agent_id") else "main"
        return call

    def _call(self) -> Call:
        tool = self.field("tool_name")
        call = read_call(str(tool), self.field("tool_input"), self.cwd)
        if not tool:
            call.unreadable = "no_tool"
        return call

    def successes(self, history: str) -> list[str] | None:
        """The commands that have succeeded in the session. None if the host does not show that."""
        from cody.guards.verdicts import succeeded

        return succeeded(history)

    def call_succeeded(self) -> bool:
        return self.event == "posttooluse"

    def deny(self, reason: str) -> Answer:
        return permission("deny", reason)

    def ask(self, reason: str) -> Answer:
        return permission("ask", reason)

    def tell(self, text: str) -> Answer:
        """The answer that shows a text to the user and to the model, after a call."""
        output = {"hookEventName": self.field("hook_event_name"), "additionalContext": text}
        return {"hookSpecificOutput": output, "systemMessage": text}

    def let_pass(self, allowed: str, advice: str, warning: str) -> Answer:
        """`allowed` says why nobody need be asked. `advice` is for the model, not `warning`."""
        answer = permission("allow", allowed) if allowed else {}
        if advice:
            output = answer.setdefault("hookSpecificOutput", {"hookEventName": "PreToolUse"})
            output["additionalContext"] = advice
        if warning:
            answer["systemMessage"] = warning
        return answer


class Codex(Claude):
    """Codex, which takes `ask` and `allow` for a failed hook."""

    name = "codex"
    can_ask = False
    way_out = "guard.type_witness_in_codex"

    def folders(self) -> list[str]:
        """The `workdir` that the model chose, and the session's folder, where hooks start."""
        return [self.cwd, os.getcwd()]

    def call(self) -> Call:
        call = self._call()
        call.powershell = sys.platform == "win32"  # under the name Bash
        return call

    def successes(self, history: str) -> list[str] | None:

        transcript = str(self.field("transcript_path"))
        if not os.path.isfile(transcript):
            return None
        record_successes(transcript, history)
        return super().successes(history)

    def call_succeeded(self) -> bool:
        return False  # its PostToolUse also follows a command that has failed

    def let_pass(self, allowed: str, advice: str, warning: str) -> Answer:
        return super().let_pass("", advice, warning)


class Grok(Claude):
    """Grok, as its documentation describes it. This has never met the real program."""

    name = "grok"
    project_variable = "GROK_WORKSPACE_ROOT"
    way_out = "guard.witness_in_terminal"

    def field(self, name: str) -> object:
        first, *rest = name.split("_")
        return self.payload.get(first + "".join(map(str.title, rest)), self.payload.get(name))

    def folders(self) -> list[str]:
        return [*super().folders(), str(self.field("workspace_root") or self.cwd)]

    def call(self) -> Call:
        call = self._call()
        if self.field("tool_input_truncated"):
            call.unreadable = "cut_short"
        return call

    def successes(self, history: str) -> list[str] | None:
        return None

    def deny(self, reason: str) -> Answer:
        sys.stderr.buffer.write(reason.encode(errors="replace") + b"\n")
        return {"decision": "deny", "reason": reason}

    def ask(self, reason: str) -> Answer:
        return {"decision": "ask", "reason": reason}

    def let_pass(self, allowed: str, advice: str, warning: str) -> Answer:
        sys.stderr.buffer.write("\n".join(filter(None, (advice, warning))).encode(errors="replace"))
        return {}


def host_of(payload: Payload, arguments: list[str]) -> Claude:
    """The host that calls. Grok also runs Claude Code's hooks, so the payload has a say."""
    if "grok" in arguments or "hookEventName" in payload:
        return Grok(payload)
    return Codex(payload) if "codex" in arguments or "turn_id" in payload else Claude(payload)


def record_successes(transcript: str, history: str) -> None:
    """Add to the history each command that has ended with 0 since the last call."""
    import contextlib

    bookmark = history + ".read"
    with contextlib.suppress(*DAMAGED), open(transcript, "rb") as file:
        read_to = read_note(bookmark)
        size = os.fstat(file.fileno()).st_size
        start = file.seek(max(read_to.get(transcript, 0), size - READ_LIMIT))
        *lines, unfinished = file.read(READ_LIMIT).split(b"\n")
        for line in lines:
            if command := _successful_command(line):
                call = read_call("Bash", {"command": command}, "")
                call.powershell = sys.platform == "win32"
                note_success(history, call, None)
        write_note(bookmark, {**read_to, transcript: max(start, file.tell() - len(unfinished))})


def _successful_command(line: bytes) -> str | None:
    import contextlib

    with contextlib.suppress(*DAMAGED):
        item = fastjson.loads(line)["payload"]["item"] if b'"CommandExecution"' in line else {}
        if item.get("type") == "CommandExecution" and item["exit_code"] == 0:
            return str(item["command"][-1])  # after the shell and its options
    return None


def is_interactive(transcript: str) -> bool:
    """Whether the session began in Codex's terminal interface, not in `exec` or as a subagent."""
    import contextlib

    with contextlib.suppress(*DAMAGED), open(transcript, "rb") as file:
        start = fastjson.loads(file.readline(READ_LIMIT))["payload"]
        return start["originator"] == "codex-tui" and isinstance(start["source"], str)
    return False
