"""Workspaces without a run."""

import itertools

import pytest

from cody.environment.links import link_shared
from cody.workspace.copy.create import CopyOptions, create_workspace
from cody.workspace.patch.frozen import freeze
from tests.support import junctions_required
from tests.workspace.trees import edit


@pytest.fixture
def start(user):
    """`start(root)` makes the workspace of a new run."""
    numbers = itertools.count(1)

    def start(root, limit_mb=500, on=(), **options):
        folder = user.state / "runs" / f"run{next(numbers)}"
        records = user.state / "records"
        with junctions_required():
            made = create_workspace(
                root, folder, CopyOptions(records, limit_mb=limit_mb, **options), on
            )
            link_shared(made.root, made.copy, made.shared)
        return made

    return start


@pytest.fixture
def work(start):
    """`work(root, edits)` is a run whose worker made these edits: its workspace and its patch."""

    def work(root, edits):
        workspace = start(root)
        edit(workspace.copy, edits)
        return workspace, freeze(workspace)

    return work


@pytest.fixture
def journals(user):
    return user.state / "journals"
