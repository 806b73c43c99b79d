"""The record of a start: a git repository of cody's own, shared by the runs on one project."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cody.base.core.errors import CodyError
from cody.base.core.faults import fault_point
from cody.base.core.files import MB
from cody.workspace.copy.selection import UNSETTLED, SortedFiles, stamp_of
from cody.workspace.git.calls import make_repository
from cody.workspace.git.entries import mode_of, open_content, status_of
from cody.workspace.git.objects import TreeWriter, write_tree
from cody.workspace.git.stored import load, save

_MOST_PACKS = 50
LATEST = "latest.json"


@dataclass(frozen=True)
class Start:
    record: Path
    commit: str


def record_start(root: Path, selection: SortedFiles, records: Path, project: str) -> Start:
    """Store the files that changed since the project's last start. Needs the project's lock."""
    record = _current_record(records, project, selection.size)
    latest = _latest(record)
    stamps = selection.stamps
    gone, changed = _differences(latest["recorded"], stamps)
    if latest["tree"] and not gone and not changed:
        return Start(record, latest["commit"])
    fault_point("copy.listed")
    with write_tree(record, latest["tree"]) as writer:
        for path in gone:
            writer.remove(path)
        base = os.path.join(root, "")
        for path in changed:
            stamp = _put(writer, path, base + path)
            selection.is_outdated |= stamp is None
            if stamp != stamps[path]:  # what was stored is not the file that was listed
                stamps[path] = UNSETTLED
    latest = {"tree": writer.tree, "commit": writer.commit, "recorded": stamps}
    save(record / LATEST, latest, durable=False)
    return Start(record, writer.commit)


def packs(record: Path) -> list[Path]:
    return list(record.glob("objects/pack/pack-*"))


def _latest(record: Path) -> dict[str, Any]:
    """The last start. Format 1 also kept stamps of files that it lacked, so it is not built on."""
    with suppress(CodyError):
        if "recorded" in (latest := load(record / LATEST)):
            return latest
    if not (record / "HEAD").exists():
        make_repository(record)
    return {"tree": None, "recorded": {}}


def _differences(
    known: Mapping[str, int], stamps: Mapping[str, int]
) -> tuple[list[str], list[str]]:
    gone = [path for path in known if path not in stamps]
    return gone, [p for p, stamp in stamps.items() if stamp == UNSETTLED or known.get(p) != stamp]


def _put(writer: TreeWriter, path: str, source: str) -> int | None:
    """Store one file and return its stamp, or None if it has vanished."""
    status = status_of(source)
    if status and (mode := mode_of(status)):
        with suppress(FileNotFoundError), open_content(source, mode) as content:
            writer.put(path, mode, content)
            return stamp_of(status)
    writer.remove(path)
    return None


def _current_record(records: Path, project: str, size: int) -> Path:
    """A record only grows and each worker gets its packs, so a bloated one is left to its runs."""
    number = max((int(path.suffix[1:]) for path in records.glob(f"{project}.[0-9]*")), default=1)
    files = packs(records / f"{project}.{number}")
    sizes = [file.stat().st_size for file in files if file.suffix == ".pack"]
    bloated = len(sizes) > _MOST_PACKS or sum(sizes) > 2 * size + 64 * MB
    return records / f"{project}.{number + bloated}"
