"""The test command and `setup` of a Python project."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

from cody.app.proposals import Toolchain, text_of
from cody.base.config.base import parse_toml
from cody.confine.shell import Shell
from cody.confine.variables import without_secrets
from cody.environment.imports import VENV_NAMES, users_venv
from cody.environment.installs import Installs, site_folders
from cody.environment.venvs import PROGRAMS, is_venv
from cody.gauntlet.tools import INSTALL, find_tool

_PYTEST = re.compile(r"(?i)(?<![\w-])pytest(?![\w-])")
_COV = re.compile(r"(?i)\bpytest[-_]cov\b")
_TOX = "tox -e py"
_DEV = " --group dev"  # uv installs that one anyway


def python_toolchain(root: Path, files: list[str]) -> Toolchain:
    """The user's environment if it can run the tests; else one that `setup` builds."""
    python, venv = _python(root), users_venv(root)
    missing = missing_packages(python, ["pytest", "pytest-cov"], root)
    plain = _unittest(root, files, python)
    if "pytest" not in missing:
        plain = _pytest(_pytest_in(python), None, "pytest-cov" not in missing)
    if _needs_building(venv, root) or not (venv or _runs_uninstalled(root)):
        plain = None
    if plain and venv and "pytest" not in missing:
        return plain
    return _locked(root) or plain or _built(root, files, python)


def _needs_building(venv: Path | None, root: Path) -> bool:
    sites = site_folders(venv) if venv else []
    return any(Installs(site, root, root).needs_building for site in sites)


def _built(root: Path, files: list[str], python: str) -> Toolchain:
    if found := _tox(root) or _pip(root, files):
        return found
    if _is_installable(root):
        return _pytest("python -m pytest", "pip install -e . pytest pytest-cov", has_coverage=True)
    needs = INSTALL["pytest-cov"]
    return Toolchain(f"{python} -m pytest -q", "mutmut", coverage_needs=needs, missing=("pytest",))


def missing_packages(python: str, packages: list[str], root: Path) -> list[str]:
    """An interpreter inside the project is the project's code, so it is looked at, not run."""
    program = find_tool(str(root / python) if os.path.dirname(python) else python, root)
    if not program:
        return []
    if Path(program).is_relative_to(root):
        sites = site_folders(Path(program).parent.parent)
        return [p for p in packages if not any((s / p.replace("-", "_")).is_dir() for s in sites)]
    shell = Shell(Path(program).parent, without_secrets())
    probe = "import importlib.util as u, sys; sys.exit(not u.find_spec(sys.argv[1]))"
    return [
        p for p in packages if not shell.run([program, "-c", probe, p.replace("-", "_")], 20).ok
    ]


def _python(root: Path) -> str:
    for name in VENV_NAMES:
        if (root / name / PROGRAMS).is_dir():
            return str(Path(name, PROGRAMS, "python"))
    if (venv := users_venv(root)) and not _is_active(venv):
        return str(venv / PROGRAMS / "python")
    return "python" if find_tool("python", root) else "python3"


def _is_active(venv: Path) -> bool:
    return Path(os.environ.get("VIRTUAL_ENV", "")) == venv


def _pytest_in(python: str) -> str:
    """Poetry's own environment has a path that means nothing on another machine."""
    return "poetry run pytest" if os.path.isabs(python) else f"{python} -m pytest"


def _pytest(command: str, setup: str | None, has_coverage: bool) -> Toolchain:
    needs = "add pytest-cov to the test dependencies" if setup else INSTALL["pytest-cov"]
    return Toolchain(f"{command} -q", "mutmut", setup, None, None if has_coverage else needs)


def _runs_uninstalled(root: Path) -> bool:
    """Whether the package can be imported without an environment of the project's own."""
    if not any((root / "src").glob("*/__init__.py")) or not _is_installable(root):
        return True
    program = find_tool("python", root) or find_tool("python3", root) or ""
    sites = site_folders(Path(program).parent.parent)
    is_installed = any(Installs(site, root, root).import_paths for site in sites)
    return is_installed or "pythonpath" in text_of(root / "pyproject.toml")


def _is_installable(root: Path) -> bool:
    has_metadata = re.search(r"(?m)^\[(project|build-system)\]", text_of(root / "pyproject.toml"))
    return bool(has_metadata) or (root / "setup.py").is_file()


