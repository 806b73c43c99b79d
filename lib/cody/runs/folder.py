"""A run's folder and its lock. The folder is a stored format: later releases must open it."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

import filelock

from cody.base.core.errors import CodyError, Refused
from cody.base.core.paths import Folders
from cody.base.core.secrets import mask
from cody.base.messages import msg
from cody.base.store.records import ChangedFile, Run
from cody.workspace.copy.create import Workspace, open_workspace
from cody.workspace.copy.removal import remove_folder
from cody.workspace.patch.frozen import Patch, empty_patch, freeze
from cody.workspace.patch.idle import drop_built, drop_copy

CONTEXT_HEADING = "What the task refers to, from the conversation in which it was given:"
LATER_WORDS = "\n\nThe user added later:\n"
LOCK_PATIENCE = 2  # seconds: those who only look at the lock take it for an instant


class Busy(CodyError):
    """Another process owns the run."""

    code = "busy"


class RunFolder:
    def __init__(self, folders: Folders, run_id: str) -> None:
        self.id = run_id
        self.path = Path(folders.run(run_id))
        self.task = self.path / "task.md"
        self.log = self.path / "log.jsonl"
        self.cancel = self.path / "cancel"
        self.private = self.path / "private"  # settings, token and conversations
        self.policy = self.private / "policy.json"
        self.home = self.path / "home"
        self.rules = self.path / "rules"  # all that is handed to the worker to read
        self.skills = self.rules / "project-skills"
        self._lock = Path(folders.run_lock(run_id))
        self._closing = self._lock.with_suffix(".closing")
        self._mark = Path(folders.at_work, run_id)

    @contextlib.contextmanager
    def owned(self, patience: float = LOCK_PATIENCE) -> Iterator[None]:
        """Hold the run's lock, which allows changing the run. The OS frees it at death."""
        self._lock.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = filelock.FileLock(self._lock)
        while not lock.is_locked:
            was_closing = self._closing.exists()
            try:
                lock.acquire(patience)
            except filelock.Timeout:
                if not (was_closing or self._closing.exists()):
                    raise Busy(msg("runs.busy", run=self.id)) from None
        try:
            self._closing.unlink(missing_ok=True)
            yield
        finally:
            lock.release()
            with contextlib.suppress(OSError):
                self._closing.unlink(missing_ok=True)
                if not self.path.exists():
                    self._lock.unlink()

    def mark_as_closing(self) -> None:
        """Have others wait for the lock and not give up, since only tidying is left to do."""
        with contextlib.suppress(OSError):
            self._closing.touch()

    def workspace(self, run: Run) -> Workspace:
        if run.kind == "ask":
            raise CodyError(msg("runs.ask_has_no_patch", run=run.id), code="no_patch")
        if not run.has_patch:
            raise CodyError(msg("runs.no_copy", run=run.id), code="no_patch")
        workspace = open_workspace(self.path)
        if not workspace.root.is_dir():
            raise Refused(msg("workspace.project_gone", root=workspace.root), code="project_gone")
        return workspace

    def drop_idle_copy(self, *, applied: bool = False) -> None:
        """Free the disk of a copy that can be rebuilt. In any doubt it stays."""
        with contextlib.suppress(CodyError, OSError):
            drop_copy(workspace := open_workspace(self.path))
            if applied:
                drop_built(workspace)

    def task_as_given(self) -> str:
        """Without what the session added to it, and without the user's later words."""
        text = self.task.read_text("utf-8", "replace") if self.task.exists() else ""
        return text.partition(LATER_WORDS)[0].partition(CONTEXT_HEADING)[0].strip()

    def add_to_task(self, text: str) -> None:
        """Keep the user's later words for the conversations that start after them."""
        with self.task.open("a", encoding="utf-8", errors="replace") as task:
            task.write(f"{LATER_WORDS}{mask(text)}")

    def growing_files(self) -> list[Path]:
        """The task and the conversations, which are only ever added to."""
        return [*self.path.glob("task.md"), *self.private.glob("claude/projects/*/*.jsonl")]

    def freeze_patch(self, run: Run) -> Patch:
        """Store the copy's changes as the run's patch. A read-only run's is always empty."""
        patch = (empty_patch if run.terms.read_only else freeze)(open_workspace(self.path))
        record_patch(run, patch)
        return patch

    @contextlib.contextmanager
    def temp(self) -> Iterator[Path]:
        """A temporary folder for the commands that the lock's holder runs.

        It is outside the run's, since Claude Code ignores a long TMPDIR. A mark tells recovery
        that a kill may have left the folder and those commands behind.
        """
        try:
            self._mark.parent.mkdir(mode=0o700, exist_ok=True)
            self._mark.touch()
            yield Path(tempfile.mkdtemp(prefix=f"cody-{self.id}-")).resolve()
        finally:
            self.remove_temp()

    def remove_temp(self) -> None:
        for folder in Path(tempfile.gettempdir()).glob(f"cody-{self.id}-*"):
            with contextlib.suppress(CodyError):
                remove_folder(folder)
        with contextlib.suppress(OSError):
            self._mark.unlink()

    def remove(self) -> None:
        if self.path.exists():
            remove_folder(self.path)


def record_patch(run: Run, patch: Patch) -> None:
    run.patch_hash, run.patch, run.ignored = patch.hash, str(patch.diff), list(patch.ignored)
    run.files = [ChangedFile.model_validate(it, from_attributes=True) for it in patch.changes]
