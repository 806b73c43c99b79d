"""Each way in which a tool exits with 0 although nothing was shown."""

import json
import os
import re

import pytest

from tests.gauntlet import shop
from tests.gauntlet.shop import PRINTS_A_PASS, failure, judge
from tests.support import posix_only, tree_bytes, write_files

LCOV = "SF:src/shop/price.py\nDA:2,1\nDA:6,1\nend_of_record\n"
COPY = 'python -I -S -c "import shutil, sys; shutil.copyfile(*sys.argv[1:])"'
WRITES_LCOV = f"{COPY} saved.txt {{reports}}/lcov.info && {PRINTS_A_PASS}"


@pytest.fixture
def repo(user):
    return user.repo({**shop.sample("python"), "saved.txt": LCOV})


def test_the_report_that_these_cases_spoil_passes(user, repo):
    assert judge(user, repo, WRITES_LCOV).ok


@pytest.mark.parametrize("source", [["nowhere"], ["tests"], ["src", "misspelt"]])
def test_a_place_without_source(user, repo, source):
    report = judge(user, repo, WRITES_LCOV, source=source)
    assert f"no source file in {source[-1]}" in failure(report, "source")
    assert report.tests_passed is None


def test_source_without_a_function(user, repo):
    write_files(repo, {"src/shop/price.py": "RATE = 1\n"})
    assert "no function" in failure(judge(user, repo, WRITES_LCOV), "crap")


@pytest.mark.parametrize(
    "tests", ["", "import pytest\n\n@pytest.mark.skip\ndef test_nothing():\n    pass\n"]
)
def test_pytest_with_no_test_or_only_skipped_ones(user, repo, tests):
    write_files(repo, {"tests/test_price.py": tests})
    report = judge(user, repo, crap=False)
    assert failure(report, "tests").startswith("no test ran")
    assert report.tests_passed is False


@pytest.mark.parametrize("tests", [None, "// to do\n"])
def test_node_with_no_test(user, tests):
    shop.need(user, "node")
    files = {"src/a.js": "function a() {}\n", **({"test/a.test.js": tests} if tests else {})}
    report = judge(user, user.repo(files), "node --test", crap=False)
    assert failure(report, "tests").startswith("no test ran")


def test_go_with_no_test(user):
    shop.need(user, "go")
    files = {name: data for name, data in shop.sample("go").items() if "_test" not in name}
    report = judge(user, user.repo(files), "go test ./...", crap=False)
    assert failure(report, "tests").startswith("no test ran")


@posix_only
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("true", "no count of tests"),
        ("echo 1 failed, 3 passed in 0.1s", "1 failed, 3 passed"),
        (f"{PRINTS_A_PASS}; exit 3", "exited with 3"),
        ("no-such-runner", "a program is missing"),
        (None, "there is no test command"),
    ],
)
def test_failing_tests_fail_and_no_mutant_counts_as_killed(user, repo, command, cause):
    report = judge(user, repo, command, mutants_command="touch ../ran")
    assert cause in failure(report, "tests")
    assert [shop.gate(report, name).status for name in ("crap", "mutants")] == ["skip", "skip"]


@posix_only
def test_a_timeout(user, repo):
    report = judge(user, repo, f"{PRINTS_A_PASS}; sleep 60", timeout_s=0.3, commands="true")
    assert "timeout_s is 0.3" in failure(report, "tests")
    assert "timeout_s is 0.3" in failure(report, "command")


def test_coverage_from_an_earlier_run(user, repo):
    write_files(repo, {"lcov.info": LCOV})
    assert "lcov.info is stale" in failure(judge(user, repo, PRINTS_A_PASS), "crap")
    assert judge(user, repo, f"{COPY} saved.txt lcov.info && {PRINTS_A_PASS}").ok


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "names no source file"),
        (LCOV.replace("src/", "elsewhere/"), "names no source file"),
        (LCOV.replace("2,1", "two"), "is damaged"),
        ("<coverage><class", "is damaged"),
    ],
)
def test_coverage_that_is_unmatched_or_damaged(user, repo, text, cause):
    write_files(repo, {"saved.txt": text})
    assert cause in failure(judge(user, repo, WRITES_LCOV), "crap")


