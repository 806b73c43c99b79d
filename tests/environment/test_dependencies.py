"""The user's dependencies in a copy: the tests import the copy, and nothing of theirs changes."""

import base64
import hashlib
import io
import json
import os
import venv
import zipfile

import pytest

from cody.base.config.project import load_project
from cody.base.config.user import load_config
from cody.base.core.errors import CodyError
from cody.environment import sandbox as sandbox_module
from cody.environment.installs import site_folders
from cody.environment.sandbox import Needs, open_sandbox
from cody.runs.folder import RunFolder
from cody.workspace.copy.create import CopyOptions, create_workspace
from cody.workspace.copy.removal import remove_folder
from cody.workspace.patch.frozen import empty_patch, freeze
from tests.runs.scenario import edit
from tests.support import bash, done, posix_only, require_sandbox, tree_bytes, write_files

pytestmark = posix_only
SHOP = {
    "src/shop/__init__.py": "WHOSE = 'original'\n",
    "pyproject.toml": '[project]\nname = "shop"',
}
WHOSE = "import shop; print(shop.WHOSE)"
INFO = "shop-1.dist-info"
INSTALLED = {"shop/__init__.py": "WHOSE = 'installed'", f"{INFO}/RECORD": "shop/__init__.py,,\n"}


def make_venv(place, packages):
    """With a script `whose`, as pip would install it. The folder ignores itself, as uv's do."""
    venv.create(place, symlinks=True)
    script = f"#!/bin/sh\n'''exec' '{place}/bin/python' \"$0\" \"$@\"\n' '''\n{WHOSE}\n"
    write_files(place, {".gitignore": "*", "bin/whose": script, "share/shop/data": "data"})
    (place / "bin/whose").chmod(0o755)
    write_files(site_folders(place)[0], packages)


def sandbox_for(user, repo, mode="off", test="whose"):
    if mode != "off":
        require_sandbox()
    user.configure(more=f'[worker]\nsandbox = "{mode}"')
    folder, temp = RunFolder(user.folders, "r1"), user.folder / "temp"
    workspace = create_workspace(
        repo, folder.path, CopyOptions(user.state / "records", limit_mb=50)
    )
    empty_patch(workspace)
    temp.mkdir()
    project, needs = load_project(repo, user.folders), Needs([test] if test else [])
    return open_sandbox(load_config(user.folders), project, workspace, temp, needs)


def output(sandbox, command):
    return sandbox.prepare(lambda: False).run(command, 60).output.strip()


def poetrys_place(user, repo):
    digest = base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(repo)).digest()).decode()[:8]
    os.environ["POETRY_CACHE_DIR"] = str(user.home / "poetry")
    return user.home / f"poetry/virtualenvs/shop-{digest}-py3.12"


@pytest.mark.parametrize(
    ("where", "editable", "mode"),
    [
        (".venv", True, "auto"),
        (".venv", False, "off"),
        ("env", True, "off"),
        ("active", False, "auto"),
        ("poetry", True, "off"),
    ],
)
def test_python_imports_the_copy_and_installs_into_it(user, where, editable, mode):
    repo = user.repo(SHOP)
    place = {"active": user.home / "work", "poetry": poetrys_place(user, repo)}.get(
        where, repo / where
    )
    make_venv(place, {"shop.pth": str(repo / "src")} if editable else INSTALLED)
    if where in ("active", "env"):
        os.environ["VIRTUAL_ENV"] = str(place)
    before = tree_bytes(repo), tree_bytes(place)
    sandbox = sandbox_for(user, repo, mode)
    write_files(sandbox.workspace.copy, {"src/shop/__init__.py": "WHOSE = 'copy'"})
    install = "import site; open(site.getsitepackages()[0] + '/added.py', 'w')"

    shown = output(
        sandbox,
        f'whose; python -I -B -c "{WHOSE}"; . "$VIRTUAL_ENV/bin/activate"; python -c "{install}"'
        '; python -c "import added"; cat "$VIRTUAL_ENV/share/shop/data"; echo " $UV_NO_SYNC"',
    )

    assert shown.split() == ["copy", "copy", "data", "1"]
    assert "No module named 'added'" in output(sandbox, 'python -c "import added"')
    assert freeze(sandbox.workspace).paths == ["src/shop/__init__.py"]
    assert (tree_bytes(repo), tree_bytes(place)) == before


@pytest.mark.parametrize("editable", [True, False])
def test_a_package_that_the_patch_deletes_is_not_imported_from_elsewhere(user, editable):
    repo = user.repo(SHOP | {"src/other.py": ""})
    make_venv(repo / ".venv", {"shop.pth": str(repo / "src")} if editable else INSTALLED)
    sandbox = sandbox_for(user, repo)
    shell = sandbox.prepare(lambda: False)
    remove_folder(sandbox.workspace.copy / "src/shop")
    sandbox.restore()
    assert "ModuleNotFoundError" in shell.run("whose", 60).output


RENAMED = "MAPPING = {{'store': '{repo}/src/shop'}}"
ELSEWHERE = {"gen/__init__.py": "", f"{INFO}/RECORD": "gen/__init__.py,,\n"}
IN_PLACE = {".gitignore": "*.so", "src/shop/fast.so": ""}
NODE = {".gitignore": "node_modules", "node_modules/a/i.js": ""}


