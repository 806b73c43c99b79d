"""`crap_no_worse`, with the real pytest and coverage."""

import pytest

from cody.base.config.project import load_project, trust
from cody.gauntlet.crap import Score
from cody.gauntlet.functions import Function
from tests.support import write_files

SETTINGS = (
    'test = "python -m pytest -q"\n[gauntlet]\nsource = "shop"\ncrap = 3\ncrap_no_worse = true\n'
)
OLD = "def rate(n):\n" + "".join(f"    if n == {n}:\n        return {n}\n" for n in range(4))
TEST = "from shop.rates import rate\n\ndef test_rate():\n    assert rate(0) == 0\n"
SECOND_TEST = "\ndef test_last():\n    assert rate(3)\n"


def test_an_old_function_above_the_limit_fails_only_if_it_gets_worse(user):
    files = {"shop/__init__.py": "", "shop/rates.py": OLD, "tests/test_a.py": TEST + SECOND_TEST}
    repo = user.repo({"cody.toml": SETTINGS, **files})
    trust(load_project(repo, user.folders), user.folders)

    write_files(repo, {"shop/rates.py": OLD.replace("return 3", "return 30")})
    assert "1 above 3 as before, and no worse" in user.cody("gauntlet", cwd=repo).stdout

    write_files(repo, {"shop/rates.py": OLD + OLD.replace("rate", "new"), "tests/test_a.py": TEST})
    shown = user.cody("gauntlet", cwd=repo, expect=1).stdout
    assert "rate  CC 5  Cov 25.0%  CRAP 15.5  (was 5.4)" in shown and "new  CC 5" in shown


@pytest.mark.parametrize(
    ("complexity", "covered", "untested", "is_worse"),
    [
        (9, 0.5, 5, False),
        (10, 0.5, 5, True),
        (9, 0.45, 6, True),
        (9, 0.44, 5, False),
        (10, 1, 0, False),
    ],
)
def test_what_is_worse(complexity, covered, untested, is_worse):
    def score(complexity, *coverage):
        return Score(Function("a.py", "f", 1, 20, complexity, ""), *coverage)

    assert score(complexity, covered, untested).is_worse_than(score(9, 0.5, 5)) == is_worse
