"""Clones a public repository, and installs it as its user would have. Downloads are cached."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs
from filelock import FileLock

from benchmarks.projects.catalogue import Project
from cody.environment.mirrors import copy_mirror_files, mirror_variables
from tests.support import TOOLS, User

CACHE = Path(platformdirs.user_cache_dir("cody-benchmarks"))
PYTHON_TOOLS = {"uv": "0.13.15", "tox": "4.71.1", "poetry": "2.5.3"}
PNPM = "pnpm@10.34.10"
DOWNLOADS = {
    "PIP_CACHE_DIR": "pip",
    "UV_CACHE_DIR": "uv",
    "npm_config_cache": "npm",
    "npm_config_store_dir": "pnpm",
}


def prepared(project: Project, user: User, source: str) -> Path:
    """The project in a clone of the user's, installed, without the bug.

    The user gets this machine's toolchains and mirror settings, but not cody's own environment.
    """
    _equip(user)
    repo = user.folder / "my projects" / project.name
    _call("git", "clone", "-q", "--no-checkout", _address(project.repository, source), repo)
    if project.left_out:
        user.git(repo, "sparse-checkout", "set", "--no-cone", "/*", f"!{project.left_out}")
    user.git(repo, "checkout", "-q", "-B", "main", project.commit)
    if project.left_out:
        user.git(repo, "rm", "-rq", "--cached", "--sparse", f"*{project.left_out}*")
        commit(user, repo, "Leave large files out")
    for path, repository in project.submodules:
        user.git(repo, "config", f"submodule.{path}.url", _address(repository, source))
        user.git(repo, "-c", "protocol.file.allow=always", "submodule", "update", "--init", path)
    caches = {name: str(CACHE / folder) for name, folder in DOWNLOADS.items()}
    user.run("sh", "-c", project.install, cwd=repo, env=caches)
    if project.active:
        venv = user.home / project.active
        user.env |= {"VIRTUAL_ENV": str(venv), "PATH": f"{venv}/bin:{user.env['PATH']}"}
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


def _address(repository: str, source: str) -> str:
    owner, _, name = repository.partition("/")
    return source.format(owner=owner, name=name)


def _equip(user: User) -> None:
    others = user.env["PATH"].split(os.pathsep)[1:]
    programs = filter(None, map(shutil.which, ("node", "go", "cargo", "mvn")))
    toolchains = [str(TOOLS / "go" / "bin"), *map(os.path.dirname, programs)]
    user.env["PATH"] = os.pathsep.join([str(_tools()), *toolchains, *others])
    user.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME") or str(Path.home() / ".rustup")
    user.env |= mirror_variables() | {"POETRY_KEYRING_ENABLED": "false"}
    copy_mirror_files(user.home)
    with (user.home / ".npmrc").open("a", encoding="utf-8") as npmrc:
        npmrc.write("\nmanage-package-manager-versions=false\n")  # keep to the pinned pnpm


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


def _call(*words: str | Path) -> None:
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
