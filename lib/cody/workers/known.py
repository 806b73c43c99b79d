"""The workers, by the names that users give."""

from __future__ import annotations

from collections.abc import Callable

from cody.base.config.user import Config
from cody.base.core.errors import CodyError
from cody.base.messages import msg
from cody.workers.claude.turn import ready_claude
from cody.workers.codex.turn import ready_codex
from cody.workers.protocol import Worker

# Each function finds its program, or raises the reason why it cannot work here.
WORKERS: dict[str, Callable[[Config], Worker]] = {"claude": ready_claude, "codex": ready_codex}


def ready_worker(name: str, config: Config) -> Worker:
    if name not in WORKERS:
        said = msg("worker.unknown", name=name[:40], names=", ".join(WORKERS))
        raise CodyError(said, wrong_call=True)
    return WORKERS[name](config)
