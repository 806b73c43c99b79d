"""Which Python environment a project uses, and whether its tests would import the copy's code."""

from __future__ import annotations

import base64
import hashlib
import os
import re
import site
import subprocess
from collections.abc import Iterable
from pathlib import Path

import platformdirs

from cody.confine.programs import find_program
from cody.confine.variables import without_secrets
from cody.environment.installs import Doubt, Installs, site_folders
from cody.environment.venvs import is_venv, venvs_in
from cody.workspace.copy.create import Workspace

VENV_NAMES = (".venv", "venv")
PYTHON_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


def users_venv(root: Path) -> Path | None:
    """The active environment, else the one in the project, else the one that Poetry keeps."""
    active = [Path(os.environ["VIRTUAL_ENV"])] if os.environ.get("VIRTUAL_ENV") else []
    candidates = [*active, *(root / name for name in VENV_NAMES), *_poetrys_venvs(root)]
    return next(filter(is_venv, candidates), None)


def users_venv_for(workspace: Workspace) -> Path | None:
    """The project's own, or that of the workspace around it."""
    return next(filter(None, map(users_venv, workspace.upwards(workspace.root))), None)


def import_paths(workspace: Workspace) -> list[Path]:
    """For PYTHONPATH, which Python searches before any place that an install has named."""
    return linked_imports(workspace)[0]


def linked_imports(workspace: Workspace) -> tuple[list[Path], list[Doubt]]:
    """The copy's folders that stand in for what the user has installed, and what cannot."""
    return imports_in(sites_in_use(workspace), workspace.root, workspace.copy)


def imports_in(sites: Iterable[Path], root: Path, copy: Path) -> tuple[list[Path], list[Doubt]]:
    found = [Installs(folder, root, copy) for folder in dict.fromkeys(sites)]
    paths = dict.fromkeys(path for installs in found for path in installs.import_paths)
    return list(paths), [doubt for installs in found for doubt in installs.doubts]


def copied_packages(node_modules: Path) -> list[Doubt]:
    """pnpm copies a `file:` or injected package into its store, where no patch reaches it."""
    names = (entry.name for entry in node_modules.glob(".pnpm/*file+*"))
    local = (name for name in names if not re.search(r"\.tgz|\.tar|file\+\.\.", name))
    return [Doubt("elsewhere", name.partition("@file+")[0]) for name in local]


def sites_in_use(workspace: Workspace) -> list[Path]:
    """Not those of tox, which installs the copy anew each time."""
    root = workspace.root
    names = [name for name in workspace.shared if ".tox" not in name.split("/")]
    prefixes = [root / name for name in names]
    prefixes += [Path(os.environ[n]) for n in ("VIRTUAL_ENV", "CONDA_PREFIX") if n in os.environ]
    main = users_venv_for(workspace)
    sites = [found for p in filter(None, [main, *prefixes]) for found in site_folders(p)]
    return (
        sites if main or venvs_in(root, names) else sites + _sites_on_path(root / workspace.place)
    )


def _sites_on_path(root: Path) -> list[Path]:
    """A version manager's shim does not show which Python it starts, so that one is asked."""
    programs = [Path(it) for it in map(find_program, ("python", "python3", "pytest")) if it]
    prefixes = [prefix for program in programs for prefix in program.parents[:2]]
    is_installable = any((root / name).exists() for name in PYTHON_PROJECT_FILES)
    if programs and programs[0].parent.name == "shims" and is_installable:
        ask = [str(programs[0]), "-I", "-S", "-X", "utf8", "-c", "import sys; print(sys.prefix)"]
        answer = subprocess.run(ask, cwd=root, env=without_secrets(), capture_output=True)
        prefixes += map(Path, os.fsdecode(answer.stdout).splitlines())
    return [found for p in (*prefixes, Path(site.getuserbase())) for found in site_folders(p)]


def _poetrys_venvs(root: Path) -> list[Path]:
    """Poetry names them after a hash of the project's path. The newest comes first."""
    digest = hashlib.sha256(os.fsencode(os.path.normcase(root))).digest()
    cache = os.environ.get("POETRY_CACHE_DIR") or platformdirs.user_cache_dir("pypoetry", False)
    folder = Path(os.environ.get("POETRY_VIRTUALENVS_PATH") or Path(cache, "virtualenvs"))
    found = folder.glob(f"*-{base64.urlsafe_b64encode(digest).decode()[:8]}-py*")
    return sorted(found, key=os.path.getmtime, reverse=True)
