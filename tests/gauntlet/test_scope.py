"""An old code base can start today, but cannot lose tests unnoticed."""

import pytest

from cody.base.config.gauntlet import Gauntlet
from cody.gauntlet.weakening import weakened_test
from cody.workspace.git.changes import FileChange
from tests.gauntlet import shop
from tests.gauntlet.shop import PRINTS_A_PASS, failure, gate, judge
from tests.support import posix_only, write_files

OLD = shop.function("python", "legacy", range(12))
WRITES_LCOV = f"printf 'SF:src/old.py\\nDA:1,1' > {{reports}}/lcov.info; {PRINTS_A_PASS}"
ONE = "def test_one():\n    assert f(1) == 2\n"
TWO = "def test_two():\n    assert f(2) == 3\n"
JS = 'test("one", () => {\n  expect(f(1)).toBe(2);\n});\n'


@pytest.fixture
def repo(user):
    return user.repo({"src/old.py": OLD, "tests/test_old.py": ONE + TWO})


@posix_only
def test_old_code_is_left_alone_until_it_is_edited(user, repo):
    moved = f"def new():\n    return 1\n\n\n{OLD}"
    write_files(repo, {"src/old.py": "\ufeff" + moved.replace("\n", "\r\n")})
    report = judge(user, repo, WRITES_LCOV, changed=True)
    assert (report.ok, gate(report, "crap").summary) == (True, "1 function, at most 2.0 (limit 8)")
    assert "legacy  CC 13" in failure(judge(user, repo, WRITES_LCOV), "crap")

    write_files(repo, {"src/old.py": OLD.replace("    quality = 0\n", "")})
    assert "legacy  CC 13" in failure(judge(user, repo, WRITES_LCOV, changed=True), "crap")


@posix_only
def test_a_removed_test_puts_it_back_in_scope(user, repo):
    write_files(repo, {"tests/test_old.py": ONE})
    assert "legacy  CC 13" in failure(judge(user, repo, WRITES_LCOV, changed=True), "crap")


@posix_only
def test_comments_do_not_hide_a_function_and_opt_outs_are_shown(user, repo):
    hidden = "# GENERATED CODE\n# lizard forgives\n" + OLD.replace(
        ":\n", ":  # pragma: no cover\n", 1
    )
    write_files(repo, {"src/새 파일.py": hidden})
    report = judge(user, repo, WRITES_LCOV, changed=True)
    assert "src/새 파일.py:3  legacy  CC 13" in failure(report, "crap")
    assert report.notes == ["src/새 파일.py:3 adds `pragma: no cover`"]


def test_new_code_outside_the_source_is_named(user, repo):
    write_files(repo, dict.fromkeys(["away/a.py", "made/b.py", "tests/c.py", "notes.md"], OLD))
    report = judge(user, repo, WRITES_LCOV, changed=True, source="src", exclude="made")
    assert report.notes == ["away/a.py is new and not judged: it lies outside gauntlet.source"]


def change(before, after, path="tests/test_a.py", renamed_from=None):
    return FileChange(path, before and before.encode(), after and after.encode(), renamed_from)


@pytest.mark.parametrize(
    "weakening",
    [
        change(ONE, None),
        change(ONE, ONE.replace("== 2", "> 0")),
        change(ONE, ONE.replace("assert", "# assert")),
        change(ONE, "@pytest.mark.skip\n" + ONE),
        change(ONE, ONE.replace("    assert", "    return\n    assert")),
        change(ONE, ONE.replace("    assert", "    if False:\n        assert")),
        change(ONE, f'"""\n{ONE}"""\n'),
        change(ONE, ONE, "tests/a.py", "tests/test_a.py"),
        change(ONE, ONE, "tests/test_a.txt", "tests/test_a.py"),
        change(JS, f"/*\n{JS}*/\n", "a.test.js"),
        change(JS, JS + 'test.only("two", () => {});\n', "a.test.js"),
        change(
            "func TestA(t *testing.T) {\n}", "func TestA(t *testing.T) {\nt.Skip()\n}", "a_test.go"
        ),
        change(None, 'collect_ignore = ["test_a.py"]\n', "tests/conftest.py"),
        change("[pytest]\n", "[pytest]\naddopts = -k 'not one'\n", "pytest.ini"),
    ],
)
def test_ways_to_weaken_a_test(weakening):
    assert weakened_test([weakening], Gauntlet()) == (weakening.renamed_from or weakening.path)


