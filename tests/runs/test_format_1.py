"""A state folder as format 1 wrote it, with its repository, and without the conversations."""

import contextlib
import shutil
import sqlite3
import tarfile
import time
from pathlib import Path

from tests.runs.scenario import MENDED, WHICH
from tests.support import done

WRITTEN_IN, WRITTEN_AT = "/tmp/format-1", 1_798_269_100


def unpack(scenario):
    shutil.rmtree(scenario.repo)
    with tarfile.open(Path(__file__).with_name("fixtures") / "format-1.tar.xz") as archive:
        archive.extraction_filter = lambda member, path: member
        archive.extractall(scenario.user.folder)
    places = (WRITTEN_IN, str(scenario.user.folder))
    for file in scenario.user.state.glob("runs/*/workspace.json"):
        file.write_text(file.read_text().replace(*places))
    with contextlib.closing(sqlite3.connect(scenario.user.folders.ledger)) as ledger, ledger:
        ledger.execute("UPDATE runs SET record = replace(record, ?, ?)", places)
    scenario.user.env["CODY_AGENT_TIME_SHIFT_SEC"] = str(WRITTEN_AT - time.time())


def test_its_runs_can_be_undone_applied_and_answered(scenario):
    unpack(scenario)
    assert scenario.json("status")["balance_usd"] == 199.9976
    waiting, ready, applied = scenario.json("runs")["runs"]
    assert (ready["tests_passed"], waiting["questions"]) == (True, [WHICH])

    scenario.cody("undo", applied["run_id"])
    scenario.cody("apply", ready["run_id"])
    scenario.configure()
    scenario.script(done())

    assert scenario.json("answer", waiting["run_id"], "down")["files"] == ["idea.txt"]
    assert not (scenario.repo / "notes.txt").exists()
    assert (scenario.repo / "cart.py").read_text() == MENDED
