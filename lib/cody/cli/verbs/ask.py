from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from cody.app.report.result import question_lines
from cody.base.config.work import EFFORTS
from cody.base.messages import msg
from cody.cli.options import budget, given_text, json_option, read_input, time_limit
from cody.cli.output import print_json, say, warn
from cody.cli.results import open_client
from cody.cli.working import caller_option, emergency_option, watching


@click.command("ask")
@click.argument("text", required=False)
@click.option("--prompt-file", metavar="F", help="Read the prompt from a file, or `-` for stdin.")
@click.option("--system", metavar="T", help="The whole system prompt.")
@click.option("--system-file", metavar="F", help="The same, from a file.")
@click.option("--model", metavar="M", help="L1's by default.")
@click.option("--effort", type=click.Choice(EFFORTS, case_sensitive=False), help="L1's by default.")
@click.option("--budget", type=budget, metavar="USD", help="L1's by default.")
@click.option("--timeout", type=time_limit, metavar="S", help="By default it grows with effort.")
@click.option("--with-rules", is_flag=True, help="Add excerpts of your rule files.")
@click.option("--project", metavar="P", help="Add this project's rule files too.")
@click.option("--allow-questions", is_flag=True, help="Let it ask back. Exits 8 if it does.")
@click.option(
    "--start-retries",
    type=click.IntRange(0, 20),
    default=2,
    metavar="N",
    help="How often to try again if `claude` does not start.",
)
@click.option("--sent-mark", hidden=True)  # a file that tells cody_ask.py not to ask again
@emergency_option
@caller_option
@json_option
def command(
    text: str | None,
    prompt_file: str | None,
    system_file: str | None,
    sent_mark: str | None,
    as_json: bool,
    **terms: Any,
) -> int:
    """Ask for text, with no tools. Uses your subscription when the API route is closed."""
    if system_file:
        terms["system"] = read_input(system_file)
    prompt = given_text(text, prompt_file, "prompt")
    mark = Path(sent_mark).touch if sent_mark else None
    with open_client() as client, watching() as watched:
        result = client.ask(prompt, before_sending=mark, **{**terms, **watched})
    if as_json:
        print_json(result.model_dump())
    elif result.ok:
        say(result.text)
    if result.questions:
        say(question_lines(result.questions), err=True)
        warn(msg("cli.ask_has_questions", run=result.run_id))
    for problem in filter(None, [*result.warnings, result.err]):
        warn(problem)
    return 8 if result.questions else int(not result.ok)
