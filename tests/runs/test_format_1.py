"""A state folder as format 1 wrote it, with its repository, and without the conversations."""

import contextlib
import shutil
import sqlite3
import tarfile
import time
from pathlib import Path

from tests.runs.desk import MENDED, WHICH
from tests.support import done

WRITTEN_IN, WRITTEN_AT = "/tmp/format-1", 1_798_269_100


def unpack(desk):
    shutil.rmtree(desk.repo)
    with tarfile.open(Path(__file__).with_name("fixtures") / "format-1.tar.xz") as archive:
        archive.extraction_filter = lambda member, path: member
        archive.extractall(desk.user.folder)
    places = (WRITTEN_IN, str(desk.user.folder))
    for file in desk.user.state.glob("runs/*/workspace.json"):
        file.write_text(file.read_text().replace(*places))
    with contextlib.closing(sqlite3.connect(desk.user.folders.ledger)) as ledger, ledger:
        ledger.execute("UPDATE runs SET record = replace(record, ?, ?)", places)
    desk.user.env["CODY_AGENT_TIME_SHIFT_SEC"] = str(WRITTEN_AT - time.time())


def test_its_runs_can_be_undone_applied_and_answered(desk):
    unpack(desk)
    assert desk.json("status")["balance_usd"] == 199.9976
    waiting, ready, applied = desk.json("runs")["runs"]
    assert (ready["tests_passed"], waiting["questions"]) == (True, [WHICH])

    desk.cody("undo", applied["run_id"])
    desk.cody("apply", ready["run_id"])
    desk.configure()
    desk.script(done())

    assert desk.json("answer", waiting["run_id"], "down")["files"] == ["idea.txt"]
    assert not (desk.repo / "notes.txt").exists()
    assert (desk.repo / "cart.py").read_text() == MENDED
