"""Runs `setup` on a run's patch, on the user's word for that very patch, and tests it again."""

from __future__ import annotations

from cody.core.errors import CodyError, Refused
from cody.messages import msg
from cody.proof.trees import BASELINES
from cody.runs import state
from cody.runs.folder import RunFolder
from cody.runs.proving import prove_again
from cody.runs.sandbox import Sandbox
from cody.services import Services
from cody.store.environment import HASH_SHOWN
from cody.store.records import Run
from cody.workspace.idle import rebuild_copy
from cody.workspace.patch import load_patch

SHORTEST_HASH = 8


def prepare_run(services: Services, run_id: str, patch_hash: str, setup: str | None) -> Run:
    """If `setup` fails, the run's record stays as it was, and the word is not kept."""
    config, folder = services.config, RunFolder(services.folders, run_id)
    with folder.owned(), folder.temp() as temp:
        run = services.runs.find(run_id)
        state.require(run, "rebase", verb="prepare")
        workspace, environment = folder.workspace(run), run.environment
        environment.setup_patch = _same_patch(run, load_patch(workspace).hash, patch_hash)
        environment.given_setup = (setup or "").strip() or environment.given_setup
        sandbox = Sandbox(config, folder, workspace, temp, run)
        if not environment.setup:
            raise CodyError(msg("setup.none", run=run.id), code="no_setup")
        rebuild_copy(workspace)
        if not run.finished:  # the copy may hold more than the user has seen
            _same_patch(run, folder.freeze_patch(run).hash, patch_hash)
        sandbox.shell(lambda: False)
        (folder.path / BASELINES).unlink(missing_ok=True)  # they were for other dependencies
        prove_again(config, run, sandbox)
        services.runs.save(run)
        folder.drop_idle_copy()
        return run


def _same_patch(run: Run, current: str, given: str) -> str:
    given = given.strip().lower()
    if len(given) < SHORTEST_HASH or not current.startswith(given):
        said = msg("setup.other_patch", given=given, run=run.id, current=current[:HASH_SHOWN])
        raise Refused(said, code="other_patch")
    return current
