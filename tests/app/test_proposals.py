"""What `init` proposes, by a project's files and the tools at hand."""

import json
import os
import shutil

import pytest

from cody.app.proposals.compiled import java_toolchain
from cody.app.proposals.settings import proposed_settings
from cody.base.config.project import parse_project
from cody.base.core.errors import CodyError
from tests.support import posix_only, write_files

pytestmark = posix_only
SITE = ".venv/lib/python3.12/site-packages"
PACKAGE = {"src/shop/__init__.py": "", "pyproject.toml": '[project]\nname = "shop"\n'}
VENV = {".venv/pyvenv.cfg": "", ".venv/bin/python": "", f"{SITE}/pytest/a.py": ""}
LOCK = '[[package]]\nname = "pytest"\n'
EXTRA = PACKAGE["pyproject.toml"] + '[project.optional-dependencies]\ntests = ["pytest"]\n'
COMPILED = {f"{SITE}/shop-1.dist-info/RECORD": "shop/fast.abi3.so,,\n"}
UNITTEST = {"cart.py": "", "tests/test_cart.py": "import unittest"}


def propose(user, files, tools=()):
    """On a machine that has git, a Python with nothing installed, and `tools`."""
    programs = user.folder / "bin"
    write_files(programs, dict.fromkeys(["python", *tools], "#!/bin/sh\nexit 1\n"))
    write_files(repo := user.repo({}, commit=False), files)
    for program in (*programs.iterdir(), *repo.glob("*/bin/*")):
        program.chmod(0o755)
    (programs / "git").symlink_to(shutil.which("git"))
    os.environ["PATH"] = str(programs)
    toml, notes = proposed_settings(repo)
    return parse_project(toml, "cody.toml"), toml, notes


@pytest.mark.parametrize(
    ("files", "tools", "setup", "test", "crap"),
    [
        (PACKAGE | VENV, "", None, ".venv/bin/python -m pytest -q", None),
        (PACKAGE | VENV | {f"{SITE}/pytest_cov/a.py": "", "uv.lock": LOCK}, "uv", None, ".venv", 8),
        (
            PACKAGE | {"uv.lock": LOCK + 'name = "pytest-cov"'},
            "uv",
            "uv sync --frozen",
            "uv run",
            8,
        ),
        (PACKAGE | VENV | COMPILED | {"uv.lock": LOCK}, "uv", "uv sync --frozen", "uv run", None),
        (
            PACKAGE | {"uv.lock": LOCK, "pyproject.toml": EXTRA},
            *("uv", "uv sync --frozen --extra tests", "uv run pytest -q", None),
        ),
        (PACKAGE | {"poetry.lock": LOCK}, "poetry", "poetry install", "poetry run pytest -q", None),
        (PACKAGE | {"tox.ini": ""}, "tox", "tox -e py --notest", "tox -e py", None),
        (PACKAGE | {"tox.ini": "", ".tox/py/pyvenv.cfg": ""}, "tox", None, "tox -e py", None),
        (
            PACKAGE | {"requirements/dev.txt": "pytest\nmypy", "requirements/t.txt": "pytest==8"},
            *("", "pip install -r requirements/t.txt -e .", "python -m pytest -q", None),
        ),
        (PACKAGE | {"pyproject.toml": EXTRA}, "", 'pip install -e ".[tests]"', "python -m", None),
        (
            PACKAGE | {"pyproject.toml": EXTRA + '[dependency-groups]\ndev = ["pytest"]\n'},
            *("", 'pip install -e ".[tests]"', "python -m", None),
        ),
        (PACKAGE | {"uv.lock": LOCK}, "", "pip install -e . pytest pytest-cov", "python -m", 8),
        (UNITTEST, "", None, "python -m unittest discover -s tests", None),
        (UNITTEST | {"requirements.txt": "# none\n"}, "", None, "python -m unittest", None),
        (
            UNITTEST | {"requirements.txt": "flask\n"},
            "",
            "pip install -r requirements.txt",
            "python -m unittest",
            None,
        ),
    ],
)
def test_python(user, files, tools, setup, test, crap):
    settings, _, _ = propose(user, files, tools.split())
    assert (settings.setup, settings.gauntlet.crap) == (setup, crap)
    assert settings.test.startswith(test)


