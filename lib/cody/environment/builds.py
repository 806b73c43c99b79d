"""What Go, Cargo, Maven and Gradle keep between builds, and where they find their packages.

A cache that a worker could write would let it fake a test run. So the worker and the checks each
have their own, and later runs get only what the tests of an untouched start have left.
"""

from __future__ import annotations

import contextlib
import shutil
from pathlib import Path

from filelock import FileLock

from cody.workspace.copy.removal import remove_folder
from cody.workspace.git.entries import link

BUILDS = "builds"  # in a run's folder, and in the project's package cache
_MAVEN, _GRADLE, _WRAPPERS = ".m2/repository", ".gradle/caches/modules-2", ".gradle/wrapper/dists"
_KEPT = ("go", "cargo", ".gradle/caches")


def java_variables(home: Path, temp: Path) -> dict[str, str]:
    """The JVM looks at neither HOME nor TMPDIR."""
    return {"JAVA_TOOL_OPTIONS": f'"-Duser.home={home}" "-Djava.io.tmpdir={temp}" -XX:-UsePerfData'}


def java_packages(cache: Path) -> list[Path]:
    """Maven's and Gradle's: those that `setup` has fetched, or else the user's own."""
    homes = (cache, Path.home())
    return [
        next((home / name for home in homes if (home / name).is_dir()), cache / name)
        for name in (_MAVEN, _GRADLE, _WRAPPERS)
    ]


def build_variables(folder: Path, cache: Path, temp: Path) -> dict[str, str]:
    variables = java_variables(folder, temp) | {
        "GOCACHE": str(folder / "go"),
        "GOPROXY": "off",
        "CARGO_TARGET_DIR": str(folder / "cargo"),
        "CARGO_NET_OFFLINE": "true",
        # Maven would not use a package that came through the user's mirror.
        "MAVEN_OPTS": "-Daether.enhancedLocalRepository.trackingFilename=none",
    }
    if (gradle := java_packages(cache)[1]).is_dir():
        variables["GRADLE_RO_DEP_CACHE"] = str(gradle.parent)
    return variables


def start_builds(folder: Path, cache: Path, *, has_wrapper: bool) -> None:
    """Fill a new folder from the project's cache."""
    if folder.exists():
        return
    (folder / ".m2").mkdir(parents=True)
    if (cache / BUILDS).exists():
        with FileLock(cache / f"{BUILDS}.lock"):
            _copy_caches(cache / BUILDS, folder)
    maven, _, wrappers = java_packages(cache)
    if maven.is_dir():
        link(maven, folder / _MAVEN)
    if has_wrapper and wrappers.is_dir():  # Gradle locks files in it, so a link would not do
        shutil.copytree(wrappers, folder / _WRAPPERS, symlinks=True)


def keep_builds(folder: Path, cache: Path) -> None:
    """For the project's later runs. No worker's code may have run with this folder."""
    if any((folder / name).is_dir() for name in _KEPT):
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(cache / f"{BUILDS}.lock"):
            remove_folder(cache / BUILDS)
            _copy_caches(folder, cache / BUILDS)


def _copy_caches(source: Path, target: Path) -> None:
    for name in _KEPT:
        if (source / name).is_dir() and not (source / name).is_symlink():
            with contextlib.suppress(OSError):  # the tools build whatever is missing
                shutil.copytree(source / name, target / name, symlinks=True)
