"""The ledger's rows as CSV or JSON, written as they are read."""

from __future__ import annotations

import contextlib
import csv
import functools
import heapq
import json
import os
from collections.abc import Collection, Generator, Iterable, Iterator
from typing import Any, TextIO

from cody.app.report.times import iso
from cody.base.config.user import Config
from cody.base.core.errors import CodyError
from cody.base.core.money import dollars
from cody.base.core.secrets import mask
from cody.base.core.text import printable
from cody.base.messages import msg
from cody.base.store.money_types import Usage
from cody.base.store.runs import RunRecords
from cody.runs.services import Services

Row = dict[str, Any]
COLUMNS = (
    "time",
    "type",
    "kind",
    "amount_usd",
    "run_id",
    "project",
    "caller",
    "tier",
    "task",
    "model",
    "emergency",
    *Usage._fields,
    "overshoot_usd",
    "expected_usd",
    "estimated",
    "source",
    "detail",
    "member",
)
_SHARED_EVENTS = ("config", "notice:")
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def rows(services: Services, types: Collection[str]) -> Generator[Row, None, None]:
    """Oldest first, and all of one moment of the ledger."""
    record_of = functools.lru_cache(maxsize=1024)(functools.partial(_record, services.runs))
    with services.ledger.history() as history:
        zone = services.config.settings.credit.zone
        streams = [history.entries(name) for name in types]
        if history.member and "event" in types:
            streams.append(_own_events(services))
        for entry in heapq.merge(*streams, key=lambda entry: entry["at"]):
            entry["time"] = iso(entry["at"], zone)
            for name in entry.keys() & {"amount", "overshoot", "expected"}:
                entry[f"{name}_usd"] = dollars(entry[name])
            if "estimated" in entry:
                entry["estimated"] = bool(entry["estimated"])
            if entry["type"] == "charge":
                entry |= record_of(entry["run_id"])
            yield {name: entry[name] for name in COLUMNS if entry.get(name) is not None}


def _own_events(services: Services) -> Iterator[Row]:
    """Those that a shared ledger is never told of, such as a forced apply."""
    with services.local_ledger.history() as own:
        events = [it for it in own.entries("event") if not it["kind"].startswith(_SHARED_EVENTS)]
    return iter(events)


def _record(records: RunRecords, run_id: str) -> Row:
    """What only the machine that did the run knows of it."""
    run = records.get(run_id)
    if run is None:
        return {}
    return {
        "project": run.terms.project,
        "caller": run.terms.caller,
        "tier": run.terms.tier,
        "task": run.terms.title,
    }


def refuse_own_file(config: Config, path: str | os.PathLike[str]) -> None:
    """A report must never take the place of the ledger, the config or the key."""
    folders = config.folders
    for own in (folders.ledger, folders.snapshot, folders.config_file, str(config.key_file)):
        with contextlib.suppress(OSError):
            if os.path.samefile(path, own):
                raise CodyError(msg("ledger.own_file", path=path), code="own_file")


def write_csv(entries: Iterable[Row], file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(COLUMNS)
    writer.writerows([_cell(entry.get(name, "")) for name in COLUMNS] for entry in entries)


def write_json(entries: Iterable[Row], file: TextIO) -> None:
    """An array with one row to a line."""
    file.write("[")
    for number, entry in enumerate(entries):
        safe = {name: _safe(v) if isinstance(v, str) else v for name, v in entry.items()}
        if "detail" in safe:
            safe["detail"] = json.loads(entry["detail"])
        file.write(f"{',' if number else ''}\n{json.dumps(safe, ensure_ascii=False)}")
    file.write("\n]\n")


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.9f}".rstrip("0").rstrip(".")
    if not isinstance(value, str):
        return value
    # A spreadsheet would run this as a formula. The apostrophe keeps it text.
    return "'" * value.lstrip().startswith(_FORMULA_STARTS) + _safe(value)


@functools.lru_cache(maxsize=1024)
def _safe(text: str) -> str:
    return printable(mask(text))
