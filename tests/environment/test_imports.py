import os
import sys

import pytest

from cody.environment.imports import import_paths
from cody.workspace.patch.frozen import freeze
from tests.support import posix_only, write_files
from tests.workspace.trees import Link, Program, edit, exactly

SITE = ".venv/lib/python3.12/site-packages"


def test_ignored_dependencies_are_there_and_never_in_the_patch(user, start):
    names = ["node_modules/m/i.js", "web/node_modules/@s/m/i.js", ".venv/bin/python"]
    repo = user.repo({".gitignore": "node_modules/\n.venv/\n", **dict.fromkeys(names, "here")})
    before = exactly(repo)

    workspace = start(repo)
    write_files(workspace.copy, {"node_modules/.cache/tool": ""})
    patch = freeze(workspace)

    assert workspace.shared == (".venv", "node_modules", "web/node_modules")
    assert all((workspace.copy / name).samefile(repo / name) for name in names)
    assert (patch.changes, patch.ignored) == ([], [])
    assert user.git(workspace.copy, "status", "--porcelain") == ""
    assert exactly(repo) == before


def test_dependencies_that_are_tracked_are_copied(user, start):
    workspace = start(user.repo({"node_modules/m/i.js": ""}))
    assert workspace.shared == ()
    assert not (workspace.copy / "node_modules/m").is_symlink()


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "  \r\n\r\n"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_worktreeinclude_and_share_name_more_but_only_what_is_ignored(user, start, mark, line_end):
    lines = ["자료 모음/", "# a comment", "build/gen", "*.local", ".env", "src"]
    ignored = ["자료 모음/a", "build/gen/a", "build/big/a", "src/a.local", ".env", "vendor/a"]
    rules = "자료 모음\nbuild\n*.local\n.env\nvendor\n"
    repo = user.repo({".gitignore": rules, "src/a.py": "", **dict.fromkeys(ignored, "")})
    write_files(repo, {".worktreeinclude": mark + line_end.join(lines), "new/b.py": ""})

    workspace = start(repo, share=[".\\vend*", "new"])

    assert workspace.shared == ("build/gen", "src/a.local", "vendor", "자료 모음")
    assert workspace.withheld == (".env",)
    assert freeze(workspace).ignored == []


@posix_only
def test_a_monorepos_own_packages_resolve_to_the_copy(user, start):
    repo = user.repo({".gitignore": "node_modules\n", "packages/ui/i.js": "old"})
    edit(
        repo / "node_modules",
        {
            "@app/ui": Link("../../packages/ui"),
            ".pnpm/m@1/i.js": "theirs",
            "m": Link(".pnpm/m@1"),
        },
    )
    copy = start(repo).copy
    edit(copy, {"packages/ui/i.js": "new"})
    assert (copy / "node_modules/@app/ui/i.js").read_text() == "new"
    assert (copy / "node_modules/m/i.js").read_text() == "theirs"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("_shop.pth", "import os\n{src}\r\n/somewhere/else\n"),
        ("__editable___shop_finder.py", "MAPPING: dict[str, str] = {{'shop': {package!r}}}"),
        ("_editable_impl_shop.py", "F.map_module('shop', {init!r})"),
    ],
)
def test_an_editable_install_imports_the_copys_code(user, start, name, text):
    repo = user.repo({".gitignore": ".venv\n", "src/shop/__init__.py": "print('original')"})
    package = repo / "src/shop"
    places = {"src": repo / "src", "package": str(package), "init": str(package / "__init__.py")}
    write_files(repo, {f"{SITE}/{name}": text.format(**places)})
    workspace = start(repo)
    edit(workspace.copy, {"src/shop/__init__.py": "print('copy')"})

    paths = import_paths(workspace)

    assert paths == [workspace.copy / "src"]
    code = f"import site; site.addsitedir({str(repo / SITE)!r}); import shop"
    env = {"PYTHONPATH": os.pathsep.join(map(str, paths))}
    assert user.run(sys.executable, "-c", code, env=env).stdout == "copy\n"


def test_an_environment_outside_the_project_counts_while_it_is_active(user, start, monkeypatch):
    repo = user.repo({"shop.py": ""})
    write_files(user.folder, {f"{SITE}/easy-install.pth": str(repo)})
    workspace = start(repo)
    assert import_paths(workspace) == []
    monkeypatch.setenv("VIRTUAL_ENV", str(user.folder / ".venv"))
    assert import_paths(workspace) == [workspace.copy]


@posix_only
def test_an_install_in_the_python_behind_a_version_managers_shim_counts(user, start, monkeypatch):
    repo = user.repo({"shop.py": "", "pyproject.toml": ""})
    shim = Program(f"#!/bin/sh\necho '{user.folder}/.venv'")
    edit(user.folder, {f"{SITE}/easy-install.pth": str(repo), "manager/shims/python": shim})
    workspace = start(repo)
    assert import_paths(workspace) == []
    monkeypatch.setenv("PATH", str(user.folder / "manager/shims"), prepend=":")
    assert import_paths(workspace) == [workspace.copy]
