import pytest

from cody.base.config.project import ProofSettings
from cody.proof.judge import split_patch
from cody.suites.printed import added_findings, finding_lines
from tests.support import write_files

FILES = {
    "Makefile": "PY = python\ninclude more.mk\nrun:\n\tpython app.py\n"
    "test: lint\n\t@$(PY) tools/unit.py\n",
    "more.mk": "lint:\n\t./lint.sh\n",
    "lint.sh": "#!/bin/sh\nmypy --config-file conf/types.ini app.py\n",
    "package.json": '{"scripts": {"pretest": "node make.js", "test": "mocha -r ./hooks.js", '
    '"start": "node a.js"}}',
}


def is_judge(path, command="make test", **corrections):
    return bool(split_patch([path], [command], ProofSettings(**corrections), FILES.get).judge)


@pytest.mark.parametrize(
    "path",
    [
        "pkg/testdata/a.golden",
        "Tests/x.json",
        "src/a.spec.ts",
        "a/conftest.py",
        "setup.cfg",
        ".eslintrc.json",
        "pytest/__main__.py",
        "x.dist-info/entry_points.txt",
        "GNUmakefile",
        "more.mk",
        "tools/unit.py",
        "lint.sh",
        "conf/types.ini",
        "src/test/java/ATest.java",
    ],
)
def test_the_judge(path):
    assert is_judge(path)


@pytest.mark.parametrize(
    "path",
    [
        "src/api/spec.py",
        "app.py",
        "openapi.spec.yaml",
        "src/contest.py",
        "lib/testing/api.py",
        "README.md",
    ],
)
def test_the_source(path):
    assert not is_judge(path)


def test_only_the_scripts_that_the_command_reaches():
    assert [is_judge(it, "npm test") for it in ("make.js", "hooks.js", "a.js")] == [
        True,
        True,
        False,
    ]
    assert is_judge("web/run.js", "cd web && node run.js")
    assert is_judge("tools/run.py", r"py tools\run.py")


def test_a_project_corrects_it():
    assert is_judge("golden-files/a", judge=["golden-files/"])
    assert not is_judge("django/test/client.py", source="django/test/")


def test_findings_are_told_apart_by_file_and_message_and_not_by_line(tmp_path):
    write_files(tmp_path, {"가 나.js": "", "b.rs": ""})

    def output(line, more=""):
        eslint = (
            f"{tmp_path}/가 나.js\n  {line}:1  error  No var  no-var\n{more}\n✖ {line} problems\n"
        )
        return finding_lines(
            f"{eslint}warning: unused\n --> b.rs:{line}:2\n{line} | b.rs\n", tmp_path
        )

    assert added_findings(output(1), output(70), {}) == []
    assert added_findings(output(1), output(1, "  9:1  error  No var  no-var"), {}) == [
        "가 나.js:9:1  error  No var  no-var"
    ]