def _locked(root: Path) -> Toolchain | None:
    if _PYTEST.search(lock := text_of(root / "uv.lock")) and find_tool("uv", root):
        groups = _groups_with_pytest(root)
        option = _DEV if _DEV in groups else next(iter(groups), "")
        has_coverage = bool(_COV.search(groups.get(option, lock)))
        option = "" if option == _DEV else option
        if "[tool.uv.workspace]" in text_of(root / "pyproject.toml"):
            option += " --all-packages"
        return _pytest("uv run pytest", f"uv sync --frozen{option}", has_coverage)
    if _PYTEST.search(lock := text_of(root / "poetry.lock")) and find_tool("poetry", root):
        return _pytest("poetry run pytest", "poetry install", bool(_COV.search(lock)))
    return None


def _groups_with_pytest(root: Path) -> dict[str, str]:
    """The options that select a dependency group or an extra with pytest, and its packages."""
    file = root / "pyproject.toml"
    project: dict[str, Any] = parse_toml(text_of(file), file)
    groups = project.get("dependency-groups", {})
    extras = project.get("project", {}).get("optional-dependencies", {})
    options = {f" --group {name}": packages for name, packages in groups.items()}
    options |= {f" --extra {name}": packages for name, packages in extras.items()}
    usable = (it for it in options if _PYTEST.search(str(options[it])) and _is_plain(it))
    return {option: str(options[option]) for option in usable}


def _is_plain(words: str) -> bool:
    """A name from the project's files goes into a command line only if it needs no quoting."""
    return bool(re.fullmatch(r"[\w ./-]*", words))


def _tox(root: Path) -> Toolchain | None:
    has_config = (root / "tox.ini").is_file() or (root / "tox.toml").is_file()
    if not (has_config or "[tool.tox" in text_of(root / "pyproject.toml")):
        return None
    if not find_tool("tox", root):
        return None
    setup = None if is_venv(root / ".tox" / "py") else f"{_TOX} --notest"
    needs = "set gauntlet.test to a command that writes {reports}/lcov.info"
    return Toolchain(_TOX, "mutmut", setup, coverage_needs=needs)


def _pip(root: Path, files: list[str]) -> Toolchain | None:
    """From the smallest requirements file that has pytest, or else from an extra."""
    named = [it for it in files if re.fullmatch(r"[\w-]*requirements[\w-]*(/[\w-]+)?\.txt", it)]
    texts = {name: text_of(root / name) for name in named}
    wanted = ["-r requirements.txt"] if "requirements.txt" in texts else []
    if with_pytest := [it for it in texts if _PYTEST.search(texts[it])]:
        name = min(with_pytest, key=lambda it: len(texts[it]))
        wanted += [f"-r {name}", *(["-e ."] if _is_installable(root) else [])]
        packages = texts[name]
    elif extra := _extra_with_pytest(root):
        name, packages = extra
        wanted.append(f'-e ".[{name}]"')
    else:
        return None
    setup = f"pip install {' '.join(dict.fromkeys(wanted))}"
    return _pytest("python -m pytest", setup, bool(_COV.search(packages)))


def _extra_with_pytest(root: Path) -> tuple[str, str] | None:
    """Its name, and its packages."""
    groups = _groups_with_pytest(root)
    return next(((it.split()[1], groups[it]) for it in groups if "--extra" in it), None)


def _unittest(root: Path, files: list[str], python: str) -> Toolchain | None:
    tests = [it for it in files if re.fullmatch(r"(tests?/)?test\w*\.py", it)]
    texts = [text_of(root / name) for name in tests[:50]]
    if not texts or not all("unittest" in text and "pytest" not in text for text in texts):
        return None
    folder = os.path.dirname(tests[0])
    start = f" discover -s {folder}" if folder and f"{folder}/__init__.py" not in files else ""
    python = "poetry run python" if os.path.isabs(python) else python
    setup = _plain_install(root)
    needs = "pip install pytest pytest-cov, and run the tests with pytest"
    command = f"{'python' if setup else python} -m unittest{start}"
    return Toolchain(command, "mutmut", setup, coverage_needs=needs)


def _plain_install(root: Path) -> str | None:
    """What installs the packages that the project itself needs, unless the user has."""
    if users_venv(root):
        return None
    if re.search(r"(?m)^\s*[^#\s]", text_of(root / "requirements.txt")):
        return "pip install -r requirements.txt"
    file = root / "pyproject.toml"
    project: dict[str, Any] = parse_toml(text_of(file), file)
    return "pip install -e ." if project.get("project", {}).get("dependencies") else None
