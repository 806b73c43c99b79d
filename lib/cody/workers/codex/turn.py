"""Codex as a worker."""

from __future__ import annotations

import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from cody.base.config.user import Config
from cody.base.core import clock
from cody.base.core.cycles import local
from cody.base.core.errors import CodyError
from cody.base.core.faults import fault_point
from cody.base.core.files import MB, write_atomically
from cody.base.core.secrets import mask
from cody.base.messages import msg
from cody.confine.limits import watch_limits
from cody.confine.tree import process_tree
from cody.workers.codex import launch
from cody.workers.codex.account import Account, find_codex, users_account
from cody.workers.codex.stream import Events, Usage, saved_conversation
from cody.workers.policy import limit_shell
from cody.workers.protocol import Abilities, Brief, CutShort, Place, ShellLimits, Supervision, Turn

LINE_LIMIT = 8 * MB
UNKNOWN_PAUSE = clock.HOUR  # after a usage limit whose reset is not named
# Codex has no tool for reading but its shell, so a role without a shell gets these commands.
_READERS = "cat,head,tail,nl,wc,ls,pwd,rg,grep,sed -n,git diff,git log,git show,git status,git grep"
_READING: ShellLimits = {"only": [f"{it} *" for it in _READERS.split(",")], "never": []}


@dataclass(frozen=True)
class Codex:
    program: Path
    account: Account
    abilities = Abilities(metered=False, steerable=False, proves_reads=False)

    def can_resume(self, private: Path, conversation: str) -> bool:
        saved = saved_conversation(launch.home_in(private), conversation)
        return saved is not None and b'"role":"user"' in saved.read_bytes()

    def turn(self, brief: Brief, place: Place, supervision: Supervision) -> Turn:
        home = launch.home_in(place.private)
        if "Bash" not in brief.tools:
            limit_shell(place.policy, _READING)
        launch.write_home(self.program, self.account, brief, place)
        events, usage = Events(supervision.on_step), Usage(home, brief.resume)
        with self.account.lent_to(home):
            cut = self._converse(brief, place, supervision, events, usage)
        fault_point("leg.worker_ended")
        turn = Turn(events.answer(), events.text, cut, tokens=usage.tokens(events.conversation))
        if usage.is_at_limit:
            turn.paused_until = usage.resets_at or clock.now() + UNKNOWN_PAUSE
            at = local(turn.paused_until, supervision.config.config.settings.credit.zone)
            turn.cut = CutShort("usage_limit", msg("codex.usage_limit", at=f"{at:%Y-%m-%d %H:%M}"))
        elif not (cut or events.completed):
            turn.cut = CutShort("worker_error", msg("codex.failed", error=mask(events.error)))
        return turn

    def _converse(
        self, brief: Brief, place: Place, supervision: Supervision, events: Events, usage: Usage
    ) -> CutShort | None:
        """Run `codex exec` to its end, and return why it was stopped, if it was."""
        home, cut = launch.home_in(place.private), None
        write_atomically(home / "message.md", brief.message.encode(errors="replace"))
        command, env = (
            launch.command_line(self.program, brief, home),
            launch.own_environment(self.account, home),
        )
        with (
            (home / "message.md").open("rb") as message,
            process_tree(
                command, name=supervision.tree, cwd=place.cwd, env=env, stdin=message
            ) as process,
        ):
            reader = threading.Thread(target=_read, args=[process.stdout, events], daemon=True)
            reader.start()
            passed_limit, has_ended = watch_limits(place.limits, process.pid), False
            while not (cut or has_ended):
                has_ended = process.poll() is not None
                reader.join(0.05)
                if events.conversation:
                    supervision.on_conversation(events.conversation)
                limit = passed_limit()
                cut = (
                    CutShort("resource_limit", limit)
                    if limit
                    else _why_stop(home, supervision, events, usage)
                )
        reader.join(2)
        return cut


def _read(output: IO[bytes], events: Events) -> None:
    with output:
        while line := output.readline(LINE_LIMIT):
            events.take(line)


def _why_stop(
    home: Path, supervision: Supervision, events: Events, usage: Usage
) -> CutShort | None:
    if events.has_acted and not (home / launch.HOOK_MARK).exists():
        return CutShort("unguarded", msg("codex.unguarded"))
    if events.completed:
        return supervision.due_stop(time.monotonic() - events.last_line)
    most = supervision.config.config.settings.codex.token_limit
    if supervision.tokens_used + usage.tokens(events.conversation) > most:
        return CutShort("token_limit", msg("codex.token_limit", tokens=most))
    return supervision.due_stop(time.monotonic() - max(events.last_line, usage.last_reply))


def ready_codex(config: Config) -> Codex:
    program, account = find_codex(config)[0], users_account()
    account.require_login()
    if config.settings.worker.sandbox == "off":
        raise CodyError(msg("codex.needs_sandbox"), code="no_sandbox")
    return Codex(program, account)
