"""Spares a test the half minute in which Go compiles its standard library."""

import shutil
import tempfile
from pathlib import Path

from cody.environment.builds import BUILDS
from cody.environment.setup import package_cache
from tests.support import TOOLS, write_files

EMPTY = {"go.mod": "module empty\n", "a_test.go": 'package empty\n\nimport _ "testing"\n'}


def warm_go_cache(user, repo):
    """Give the project the build cache that an earlier run would have left."""
    kept = TOOLS / "go-cache"
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), EMPTY)
        user.run("go", "test", cwd=folder, env={"GOCACHE": str(kept)})
    shutil.copytree(kept, package_cache(user.folders, repo) / BUILDS / "go")
