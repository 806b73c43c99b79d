"""Apply and undo: whole files, under the project's lock and a journal, all of them or none."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict
from pathlib import Path

from cody.core.errors import CodyError, Refused
from cody.core.text import printable
from cody.workspace.blobs import Blobs
from cody.workspace.copy import Workspace
from cody.workspace.entries import EXECUTABLE, LINK, Entry, is_folder, parents, status_within
from cody.workspace.git import current_head
from cody.workspace.journal import Action, Journal, Side, permissions_at
from cody.workspace.patch import Patch
from cody.workspace.safety import differing, is_safe_link, is_safe_path
from cody.workspace.stored import explained, load, locked, save, short_name

__all__ = [
    "apply_patch",
    "current_head",
    "drift",
    "finish_interrupted",
    "listed",
    "undo_patch",
    "unsafe_paths",
]

_RECEIPT = "applied.json"


def drift(workspace: Workspace, patch: Patch) -> list[str]:
    """The touched paths at which the user's tree differs from the start."""
    with explained("read the project"):
        return differing(workspace.root, patch.before, patch.after)


def unsafe_paths(workspace: Workspace, patch: Patch) -> list[str]:
    """The names and links of a patch that lead out of the project or into `.git`."""
    blobs = Blobs(workspace.folder)

    def is_safe(path: str) -> bool:
        entry = patch.after.get(path)
        if not is_safe_path(path) or entry is None or entry.mode != LINK:
            return is_safe_path(path)
        return is_safe_link(workspace.root, path, os.fsdecode(blobs.path(entry).read_bytes()))

    with explained("read the patch"):
        return [path for path in patch.paths if not is_safe(path)]


def apply_patch(
    workspace: Workspace, patch: Patch, journals: Path, record: Callable[[], object]
) -> None:
    """`record` is called once all files are written. Until it returns, nothing counts."""
    with _exclusive(workspace, patch, journals, "apply") as file:
        if unsafe := unsafe_paths(workspace, patch):
            raise Refused(
                f"The patch leads out of the project or into .git: {listed(unsafe)}. "
                "Have that changed with `cody revise`."
            )
        if changed := drift(workspace, patch):
            raise Refused(
                f"Changed since the copy was made: {listed(changed)}. Nothing was applied. "
                "`cody rebase` merges the patch with those edits."
            )
        old = _present(workspace.root, patch.before, patch)
        still_used = {parent for path in patch.after for parent in parents(path)}
        folders = {path: bits for path, bits in old.folders.items() if path in still_used}
        save(workspace.folder / _RECEIPT, asdict(old))
        new = Side(patch.after, _inherited_permissions(patch, old), folders)
        _carry_out(Journal("apply", workspace.root, workspace.folder, old, new), file, record)


def undo_patch(
    workspace: Workspace, patch: Patch, journals: Path, record: Callable[[], object]
) -> None:
    with _exclusive(workspace, patch, journals, "undo") as file:
        original = Side.parse(load(workspace.folder / _RECEIPT))
        if changed := differing(workspace.root, patch.after, patch.before):
            raise Refused(
                f"Changed since the patch was applied: {listed(changed)}. Nothing was undone, "
                "because those edits would be lost. Take them back first."
            )
        old = _present(workspace.root, patch.after, patch)
        kept = {p: bits for p, bits in old.permissions.items() if _same_mode(patch, p)}
        new = Side(patch.before, {**original.permissions, **kept}, original.folders)
        _carry_out(Journal("undo", workspace.root, workspace.folder, old, new), file, record)


def finish_interrupted(journals: Path, was_recorded: Callable[[str, Action], bool]) -> list[str]:
    """Settles each apply or undo that was killed, and returns a line for the user about each."""
    notes = []
    for file in sorted(journals.glob("*.json")):
        with _locked(file):
            if file.exists():  # else its process was alive, and has finished
                notes.append(_settle(file, was_recorded))
    return notes


def listed(paths: Sequence[str]) -> str:
    more = f" and {len(paths) - 10:,} more" if len(paths) > 10 else ""
    return printable(", ".join(paths[:10])).replace("\n", "\\n") + more


def _locked(journal: Path) -> AbstractContextManager[None]:
    """The locks lie apart, so that an empty folder of journals means nothing is to be done."""
    return locked(Path(f"{journal.parent}-locks"), journal.stem)


@contextmanager
def _exclusive(
    workspace: Workspace, patch: Patch, journals: Path, action: Action
) -> Iterator[Path]:
    file = journals / f"{short_name(workspace.root)}.json"
    with explained(f"{action} the patch"), _locked(file):
        if not workspace.root.is_dir():
            raise Refused(f"{workspace.root} is gone. Move the project back there.")
        if file.exists():
            raise Refused("An earlier apply or undo here was cut short. Run this command again.")
        contents = {*patch.before.values(), *patch.after.values()}
        if not all(map(Blobs(workspace.folder).is_intact, contents)):
            raise Refused(f"The patch in {workspace.folder} is damaged. Start a new run.")
        yield file


def _carry_out(journal: Journal, file: Path, record: Callable[[], object]) -> None:
    journal.write(file)
    recording = False
    try:
        if edited := journal.forward():
            raise Refused(f"Edited just now: {listed(edited)}. Nothing was changed. Try again.")
        recording = True
        record()
    except BaseException as error:
        # After Ctrl-C in `record`, only the ledger knows the way: the next command asks it.
        if isinstance(error, Exception) or not recording:
            journal.back()
            file.unlink()
        raise
    file.unlink()


def _settle(file: Path, was_recorded: Callable[[str, Action], bool]) -> str:
    journal = Journal.read(file)
    what = f"the interrupted {journal.action} of {journal.run_folder.name}"
    if not journal.root.is_dir() or not journal.run_folder.is_dir():
        file.unlink()
        return f"Gave up {what}: its project or its run is gone."
    recorded = was_recorded(journal.run_folder.name, journal.action)
    try:
        with explained(f"settle {what}"):
            edited = journal.forward() if recorded else journal.back()
            file.unlink()
    except CodyError as error:
        return str(error)
    spared = f" Left as edited since: {listed(edited)}." if edited else ""
    return f"{'Finished' if recorded else 'Rolled back'} {what}.{spared}"


def _present(root: Path, files: Mapping[str, Entry], patch: Patch) -> Side:
    def permissions(paths: Sequence[str]) -> dict[str, int]:
        return {path: bits for path in paths if (bits := permissions_at(root, path)) is not None}

    above = {parent for path in patch.paths for parent in parents(path)}
    folders = [path for path in above if is_folder(status_within(root, path))]
    return Side(files, permissions(list(files)), permissions(folders))


def _inherited_permissions(patch: Patch, old: Side) -> dict[str, int]:
    """A file keeps the user's permissions, under a new name too."""
    origins = {path: path for path in patch.after}
    origins |= {change.path: change.old_path for change in patch.changes if change.old_path}
    return {
        path: _with_mode(old.permissions[origin], patch.before[origin].mode, patch.after[path].mode)
        for path, origin in origins.items()
        if origin in old.permissions
    }


def _same_mode(patch: Patch, path: str) -> bool:
    return path in patch.before and patch.before[path].mode == patch.after[path].mode


def _with_mode(permissions: int, old_mode: str, new_mode: str) -> int:
    """Only the executable bit is the patch's to change; it goes to whoever may read."""
    if old_mode == new_mode:
        return permissions
    if new_mode == EXECUTABLE:
        return permissions | (permissions & 0o444) >> 2
    return permissions & ~0o111
