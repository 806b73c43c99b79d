from __future__ import annotations

import json
import subprocess

import click

from cody.base.config.user import Config, Settings, load_config
from cody.base.core.errors import CodyError
from cody.base.core.paths import user_folders
from cody.base.core.text import shell_word
from cody.base.messages import msg
from cody.cli.options import json_option
from cody.cli.output import print_json, say, style
from cody.cli.scripted_setup import ScriptedSetup, sample_tests, scripted_setup
from cody.testing import sample


@click.command("demo")
@json_option
def command(as_json: bool) -> int:
    """Watch one task go from run to apply, with a scripted model. Needs no key, spends nothing."""
    steps = [["run", sample.TASK, "--test", sample_tests()], ["diff"], ["apply"]]
    with scripted_setup(_own_config()) as stage:
        return _report(stage, steps) if as_json else _narrate(stage, steps)


def _own_config() -> Config:
    """A broken one is no reason to withhold the demo."""
    try:
        return load_config()
    except CodyError:
        return Config(user_folders(), Settings(), None)


def _narrate(stage: ScriptedSetup, steps: list[list[str]]) -> int:
    say(style(msg("cli.demo_label"), fg="yellow"))
    for words in steps:
        say("\n", style(" ".join(["$ cody", *map(shell_word, words)]), bold=True))
        if code := stage.cody(*words).returncode:
            say(msg("cli.demo_failed"))
            return code
    say(msg("cli.demo_done"))
    return 0


def _report(stage: ScriptedSetup, steps: list[list[str]]) -> int:
    for words in steps:
        if (done := stage.cody(*words, "--json", stdout=subprocess.PIPE)).returncode:
            break
    print_json({**json.loads(done.stdout), "scripted": True})
    return done.returncode
