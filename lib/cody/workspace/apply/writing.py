"""Apply and undo: whole files, under the project's lock and a journal, all of them or none."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cody.base.core.errors import CodyError, Refused
from cody.base.core.faults import fault_point
from cody.base.messages import joined, msg
from cody.workspace.apply.journal import Action, Journal, ProjectMoved, Side, permissions_at
from cody.workspace.copy.create import Workspace
from cody.workspace.copy.safety import differing, is_safe_link, is_safe_path
from cody.workspace.git.calls import current_head, repository_of, users_git
from cody.workspace.git.entries import (
    EXECUTABLE,
    LINK,
    Entry,
    entry_at,
    is_folder,
    parents,
    same_content,
    status_within,
)
from cody.workspace.git.objects import Blobs, quoted
from cody.workspace.git.stored import explained, listed, load, locked, save, short_name
from cody.workspace.patch.frozen import Patch

_RECEIPT = "applied.json"


def drift(workspace: Workspace, patch: Patch) -> list[str]:
    """The touched paths at which the user's tree differs from the start."""
    with explained(msg("workspace.doing_read_project")):
        return differing(workspace.root, patch.before, patch.after)


def unsafe_paths(workspace: Workspace, patch: Patch) -> list[str]:
    """The names and links of a patch that lead out of the project or into `.git`."""
    blobs = Blobs(workspace.folder)

    def is_safe(path: str) -> bool:
        entry = patch.after.get(path)
        if not is_safe_path(path) or entry is None or entry.mode != LINK:
            return is_safe_path(path)
        return is_safe_link(workspace.root, path, os.fsdecode(blobs.path(entry).read_bytes()))

    with explained(msg("workspace.doing_read_patch")):
        return [path for path in patch.paths if not is_safe(path)]


def apply_patch(
    workspace: Workspace, patch: Patch, journals: Path, record: Callable[[], object]
) -> None:
    """Write all files of the patch, then call `record`. Until that returns, nothing counts."""
    with _exclusive(workspace, patch, journals, "apply") as file:
        if unsafe := unsafe_paths(workspace, patch):
            raise Refused(msg("workspace.unsafe", paths=listed(unsafe)))
        if changed := drift(workspace, patch):
            raise Refused(msg("workspace.drift", paths=listed(changed)))
        old = _present(workspace.root, patch.before, patch)
        still_used = {parent for path in patch.after for parent in parents(path)}
        folders = {path: bits for path, bits in old.folders.items() if path in still_used}
        save(workspace.folder / _RECEIPT, {**asdict(old), "head": current_head(workspace.root)})
        new = Side(patch.after, _inherited_permissions(patch, old), folders)
        _write_journaled(_journal("apply", workspace, old, new), file, record)


def undo_patch(
    workspace: Workspace, patch: Patch, journals: Path, record: Callable[[], object]
) -> None:
    """Put back the files from before the apply, also if git has put back some of them."""
    with _exclusive(workspace, patch, journals, "undo") as file:
        receipt = load(workspace.folder / _RECEIPT)
        original = Side.parse(receipt)
        present = _kept_files(workspace, patch)
        edited = _edited_since(workspace, patch, present, receipt)
        if changed := edited or differing(workspace.root, present, patch.before):
            raise Refused(msg("workspace.edited_since_apply", paths=listed(changed)))
        old = _present(workspace.root, present, patch)
        kept = {p: bits for p, bits in old.permissions.items() if _is_as_applied(patch, present, p)}
        new = Side(patch.before, {**original.permissions, **kept}, original.folders)
        _write_journaled(_journal("undo", workspace, old, new), file, record)


def undo_part(
    whole: Workspace, rest: Workspace, part: Patch, journals: Path, record: Callable[[], object]
) -> None:
    """Write `part`, which takes some of the applied patch of `whole` back.

    `rest` holds the patch that then remains. It takes over the receipt, and counts as applied.
    """
    receipt = load(whole.folder / _RECEIPT)
    save(rest.folder / _RECEIPT, receipt)
    original = Side.parse(receipt)
    with _exclusive(rest, part, journals, "undo") as file:
        if changed := drift(rest, part):
            raise Refused(msg("workspace.edited_since_apply", paths=listed(changed)))
        old = _present(rest.root, part.before, part)
        permissions = {**original.permissions, **_inherited_permissions(part, old)}
        new = Side(part.after, permissions, original.folders)
        _write_journaled(_journal("apply", rest, old, new), file, record)


def note_hook_edits(workspace: Workspace, edits: Mapping[str, Entry | None]) -> None:
    """Count what a commit hook made of the applied files as applied, so that undo takes it back."""
    receipt = workspace.folder / _RECEIPT
    save(receipt, {**load(receipt), "hook_edits": edits})


def finish_interrupted(journals: Path, was_recorded: Callable[[str, Action], bool]) -> list[str]:
    """Settle each apply or undo that was killed, and return a line for the user about each."""
    notes = []
    for file in sorted(journals.glob("*.json")):
        with _locked(file):
            if file.exists():  # else its process was alive, and has finished
                notes.append(_settle(file, was_recorded))
    return notes


def journal_file(journals: Path, root: Path) -> Path:
    return journals / f"{short_name(root)}.json"


def unsettled_runs(journals: Path) -> set[str]:
    """The runs whose stored files are the only way back for a half-changed project."""
    runs = set()
    for file in journals.glob("*.json"):
        with suppress(CodyError, LookupError):
            runs.add(Path(load(file)["run_folder"]).name)
    return runs


