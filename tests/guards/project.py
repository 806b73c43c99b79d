"""A project with a policy, and its guard called as a host would call it."""

import io
import json
import os
import sys
from types import SimpleNamespace
from unittest import mock

import pytest

from cody.guards.layers import policy_at
from cody.guards.verdicts import read_verdicts
from cody.hooks import guard, witness
from tests.support import write_files

NO_PUSH = 'prefix_rule(["git", "push"], "forbidden", justification = "푸시는 사람이 합니다.")\n'
RULES = ".cody/rules/a.rules"
GUARDED = {".cody/guarded": ""}
FILES = {
    "cody.toml": 'guard.protected = ["migrations/", "*.lock"]\n',
    RULES: NO_PUSH,
    "migrations/001.sql": "create table a;\n",
    "src/app.py": "x = 1\n",
    "src/deps.lock": "",
}


def discipline(kind, **keys):
    table = {"id": "it", "why": "Because.", "kind": kind, "enforce": "block", **keys}
    lines = (f"{key} = {json.dumps(value)}" for key, value in table.items())
    return "\n".join(["[[guard.disciplines]]", *lines, ""])


class Project:
    def __init__(self, user, files=FILES, name="my 프로젝트"):
        self.user = user
        self.root = user.folder / name
        self.root.mkdir(exist_ok=True)
        self.write(files)

    def write(self, files):
        write_files(self.root, files)

    def manage(self, files):
        """Give the machine a policy."""
        write_files(self.user.folder / "managed", files)
        folder = str(self.user.folder / "managed")
        os.environ["CODY_MANAGED_FOLDER"] = self.user.env["CODY_MANAGED_FOLDER"] = folder

    def send(self, payload, *arguments, hook=guard):
        """In this process, to be quick. test_hosts.py starts the real ones."""
        data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        streams = {
            "stdin": SimpleNamespace(buffer=io.BytesIO(data)),
            "stdout": SimpleNamespace(buffer=io.BytesIO()),
            "stderr": SimpleNamespace(buffer=io.BytesIO()),
        }
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(self.root)
            for name, value in {"argv": ["hook", *arguments], **streams}.items():
                patch.setattr(sys, name, value)
            self.code = hook.main(self.user.folders)
        self.answer = json.loads(streams["stdout"].buffer.getvalue() or b"{}")
        output = self.answer.get("hookSpecificOutput", {})
        self.reason = output.get("permissionDecisionReason") or self.answer.get("reason", "")
        self.advice = output.get("additionalContext", "")
        return output.get("permissionDecision") or self.answer.get("decision")

    def event(self, name, *arguments, hook=guard, **fields):
        payload = {"session_id": "one", "cwd": str(self.root), "hook_event_name": name}
        return self.send(payload | fields, *arguments, hook=hook)

    def call(self, tool, given, *arguments, **fields):
        return self.event("PreToolUse", *arguments, tool_name=tool, tool_input=given, **fields)

    def shell(self, line, *arguments, tool="Bash", **fields):
        return self.call(tool, {"command": line}, *arguments, **fields)

    def denied(self, lines, **options):
        return [line for line in lines if self.shell(line, **options) == "deny"]

    def put(self, path, content="", *arguments, **fields):
        given = {"file_path": os.path.join(self.root, path), "content": content}
        return self.call("Write", given, *arguments, **fields)

    def edit(self, path, old, new):
        given = {"file_path": str(self.root / path), "old_string": old, "new_string": new}
        return self.call("Edit", given)

    def patch(self, body):
        text = f"*** Begin Patch\n{body}\n*** End Patch"
        return self.call("apply_patch", {"command": text}, "--host", "codex")

    def witness(self, typed="", attended="1"):
        with mock.patch.dict(os.environ, CLAUDE_CODE_SESSION_ATTENDED=attended):
            fields = {"command_name": "cody:cody-witness", "command_args": typed}
            self.event("UserPromptExpansion", hook=witness, **fields)
        return self.answer["stopReason"]

    def verdicts(self, *kinds):
        """Each with its subject, oldest first."""
        rows = read_verdicts(policy_at(self.user.folders, str(self.root))["log"])
        chosen = (row for row in rows if not kinds or row["verdict"] in kinds)
        return [(row["verdict"], row["subject"]) for row in chosen][::-1]
