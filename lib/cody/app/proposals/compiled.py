"""The test command and `setup` of a project in Go, Rust or Java."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path

from cody.app.proposals import Toolchain, text_of


def go_toolchain(root: Path, files: list[str]) -> Toolchain:
    folders = go_modules(root)
    packages = " ".join("./..." if folder == "." else f"./{folder}/..." for folder in folders)
    manifests = "\n".join(text_of(root / folder / "go.mod") for folder in folders)
    own = set(re.findall(r"(?m)^module +(\S+)|^(?:replace)?\s*(\S+).* => +\.", manifests))
    wanted = re.findall(r"(?m)^(?:require)?\s*(\S+\.\S+) (v\S+)$", manifests)
    needed = [it for it in wanted if not any(it[0] in names for names in own)]
    is_fetched = (root / "vendor").is_dir() or all(_has_go_module(*it) for it in needed)
    test = f"go test {packages}"
    return Toolchain(
        test, "gremlins", None if is_fetched else "go mod download", is_counted=folders == ["."]
    )


def go_modules(root: Path) -> list[str]:
    """The folders that go.work names, or else the root."""
    text = re.sub(r"(?ms)^replace \(.*?^\)|^replace .*?$|//.*?$", "", text_of(root / "go.work"))
    folders = re.findall(r"(?m)^(?:use)?\s*\./?([\w./-]*?)/?\s*$", text)
    return [folder or "." for folder in folders if not folder.startswith(".")] or ["."]


def _has_go_module(module: str, version: str) -> bool:
    gopath = os.environ.get("GOPATH", "").split(os.pathsep)[0] or Path.home() / "go"
    cache = os.environ.get("GOMODCACHE") or Path(gopath, "pkg", "mod")
    escaped = re.sub("[A-Z]", lambda letter: "!" + letter[0].lower(), f"{module}@{version}")
    return Path(cache, escaped).is_dir()


def rust_toolchain(root: Path, files: list[str]) -> Toolchain:
    every = " --workspace" if "[workspace]" in text_of(root / "Cargo.toml") else ""
    manifests = "\n".join(text_of(root / name) for name in files if name.endswith("Cargo.toml"))
    tables = re.findall(r"(?ms)^\[[^]]*dependencies[^]]*\]$(.*?)(?=^\[|\Z)", manifests)
    needs_crates = any(re.search(r"(?m)^\w(?!.*\b(path|workspace) *=)", table) for table in tables)
    cargo = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    is_fetched = (cargo / "registry").is_dir() and (root / "target").is_dir()
    setup = "cargo fetch" if needs_crates and not is_fetched else None
    return Toolchain(f"cargo test{every} --no-fail-fast", "", setup, is_counted=False)


def java_toolchain(root: Path, files: list[str]) -> Toolchain:
    """A project that its user has built has its packages in their cache."""
    if (root / "pom.xml").is_file():
        is_fetched = (Path.home() / ".m2/repository").is_dir() and any(_built(root, "target"))
        # Maven fetches a test runner only when it runs tests.
        setup = None if is_fetched else "mvn -B -q -Dmaven.test.failure.ignore test clean"
        return Toolchain("mvn -B -o -fae test", "", setup, is_counted=False)
    wrapper = "gradlew" if sys.platform == "win32" else "./gradlew"
    gradle = f"{wrapper if (root / 'gradlew').is_file() else 'gradle'} --no-daemon"
    is_fetched = (Path.home() / ".gradle/caches").is_dir() and any(_built(root, "build"))
    setup = None if is_fetched else f"{gradle} test --continue clean || {gradle} testClasses clean"
    return Toolchain(f"{gradle} --offline --continue test", "", setup, is_counted=False)


def _built(root: Path, name: str) -> list[Path]:
    return [*root.glob(name), *root.glob(f"*/{name}")]
