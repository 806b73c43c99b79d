"""The projects, pinned, each with the way its user installs it and a bug to plant."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Bug:
    path: str
    right: str  # as published
    planted: str
    wrong: str  # a mistaken attempt at mending it


@dataclass(frozen=True)
class Project:
    name: str
    covers: str
    packages: dict[str, str]  # by folder: `name==version` from PyPI, `name@version` from npm
    install: str  # what its user has run before they meet cody
    bug: Bug
    options: tuple[str, ...] = ()  # of `cody run`
    active: str | None = None  # an environment in the user's home that they have activated
    added: dict[str, str] = field(default_factory=dict)  # what the published archive lacks


VENV = "python3 -m venv .venv && .venv/bin/pip install -q"
DEFU_TEST = """\
import { expect, test } from "vitest";
import { defu } from "../dist/defu.mjs";

test("arrays are joined, with the given one first", () => {
  expect(defu({ list: [1] }, { list: [2], other: 3 })).toEqual({ list: [1, 2], other: 3 });
});
"""
PROJECTS = (
    Project(
        "click",
        "pip, editable, src layout, coverage",
        {".": "click==8.1.8"},
        f"{VENV} -r requirements/tests.txt pytest-cov==6.0.0 -e .",
        Bug(
            "src/click/parser.py",
            "return opt[:2], opt[2:]",
            "return opt[:1], opt[1:]",
            "return opt[:2], opt[1:]",
        ),
    ),
    Project(
        "more-itertools",
        "unittest, nothing installed",
        {".": "more-itertools==10.5.0"},
        "true",
        Bug(
            "more_itertools/recipes.py",
            "return sum(map(pred, iterable))",
            "return sum(map(pred, iterable)) + 1",
            "return sum(map(pred, iterable)) - 1",
        ),
    ),
    Project(
        "itsdangerous",
        "pip, not editable, an active environment elsewhere",
        {".": "itsdangerous==2.2.0"},
        "python3 -m venv ~/work && ~/work/bin/pip install -q -r requirements/tests.txt .",
        Bug(
            "src/itsdangerous/encoding.py",
            'return _int_to_bytes(num).lstrip(b"\\x00")',
            'return _int_to_bytes(num).lstrip(b"\\x01")',
            'return _int_to_bytes(num).rstrip(b"\\x00")',
        ),
        active="work",
    ),
    Project(
        "cachetools",
        "tox, with the user's .tox",
        {".": "cachetools==5.5.2"},
        "tox -q -e py --notest",
        Bug(
            "src/cachetools/__init__.py",
            "((key, _),) = self.__counter.most_common(1)",
            "key, _ = self.__counter.most_common()[-1]",
            "key, _ = min(self.__counter.most_common(), key=lambda it: it[1])",
        ),
        options=("--test", "tox -e py"),
    ),
    Project(
        "humanize",
        "uv run, a generated _version.py",
        {".": "humanize==4.12.3"},
        "uv sync -q --extra tests",
        Bug(
            "src/humanize/number.py",
            'P_("2 (male)", "nd")',
            'P_("2 (male)", "th")',
            'P_("2 (male)", "rd")',
        ),
        options=("--test", "uv run pytest -q"),
    ),
    Project(
        "blinker",
        "uv, a lock file and no environment: setup",
        {".": "blinker==1.9.0"},
        "uv add -q --no-sync --dev pytest==8.3.3 pytest-asyncio==0.24.0 && rm -rf .venv",
        Bug(
            "src/blinker/base.py",
            "return make_id(sender) in self._by_sender",
            "return make_id(sender) not in self._by_sender",
            "return sender not in self._by_sender",
        ),
    ),
    Project(
        "tomlkit",
        "Poetry, with its environment outside the project",
        {".": "tomlkit==0.13.2"},
        "poetry install -q",
        Bug("tomlkit/_utils.py", "offset = -offset", "offset = +offset", "offset = -2 * offset"),
        options=("--test", "poetry run pytest -q tests/test_utils.py"),  # all of it is slow
    ),
    Project(
        "defu",
        "npm, Vitest",
        {".": "defu@6.1.4"},
        "npm install --loglevel=error",
        Bug("dist/defu.mjs", "[...value, ...object[key]]", "[...value]", "[...object[key]]"),
        added={"test/defu.test.ts": DEFU_TEST},
    ),
    Project(
        "ts-dedent",
        "npm, Jest, TypeScript",
        {".": "ts-dedent@2.2.0"},
        "npm install --loglevel=error --legacy-peer-deps",
        Bug(
            "src/index.ts",
            "Math.min(...indentLengths)",
            "Math.max(...indentLengths)",
            "indentLengths.length",
        ),
    ),
    Project(
        "fastify-error",
        "npm, a lock file and no node_modules: setup",
        {".": "@fastify/error@4.2.0"},
        "npm install --loglevel=error --package-lock-only",
        Bug("index.js", "statusCode = 500", "statusCode = 400", "statusCode = 404"),
        options=("--test", "npm run test:unit"),  # its type tests are slow
    ),
    Project(
        "fastq",
        "a pnpm workspace of two packages, of which one tests the other",
        {"packages/fastq": "fastq@1.19.1", "packages/reusify": "reusify@1.1.0"},
        "pnpm install",
        Bug(
            "packages/reusify/reusify.js", "    return current\n", "    return\n", "    return 0\n"
        ),
        options=("--test", "pnpm --filter fastq run legacy"),
        added={
            "package.json": '{"private": true}\n',
            "pnpm-workspace.yaml": "packages: [packages/*]\nlinkWorkspacePackages: true\n",
        },
    ),
)
BY_NAME = {project.name: project for project in PROJECTS}