@posix_only
def test_no_coverage_or_a_link_in_its_place(user, repo):
    assert "wrote no coverage" in failure(judge(user, repo, PRINTS_A_PASS), "crap")
    linked = f'ln -s "$PWD/saved.txt" {{reports}}/lcov.info && {PRINTS_A_PASS}'
    assert "wrote no coverage" in failure(judge(user, repo, linked), "crap")


def test_a_file_that_coverage_leaves_out_counts_as_untested(user, repo):
    write_files(repo, {"src/new.py": shop.function("python", "fresh", [1, 2])})
    assert "fresh  CC 3  Cov 0.0%  CRAP 12.0" in failure(judge(user, repo, WRITES_LCOV), "crap")


def test_no_kind_of_script_is_passed_over(user, repo):
    shop.need(user, "jscpd")
    suffixes = ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"]
    paths = {f"src/{name}.{suffix}" for name in ("one", "two") for suffix in suffixes}
    write_files(repo, dict.fromkeys(paths, shop.function("javascript", "fresh", range(5))))
    report = judge(user, repo, WRITES_LCOV, duplicates=True)
    assert {finding.path for finding in shop.gate(report, "crap").findings} == paths
    clones = str(shop.gate(report, "duplicates").findings)
    assert [path for path in paths if not re.search(rf"{path}\b", clones)] == []


def test_a_missing_tool(user, repo):
    user.env["PATH"] = str(user.home)
    report = judge(user, repo, PRINTS_A_PASS, crap=False, duplicates=True, mutants="mutmut")
    assert "jscpd is missing: npm install" in failure(report, "duplicates")
    assert "mutmut is missing: pip install" in failure(report, "mutants")


def stryker_report(*statuses, path="src/shop/price.py"):
    place = {"start": {"line": 2}}
    mutants = [{"mutatorName": "M", "status": status, "location": place} for status in statuses]
    return json.dumps({"files": {path: {"mutants": mutants}}})


def mutate(user, repo, text, test=PRINTS_A_PASS, **gates):
    write_files(repo, {"saved.txt": text})
    command = "echo spoilt > src/shop/price.py; cp saved.txt {reports}/mutants.json"
    return judge(user, repo, test, crap=False, mutants_command=command, **gates)


@posix_only
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (stryker_report(), "no mutant was made"),
        (stryker_report("Killed", path="other.py"), "names no source file"),
        (stryker_report("NoCoverage", "NoCoverage"), "2 of 2 survived"),
        (stryker_report("Killed", "Pending"), "not run"),
        (stryker_report("Timeout", "Timeout"), "came to a result on none"),
        (stryker_report("RuntimeError", "CompileError"), "came to a result on none"),
        ("[1, 2", "is damaged"),
    ],
)
def test_a_mutation_report_that_shows_nothing(user, repo, text, cause):
    assert cause in failure(mutate(user, repo, text), "mutants")


@posix_only
def test_a_tester_that_works_in_place_gets_a_copy(user, repo):
    text = stryker_report("Killed", "Timeout", "Survived", "Ignored")
    write_files(repo, {"saved.txt": text})
    before = tree_bytes(repo)
    report = mutate(user, repo, text, survivors=1)
    assert (report.ok, shop.gate(report, "mutants").summary) == (True, "1 of 3 survived (limit 1)")
    assert tree_bytes(repo) == before
    assert os.listdir(user.folder / "scratch") == []


@posix_only
def test_every_mutant_killed_because_the_tests_break_on_the_copy(user, repo):
    write_files(repo, {".gitignore": "runner.sh\n", "runner.sh": PRINTS_A_PASS})
    report = mutate(user, repo, stryker_report("Killed"), test="sh runner.sh")
    assert report.tests_passed
    assert "unchanged copy" in failure(report, "mutants")


@posix_only
def test_any_command_must_exit_with_0(user, repo):
    report = judge(user, repo, WRITES_LCOV, commands=["true", "echo '\x1b[31m나쁨\x07'; exit 4"])
    assert [verdict.status for verdict in report.verdicts] == ["pass", "pass", "pass", "fail"]
    assert "exited with 4\n        | 나쁨\ufffd" in report.text()
    assert "\x1b" not in report.text()
