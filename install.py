#!/usr/bin/env python3
"""Installs cody for this user: its own Python environment, the plugin and the status line.

Run it again to upgrade. The checkout is not needed afterwards.
"""

from __future__ import annotations

import argparse
import contextlib
import io
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parent
WINDOWS = sys.platform == "win32"
EXE = ".exe" if WINDOWS else ""
OLDEST_PYTHON = (3, 10)
CLAUDE_PACKAGE = "@anthropic-ai/claude-code"
MARKETPLACE = "cody-local"
PLUGIN = f"cody@{MARKETPLACE}"
SHIPPED = (
    *(".claude-plugin", "agents", "commands", "docs", "hooks", "lib"),
    *("constraints.txt", "install.py", "LICENSE", "plugin.json", "pyproject.toml", "README.md"),
)
# What the installed cody knows, so that no folder and no version is written down twice.
FACTS = """
import json, os
from cody import __version__
from cody.base.config.user import user_folders
from cody.base.core.paths import PACKAGE
from cody.workers.claude.process import TESTED_VERSION
state = user_folders().state
os.environ.pop("CODY_AGENT_STATE", None)
usual = user_folders()
print(json.dumps([__version__, TESTED_VERSION, state, [usual.config, usual.state], PACKAGE]))
"""
BASE_PYTHON = "import sys; print(sys._base_executable)"


class Stop(Exception):
    """One line with the cause and the fix."""


def run(*command: object, doing: str, cwd: Path | None = None) -> str:
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        said = "\n".join((done.stdout + done.stderr).strip().splitlines()[-12:])
        raise Stop(f"Could not {doing}. Mend this, then run install.py again:\n{said}")
    return done.stdout


def say(step: str, outcome: object) -> None:
    print(f"  {step:<12} {outcome}", flush=True)


def shell_line(*words: object) -> str:
    """Forward slashes suit Git Bash, which Claude Code uses on Windows."""
    return shlex.join(word.as_posix() if isinstance(word, Path) else str(word) for word in words)


class Places:
    """The program lies apart from the config and the ledger, which outlive it."""

    def __init__(self, *, this_environment: bool = False) -> None:
        home = Path.home()
        if WINDOWS:
            data = Path(os.environ.get("LOCALAPPDATA") or home / "AppData/Local", "Programs")
        else:
            data = Path(os.environ.get("XDG_DATA_HOME") or home / ".local/share")
        self.root = data.absolute() / "cody"
        self.plugin = self.root / "plugin"
        self.venv = self.root / "venv"
        self.python = self.venv / ("Scripts" if WINDOWS else "bin") / f"python{EXE}"
        self.is_own_environment = not this_environment
        if this_environment:  # pipx or uv made it, and looks after it
            self.python = Path(sys.executable)
        self.cody = self.python.with_name(f"cody{EXE}")
        if this_environment and not self.cody.exists():  # as after `pip install --user`
            self.cody = Path(shutil.which("cody") or self.cody)
        self.earlier_line = self.root / "earlier-status-line.json"
        self.command = home / ".local/bin" / self.cody.name
        claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or home / ".claude")
        self.settings = claude / "settings.json"
        self.backup = claude / "settings.json.before-cody"


