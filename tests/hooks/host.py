"""Calls a hook as Claude Code does, with a payload that was recorded from a real session."""

import json
import subprocess
import sys
from datetime import datetime, timezone
from pathlib import Path

from cody.base.config.user import load_config
from cody.base.core.clock import now
from cody.base.core.money import parse_usd
from cody.base.store.money_types import NO_USAGE
from cody.runs.services import Services
from tests.support import ROOT, write_files

PAYLOADS = Path(__file__).with_name("payloads")
LAUNCHER = (sys.executable, "-I", "-S", str(ROOT / "hooks" / "launch.py"))
ATTENDED = {"CLAUDE_CODE_SESSION_ATTENDED": "1", "CLAUDE_CODE_ENTRYPOINT": "cli"}
HEADLESS = {"CLAUDE_CODE_SESSION_ATTENDED": "0", "CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}
BY_EVENTS = ("gate", "tail", "consent")  # they have no process of their own


def recorded(name):
    return json.loads((PAYLOADS / f"{name}.json").read_bytes())


def reply_row(tokens, *blocks, **more):
    usage = {"input_tokens": 29, "cache_read_input_tokens": tokens - 29, "output_tokens": 7}
    content = list(blocks) or [{"type": "text", "text": "Fixed the typo."}]
    return {"type": "assistant", "message": {"content": content, "usage": usage}, **more}


def expiring(in_hours):
    end = datetime.fromtimestamp(now() + in_hours * 3600, timezone.utc).isoformat()
    return f'grant_usd = 200\ncycle = {{ mode = "fixed", expires_at = {end} }}'


class Host:
    def __init__(self, user):
        self.user = user
        self.project = user.folder / "my 프로젝트"
        write_files(self.project, {".git/HEAD": "ref: refs/heads/main\n"})
        self.transcript = user.home / "transcript.jsonl"
        self.id = recorded("stop")["session_id"]

    def configure(self, language="en", **settings):
        """Also publishes the snapshot, as any verb would."""
        self.user.configure(top=f'language = "{language}"', **settings)
        self.services = Services(load_config(self.user.folders))
        self.ledger = self.services.ledger
        self.services.publish()

    def spend(self, amount, emergency=None):
        rows, amount = self.ledger.rows, parse_usd(amount)
        with self.ledger.changing():
            hold = rows.add_hold(now(), "spent", amount, emergency)
            reserved = rows.add_reservation(now(), hold.id, "model", amount)
            rows.add_charge(now(), reserved, "usage", amount, NO_USAGE)
            rows.add_settlement(now(), hold.id)

    def converse(self, *rows):
        with self.transcript.open("a") as transcript:
            transcript.writelines(json.dumps(row) + "\n" for row in rows)

    def payload(self, name, **changes):
        here = {"cwd": str(self.project), "transcript_path": str(self.transcript)}
        return json.dumps({**recorded(name), **here, **changes}, ensure_ascii=False).encode()

    def start(self, hook, payload, *arguments, env=None):
        return subprocess.run(
            [*LAUNCHER, "events" if hook in BY_EVENTS else hook, *map(str, arguments)],
            input=payload,
            env={**self.user.env, **ATTENDED, **(env or {})},
            capture_output=True,
            timeout=60,
        )

    def output(self, hook, name, *arguments, env=None, **changes):
        done = self.start(hook, self.payload(name, **changes), *arguments, env=env)
        errors = self.user.state / "hook-errors.log"
        assert not errors.exists(), errors.read_text()
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout.decode()

    def call(self, hook, name, **changes):
        """The answer, with its `hookSpecificOutput` spread out."""
        answer = json.loads(self.output(hook, name, **changes) or "{}")
        return {**answer.pop("hookSpecificOutput", {}), **answer}

    def slash(self, command, typed="", **changes):
        names = {"command_name": f"cody:{command}", "command_args": typed}
        return self.call("slash", "user_prompt_expansion", **names, **changes)
