"""The session's model, scripted: it does what cody's notes say, and ends with the tail."""

import json
import re

from cody.testing.api import Turn
from tests.support import bash

NOTED_COMMAND = r"^cody (?:(?:apply|land|queue run)\b|\w+ .*--(?:prompt-)?file ).*"


def texts(content):
    if isinstance(content, str):
        return [content]
    return [
        text for block in content for text in texts(block.get("text") or block.get("content", ""))
    ]


class SessionModel:
    """`replies` maps a pattern in the news to a tool call or an answer. The first match counts."""

    def __init__(self, replies):
        self.replies = replies
        self.heard = []

    def __call__(self, request):
        if not request.get("tools"):  # Claude Code wants a title, or the like
            return Turn(text="Session")
        messages = request["messages"]
        spoke = [at for at, message in enumerate(messages) if message["role"] == "assistant"]
        news = self._text(messages[max(spoke, default=-1) + 1 :])
        self.heard.append(news)
        turn = self._follow_notes(news) or self._reply(news, self._text(messages))
        turn.cache_read = 38_000 + 700 * len(spoke)
        return turn

    def _text(self, messages):
        return "\n".join(text for message in messages for text in texts(message["content"]))

    def _follow_notes(self, news):
        if commands := re.findall(NOTED_COMMAND, news, re.M):
            return bash(commands[0])
        if forms := re.findall(r'^\{"question".*', news, re.M):
            return Turn(tools=[("AskUserQuestion", {"questions": list(map(json.loads, forms))})])
        return None

    def _reply(self, news, everything):
        matches = (reply for key, reply in self.replies.items() if re.search(key, news))
        reply = next(matches, "Nothing to do.")
        if isinstance(reply, tuple):
            return Turn(tools=[reply])
        tails = re.findall(r"^.*\[API\] \$.*", everything, re.M)
        forgets = reply.endswith("!")
        return Turn(text="\n\n".join([reply, *([] if forgets else tails[-1:])]))
