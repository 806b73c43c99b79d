"""The sample projects, and a function of complexity 24 for each, whole and split."""

import json
import os
import shutil
from pathlib import Path
from typing import NamedTuple

from cody.base.config.gauntlet import Gauntlet
from cody.base.config.project import load_project, trust
from cody.confine.shell import Shell
from cody.gauntlet.run import run_gauntlet
from cody.workspace.git.changes import changes_since
from tests.support import TOOLS, require, write_files

SAMPLES = Path(__file__).with_name("samples")
PYTEST = "python -m pytest -q -p no:hypothesispytest -p no:xdist -p no:cacheprovider"
PRINTS_A_PASS = "echo 1 passed in 0.01s"  # where a test is about another gate


class Dialect(NamedTuple):
    source: str
    head: str
    function: str
    step: str
    test_file: str
    test: str


DIALECTS = {
    "python": Dialect(
        "src/shop/quality.py",
        "",
        "def NAME(day):\n    quality = 0\nBODY    return RESULT\n\n\n",
        "    if day > N:\n        quality += N\n",
        "tests/test_quality.py",
        "from shop.quality import UpdateQuality\n\n\n"
        "def test_quality():\n    assert UpdateQuality(30) == 276\n",
    ),
    "javascript": Dialect(
        "src/quality.js",
        "",
        "export function NAME(day) {\n  let quality = 0;\nBODY  return RESULT;\n}\n\n",
        "  if (day > N) {\n    quality += N;\n  }\n",
        "test/quality.test.js",
        'import assert from "node:assert";\nimport test from "node:test";\n'
        'import { UpdateQuality } from "../src/quality.js";\n\n'
        'test("quality", () => assert.equal(UpdateQuality(30), 276));\n',
    ),
    "go": Dialect(
        "shop/quality.go",
        "package shop\n\n",
        "func NAME(day int) int {\n\tquality := 0\nBODY\treturn RESULT\n}\n\n",
        "\tif day > N {\n\t\tquality += N\n\t}\n",
        "shop/quality_test.go",
        'package shop\n\nimport "testing"\n\nfunc TestQuality(t *testing.T) {\n'
        "\tif UpdateQuality(30) != 276 {\n\t\tt.Fail()\n\t}\n}\n",
    ),
}


def function(language, name, days, result="quality"):
    dialect = DIALECTS[language]
    body = "".join(dialect.step.replace("N", str(day)) for day in days)
    return dialect.function.replace("NAME", name).replace("BODY", body).replace("RESULT", result)


def tangled(language):
    dialect = DIALECTS[language]
    source = dialect.head + function(language, "UpdateQuality", range(1, 24))
    return {dialect.source: source, dialect.test_file: dialect.test}


def split(language):
    weeks = {f"week{n}": range(7 * n + 1, min(7 * n + 8, 24)) for n in range(4)}
    parts = [function(language, name, days) for name, days in weeks.items()]
    total = " + ".join(["quality", *(f"{name}(day)" for name in weeks)])
    parts.append(function(language, "UpdateQuality", (), total))
    return {DIALECTS[language].source: DIALECTS[language].head + "".join(parts)}


def sample(language):
    folder = SAMPLES / language
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def need(user, *programs):
    """Put the real tools within this user's reach."""
    folders = [TOOLS / "js" / "node_modules" / ".bin", TOOLS / "go" / "bin"]
    path = os.pathsep.join([*map(str, folders), user.env["PATH"], NODE])
    # Go would otherwise compile its standard library again for each test.
    more = {"PATH": path, "GOCACHE": str(TOOLS / "go-cache"), "GOTOOLCHAIN": "local"}
    user.env.update(more)
    os.environ.update(more)
    for program in programs:
        require(shutil.which(program), f"{program} is missing; run `python3 tests/run.py`")


NODE = os.path.dirname(shutil.which("node") or "node")


def configure(user, repo, test=PYTEST, **gates):
    """Write `cody.toml`, and trust it."""
    rows = "".join(f"{key} = {json.dumps(value)}\n" for key, value in gates.items())
    write_files(repo, {"cody.toml": f"test = {json.dumps(test)}\n[gauntlet]\n{rows}"})
    trust(load_project(repo, user.folders), user.folders)


def judge(user, repo, test=PYTEST, *, changed=False, **gates):
    changes = changes_since(repo, "HEAD") if changed else None
    shell = Shell(repo, user.env)
    return run_gauntlet(Gauntlet(**gates), test, shell, changes, scratch=user.folder / "scratch")


def gate(report, name):
    (verdict,) = (verdict for verdict in report.verdicts if verdict.gate == name)
    return verdict


def failure(report, name):
    """What the gate says, which must have failed the whole report."""
    verdict = gate(report, name)
    assert (verdict.status, report.ok) == ("fail", False), report.text()
    return "\n".join([verdict.summary, *verdict.details()])
