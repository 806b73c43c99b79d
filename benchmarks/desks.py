"""The tests' made-up user and scripted API, outside pytest."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from cody.testing.api import MockAPI
from tests.runs.desk import Desk
from tests.support import User


@contextlib.contextmanager
def new_desk() -> Iterator[Desk]:
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        user = User(Path(folder).resolve())
        desk = Desk(user, lambda script: stack.enter_context(MockAPI(script)))
        with contextlib.closing(desk):
            yield desk