@pytest.mark.parametrize(
    "changes",
    [
        [change(ONE, ONE + TWO)],
        [change(ONE + TWO, TWO + "\n# the first\n" + ONE)],
        [change("from a import f\n" + ONE, "from a import f, g\n" + ONE)],
        [change(ONE + TWO, ONE), change(None, TWO, "tests/test_b.py")],
        [change(ONE, ONE, "tests/test_b.py", "tests/test_a.py")],
        [change(ONE, ONE.replace("\n", "\r\n"))],
        [change(None, "@pytest.mark.skipif(WINDOWS)\n" + ONE)],
        [change("old", "new", "tests/data.txt")],
    ],
)
def test_edits_that_weaken_nothing(changes):
    assert weakened_test(changes, Gauntlet()) is None


def test_a_new_duplicate_fails_but_not_an_old_one_or_one_in_the_tests(user):
    shop.need(user, "jscpd")
    other = shop.function("python", "other", range(50, 62))
    repo = user.repo({"a.py": OLD, "b.py": OLD, "z.py": other, ".jscpd.json": '{"ignore": ["**"]}'})
    write_files(repo, {"test_a.py": other, "README.md": f"```python\n{other}```\n"})

    def duplicates(changed):
        return judge(user, repo, PRINTS_A_PASS, changed=changed, crap=False, duplicates=True)

    assert gate(duplicates(True), "duplicates").summary == "none new in 3 files"
    assert "a.py:1  27 lines are the same as b.py:1" in failure(duplicates(False), "duplicates")
    write_files(repo, {"새 [1].py": other})
    assert failure(duplicates(True), "duplicates").splitlines() == [
        "1 new in 4 files",
        "새 [1].py:1  27 lines are the same as z.py:1",
    ]


def test_shared_import_lines_are_no_duplicate_but_the_code_after_them_is(user):
    shop.need(user, "jscpd")
    imports = "".join(f'import {{ a{n}, b{n} }} from "./part{n}";\n' for n in range(7))
    imports += 'import {\n  one,\n  two,\n  three,\n  four,\n  five,\n} from "./numbers";\n'
    repo = user.repo({"a.ts": imports + "export const a = 1;\n", "b.ts": imports + "f(a1);\n"})
    assert judge(user, repo, PRINTS_A_PASS, crap=False, duplicates=True).ok
    code = imports + shop.function("javascript", "same", range(6))
    write_files(repo, {"a.ts": code, "b.ts": code})
    report = judge(user, repo, PRINTS_A_PASS, crap=False, duplicates=True)
    assert "a.ts:15  22 lines are the same as b.ts:15" in failure(report, "duplicates")


def test_overloads_and_docstrings_are_no_duplicate(user):
    shop.need(user, "jscpd")
    arguments = "".join(f"    a{n}: dict[str, int] | None = None,\n" for n in range(8))
    overloads = f"@t.overload\ndef f(\n{arguments}) -> int: ...\n" * 2
    docstring = '    """' + "Each line says the same, at some length, twice.\n    " * 9 + '"""\n'
    documented = "".join(f"def {name}():\n{docstring}    return {name}\n" for name in "gh")
    repo = user.repo(
        {"a.py": f"{overloads}def f(\n{arguments}) -> int:\n    return 1\n{documented}"}
    )
    assert judge(user, repo, PRINTS_A_PASS, crap=False, duplicates=True).ok
    write_files(repo, {"a.py": overloads.replace("@t.overload", "@t.final")})
    report = judge(user, repo, PRINTS_A_PASS, crap=False, duplicates=True)
    assert "lines are the same" in failure(report, "duplicates")


def test_source_that_jscpd_does_not_read(user):
    shop.need(user, "jscpd")
    repo = user.repo({"a.py": f"# jscpd:ignore-start\n{OLD}# jscpd:ignore-end\n"})
    report = judge(user, repo, PRINTS_A_PASS, crap=False, duplicates=True)
    assert "jscpd read no source file, not even a.py" in failure(report, "duplicates")
