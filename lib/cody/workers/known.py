"""The workers, by the names that users give."""

from __future__ import annotations

from collections.abc import Callable

from cody.base.config.user import Config
from cody.workers.claude.turn import ready_claude
from cody.workers.protocol import Worker

# Each function finds its program, or raises the reason why it cannot work here.
WORKERS: dict[str, Callable[[Config], Worker]] = {"claude": ready_claude}
