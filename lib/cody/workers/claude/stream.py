"""What Claude Code's `stream-json` output shows: the steps, the files read, and the ending."""

from __future__ import annotations

import json
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from cody.base.core.text import one_line
from cody.money.credit.pricing import read_usage
from cody.workers.protocol import Answer

QUESTIONS_MARK = "<<<QUESTIONS"
_BLOCK_END = re.compile(r"\s*>>>\s*(```\s*)?$")
_ERROR_LABEL = re.compile(r"^Error: (PreToolUse:\w+ hook error: \[.*?\]: )?")
_CONTINUE = "Output token limit hit"
_SUBJECTS = ("command", "file_path", "pattern")


def split_questions(text: str) -> Answer:
    """A block of questions counts only where it ends the text."""
    before, mark, block = text.rpartition(QUESTIONS_MARK)
    if mark and (end := _BLOCK_END.search(block[-200:])):
        try:
            asked = Answer.model_validate_json(block[: -len(end[0])])
        except ValidationError:
            return Answer(summary=text)
        return Answer(
            summary=before.rstrip().removesuffix("```").rstrip(), questions=asked.questions
        )
    return Answer(summary=text)


@dataclass
class Observed:
    """One `claude` process, as its own output shows it. No cost is taken from here."""

    on_step: Callable[[str, str], None] = lambda kind, text: None
    on_taken: Callable[[str], None] = lambda message_id: None
    started: bool = False
    has_settings: threading.Event = field(default_factory=threading.Event)
    settings: dict[str, Any] | None = None  # those in force, if it could say
    last_reply: str | None = None  # the API's id for it
    refusal_category: str = ""
    at_limit: bool = False
    result: dict[str, Any] | None = None
    noise: str = ""  # the last of what was no event, which is how `claude` says it cannot start
    read_whole: set[str] = field(default_factory=set)
    failed_servers: list[str] = field(default_factory=list)
    # The ids of the messages in each line of input that is sent and not yet echoed, by its UUID.
    awaited: dict[str, list[str]] = field(default_factory=dict)
    _echoed: list[str] = field(default_factory=list)  # messages that no reply has followed yet
    _lines_read: dict[str, set[int]] = field(default_factory=dict)
    _asking_text: str = ""
    _reply_text: str = ""
    _earlier_parts: str = ""  # of a text that reached `max_tokens` and was continued

    def take(self, line: bytes) -> None:
        try:
            event = json.loads(line)
            handle = getattr(self, "_on_" + event["type"], None)
            if handle:
                handle(event)
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            self.noise = (self.noise + line[-1000:].decode(errors="replace"))[-1000:]

    @property
    def completed(self) -> bool:
        result = self.result or {}
        return result.get("terminal_reason") == "completed" and not result.get("is_error")

    @property
    def is_over(self) -> bool:
        """Whether it has its result, and no message is on its way that would start a turn."""
        return self.result is not None and not (self.awaited and self.completed)

    @property
    def text(self) -> str:
        """The last reply, whole. Of one that was continued, the result has only the end."""
        end = str((self.result or {}).get("result") or "")
        return self._earlier_parts + end if self.completed else end

    @property
    def refused(self) -> bool:
        """Whether the model's safeguards ended the turn."""
        return (self.result or {}).get("stop_reason") == "refusal"

    @property
    def usage(self) -> dict[str, int]:
        """By Claude Code's own count: good enough for a call that the ledger has no part in."""
        try:
            return read_usage((self.result or {})["usage"], long_cache=True)._asdict()
        except (LookupError, TypeError, ValueError):
            return {}

    @property
    def error(self) -> str:
        errors = " ".join(map(str, (self.result or {}).get("errors") or []))
        return one_line(self.text or errors or self.noise or "claude ended without a result", 400)

    def answer(self) -> Answer | None:
        """None if the worker ended with neither the structured answer nor questions."""
        if not self.completed:
            return None
        in_text = split_questions(self._asking_text)
        try:
            answer = Answer.model_validate((self.result or {}).get("structured_output"))
        except ValidationError:
            return in_text if in_text.questions else None
        if not answer.questions:
            in_summary = split_questions(answer.summary)
            answer.summary = in_summary.summary
            answer.questions = in_summary.questions or in_text.questions
        return answer

    def _on_system(self, event: dict[str, Any]) -> None:
        if event["subtype"] == "init":
            self.started = True
            servers = event.get("mcp_servers") or []
            self.failed_servers = [it["name"] for it in servers if it["status"] != "connected"]
        elif event["subtype"] == "model_refusal_no_fallback":
            self.refusal_category = event.get("api_refusal_category") or ""
        elif event["subtype"] == "api_retry":
            self.on_step("retry", f"{event.get('error_status') or ''} {event.get('error')}".strip())

    def _on_control_response(self, event: dict[str, Any]) -> None:
        self.settings = (event["response"].get("response") or {}).get("effective")
        self.has_settings.set()

    def _on_assistant(self, event: dict[str, Any]) -> None:
        while self._echoed and not event.get("error"):
            self.on_taken(self._echoed.pop(0))
        if event["message"].get("model") != "<synthetic>":  # Claude Code's own words
            self.last_reply = event["message"].get("id")
        for block in event["message"]["content"]:
            if block["type"] == "text":
                self._reply_text += block["text"]
                self.on_step("says", block["text"])
                # Claude Code asks once more for the structured answer, so this may not be last.
                if QUESTIONS_MARK in block["text"]:
                    self._asking_text = block["text"]
            elif block["type"] == "tool_use" and block["name"] != "StructuredOutput":
                self._asking_text = ""
                subject = next(filter(None, map(block["input"].get, _SUBJECTS)), "")
                self.on_step("tool", f"{block['name']} {subject}")

    def _keep_continued_text(self, event: dict[str, Any]) -> None:
        continues = event.get("isSynthetic") and _CONTINUE in str(event["message"]["content"])
        self._earlier_parts = self._earlier_parts + self._reply_text if continues else ""
        self._reply_text = ""

    def _on_user(self, event: dict[str, Any]) -> None:
        self._keep_continued_text(event)
        if event.get("isReplay") and event["uuid"] in self.awaited:
            self.result = None  # a message that missed the last reply starts another turn
            self._echoed += self.awaited.pop(event["uuid"])
        self._take_outcome(event.get("tool_use_result"))

    def _take_outcome(self, outcome: object) -> None:
        if isinstance(outcome, dict) and "stdout" in outcome:
            printed = "\n".join([outcome["stdout"], outcome.get("stderr", "")]).strip()
            if printed:
                self.on_step("output", printed)
        if isinstance(outcome, str) and outcome.startswith("Error"):
            self.on_step("error", _ERROR_LABEL.sub("", outcome))
        if isinstance(outcome, dict) and outcome.get("type") == "text":
            file = outcome["file"]
            lines = self._lines_read.setdefault(file["filePath"], set())
            lines.update(range(file["startLine"], file["startLine"] + file["numLines"]))
            # The total counts the empty line after the last line end.
            if len(lines) >= file["totalLines"] - 1:
                self.read_whole.add(file["filePath"])
                lines.clear()

    def _on_rate_limit_event(self, event: dict[str, Any]) -> None:
        limit = event["rate_limit_info"]
        self.at_limit = limit["status"] == "rejected" and not limit.get("isUsingOverage")

    def _on_result(self, event: dict[str, Any]) -> None:
        self.result = event
        self.at_limit |= event.get("api_error") == "usage_limit_reached"
