"""The sample repository with a scripted model and a throwaway ledger, for `demo` and `doctor`."""

from __future__ import annotations

import contextlib
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from cody.base.config.user import Config
from cody.base.core.paths import STATE_VARIABLE
from cody.base.core.secrets import KEY_NAME
from cody.confine.programs import python_command
from cody.confine.shell import quoted_for_shell
from cody.confine.variables import without_secrets
from cody.testing import sample
from cody.testing.api import MockAPI, Turn
from cody.workers.claude.process import find_claude
from cody.workspace.copy.removal import remove_folder


def sample_tests() -> str:
    # Not cody's own environment, which may lie in a folder that confined code cannot read.
    python = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
    return f"{quoted_for_shell(python)} -m unittest -q"


@contextlib.contextmanager
def sample_repository() -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="cody-demo-")).resolve()
    try:
        (folder / "shop").mkdir()
        for name, text in sample.FILES.items():
            (folder / "shop" / name).write_bytes(text.encode())
        yield folder / "shop"
    finally:
        remove_folder(folder)


@dataclass(frozen=True)
class ScriptedSetup:
    repository: Path
    state: Path
    api: MockAPI

    def cody(self, *words: str, stdout: int | None = None) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            python_command("cody.cli.main", *words),
            cwd=self.repository,
            env=without_secrets() | {STATE_VARIABLE: str(self.state)},
            stdout=stdout,
            stderr=stdout,
        )


@contextlib.contextmanager
def scripted_setup(own: Config, script: Sequence[Turn] = sample.SCRIPT) -> Iterator[ScriptedSetup]:
    """Of the user's own config it takes only the program and the wish for a sandbox."""
    worker = {"claude": str(find_claude(own)), "sandbox": own.settings.worker.sandbox}
    if backend := own.settings.worker.sandbox_backend:
        worker["sandbox_backend"] = backend
    with sample_repository() as repository, MockAPI(script) as api:
        credit = {"kind": "purchased", "grant_usd": 200}
        config = {"api": {"base_url": api.url}, "credit": credit, "worker": worker}
        state = repository.with_name("state")
        state.mkdir()
        (state / "config.toml").write_bytes(tomlkit.dumps(config).encode())
        (state / "secrets.env").write_bytes(f"{KEY_NAME}=made-up-key".encode())
        yield ScriptedSetup(repository, state, api)
