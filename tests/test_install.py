import json
import os
import shutil
import sys
from pathlib import Path

import pytest

import install as installer
from cody import __version__
from tests.hooks.host import PAYLOADS
from tests.hooks.installing import OFFLINE, borrowing_environment, install
from tests.support import ROOT, bash, done, old_python, pinned_claude, tree_bytes, write_files

SETTINGS = (
    '\ufeff{\r\n\t"permissions": {"allow": ["Bash(echo 한글)"]},\r\n'
    '\t"statusLine": {"type": "command", "command": "echo mine", "padding": 1}\r\n}'
)


def source_copy(user):
    source = user.folder / "clone"
    shutil.copytree(installer.stage(installer.Places()), source)
    shutil.rmtree(installer.Places().root)
    return source


def test_the_plugin_is_valid_and_its_manifests_agree(user):
    for manifest in ("plugin.json", "marketplace.json"):
        user.run(
            pinned_claude(), "plugin", "validate", "--strict", ROOT / ".claude-plugin" / manifest
        )
    manifest = (ROOT / "plugin.json").read_bytes()
    assert manifest == (ROOT / ".claude-plugin" / "plugin.json").read_bytes()
    assert json.loads(manifest)["version"] == __version__


def test_install_with_the_demo_then_upgrade_then_uninstall(user):
    fetched = user.state / "claude/node_modules/@anthropic-ai/claude-code-any"
    fetched.parent.mkdir(parents=True)
    fetched.symlink_to(pinned_claude().parent)
    user.env["PATH"] = os.pathsep.join([str(Path(shutil.which("git")).parent), os.defpath])
    write_files(user.home, {"dotfiles/claude.json": SETTINGS})
    settings = user.home / ".claude" / "settings.json"
    settings.parent.mkdir()
    settings.symlink_to(user.home / "dotfiles" / "claude.json")
    source, places = source_copy(user), installer.Places()
    write_files(source, {".env": "private", "commands/retired.md": "Goes with the upgrade."})

    said = install(user, "--demo", source=source).stdout
    assert "export PATH=" in said
    assert "applied" in said.lower()
    assert not (user.state / "ledger.db").exists()
    assert not (places.plugin / ".env").exists()
    installed = settings.read_bytes()
    assert json.loads(installed)["permissions"] == {"allow": ["Bash(echo 한글)"]}
    assert places.backup.read_bytes() == SETTINGS.encode()

    (source / "commands" / "retired.md").unlink()
    write_files(source, {"lib/cody/added.py": ""})
    install(user, source=source)
    shutil.rmtree(source)
    assert settings.read_bytes() == installed
    assert not (places.plugin / "commands" / "retired.md").exists()
    user.run(places.python, "-I", "-c", "import cody.added")
    user.configure()
    line = json.loads(installed)["statusLine"]["command"]
    shown = user.run("sh", "-c", line, input=(PAYLOADS / "statusline.json").read_text()).stdout
    assert shown.startswith("mine\n")
    assert "API $200.00/$200" in shown
    assert json.loads(user.run(places.command, "status", "--json").stdout)["balance_usd"] == 200

    install(user, "--uninstall", source=places.plugin)
    assert settings.is_symlink()
    assert settings.read_bytes() == SETTINGS.encode()
    assert not places.root.exists()
    assert not (user.state / "claude").exists()
    assert not places.command.is_symlink()
    assert "cody" not in user.run(pinned_claude(), "plugin", "list").stdout
    assert (user.state / "ledger.db").exists()


def test_uninstall_keeps_later_edits_and_another_programs_command(user):
    places = installer.Places()
    write_files(user.home, {".claude/settings.json": "{}", ".local/bin/cody": "another cody"})
    installer.set_status_line(places, ["config", "state"])
    installer.put_on_path(places)
    installer.write_json(places.settings, {**installer.read_json(places.settings), "model": "opus"})
    install(user, "--uninstall")
    assert json.loads(places.settings.read_bytes()) == {"model": "opus"}
    assert places.command.read_text() == "another cody"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"permissions": {"allow": ["Bash(ls)"]},}', "a trailing comma near line 1"),
        ('// mine\n{"model": "opus"}', "near line 1"),
        ("[]", "one JSON object"),
        ("{}".encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_broken_settings_stop_it_before_anything_is_written(user, content, cause):
    write_files(user.home, {".claude/settings.json": content})
    before = tree_bytes(user.home)
    (line,) = user.run(sys.executable, ROOT / "install.py", expect=2).stderr.splitlines()
    assert "settings.json" in line
    assert cause in line
    assert tree_bytes(user.home) == before


def test_without_claude_and_npm_it_says_what_to_install(user, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(installer.Stop, match="Install it"):
        installer.fetch_claude(str(user.state), "1.0.0")


def test_python_3_9_looks_for_a_newer_one(user):
    python = old_python()
    look = (python, "-B", "-c", "import install; print(*install.recent_python())")
    found = user.run(*look, cwd=ROOT, env={"PATH": str(Path(sys.executable).parent)}).stdout
    assert found == f"python3.{sys.version_info.minor}\n"
    alone = user.run(python, ROOT / "install.py", env={"PATH": ""}, expect=2)
    assert "needs Python 3.10 or newer" in alone.stderr


def registers_its_own_plugin(user, cody):
    places = installer.Places()
    user.run(cody, "install")
    assert "cody@cody-local" in user.run(pinned_claude(), "plugin", "list").stdout
    user.configure()
    line = json.loads(places.settings.read_bytes())["statusLine"]["command"]
    shown = user.run("sh", "-c", line, input=(PAYLOADS / "statusline.json").read_text()).stdout
    assert "API $200.00/$200" in shown and not places.venv.exists()
    user.run(cody, "install", "--remove")
    assert cody.exists() and not places.root.exists()


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_pip_gives_a_cody_that_needs_no_checkout(user, serve, kind):
    pinned_claude()
    source = source_copy(user)
    if kind == "wheel":
        user.run(sys.executable, "-m", "build", "--wheel", "--no-isolation", source)
        (package,) = source.glob("dist/*.whl")
    else:
        for words in (["init", "-q"], ["add", "-A"], ["commit", "-q", "-m", "Start"]):
            user.git(source, *words)
        package = f"git+{source.as_uri()}"
    programs = borrowing_environment(user.folder / "venv")
    user.run(programs / "python", "-m", "pip", "install", package, env=OFFLINE)
    shutil.rmtree(source)
    where = "from cody.base.core.paths import shipped; print(shipped('agents'))"
    agents = Path(user.run(programs / "python", "-c", where).stdout.strip())
    assert programs.parent in agents.parents
    assert (agents / "coder.md").is_file()
    if kind == "wheel":
        registers_its_own_plugin(user, programs / "cody")
    assert "applied" in user.run(programs / "cody", "demo").stdout.lower()
    user.configure(serve([bash("echo new > a.txt"), done()]).url)
    repo = user.repo({"a.txt": "old\n"})
    said = user.run(programs / "cody", "run", "Renew it.", "--json", cwd=repo).stdout
    assert "+new" in Path(json.loads(said)["patch"]).read_text()
