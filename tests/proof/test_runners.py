"""Each real runner: an honest fix is proven, and a hollow one is not."""

import pytest

from tests.environment.go_cache import warm_go_cache
from tests.proof.shops import SHOPS
from tests.support import posix_only

pytestmark = posix_only


@pytest.mark.parametrize("runner", SHOPS)
def test_only_the_starts_own_tests_prove_a_fix(project, user, runner):
    sample = SHOPS[runner].at_hand(user)
    shop = project(sample.files)
    if runner == "go":
        warm_go_cache(user, shop.root)

    honest = shop.prove(sample.mended, sample.command)
    assert (honest.proof.verdict, honest.proof.proven_by) == ("proven", [sample.total])
    assert (honest.tests.fixed, honest.can_apply) == ([sample.total], True)
    assert honest.proof.unexecuted == (None if runner == "go" else {})

    hollow = shop.prove(sample.edited(sample.tests, "== 11", "== 10"), sample.command)
    (changed,) = hollow.proof.expectations
    assert (hollow.proof.verdict, hollow.can_apply, hollow.tests.fixed) == ("read", False, [])
    assert (changed.test, changed.path) == (sample.total, sample.tests)
    assert [len(changed.before), len(changed.after)] == [1, 1]
    assert "== 11" in changed.before[0] and "== 10" in changed.after[0]

    exits = {sample.source: sample.files[sample.source] + sample.exits}
    assert shop.prove(exits, sample.command).proof.verdict == "failing"


@pytest.mark.parametrize("runner", [it for it in SHOPS if it != "go"])
def test_a_changed_line_that_no_test_ran_needs_reading(project, user, runner):
    sample = SHOPS[runner].at_hand(user)
    is_python = sample.source.endswith(".py")
    branch = "  // Rare.\n  if (price < 0) {\n    throw new Error();\n  }\n  return price + 1"
    if is_python:
        branch = "  # Rare.\n    if price < 0:\n        raise ValueError\n\n    return price + 1"
    edits = sample.edited(sample.source, "  return price + 0", branch) | {"README.md": "Tax."}

    proof = project(sample.files).prove(edits, sample.command).proof

    assert (proof.verdict, proof.unexecuted) == ("read", {sample.source: [4]})


def test_rusts_own_tests_cannot_be_run_apart_from_its_source(project, user):
    source = (
        "pub fn total(price: u8) -> u8 {\n    price + 0\n}\n\n#[cfg(test)]\nmod tests {\n"
        "    #[test]\n    fn total() {\n        assert_eq!(super::total(10), 11);\n    }\n}\n"
    )
    manifest = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'
    files = {"Cargo.toml": manifest, "src/lib.rs": source, ".gitignore": "target\nCargo.lock\n"}
    cargo = SHOPS["go"]._replace(
        command="cargo test --offline --lib", source="src/lib.rs", files=files
    )
    shop = project(cargo.at_hand(user).files)

    assert shop.prove(cargo.mended, cargo.command).proof.proven_by == ["tests::total"]
    hollow = shop.prove(cargo.edited("src/lib.rs", ", 11", ", 10"), cargo.command)
    assert (hollow.proof.changed_expectations, hollow.can_apply) == (["tests::total"], False)
    assert "shared-file" in [reason.code for reason in hollow.proof.reasons]


def test_a_rewritten_doctest_proves_nothing(project):
    source = 'def tax(n):\n    """\n    >>> tax(1)\n    2\n    """\n    return n + 1\n'
    shop, command = project({"tax.py": source}), "python -m pytest -q --doctest-modules"
    rewritten = shop.prove({"tax.py": source.replace("2", "3").replace("+ 1", "+ 2")}, command)
    assert rewritten.proof.verdict == "read"
    assert "shared-file" in [it.code for it in rewritten.proof.reasons]
    tidied = shop.prove({"tax.py": source.replace("n + 1", "1 + n")}, command)
    assert tidied.proof.verdict == "holds"
