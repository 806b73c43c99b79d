from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from cody.cli.options import json_option
from cody.cli.output import print_json, say, style
from cody.config.key import KEY_NAME
from cody.config.user import Config, Settings, load_config, user_folders
from cody.core.errors import CodyError
from cody.core.paths import STATE_VARIABLE
from cody.core.text import shell_word
from cody.process.environment import without_secrets
from cody.process.python import python_command
from cody.process.shell import quoted_for_shell
from cody.testing import sample
from cody.testing.api import MockAPI
from cody.worker.claude import find_claude
from cody.workspace.removal import remove_folder

LABEL = (
    "Demo: the model is scripted and the ledger is a throwaway, so nothing is spent.\n"
    "Claude Code, the meter, the tests and the patch are real."
)
_CONFIG = """
api.base_url = "{url}"
credit = {{ kind = "purchased", grant_usd = 200 }}
worker.claude = {claude}
"""


@click.command("demo")
@json_option
def command(as_json: bool) -> int:
    """Watch one task go from run to apply, with a scripted model. Needs no key, spends nothing."""
    claude = find_claude(_own_config())
    folder = Path(tempfile.mkdtemp(prefix="cody-demo-")).resolve()
    try:
        with MockAPI(sample.SCRIPT) as api:
            config = _CONFIG.format(url=api.url, claude=json.dumps(str(claude), ensure_ascii=False))
            files = {f"shop/{name}": text for name, text in sample.FILES.items()}
            files |= {"state/config.toml": config, "state/secrets.env": f"{KEY_NAME}=made-up-key"}
            for name, text in files.items():
                (folder / name).parent.mkdir(exist_ok=True)
                (folder / name).write_bytes(text.encode())
            return _report(folder) if as_json else _narrate(folder)
    finally:
        remove_folder(folder)


def _own_config() -> Config:
    """It may say where `claude` is. A broken one is no reason to withhold the demo."""
    try:
        return load_config()
    except CodyError:
        return Config(user_folders(), Settings(), None)


def _steps() -> list[list[str]]:
    # Not cody's own environment, which may lie in a folder that confined code cannot read.
    python = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
    tests = f"{quoted_for_shell(python)} -m unittest -q"
    return [["run", sample.TASK, "--test", tests], ["diff"], ["apply"]]


def _cody(folder: Path, words: list[str], stdout: int | None) -> subprocess.CompletedProcess[bytes]:
    env = without_secrets() | {STATE_VARIABLE: str(folder / "state")}
    command = python_command("cody.cli.main", *words)
    return subprocess.run(command, cwd=folder / "shop", env=env, stdout=stdout)


def _narrate(folder: Path) -> int:
    say(style(LABEL, fg="yellow"))
    for words in _steps():
        say("\n", style(" ".join(["$ cody", *map(shell_word, words)]), bold=True))
        if code := _cody(folder, words, None).returncode:
            say("\nThe demo did not get through. `cody doctor` says what is missing.")
            return code
    say("\nThat was all of it. To use your own credit, run `cody setup`.")
    return 0


def _report(folder: Path) -> int:
    for words in _steps():
        if (done := _cody(folder, [*words, "--json"], subprocess.PIPE)).returncode:
            break
    print_json({**json.loads(done.stdout), "scripted": True})
    return done.returncode
