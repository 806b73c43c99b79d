"""One small project for each test runner. `total` forgets the tax, so `test_total` fails."""

import os
import shutil
from typing import NamedTuple

from tests.support import TOOLS, require

RUNNERS = TOOLS / "runners/node_modules"


class Shop(NamedTuple):
    command: str
    source: str
    tests: str
    files: dict
    total: str  # the name of the failing test
    exits: str  # source that ends the process with 0

    def edited(self, path, old, new):
        assert old in self.files[path]
        return {path: self.files[path].replace(old, new)}

    @property
    def mended(self):
        return self.edited(self.source, "price + 0", "price + 1")

    def at_hand(self, user):
        """Put its runner on the user's PATH."""
        program = self.command.split()[0]
        folders = [TOOLS / "go/bin", RUNNERS / ".bin", *os.get_exec_path(REAL)]
        found = shutil.which(program, path=os.pathsep.join(map(str, folders)))
        require(found, f"{program} is missing")
        if program != "python":
            user.env["PATH"] += os.pathsep + os.path.dirname(found)
        user.env |= TOOLCHAINS
        os.environ.update(user.env)
        return self


REAL = dict(os.environ)
TOOLCHAINS = {"RUSTUP_HOME": os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))}
PYTHON = "def total(price):\n    return price + 0\n\n\ndef half(price):\n    return price / 2\n"
PYTEST = """from shop import half, total


def test_total():
    assert total(10) == 11


def test_half():
    assert half(10) == 5
"""
UNITTEST = """import unittest

from shop import half, total


class Shop(unittest.TestCase):
    def test_total(self):
        assert total(10) == 11

    def test_half(self):
        assert half(10) == 5
"""
JS = "function total(price) {\n  return price + 0;\n}\n"
JS += "function half(price) {\n  return price / 2;\n}\n"
JS_TESTS = """
test("total", () => {
  assert.ok(total(10) == 11);
});
test("half", () => {
  assert.ok(half(10) == 5);
});
"""
REQUIRES = 'const assert = require("assert");\nconst { half, total } = require("../shop.js");\n'
IMPORTS = 'import assert from "assert";\nimport { half, total } from "../shop.ts";\n'
GO = "package shop\n\nfunc Total(price int) int {\n\treturn price + 0\n}\n"
GO_TESTS = """package shop

import "testing"

func TestTotal(t *testing.T) {
\tif !(Total(10) == 11) {
\t\tt.Fail()
\t}
}

func TestHalf(t *testing.T) {}
"""
EXIT = "\nimport os\n\nos._exit(0)\n"


def python(command, tests, name):
    files = {"shop.py": PYTHON, "test_shop.py": tests}
    return Shop(command, "shop.py", "test_shop.py", files, name, EXIT)


def node(command, head, name):
    files = {"shop.js": JS + "module.exports = { half, total };\n", "package.json": "{}"}
    files["test/shop.test.js"] = REQUIRES + head + JS_TESTS
    exits = 'require("child_process").execSync("true");\nprocess.reallyExit(0);\n'
    return Shop(command, "shop.js", "test/shop.test.js", files, name, exits)


IN_FILE = "test/shop.test.js > total"
SHOPS = {
    "pytest": python(
        "python -m pytest -q -p no:hypothesispytest -p no:xdist -p no:cov",
        PYTEST,
        "test_shop.py::test_total",
    ),
    "unittest": python("python -m unittest -q", UNITTEST, "test_shop.Shop.test_total"),
    "node": node("node --test", 'const test = require("node:test");\n', "total"),
    "jest": node("jest", "", IN_FILE),
    "mocha": node("mocha", "const test = it;\n", IN_FILE),
    "vitest": Shop(
        "vitest run --globals --no-cache",
        "shop.ts",
        "test/shop.test.js",
        {
            "shop.ts": JS.replace("function", "export function").replace(
                "(price)", "(price: number)"
            ),
            "test/shop.test.js": IMPORTS + JS_TESTS,
            "package.json": '{"type": "module"}',
        },
        IN_FILE,
        "process.exit(0);\n",
    ),
    "go": Shop(
        "go test -vet=off ./...",
        "shop.go",
        "shop_test.go",
        {"go.mod": "module example.test/shop\n", "shop.go": GO, "shop_test.go": GO_TESTS},
        "example.test/shop.TestTotal",
        "\nfunc init() {\n\tsyscall.Exit(0)\n}\n",
    ),
}
