"""The entry point, and the one place where failures become messages and exit codes."""

from __future__ import annotations

import atexit
import gc
import importlib
import io
import os
import sys
from typing import NoReturn

import click

from cody import __version__
from cody.base.core.bugs import as_cody_error
from cody.base.core.errors import CodyError
from cody.base.core.paths import user_folders
from cody.base.core.snapshot import read_snapshot
from cody.base.messages import Message, joined, msg, use_language
from cody.cli import overview, verbs
from cody.cli.help import HelpFormatter, translated
from cody.cli.output import print_json, warn

INTERRUPTED = 130


class Verbs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (name.removesuffix(".py") for name in os.listdir(verbs.__path__[0]))
        return sorted(name for name in names if name.isalpha())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{verbs.__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Every day"):
            formatter.write_dl([*overview.DAILY.items()])
        with formatter.section("More commands"):
            groups = overview.GROUPS.items()
            formatter.write_dl([(translated(name), verbs) for name, verbs in groups])
        formatter.write_paragraph()
        formatter.write_text("`cody COMMAND --help` explains each.")


@click.group(cls=Verbs, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="cody %(version)s")
def cody() -> None:
    """Hand a coding task to a worker paid from prepaid API credit, and get a checked patch back.

    Start with `cody demo`, which spends nothing, then `cody setup` and `cody run "a task"`.
    """


def main() -> NoReturn:
    # Time saved: most collections amid the imports and at the exit, and httpx's own command line.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    _unmask_nul()
    use_language(_users_language)
    click.Context.formatter_class = HelpFormatter
    try:
        # On Windows click would expand `*`, `~` and `%NAME%` inside a task.
        code = cody.main(prog_name="cody", standalone_mode=False, windows_expand_args=False)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        code = 0
    except click.UsageError as error:
        code = _fail(_wrong_call(error))
    except click.Abort:
        code = INTERRUPTED
    except Exception as error:
        code = _fail(as_cody_error(error))
    sys.exit(code)


def _users_language() -> str:
    if snapshot := read_snapshot(user_folders()):  # which spares loading the config's models
        return str(snapshot["session"]["language"])
    from cody.base.config.user import Settings, load_config

    try:
        return load_config().settings.language
    except CodyError:
        return Settings().language


def _unmask_nul() -> None:
    """Windows calls NUL a terminal, though nobody is there to answer a question."""
    if sys.platform == "win32" and os.isatty(0):
        stream = getattr(sys.stdin.buffer, "raw", None)
        if isinstance(stream, io.FileIO):  # a console has a class of its own
            sys.stdin = io.TextIOWrapper(io.BytesIO())


def _wrong_call(error: click.UsageError) -> CodyError:
    from cody.base.core.bugs import recognized

    def worded(text: str) -> str:
        return recognized(text if isinstance(text, Message) else text.rstrip("."))

    said = worded(error.format_message())
    if isinstance(error, click.BadParameter) and error.param and error.message:
        name = error.param.get_error_hint(error.ctx)
        said = msg("cli.invalid_value", name=name, why=worded(error.message))
    verb = error.ctx.command_path if error.ctx else "cody"
    stop = "" if said.endswith((".", "?", "?)")) else "."
    message = msg("cli.wrong_call", fault=joined("", [said, stop]), verb=verb)
    return CodyError(message, code="usage", wrong_call=True)


def _fail(error: CodyError) -> int:
    if "--json" in sys.argv:
        print_json({"ok": False, "error": str(error), "code": error.code, **error.details})
    warn(str(error))
    return error.exit_code