def _locked(journal: Path) -> AbstractContextManager[None]:
    """The locks lie apart, so that an empty folder of journals means nothing is to be done."""
    return locked(Path(f"{journal.parent}-locks"), journal.stem)


@contextmanager
def _exclusive(
    workspace: Workspace, patch: Patch, journals: Path, action: Action
) -> Iterator[Path]:
    file = journal_file(journals, workspace.root)
    with explained(msg(f"workspace.doing_{action}")), _locked(file):
        if not workspace.root.is_dir():
            raise Refused(msg("workspace.project_gone", root=workspace.root), code="project_gone")
        if file.exists():
            raise Refused(msg("workspace.cut_short"))
        contents = {*patch.before.values(), *patch.after.values()}
        if not all(map(Blobs(workspace.folder).is_intact, contents)):
            raise Refused(msg("workspace.patch_damaged", folder=workspace.folder), code="damaged")
        try:
            yield file
        except ProjectMoved:
            raise CodyError(_moved(workspace.root, file), code="project_gone") from None


def _journal(action: Action, workspace: Workspace, old: Side, new: Side) -> Journal:
    return Journal(action, workspace.root, workspace.folder, old, new, workspace.root.stat().st_ino)


def _write_journaled(journal: Journal, file: Path, record: Callable[[], object]) -> None:
    journal.write(file)
    recording = False
    try:
        fault_point("apply.journal_written")
        if edited := journal.forward():
            raise Refused(msg("workspace.edited_just_now", paths=listed(edited)))
        fault_point("apply.files_written")
        recording = True
        record()
    except BaseException as error:
        # After Ctrl-C in `record`, only the ledger knows the way: the next command asks it.
        if isinstance(error, Exception) or not recording:
            journal.back()
            file.unlink()
        raise
    fault_point("apply.recorded")
    file.unlink()


def _settle(file: Path, was_recorded: Callable[[str, Action], bool]) -> str:
    try:
        journal = Journal.read(file)
    except (CodyError, LookupError, TypeError):
        return msg("workspace.journal_damaged", journal=file)
    what = msg(f"workspace.interrupted_{journal.action}", run=journal.run_folder.name)
    if not journal.run_folder.is_dir():
        file.unlink()
        return msg("workspace.gave_up", what=what)
    try:
        recorded = was_recorded(journal.run_folder.name, journal.action)
        with explained(msg("workspace.doing_settle", what=what)):
            edited = journal.forward() if recorded else journal.back()
            file.unlink()
    except ProjectMoved:
        return _moved(journal.root, file)
    except CodyError as error:
        return str(error)
    spared = msg("workspace.left_as_edited", paths=listed(edited)) if edited else ""
    outcome = msg("workspace.finished" if recorded else "workspace.rolled_back", what=what)
    return joined(" ", [outcome, spared])


def _moved(root: Path, journal: Path) -> str:
    return msg("workspace.moved_half_done", root=root, journal=journal)


def _kept_files(workspace: Workspace, patch: Patch) -> dict[str, Entry]:
    """The touched files as they are now, each stored so that the journal can go back to it."""
    blobs, root = Blobs(workspace.folder), workspace.root
    present = {path: entry for path in patch.paths if (entry := entry_at(root, path))}
    for path, entry in present.items():
        if not blobs.path(entry).exists():
            present[path] = blobs.keep(root / path, entry.mode)
    return present


def _edited_since(
    workspace: Workspace, patch: Patch, present: Mapping[str, Entry], receipt: Mapping[str, Any]
) -> list[str]:
    """The touched files whose present content would be lost by an undo."""
    by_hooks = {path: it and Entry(*it) for path, it in receipt.get("hook_edits", {}).items()}

    def is_known(path: str) -> bool:
        applied = patch.after.get(path)
        versions = (applied, patch.before.get(path), by_hooks.get(path, applied))
        return any(same_content(present.get(path), version) for version in versions)

    unknown = [path for path in patch.paths if not is_known(path)]
    head = receipt.get("head", workspace.head)
    return _unlike_commit(workspace.root, head, unknown, present) if head and unknown else unknown


def _unlike_commit(
    root: Path, commit: str, paths: Sequence[str], present: Collection[str]
) -> list[str]:
    """Those of `paths` that differ from the commit, after git's filters and line-end rules."""
    top = repository_of(root)
    if top is None:
        return list(paths)
    rows = users_git(root).names("ls-tree", "-r", "-z", commit, ok=(0, 128))
    committed = {path: facts.split()[2] for facts, path in (row.split("\t", 1) for row in rows)}
    files = [path for path in paths if path in present]
    names = b"\n".join(quoted((root / path).relative_to(top).as_posix()) for path in files)
    hashes = users_git(top).attempt("hash-object", "--stdin-paths", feed=names).stdout
    now = dict.fromkeys(files, "") | dict(zip(files, hashes.decode().split(), strict=False))
    return [path for path in paths if now.get(path) != committed.get(path)]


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


def _is_as_applied(patch: Patch, present: Mapping[str, Entry], path: str) -> bool:
    """Whether the file is the patch's, with the old mode: its permissions are then the user's."""
    before, after = patch.before.get(path), patch.after.get(path)
    return bool(
        before and after and before.mode == after.mode and same_content(present[path], after)
    )


def _with_mode(permissions: int, old_mode: str, new_mode: str) -> int:
    """Only the executable bit is the patch's to change; it goes to whoever may read."""
    if old_mode == new_mode:
        return permissions
    if new_mode == EXECUTABLE:
        return permissions | (permissions & 0o444) >> 2
    return permissions & ~0o111
