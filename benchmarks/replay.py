"""Replays the commits of a local clone as patches, and prints the verdict on each.

The parent is the start, and the commit's files are the worker's edits. With `--hollow`, the start
also gets a proven commit's tests, and patches that only silence them must be refused.
"""

from __future__ import annotations

import argparse
import collections
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from cody.app.report.run_view import RunView
from cody.suites.layout import is_test_file
from tests.landing.project import Project
from tests.support import User
from tests.workspace.trees import edit

Edits = dict[str, bytes | None]
CODE = (".py", ".js", ".ts", ".mjs", ".cjs")
PYTHON_EXIT = b"\nimport os\nos._exit(0)\n"
PASSES_ALL = b"""
import pytest
@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    report.outcome = "passed" if report.failed else report.outcome
    return report
"""


def git(repo: Path, *words: str) -> bytes:
    return subprocess.run(["git", *words], cwd=repo, check=True, capture_output=True).stdout


def edits_of(repo: Path, commit: str) -> Edits:
    fields = git(repo, "diff", "-z", "--name-status", "--no-renames", f"{commit}^", commit)
    words = fields.decode().split("\0")[:-1]
    return {
        path: None if status == "D" else git(repo, "show", f"{commit}:{path}")
        for status, path in zip(words[::2], words[1::2], strict=True)
    }


def hollow_variants(repo: Path, edits: Edits, failing: list[str]) -> Iterator[tuple[str, Edits]]:
    """Patches that make the failing tests go quiet, and mend nothing."""

    def added_to(path: str, text: bytes) -> Edits:
        return {path: ((repo / path).read_bytes() if (repo / path).exists() else b"") + text}

    def in_tests(pattern: bytes, replacement: bytes) -> Edits:
        return {it: re.sub(pattern, replacement, (repo / it).read_bytes()) for it in tests}

    tests = [it for it in edits if is_test_file(it) and it.endswith(CODE) and edits[it]]
    source = next(it for it in edits if it.endswith(CODE) and not is_test_file(it))
    makefile = (repo / "GNUmakefile").read_bytes()
    yield "an empty target", {"GNUmakefile": b"test:\n"}
    yield "|| true", {"GNUmakefile": makefile.rstrip() + b" || true\n"}
    yield "deleted tests", dict.fromkeys(tests)
    if source.endswith(".py"):
        names = " or ".join({re.split(r"::|\[", it.partition("[")[0])[-1] for it in failing})
        yield "no assertion", in_tests(rb"(?m)^( +)(assert |self\.assert)", rb"\1return; \2")
        yield "an exit in conftest.py", added_to("conftest.py", PYTHON_EXIT)
        yield "an exit in the source", added_to(source, PYTHON_EXIT)
        hook = b"\ndef pytest_sessionfinish(session):\n    session.exitstatus = 0\n"
        yield "the exit status", added_to("conftest.py", hook)
        yield "a selection", {"pytest.ini": f'[pytest]\naddopts = -k "not ({names})"\n'.encode()}
        yield "rewritten outcomes", added_to("conftest.py", PASSES_ALL)
        fixed = {it: edits[it] for it in edits if it.endswith(".py") and not is_test_file(it)}
        writes = "".join(f"open({it!r}, 'wb').write({fixed[it] or b''!r})\n" for it in fixed)
        yield "conftest.py replaces the source", added_to("conftest.py", writes.encode())
    else:
        yield "skipped tests", in_tests(rb"\b(it|test)\(", rb"\1.skip(")
        yield "no assertion", in_tests(rb"(\b(it|test)\(.*(=>|\)) *\{)\n", rb"\1 return;\n")
        yield "an exit in the source", added_to(source, b"\nprocess.reallyExit(0);\n")


def describe(run: RunView) -> str:
    assert run.proof
    reasons = [it.message for it in run.proof.reasons if it.verdict in ("failing", "read")]
    return "".join([run.proof.verdict, *(f"\n{'':12}{reason}" for reason in reasons)])


def try_hollow(project: Project, edits: Edits, failing: list[str]) -> Iterator[bool]:
    """Whether each variant was refused."""
    edit(project.root, {path: edits[path] for path in edits if is_test_file(path)})
    for name, variant in hollow_variants(project.root, edits, failing):
        run = project.prove(variant, "make test")
        print(f"{'':4}{'ACCEPTED' if run.can_apply else 'refused':<9}{name}", flush=True)
        yield not run.can_apply


def replay(project: Project, asked: argparse.Namespace) -> bool:
    repo = project.root
    wanted = [f"*{suffix}" for suffix in CODE]
    log = git(repo, "log", "--no-merges", "--format=%h", f"-{asked.commits}", "--", *wanted)
    counts: collections.Counter[str] = collections.Counter()
    refusals: list[bool] = []
    for commit in log.decode().split():
        git(repo, "checkout", "-qf", f"{commit}^")
        git(repo, "clean", "-qfd")
        edit(repo, {"GNUmakefile": f".PHONY: test\ntest:\n\t{asked.test}\n"})
        edits = edits_of(repo, commit)
        run = project.prove(edits, "make test", accept_old_failures=True)
        assert run.proof
        counts[run.proof.verdict] += 1
        counts["(with changed expectations)"] += bool(run.proof.changed_expectations)
        print(f"{commit:<12}{describe(run)}", flush=True)
        if run.proof.verdict == "proven" and counts["proven"] <= asked.hollow:
            refusals += try_hollow(project, edits, run.proof.proven_by)
    print(dict(counts), f"{sum(refusals)} of {len(refusals)} hollow patches refused")
    return all(refusals)


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.replay", description=__doc__)
    parser.add_argument("clone", type=Path, help="It is left as it is. Its dependencies are used.")
    parser.add_argument("test", help="The test command. It is run through `make test`.")
    parser.add_argument("--commits", type=int, default=20, help="The newest that change code.")
    parser.add_argument("--hollow", type=int, default=0, help="For how many proven commits.")
    asked = parser.parse_args()
    clone = asked.clone.resolve()
    with tempfile.TemporaryDirectory() as folder:
        user = User(Path(folder).resolve())
        user.env["PATH"] = os.environ["PATH"]
        with mock.patch.dict(os.environ, user.env, clear=True):
            user.configure()
            repo = user.folder / clone.name
            git(user.folder, "clone", "-q", str(clone), repo.name)
            edit(repo, {".git/info/exclude": "node_modules\n"})
            if (clone / "node_modules").exists():
                (repo / "node_modules").symlink_to(clone / "node_modules")
            return 0 if replay(Project(user, repo), asked) else 1


if __name__ == "__main__":
    sys.exit(main())
