"""The real mutation testers, and gremlins' report as its source describes it."""

import json

import pytest

from tests.gauntlet import shop
from tests.gauntlet.shop import PRINTS_A_PASS, failure, gate, judge
from tests.support import posix_only, write_files

BULK = "export function isBulk(count) {\n  return count > 9;\n}\n"


def test_mutmut_finds_what_a_weakened_test_lets_through(user):
    shop.need(user, "mutmut")
    repo = user.repo(shop.sample("python"))
    tests = repo / "tests/test_price.py"
    tests.write_text(tests.read_text().replace("    assert not is_bulk(9)\n", ""))
    report = judge(user, repo, PRINTS_A_PASS, changed=True, crap=False, mutants="mutmut")
    assert "because a test was changed or removed in tests/test_price.py" in report.scope
    assert failure(report, "mutants").splitlines() == [
        "1 of 3 survived",
        "src/shop/price.py:6  no test notices `return count > 9` -> `return count >= 9`",
    ]


def test_mutmut_judges_only_the_changed_method_whatever_the_project_excludes(user):
    shop.need(user, "mutmut")
    cart = "class Cart:\n    def old(self):\n        return 1\n\n"
    cart += "    def size(self):\n        return 2\n"
    files = shop.sample("python")
    files["pyproject.toml"] += b'[tool.mutmut]\ndo_not_mutate = ["*"]\n'
    repo = user.repo({**files, "src/shop/cart.py": cart})
    test = "from shop.cart import Cart\n\ndef test_size():\n    assert Cart().size() == 3\n"
    write_files(repo, {"src/shop/cart.py": cart.replace("2", "3"), "tests/test_cart.py": test})
    report = judge(user, repo, PRINTS_A_PASS, changed=True, crap=False, mutants="mutmut")
    assert (report.ok, gate(report, "mutants").summary) == (True, "1 of 1 killed")


PRICE = "def is_bulk(count):\n    return count > 9\n"
CHECKS = "\n\ndef test_bulk():\n    assert is_bulk(10)\n"


def mutated(user, source, module, more=""):
    shop.need(user, "mutmut")
    tests = f"from {module} import is_bulk\n{CHECKS}{more}"
    repo = user.repo({source: PRICE, "tests/test_price.py": tests})
    report = judge(user, repo, PRINTS_A_PASS, crap=False, mutants="mutmut")
    return failure(report, "mutants").splitlines()


def test_mutmut_on_code_that_is_imported_from_another_folder(user):
    assert mutated(user, "packages/shop/lib/shop/price.py", "shop.price") == [
        "1 of 2 survived",
        "packages/shop/lib/shop/price.py:2  no test notices "
        "`return count > 9` -> `return count >= 9`",
    ]


@pytest.mark.parametrize(
    ("module", "more", "fix", "lines"),
    [
        ("src.price", "", 'set pythonpath = ["src"]', 1),
        ("price", "def test_slow():\n    assert False\n", "pytest_add_cli_args", 2),
    ],
)
def test_where_mutmut_cannot_work_the_fix_is_named(user, module, more, fix, lines):
    said = mutated(user, "src/price.py", module, more)
    assert fix in said[0]
    assert len(said) == lines


def test_stryker_mutates_the_changed_lines_whatever_the_project_excludes(user):
    shop.need(user, "stryker")
    files = shop.sample("javascript")
    files["src/price.js"] += BULK.encode()
    repo = user.repo({**files, "stryker.conf.json": '{"mutate": ["wrong/**"]}'})
    write_files(
        repo, {"src/price.js": files["src/price.js"].replace(b"price * count", b"count * price")}
    )
    report = judge(user, repo, "node --test", changed=True, crap=False, mutants="stryker")
    assert (report.ok, gate(report, "mutants").summary) == (True, "2 of 2 killed")


def test_a_tester_for_another_language(user):
    repo = user.repo(shop.sample("python"))
    report = judge(user, repo, PRINTS_A_PASS, crap=False, mutants="stryker")
    assert "stryker can mutate no source file" in failure(report, "mutants")


def stand_in_for_gremlins(user, script):
    write_files(user.home, {"gremlins": f"#!/bin/sh\n{script}\n"})
    (user.home / "gremlins").chmod(0o755)
    user.env["PATH"] += f":{user.home}"


@posix_only
def test_gremlins_report(user):
    mutations = [
        {"type": "ARITHMETIC_BASE", "status": status, "line": 4, "column": 15}
        for status in ("KILLED", "LIVED", "NOT COVERED", "NOT VIABLE")
    ]
    saved = json.dumps({"files": [{"file_name": "shop/price.go", "mutations": mutations}]})
    stand_in_for_gremlins(user, '[ "$1 $2" = "unleash --output" ] && cp saved.txt "$3"')
    repo = user.repo({**shop.sample("go"), "saved.txt": saved})
    report = judge(user, repo, PRINTS_A_PASS, crap=False, mutants="gremlins")
    assert failure(report, "mutants").splitlines() == [
        "2 of 3 survived",
        "shop/price.go:4  no test notices arithmetic base",
        "shop/price.go:4  no test reaches arithmetic base",
    ]


@posix_only
def test_gremlins_may_find_no_mutant_only_in_changes_without_a_branch(user):
    stand_in_for_gremlins(user, "echo No results to report.")
    repo = user.repo(shop.sample("go"))
    gates = {"changed": True, "crap": False, "mutants": "gremlins"}
    write_files(repo, {"shop/name.go": 'package shop\n\nfunc Name() string { return "a" }\n'})
    assert judge(user, repo, PRINTS_A_PASS, **gates).ok
    write_files(repo, shop.tangled("go"))
    assert "no mutant was made" in failure(judge(user, repo, PRINTS_A_PASS, **gates), "mutants")
