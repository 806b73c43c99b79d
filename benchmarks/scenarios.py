"""The tests' made-up user and scripted API, outside pytest."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from cody.testing.api import MockAPI
from tests.runs.scenario import Scenario
from tests.support import User


@contextlib.contextmanager
def new_scenario() -> Iterator[Scenario]:
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        user = User(Path(folder).resolve())
        scenario = Scenario(user, lambda script: stack.enter_context(MockAPI(script)))
        with contextlib.closing(scenario):
            yield scenario