def manifest(scripts, *packages, **more):
    text = json.dumps({"scripts": scripts, "devDependencies": dict.fromkeys(packages, "1"), **more})
    return {"package.json": "\ufeff" + text.replace(", ", ",\r\n"), "lib/a.ts": ""}


INSTALLED = {"node_modules/a/i.js": "", ".gitignore": "node_modules"}
COVERED = "@vitest/coverage-v8"
JEST = manifest({"test": "jest"}, "jest")
LINTED = {"test": "pnpm lint && pnpm vitest run", "lint": "eslint"}


@pytest.mark.parametrize(
    ("files", "setup", "test", "covered"),
    [
        (JEST | INSTALLED, None, "npm test", "npm test -- --coverage --coverageReporters"),
        (JEST | {"package-lock.json": ""}, "npm ci", "npm test", "npm test -- --coverage"),
        (manifest({"test": "vitest"}, "vitest") | INSTALLED, None, "npm test -- --run", None),
        (
            manifest({"test": "vitest"}, COVERED),
            "npm install",
            "npm test -- --run",
            "npm test -- --run --coverage",
        ),
        (
            manifest(LINTED, COVERED, packageManager="pnpm@9"),
            "pnpm install",
            "npx vitest run",
            "npx vitest run --coverage",
        ),
        (
            manifest({"pretest": "eslint .", "test": "npm run unit", "unit": "c8 mocha"}),
            None,
            "npm run unit",
            None,
        ),
        (manifest({"test": "vitest run --typecheck"}) | INSTALLED, "npm install", "npm test", None),
        (manifest({"test": "tsc && node --test"}, "c8") | INSTALLED, None, "npm test", "c8 "),
        (
            JEST | INSTALLED | {"node_modules/.pnpm/ui@file+ui/i.js": "", "pnpm-lock.yaml": ""},
            *("pnpm install --frozen-lockfile", "npm test", "npm test -- --coverage"),
        ),
    ],
)
def test_javascript(user, files, setup, test, covered):
    settings, _, _ = propose(user, files)
    assert (settings.setup, settings.test, settings.gauntlet.source) == (setup, test, ["lib"])
    assert settings.gauntlet.test.startswith(covered) if covered else not settings.gauntlet.crap


def test_the_gauntlet_stays_off_where_it_could_not_count_the_tests(user):
    settings, toml, notes = propose(user, manifest({}) | {"pnpm-workspace.yaml": ""})
    assert (settings.setup, settings.test, settings.gauntlet) == (
        "pnpm install",
        "pnpm -r test",
        None,
    )
    assert "# [gauntlet]" in toml and "gauntlet is off" in notes[-1]


def test_a_gate_without_its_tool_is_a_comment_with_the_install_line(user):
    settings, toml, notes = propose(user, {"cart.py": ""}, ["mutmut"])
    gauntlet = settings.gauntlet
    assert not (gauntlet.crap or gauntlet.duplicates or gauntlet.mutates) and gauntlet.crap_no_worse
    assert all(line in toml for line in ("pip install pytest-cov", "jscpd", '# mutants = "mutmut"'))
    assert notes[0] == "pytest is missing: pip install pytest"


def test_a_broken_manifest_is_named(user):
    with pytest.raises(CodyError, match=r"package\.json is not valid JSON"):
        propose(user, {"package.json": '{"a": 1,}', "a.js": ""})


def test_gradle_gets_a_setup_until_the_user_has_built(user):
    root = user.repo({"build.gradle": "", "gradlew": ""})
    assert "gradlew" in java_toolchain(root, []).setup
    for folder in (root / "build", user.home / ".gradle/caches"):
        folder.mkdir(parents=True)
    assert java_toolchain(root, []).setup is None