def read_json(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
        content = json.loads(text) if text.strip() else {}
    except UnicodeDecodeError:
        raise Stop(f"{path} is not UTF-8 text. Save it as UTF-8; nothing was changed.") from None
    except json.JSONDecodeError as error:
        comma = text[error.pos :][:1] == "," or text[: error.pos].rstrip().endswith(",")
        closes = text[error.pos :].lstrip(", \t\n")[:1] in ("}", "]")
        fault = "a trailing comma" if comma and closes else error.msg.lower()
        raise Stop(
            f"{path} is not valid JSON: {fault} near line {error.lineno}. "
            "Mend it and run install.py again; nothing was changed."
        ) from None
    if not isinstance(content, dict):
        raise Stop(f"{path} must hold one JSON object. Mend it; nothing was changed.")
    return content


def write_file(path: Path, content: bytes) -> None:
    """In one step, through a link (dotfiles), and as private as the file was."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    draft.touch(mode=0o600)
    draft.write_bytes(content)
    if path.exists():
        shutil.copymode(path, draft)
    os.replace(draft, path)


def write_json(path: Path, content: dict[str, Any]) -> None:
    if read_json(path) != content:
        write_file(path, (json.dumps(content, indent=2, ensure_ascii=False) + "\n").encode())


def is_recent(*python: object, with_module: str = "sys") -> bool:
    check = f"import sys, {with_module}; sys.exit(sys.version_info < {OLDEST_PYTHON})"
    trial = [*map(str, python), "-I", "-c", check]
    with contextlib.suppress(OSError):
        return subprocess.run(trial, capture_output=True).returncode == 0
    return False


def recent_python() -> list[str]:
    numbered = [[f"python3.{minor}"] for minor in range(20, OLDEST_PYTHON[1] - 1, -1)]
    for python in [[sys.executable], *numbered, ["python3"], ["python"], ["py", "-3"]]:
        if is_recent(*python):
            return python
    raise Stop("cody needs Python 3.10 or newer, and none is on PATH. Install one, and try again.")


def make_environment(places: Places, uv: str | None) -> None:
    """Make cody's Python environment, also anew if it was cut short or its Python has gone."""
    if is_recent(places.python, with_module="sys" if uv else "pip"):
        return
    doing = "make a Python environment (Debian and Ubuntu need the package python3-venv)"
    without_pip = ["--without-pip"] if uv else []
    run(*recent_python(), "-m", "venv", "--clear", *without_pip, places.venv, doing=doing)


def stage(places: Places) -> Path:
    """Only what is shipped: Claude Code would copy a whole checkout, its `.venv` included."""
    draft = places.root / "plugin.new"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    litter = shutil.ignore_patterns("__pycache__", ".*_cache", ".DS_Store")
    for name in SHIPPED:
        if (SOURCE / name).is_dir():
            shutil.copytree(SOURCE / name, draft / name, ignore=litter)
        elif (SOURCE / name).exists():
            shutil.copy(SOURCE / name, draft / name)
    return draft


def point_at_package(draft: Path, package: Path) -> None:
    """Have the hooks run the installed package itself, so that they are upgraded with it."""
    launcher = draft / "hooks/launch.py"
    text = launcher.read_text(encoding="utf-8")
    launcher.write_text(
        text.replace('os.path.join(PLUGIN, "lib")', ascii(str(package.parent))), "utf-8"
    )
    # These two must outlive the package, since they say that it is gone.
    (draft / "lib/cody/hooks").mkdir(parents=True, exist_ok=True)
    for script in package.glob("hooks/fail_closed.*"):
        shutil.copy(script, draft / "lib/cody/hooks")


def pin_hooks(plugin: Path, python: Path, folders: list[str]) -> None:
    """With their folders at hand, the hooks need no library to find them."""
    manifest = read_json(plugin / "hooks/hooks.json")
    for groups in manifest["hooks"].values():
        for hook in (hook for group in groups for hook in group["hooks"]):
            launcher, name = "${CLAUDE_PLUGIN_ROOT}/hooks/launch.py", hook["command"].split()[-1]
            hook.update(
                command=str(python), args=["-I", "-S", launcher, name, "--folders", *folders]
            )
    fail_closed(manifest["hooks"]["PreToolUse"][0]["hooks"], python)
    write_json(plugin / "hooks/hooks.json", manifest)
    # For the hooks of a copy that came from a marketplace, which cannot be pinned.
    write_file(plugin / "environment", os.fsencode("\n".join([str(python), *folders])))


def fail_closed(hooks: list[dict[str, Any]], python: Path) -> None:
    """Make a guarded project block, and name the fix, once an upgrade has removed this Python."""
    script, guard = "${CLAUDE_PLUGIN_ROOT}/lib/cody/hooks/fail_closed", hooks[0]
    if not WINDOWS:
        guard.update(command="/bin/sh", args=[f"{script}.sh", str(python), *guard["args"]])
        return
    # cmd would reread the guard's arguments as a command line, so here it only looks on.
    base = run(python, "-I", "-X", "utf8", "-c", BASE_PYTHON, doing="start Python").strip()
    arguments = ["/d", "/c", "call", f"{script}.cmd".replace("/", "\\"), base]
    hooks.append({**guard, "command": "cmd.exe", "args": arguments})


def publish(draft: Path, places: Places) -> None:
    """By renaming: in an open session, a hook whose script is missing blocks the tool call."""
    (draft / "bin").mkdir()
    shutil.copy(places.cody, draft / "bin")  # Claude Code puts this folder on its Bash tool's PATH
    old = places.root / "plugin.old"
    shutil.rmtree(old, ignore_errors=True)
    if places.plugin.exists():
        places.plugin.rename(old)
    draft.rename(places.plugin)
    shutil.rmtree(old, ignore_errors=True)


def find_claude(state: str) -> str | None:
    fetched = Path(state).glob(f"claude/node_modules/{CLAUDE_PACKAGE}-*/claude{EXE}")
    return shutil.which("claude") or next(map(str, sorted(fetched)), None)


def fetch_claude(state: str, version: str) -> str:
    package, folder = f"{CLAUDE_PACKAGE}@{version}", Path(state, "claude")
    if npm := shutil.which("npm"):
        say("Claude Code", f"not on PATH; fetching {version} from npm")
        Path(state).mkdir(mode=0o700, parents=True, exist_ok=True)
        options = ("--save-exact", "--ignore-scripts", "--no-audit", "--no-fund")
        run(npm, "install", "--prefix", folder, *options, package, doing=f"fetch {package}")
    if found := find_claude(state):
        return found
    raise Stop(
        "Claude Code is not on PATH, and npm could not fetch it. Install it "
        "(https://claude.com/claude-code), or install Node.js, and run install.py again."
    )


def register(claude: str, places: Places) -> None:
    if places.settings.exists() and PLUGIN not in plugins_in(read_json(places.settings)):
        write_file(places.backup, places.settings.read_bytes())
    known = read_json(places.settings).get("extraKnownMarketplaces") or {}
    if MARKETPLACE in known and known[MARKETPLACE].get("source", {}).get("path") != str(
        places.plugin
    ):
        run(claude, "plugin", "marketplace", "remove", MARKETPLACE, doing="replace the plugin")
    run(claude, "plugin", "marketplace", "add", places.plugin, doing="register the plugin")
    run(claude, "plugin", "install", PLUGIN, doing="install the plugin")


def plugins_in(settings: dict[str, Any]) -> dict[str, Any]:
    return settings.get("enabledPlugins") or {}


def is_our_line(status_line: object, places: Places) -> bool:
    return places.earlier_line.name in str(status_line)


def set_status_line(places: Places, folders: list[str]) -> None:
    settings = read_json(places.settings)
    present = settings.get("statusLine")
    present = present if isinstance(present, dict) else {}
    if not is_our_line(present, places):
        write_json(places.earlier_line, present)
    launcher = (places.python, "-I", "-S", places.plugin / "hooks/launch.py", "status_line")
    command = shell_line(*launcher, "--folders", *map(Path, folders), places.earlier_line)
    line = {"refreshInterval": 3, **present, "type": "command", "command": command}
    write_json(places.settings, {**settings, "statusLine": line})
    say("Status line", "set, below the one you had" if read_json(places.earlier_line) else "set")


def is_our_command(places: Places) -> bool:
    if places.command.is_symlink():
        return Path(os.readlink(places.command)) == places.cody
    return places.command.is_file() and os.fsencode(places.python) in places.command.read_bytes()


def put_on_path(places: Places) -> None:
    if os.path.lexists(places.command) and not is_our_command(places):
        return say("Command", f"{places.cody} (another program is {places.command})")
    places.command.parent.mkdir(parents=True, exist_ok=True)
    places.command.unlink(missing_ok=True)
    # Links need a privilege on Windows. The launcher names its interpreter, so a copy works too.
    (shutil.copy if WINDOWS else os.symlink)(places.cody, places.command)
    say("Command", places.command)
    folder = places.command.parent
    if folder not in map(Path, os.get_exec_path()):
        if WINDOWS:
            say("", f'Add {folder} to Path, under "Edit environment variables for your account".')
        else:
            say("", f'Add this to your shell\'s profile: export PATH={shell_line(folder)}:"$PATH"')
    return None


def install_packages(places: Places, draft: Path, uv: str | None) -> None:
    """Install the tested versions with the PostgreSQL driver, or as much of that as can be had."""
    say("Packages", f"installing with {'uv' if uv else 'pip'}")
    command: list[object] = [places.python, "-I", "-m", "pip", "install"]
    if uv:
        command = [uv, "pip", "install", "--python", places.python, "--compile-bytecode"]
        command += ["--reinstall-package", "cody"]
    # Both tools cut the path of a constraints file at a space, so it is named from its folder.
    tested, driver = ["-c", "constraints.txt"], ".[postgres]"
    no_driver = "The PostgreSQL driver could not be installed. Only a shared ledger needs it."
    untested = "Some of the tested versions could not be had, so other versions were installed."
    for words, note in (([*tested, driver], ""), ([*tested, "."], no_driver), ([driver], untested)):
        with contextlib.suppress(Stop):
            run(*command, *words, doing="install cody's packages", cwd=draft)
            return say("", note) if note else None
    hint = " (--no-uv uses pip, with its settings)" if uv else ""
    run(*command, ".", doing=f"install cody's packages{hint}", cwd=draft)
    return say("", f"{no_driver} {untested}")


def install(places: Places, options: argparse.Namespace) -> int:
    print(f"Installing cody in {places.root}", flush=True)
    uv = None if options.no_uv else shutil.which("uv")
    if places.is_own_environment:
        make_environment(places, uv)
    draft = stage(places)
    if places.is_own_environment:
        install_packages(places, draft, uv)
    facts = run(places.python, "-I", "-c", FACTS, doing="start cody")
    version, claude_version, state, folders, package = json.loads(facts)
    if not places.is_own_environment:
        point_at_package(draft, Path(package))
    pin_hooks(draft, places.python, folders)
    claude = find_claude(state) or fetch_claude(state, claude_version)
    say("Claude Code", claude)
    publish(draft, places)
    if not options.keep_plugin:
        register(claude, places)
        say("Plugin", f"{PLUGIN} {version}, in {places.settings}")
    set_status_line(places, folders)
    if places.is_own_environment:
        put_on_path(places)
    if options.demo:
        print(flush=True)
        return subprocess.run([str(places.cody), "demo"]).returncode
    if not options.keep_plugin:
        print("\nNext: `cody setup`. Then start Claude Code anew, and type /cody-run and a task.")
    return 0


def restore_settings(places: Places) -> None:
    """Later edits stay. Without any, the file gets its very bytes back."""
    settings, before = read_json(places.settings), read_json(places.backup)
    if is_our_line(settings.get("statusLine"), places):
        settings["statusLine"] = read_json(places.earlier_line)
    for table, name in (("enabledPlugins", PLUGIN), ("extraKnownMarketplaces", MARKETPLACE)):
        (settings.get(table) or {}).pop(name, None)
    for key in ("statusLine", "enabledPlugins", "extraKnownMarketplaces"):
        if settings.get(key) == {} and before.get(key) != {}:
            del settings[key]
    if places.backup.exists() and settings == before:
        write_file(places.settings, places.backup.read_bytes())
        places.backup.unlink()
    else:
        write_json(places.settings, settings)


def uninstall(places: Places) -> int:
    state = ""
    with contextlib.suppress(Stop, OSError):  # a broken installation must come off too
        state = json.loads(run(places.python, "-I", "-c", FACTS, doing="start cody"))[2]
    if claude := find_claude(state) if state else shutil.which("claude"):
        for words in (("uninstall", PLUGIN), ("marketplace", "remove", MARKETPLACE)):
            with contextlib.suppress(Stop):  # it was not installed
                run(claude, "plugin", *words, doing="remove the plugin")
    restore_settings(places)
    if places.is_own_environment and is_our_command(places):
        places.command.unlink()
    fetched = [Path(state, "claude")] if state else []
    own = [places.venv] if places.is_own_environment else []
    for folder in (places.plugin, places.root / "plugin.new", *own, *fetched):
        if folder.exists():
            shutil.rmtree(folder)
    places.earlier_line.unlink(missing_ok=True)
    with contextlib.suppress(OSError):  # someone keeps other files there
        places.root.rmdir()
    kept = f"; the ledger is in {state}" if state else ""
    print(f"cody is removed. Your config, key and runs are kept{kept}.")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--demo", action="store_true", help="then show a run; it spends nothing")
    choice.add_argument("--uninstall", action="store_true", help="remove all but config and ledger")
    parser.add_argument("--no-uv", action="store_true", help="use pip, even if uv is on PATH")
    parser.add_argument("--keep-plugin", action="store_true", help="as /cody-setup does")
    parser.add_argument("--this-environment", action="store_true", help="as `cody install` does")
    options = parser.parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    places = Places(this_environment=options.this_environment)
    try:
        read_json(places.settings)
        return uninstall(places) if options.uninstall else install(places, options)
    except (Stop, OSError) as error:
        print(f"install.py: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
