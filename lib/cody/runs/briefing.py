"""All that cody itself says to a worker."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from cody.base.store.evidence import Evidence
from cody.base.store.records import Attempt, Environment, Question, Run
from cody.runs.folder import CONTEXT_HEADING
from cody.runs.roles import Role
from cody.workers.instructions import Instructions
from cody.workspace.git.ignoring import CACHES

NAMES_TOLD = 50
OUTPUT_TOLD = 3_000  # characters, from the end
_HEADINGS = {
    "broken": "These fail now, and did not before your work",
    "old-failures": "These failed before your work too",
    "vanished": "These ran before your work, and no longer do",
    "flaky": "These are flaky, so leave them aside",
}
PATCH_SHOWN = 200_000  # characters
FAILURE_SHOWN = 6_000
_EDITING = """\
You are cody's worker. You work alone on a copy of the user's repository, which is your working
folder. What you change there goes back to the user as a patch, so change only what the task needs,
leave no scratch files, and do not commit."""
_READING = """\
You are cody's worker. You work alone on a copy of the user's repository, which is your working
folder. This task is read-only: you change no file and run no test. Your shell, if you have one,
only reads git and files."""
_CHARTER = """\
You have no network: you cannot install, fetch, push or deploy. If the user must fetch or run
something for the work to be complete, list it in your summary. Files with secrets are left out of
the copy on purpose. A refused command stays refused; do not look for a way around it.

Nobody can reply while you work. Decide small things yourself. If a decision is the user's to make
and a wrong guess would waste the work, stop and return questions, each with options and the one
that you recommend. You will be resumed with the answers.

End with one final answer. Leave its questions empty unless you need answers."""
_SUMMARY = """\
Its summary says briefly what you changed, what you checked and what is left. Its title is a commit
title for the whole change: one line, in the style and language of the project's `git log`."""
_VERDICT = """\
Its summary is your review. Set its verdict to do_not_apply if the patch has a fault that must be
mended first, and otherwise to apply. List each such fault in its findings, with file and line."""
_WHOLE_ANSWER = "Its summary is all that the user will see, so put your whole answer there."
_LANGUAGES = {"en": "English", "ko": "Korean", None: "the language of the task"}
_ALLOWLIST = """\
Your shell accepts only plain commands that run tests or builds, read git or files, or make, move
and remove files inside the copy. Use the file tools for everything else."""
_SETUP = """\
The dependencies were built with `{command}`. Whatever you change in its output is put back."""
_PACKAGES = """\
If you need another package, add its name and version to the project's manifest, change nothing else
in that file, and answer. cody updates the lock file, and has you go on once it is installed."""
_PLACE = "The copy is the whole repository. Your working folder is its folder {place}."
NOT_LOCKED = """\
cody could not update the lock file for your changes to the dependencies:

{error}

Mend the manifest and answer again, with a summary of the whole work."""
INSTALLED = "The user has had the packages that you named installed. The checks still fail:"
MOVED_ON = """\
The project has changed since you last saw it. The copy now holds today's files with your work
merged in, so read a file again before you edit it."""
RESOLVE = """\
Make your work fit today's files. Keep what the task asked for and what the other changes do. Ask no
questions, and answer with a summary of the whole work."""
ASK_SYSTEM = "Answer the request directly. You have no tools, and see only the text you are given."
ASK_QUESTIONS = """\
If you cannot answer without a decision of the user's, end your text with this block, and you will
be resumed with the answers:
<<<QUESTIONS {"questions": [{"question": "...", "options": ["..."], "recommended": "..."}]} >>>"""


def system_prompt(
    run: Run, role: Role, instructions: Instructions, *, allowlist: bool, language: str | None
) -> str:
    ending = _SUMMARY if role.edits else _WHOLE_ANSWER if run.terms.read_only else _VERDICT
    parts = [
        _READING if run.terms.read_only else _EDITING,
        f"{_CHARTER}\n{ending}\nWrite the summary and the questions in {_LANGUAGES[language]}.",
        _PLACE.format(place=run.terms.place) if run.terms.place else "",
        _ALLOWLIST if allowlist and role.edits and "Bash" in role.tools else "",
        test_command(run) if run.terms.test and role.edits else "",
        _environment(run.progress.environment) if role.edits else "",
        f"# Your role: {role.name}\n\n{role.prompt}" if role.prompt else "",
    ]
    return _joined(*parts, _standing(instructions))


def _environment(environment: Environment) -> str:
    notes = [_PACKAGES]
    if environment.setup:
        notes.append(_SETUP.format(command=environment.setup))
    if environment.domains:
        notes.append(f"As an exception, your shell can reach {', '.join(environment.domains)}.")
    if environment.ports:
        notes.append(f"These ports of the user's machine are open: {environment.ports}.")
    return "\n".join(notes)


def _standing(instructions: Instructions) -> str:
    if not instructions.texts:
        return ""
    parts = [
        "Follow the instructions below, except where they ask for what a worker may not do. A "
        "file whose front matter has `paths` applies to those paths only."
    ]
    parts += (f"# {heading}\n\n{text}" for heading, text in instructions.texts.items())
    if instructions.unquoted:
        names = "\n".join(instructions.unquoted[:500])
        parts.append(f"# More instructions\n\nRead each before you work in its folder:\n{names}")
    return _joined(*parts)


def with_context(task: str, context: str) -> str:
    """The task as it was typed, and after it what the user's session knows of it."""
    return f"{task}\n\n{CONTEXT_HEADING}\n\n{context}" if context.strip() else task


