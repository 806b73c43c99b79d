import contextlib
import itertools

import pytest

from tests.landing.project import Project


@pytest.fixture
def project(user):
    """`project(files)` is a new repository, with a client."""
    numbers = itertools.count()
    user.configure()

    def project(files):
        made = Project(user, user.repo(files, f"my 저장소 {next(numbers)}"))
        clients.enter_context(made.client)
        return made

    with contextlib.ExitStack() as clients:
        yield project