@pytest.mark.parametrize(
    ("files", "packages", "test", "said"),
    [
        ({}, {"__editable___shop_finder.py": RENAMED}, "whose", "folder of another name"),
        ({}, {f"{INFO}/RECORD": "shop/fast.abi3.so,,\n"}, "whose", "compiled parts"),
        (IN_PLACE, {"shop.pth": "{repo}/src"}, "whose", "compiled parts"),
        ({}, ELSEWHERE, "whose", "installed copy of shop"),
        (NODE | {"node_modules/.pnpm/ui@file+ui/a": ""}, None, "npm test", "installed copy of ui"),
        (NODE, None, "npm ci && npm test", "runs `npm ci`"),
        ({}, None, "pip install -e . && pytest", "runs `pip install`"),
    ],
)
def test_where_cody_cannot_be_sure_it_asks_for_setup(user, files, packages, test, said):
    repo = user.repo(SHOP | files)
    if packages:
        make_venv(repo / ".venv", {name: it.format(repo=repo) for name, it in packages.items()})
    with pytest.raises(CodyError, match=f"{said}.*`setup`"):
        output(sandbox_for(user, repo, test=test), "true")


def test_tox_keeps_its_environments_and_a_generated_version_is_there(user):
    repo = user.repo(SHOP | {".gitignore": "_version.py", "src/shop/_version.py": "1"})
    make_venv(repo / ".tox/py", INSTALLED | {"library.py": ""})
    write_files(repo, {".tox/py/.tox-info.json": json.dumps({"env_dir": str(repo / ".tox/py")})})
    before, sandbox = tree_bytes(repo), sandbox_for(user, repo)

    shown = output(sandbox, ".tox/py/bin/whose; echo 2 >> src/shop/_version.py; echo $TOX_OVERRIDE")

    assert output(sandbox, "env -i .tox/py/bin/python -c 'import library'") == ""  # as tox does
    layer = sandbox.workspace.copy / ".tox/py"
    assert shown.startswith("original\ntestenv.package=wheel")
    write_files(sandbox.workspace.copy, {"build/lib/shop/__init__.py": ""})
    assert freeze(sandbox.workspace).paths == []
    assert json.loads((layer / ".tox-info.json").read_text()) == {"env_dir": str(layer)}
    assert tree_bytes(repo) == before


def test_a_windows_launcher_starts_the_layers_python(user):
    repo, archive = user.repo(SHOP), io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("__main__.py", WHOSE)
    make_venv(source := repo / ".tox/py", {})
    python = f"{source}/bin/python.exe".encode()
    pips, uvs = b'MZ\0#!"%b"\r\n%b' % (python, archive.getvalue()), b"MZ\0%b\0UVSC" % python
    write_files(source, {"bin/pips.exe": pips, "bin/uvs.exe": uvs})

    sandbox = sandbox_for(user, repo)
    sandbox.restore()
    programs = sandbox.workspace.copy / ".tox/py/bin"

    assert f'#!"{programs}/python.exe"\r\nPK'.encode() in (programs / "pips.exe").read_bytes()
    assert zipfile.ZipFile(programs / "pips.exe").read("__main__.py").decode() == WHOSE
    assert not (programs / "uvs.exe").exists()


def test_a_link_in_a_folders_place_does_not_lead_the_restore_out_of_the_copy(user):
    repo = user.repo({".gitignore": "node_modules", "web/a.js": "", "web/node_modules/m/i.js": ""})
    before, sandbox = tree_bytes(repo), sandbox_for(user, repo)
    remove_folder(sandbox.workspace.copy / "web")
    (sandbox.workspace.copy / "web").symlink_to(repo / "web")
    sandbox.restore()
    assert tree_bytes(repo) == before


def test_thousands_of_files_and_hundreds_of_packages_fit_the_sandbox(user, monkeypatch):
    files = {f"f{n}": "" for n in range(3100)} | {".gitignore": "node_modules"}
    files |= {f"p/{n}/{name}": "x" for n in range(400) for name in ("i.js", "node_modules/m/i.js")}
    sandbox = sandbox_for(user, repo := user.repo(files, commit=False), "auto")
    assert (
        output(sandbox, f"cat '{repo}/f3099' '{repo}/p/7/i.js' p/399/node_modules/m/i.js") == "xx"
    )

    monkeypatch.setattr(sandbox_module, "MOUNT_LIMIT", 399)
    with pytest.raises(CodyError, match="400 linked folders"):
        sandbox.prepare(lambda: False)


def test_the_worker_finds_the_tools_and_what_it_cleans_away_comes_back(scenario):
    require_sandbox()
    write_files(scenario.repo, SHOP | {".gitignore": "node_modules", "node_modules/m/i.js": "m"})
    make_venv(scenario.repo / ".venv", {"shop.pth": str(scenario.repo / "src")})
    test = "test $(whose) = second && cat node_modules/m/i.js"
    file = "src/shop/__init__.py"

    run = scenario.run(
        *(edit(file, "original", "first"), bash("git clean -fdxq"), done()),
        *(bash("whose; cat node_modules/m/i.js"), edit(file, "first", "second")),
        *(bash("rm -rf node_modules .venv"), done()),
        flags=("--test", test),
    )

    assert "first\nm" in scenario.results()
    assert run["tests_passed"] and run["files"] == [file]


def test_an_ignored_toolchain_on_the_path_runs_in_the_sandbox_and_stays_unchanged(user):
    repo = user.repo({**SHOP, ".gitignore": "tools\nprivate\n"})
    write_files(repo, {"tools/sdk/bin/whose": "#!/bin/sh\necho toolchain", "private": "mine"})
    (repo / "tools/sdk/bin/whose").chmod(0o755)
    os.environ["PATH"] += f":{repo}/tools/sdk/bin"
    sandbox, before = sandbox_for(user, repo, "auto"), tree_bytes(repo)

    assert output(sandbox, "whose") == "toolchain"
    assert "mine" not in output(sandbox, f"cat '{repo}/private'; touch '{repo}/tools/new'")
    assert tree_bytes(repo) == before
