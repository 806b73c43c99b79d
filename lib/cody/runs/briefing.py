"""All that cody itself says to a worker."""

from __future__ import annotations

from pathlib import Path

from cody.runs.roles import Role
from cody.store.records import Question, Run

PATCH_SHOWN = 200_000  # characters
_CHARTER = """\
You are cody's worker. You work alone on a copy of the user's repository, which is your working
folder. What you change there goes back to the user as a patch, so change only what the task needs,
leave no scratch files, and do not commit.

You have no network: you cannot install, fetch, push or deploy. If the user must fetch or run
something for the work to be complete, list it in your summary. Files with secrets are left out of
the copy on purpose. A refused command stays refused; do not look for a way around it.

Nobody can reply while you work. Decide small things yourself. If a decision is the user's to make
and a wrong guess would waste the work, stop and return questions, each with options and the one
that you recommend. You will be resumed with the answers.

End by calling StructuredOutput once. Its summary says briefly, in the language of the task, what
you changed, what you checked and what is left. Leave its questions empty unless you need
answers."""
_ALLOWLIST = """\
Your shell accepts only plain commands that run tests or builds, read git or files, or make, move
and remove files inside the copy. Use the file tools for everything else."""
ASK_SYSTEM = "Answer the request directly. You have no tools, and see only the text you are given."
ASK_QUESTIONS = """\
If you cannot answer without a decision of the user's, end your text with this block, and you will
be resumed with the answers:
<<<QUESTIONS {"questions": [{"question": "...", "options": ["..."], "recommended": "..."}]} >>>"""


def system_prompt(run: Run, role: Role, instructions: dict[str, str], *, allowlist: bool) -> str:
    parts = [_CHARTER, _ALLOWLIST if allowlist and "Bash" in role.tools else ""]
    if run.test_command and role.edits:
        parts.append(test_command(run))
    if role.prompt:
        parts.append(f"# Your role: {role.name}\n\n{role.prompt}")
    parts += (f"# The project's {name}\n\n{text}" for name, text in instructions.items())
    return _joined(*parts)


def test_command(run: Run) -> str:
    return (
        f"When you finish, cody runs the tests itself, with this command:\n{run.test_command}\n"
        "Never remove, skip or weaken a test to make it pass."
    )


def opening(run: Run, role: Role, task: str, rules: Path) -> str:
    """The first message of a conversation. A later role also hears what was done before it."""
    place = f", given in the folder {run.started_in}" if run.started_in else ""
    parts = [reading_list(run.rule_files, rules), f"The task{place}:\n\n{task}"]
    if run.stage or not role.edits:
        parts.append(f"The work so far is in the copy. Its summary:\n{run.summary or 'None.'}")
        parts.append(f"The patch so far:\n{_patch_text(run)}")
        if report := run.current(run.gauntlet) or run.current(run.tests):
            verdict = "passed" if report.passed else "failed"
            parts.append(f"cody's checks of this patch {verdict}:\n{report.text}")
        parts.append(f"Now do your part as the {role.name}.")
    return _joined(*parts)


def reading_list(names: list[str], rules: Path) -> str:
    if not names:
        return ""
    paths = "\n".join(str(rules / name) for name in names)
    return (
        "First read each of these rule files, whole, with the Read tool, and follow them. "
        f"A patch by a worker who did not is refused.\n{paths}"
    )


def answers(questions: list[Question], text: str) -> str:
    asked = "\n".join(f"{at}. {each.question}" for at, each in enumerate(questions, 1))
    return f"You asked:\n{asked}\n\nThe user answers:\n{text}\n\nGo on."


def feedback(text: str) -> str:
    return f"The user has looked at the work so far, which is in the copy, and says:\n\n{text}"


def complaint(what: str, output: str) -> str:
    return (
        f"cody ran the {what} on your work, and it is not done:\n\n{output}\n\n"
        "Mend the cause and answer again, with a summary of the whole work. If the failures have "
        "nothing to do with the task, change nothing and say so."
    )


def _patch_text(run: Run) -> str:
    with open(run.patch or "", encoding="utf-8", errors="replace") as diff:
        text = diff.read(PATCH_SHOWN)
        return text + "\n[cut: read the files for the rest]" if diff.read(1) else text or "Empty."


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