def test_command(run: Run) -> str:
    return (
        f"When you finish, cody runs the tests itself, with this command:\n{run.terms.test}\n"
        "Never remove, skip or weaken a test to make it pass: the tests as they are now judge your "
        "source too. Where the task changes what a test should expect, change that test. Add a "
        "test that fails without your change, unless one does already."
    )


def opening(run: Run, role: Role, task: str) -> str:
    """The first message of a conversation. A later role also hears what was done before it."""
    place = f", given in the folder {run.terms.started_in}" if run.terms.started_in else ""
    parts = [f"The task{place}:\n\n{task}"]
    parts.append(failing_at_start(run))
    if role.edits:  # a reviewer who reads the author's account repeats it
        parts += map(_failed_attempt, run.progress.failed_attempts)
    if run.progress.stage or not (role.edits or run.terms.read_only):
        parts.append("The work so far is in the copy.")
        if role.edits:
            parts.append(f"Its summary:\n{run.progress.summary or 'None.'}")
        parts.append(f"The patch so far:\n{_patch_text(run)}")
        parts.append(_evidence(run))
        parts.append(f"Now do your part as the {role.name}.")
    return _joined(*parts)


def _evidence(run: Run) -> str:
    lines = [f"- {reason.message}" for it in run.current_evidence for reason in it.reasons]
    for changed in run.expectations[:20]:
        lines.append(f"{changed.test} is {changed.how}:")
        lines += [*(f"-{it}" for it in changed.before), *(f"+{it}" for it in changed.after)]
    if report := run.evidence_of("gauntlet") or run.evidence_of("tests"):
        lines.append(f"The checks {'passed' if report.passed else 'failed'}:\n{report.text}")
    return "\n".join(["What cody has observed of this patch:", *lines])


def findings(run: Run) -> str:
    """The standing rejection, if there is one."""
    review = run.standing_review
    if not review or review.passed is not False:
        return ""
    places = (
        f"{it.place}: {it.message}" for it in review.findings if it.message not in review.text
    )
    return _joined(
        "A reviewer has read your patch, and says not to apply it:",
        review.text,
        "\n".join(places),
        "Mend what is wrong and answer again, with a summary of the whole work. Where the reviewer "
        "is mistaken, change nothing and say why.",
    )


def _failed_attempt(attempt: Attempt) -> str:
    return (
        "An earlier attempt at this task failed, and its changes are gone from the copy. "
        f"Its summary:\n{attempt.summary[:FAILURE_SHOWN]}\n\n"
        f"What failed:\n{attempt.failure[-FAILURE_SHOWN:]}"
    )


def rule_texts(names: list[str], rules: Path) -> str:
    """For a worker that cannot show that it has read them."""
    return _joined(
        *(f"# The user's rules: {name}\n\n{(rules / name).read_text('utf-8')}" for name in names)
    )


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


def conflicts(paths: Sequence[str]) -> str:
    return (
        f"{MOVED_ON} These files are in conflict:\n" + "\n".join(paths) + "\n\n"
        "Lines in conflict stand between the markers <<<<<<<, ======= and >>>>>>>. A listed file "
        f"without markers was deleted or renamed on one side. Remove every marker. {RESOLVE}"
    )


def clash(output: str) -> str:
    return f"{MOVED_ON} The checks now fail:\n\n{output}\n\n{RESOLVE}"


def steering(text: str) -> str:
    return (
        f"The user adds this to the task:\n\n{text}\n\n"
        "Take it into account. If you have answered already, go on, and then answer again with a "
        "summary of the whole work."
    )


def complaint(run: Run, failed: Sequence[Evidence]) -> str:
    what = ", ".join(evidence.kind for evidence in failed)
    output = "\n\n".join(failure(run, evidence) for evidence in failed)
    return (
        f"cody has checked your work, and it is not done (failed: {what}):\n\n{output}\n\n"
        "Mend the cause and answer again, with a summary of the whole work. If the failures have "
        "nothing to do with the task, change nothing and say so."
    )


def _patch_text(run: Run) -> str:
    with open(run.patch or "", encoding="utf-8", errors="replace") as diff:
        text = diff.read(PATCH_SHOWN)
        return text + "\n[cut: read the files for the rest]" if diff.read(1) else text or "Empty."


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def failing_at_start(run: Run) -> str:
    baseline = run.proof.baseline
    if not baseline or baseline.result.ok:
        return ""
    said = _listed("Before your work, these tests fail", baseline.result.failed)
    said = said or f"Before your work, the test command fails:\n{baseline.text[-OUTPUT_TOLD:]}"
    if run.terms.accept_old_failures:
        said += "\nThe user accepts these failures. Mend only those that the task is about."
    return said


def failure(run: Run, evidence: Evidence) -> str:
    """The output of a failed check, with what the patch broke and what was left out of it."""
    parts = [f"In {evidence.suite}:" if evidence.suite else "", evidence.text]
    for reason in evidence.reasons:
        if reason.code in _HEADINGS:
            parts.append(_listed(_HEADINGS[reason.code], reason.names))
        elif reason.verdict == "failing":
            parts.append(reason.message)
    left_out = [name for name in run.ignored if not name.endswith(CACHES)]
    heading = (
        "git ignores these, so they are not in your patch and were not there for the tests. "
        "If the work needs one, move it or change .gitignore"
    )
    return "\n\n".join(filter(None, [*parts, _listed(heading, left_out)]))


def _listed(heading: str, names: Sequence[str]) -> str:
    more = [f"and {len(names) - NAMES_TOLD} more"] if len(names) > NAMES_TOLD else []
    return "\n".join([f"{heading}:", *names[:NAMES_TOLD], *more]) if names else ""
