"""`init`, `trust` and `run` on projects in Go, Rust and Java, with their real tools."""

import os
import shutil
from pathlib import Path

import pytest

from tests.environment.go_cache import warm_go_cache
from tests.runs.scripted import Move
from tests.support import TOOLS, require

DEBIANS = Path("/usr/share/maven-repo")
RUSTUP = os.environ.get("RUSTUP_HOME") or str(Path.home() / ".rustup")
PATH = os.pathsep.join([str(TOOLS / "go/bin"), os.environ["PATH"]])
GO = {
    "go.work": "go 1.19\n\nuse (\n\t./core\n\t./app\n)\n",
    "core/go.mod": "module example.com/core\n\ngo 1.19\n",
    "core/core.go": "package core\n\nfunc Value() int { return 1 }\n",
    "app/go.mod": "module example.com/app\n\ngo 1.19\n",
    "app/app_test.go": 'package app\n\nimport (\n\t"example.com/core"\n\t"testing"\n)\n\n'
    "func TestValue(t *testing.T) {\n\tif core.Value() != 2 {\n\t\tt.Fail()\n\t}\n}\n",
}
CRATE = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
RUST = {
    ".gitignore": "Cargo.lock\n",
    "Cargo.toml": '[workspace]\nmembers = ["base", "app"]\nresolver = "2"\n',
    "base/Cargo.toml": CRATE.format("base"),
    "base/src/lib.rs": "pub fn value() -> u8 { return 1 }\n",
    "app/Cargo.toml": CRATE.format("app") + '[dependencies]\nbase = { path = "../base" }\n',
    "app/src/lib.rs": "#[test]\nfn value() { assert_eq!(base::value(), 2) }\n",
}


def pom(name, more):
    head = f"<groupId>x</groupId><artifactId>{name}</artifactId><version>1</version>"
    return f"<project><modelVersion>4.0.0</modelVersion>{head}{more}</project>"


def maven_project():
    """With the versions of Maven's plugins that Debian has."""

    def plugin(name):
        versions = (DEBIANS / "org/apache/maven/plugins" / name).glob("[0-9]*.*.*")
        version = max(it.name for it in versions)
        return f"<plugin><artifactId>{name}</artifactId><version>{version}</version></plugin>"

    plugins = "".join(plugin(f"maven-{it}-plugin") for it in ("resources", "compiler", "surefire"))
    junit = "<groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version>"
    whole = "<packaging>pom</packaging><modules><module>core</module></modules>"
    whole += f"<dependencies><dependency>{junit}</dependency></dependencies>"
    whole += "<properties><forkCount>0</forkCount></properties>"
    whole += f"<build><plugins>{plugins}</plugins></build>"
    parent = "<parent><groupId>x</groupId><artifactId>all</artifactId><version>1</version></parent>"
    return {
        ".gitignore": "target\n",
        ".mvn/jvm.config": "-XX:TieredStopAtLevel=1",
        "core/target/built": "",
        "pom.xml": pom("all", whole),
        "core/pom.xml": pom("core", parent),
        "core/src/main/java/Core.java": "class Core { static int value() { return 1; } }\n",
        "core/src/test/java/CoreTest.java": "public class CoreTest { @org.junit.Test "
        "public void value() { org.junit.Assert.assertEquals(2, Core.value()); } }\n",
    }


@pytest.mark.parametrize(
    ("tool", "source", "test"),
    [
        ("go", "core/core.go", "example.com/app.TestValue"),
        ("cargo", "base/src/lib.rs", "value"),
        ("mvn", "core/src/main/java/Core.java", "CoreTest.value"),
    ],
)
def test_a_right_patch_is_proven_after_a_wrong_one_has_failed(desk, user, tool, source, test):
    require(program := shutil.which(tool, path=PATH), f"{tool} is not installed")
    user.env["PATH"] += os.pathsep + os.path.dirname(program)
    os.environ.update(user.env, **({"RUSTUP_HOME": RUSTUP} if os.path.isdir(RUSTUP) else {}))
    if tool == "mvn":
        require((DEBIANS / "org/apache/maven/surefire").is_dir(), "libsurefire-java is missing")
        (user.home / ".m2").mkdir()
        (user.home / ".m2/repository").symlink_to(DEBIANS)
    files = {"go": GO, "cargo": RUST}.get(tool) or maven_project()
    repo = user.repo(files, "shop")
    if tool == "go":
        warm_go_cache(user, repo)
    user.cody("init", cwd=repo)
    user.cody("trust", "--yes", cwd=repo)
    moves = (Move({source: files[source].replace("return 1", f"return {it}")}) for it in (3, 2))
    run = desk.run(*moves, repo=str(repo), test=None)
    assert test in desk.worker.briefs[1].message
    assert (run.files, run.proof.verdict, run.proof.proven_by) == ([source], "proven", [test])
