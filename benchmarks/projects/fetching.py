"""Fetches a published project, and installs it as its user would have. Downloads are cached."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import platformdirs
from filelock import FileLock

from benchmarks.projects.catalogue import Project
from cody.environment.mirrors import copy_mirror_files, mirror_variables
from tests.support import User, write_files

CACHE = Path(platformdirs.user_cache_dir("cody-benchmarks"))
PYTHON_TOOLS = {"uv": "0.13.15", "tox": "4.71.1", "poetry": "2.5.3"}
PNPM = "pnpm@10.34.10"
IGNORED = ".venv/\n.tox/\nnode_modules/\n__pycache__/\n*.egg-info/\n.coverage\ncoverage/\n"
DOWNLOADS = {
    "PIP_CACHE_DIR": "pip",
    "UV_CACHE_DIR": "uv",
    "npm_config_cache": "npm",
    "npm_config_store_dir": "pnpm",
}


def prepared(project: Project, user: User) -> Path:
    """The project in a repository of the user's, installed and committed, without the bug.

    The user gets this machine's mirror settings, and a PATH without cody's own environment.
    """
    _equip(user)
    repo = user.folder / "my projects" / project.name
    for folder, package in project.packages.items():
        _unpack(_archive(package), repo / folder)
    write_files(repo, project.added)
    if not (repo / ".gitignore").exists():
        write_files(repo, {".gitignore": IGNORED})
    caches = {name: str(CACHE / folder) for name, folder in DOWNLOADS.items()}
    user.run("sh", "-c", project.install, cwd=repo, env=caches)
    if project.active:
        venv = user.home / project.active
        user.env |= {"VIRTUAL_ENV": str(venv), "PATH": f"{venv}/bin:{user.env['PATH']}"}
    user.git(repo, "init", "-q", "-b", "main")
    commit(user, repo, "As published")
    return repo


def plant(project: Project, user: User, repo: Path) -> None:
    file, bug = repo / project.bug.path, project.bug
    source = file.read_bytes()
    assert source.count(bug.right.encode()) == 1, f"{bug.path} is not as it was published"
    file.write_bytes(source.replace(bug.right.encode(), bug.planted.encode()))
    commit(user, repo, "Plant a bug")


def commit(user: User, repo: Path, message: str) -> None:
    user.git(repo, "add", "-A")
    user.git(repo, "commit", "-q", "-m", message)


def _equip(user: User) -> None:
    others = user.env["PATH"].split(os.pathsep)[1:]
    node = [os.path.dirname(found) for found in [shutil.which("node")] if found]
    user.env["PATH"] = os.pathsep.join([str(_tools()), *node, *others])
    user.env |= mirror_variables() | {"POETRY_KEYRING_ENABLED": "false"}
    copy_mirror_files(user.home)


def _tools() -> Path:
    """A folder with the package managers, and a Python in which nothing is installed."""
    folder = CACHE / "-".join(["tools", *PYTHON_TOOLS.values(), PNPM])
    programs = folder / "bare" / "bin"
    with FileLock(CACHE / "tools.lock"):
        if not (programs / "pnpm").exists():
            _call(sys.executable, "-m", "venv", "--clear", "--without-pip", folder / "bare")
            _call(sys.executable, "-m", "venv", folder / "python")
            pins = [f"{name}=={version}" for name, version in PYTHON_TOOLS.items()]
            _call(folder / "python/bin/pip", "install", "-q", *pins)
            _call("npm", "install", "--silent", "--prefix", folder, PNPM)
            for name in PYTHON_TOOLS:
                (programs / name).symlink_to(folder / "python/bin" / name)
            (programs / "pnpm").symlink_to(folder / "node_modules/pnpm/bin/pnpm.cjs")
    return programs


def _archive(package: str) -> Path:
    kept = CACHE / "archives" / f"{package.replace('/', '+')}.tgz"
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=kept.parent) as folder:
            if "==" in package:
                source = ("--no-deps", "--no-binary", package.partition("==")[0])
                _call(sys.executable, "-m", "pip", "download", "-q", "-d", folder, *source, package)
            else:
                _call("npm", "pack", "--silent", "--pack-destination", folder, package)
            next(Path(folder).iterdir()).replace(kept)
    return kept


def _unpack(archive: Path, place: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(archive) as tar, tempfile.TemporaryDirectory(dir=place.parent) as folder:
        tar.extractall(folder, filter="data")
        next(Path(folder).iterdir()).replace(place)


def _call(*words: str | Path) -> None:
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
