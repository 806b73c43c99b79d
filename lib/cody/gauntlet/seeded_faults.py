"""The faults that the self-test plants, in each language that it can write."""

from __future__ import annotations

from typing import NamedTuple

from cody.gauntlet.mutants import gremlins, mutmut, stryker


class Language(NamedTuple):
    suffixes: tuple[str, ...]
    opening: str
    branch: str
    closing: str
    runnable: str  # a pattern that a file of tests matches
    test: str  # fails, in any runner

    def function(self, name: str, branches: int) -> str:
        """Its complexity is one more than `branches`."""
        body = (self.branch.replace("N", str(number + 2)) for number in range(branches))
        return f"\n\n{self.opening.replace('NAME', name)}{''.join(body)}{self.closing}"

    def failing_test(self, number: int) -> str:
        return "\n\n" + self.test.replace("NUMBER", str(number))


_LANGUAGES = [
    Language(
        mutmut.SUFFIXES,
        "def NAME(n=0):\n",
        "    if n > N:\n        n = n * N\n",
        "    return n + 1\n",
        r"def test",
        "import unittest\n\n\nclass CodyPlantedNUMBER(unittest.TestCase):\n"
        "    def test_planted(self):\n        self.fail()\n",
    ),
    Language(
        tuple(suffix for suffix in stryker.SUFFIXES if suffix not in (".vue", ".svelte")),
        "function NAME(n = 0) {\n",
        "  if (n > N) {\n    n = n * N;\n  }\n",
        "  return n + 1;\n}\n",
        r"\S",
        'throw new Error("cody planted failure NUMBER");\n',
    ),
    Language(
        gremlins.SUFFIXES,
        "func NAME(n int) int {\n",
        "\tif n > N {\n\t\tn = n * N\n\t}\n",
        "\treturn n + 1\n}\n",
        r"\*testing\.T\b",
        "func TestCodyPlantedNUMBER(t *testing.T) { t.Fail() }\n",
    ),
]


def language_of(path: str) -> Language | None:
    return next((language for language in _LANGUAGES if path.endswith(language.suffixes)), None)
