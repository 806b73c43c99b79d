"""A run's result in words: a headline and labelled rows."""

from __future__ import annotations

from cody.app.report.proof import comparison_lines, verdict_mark, verdict_rows
from cody.app.report.views import Row, Tone
from cody.base.core.money import brief_usd, fine_usd
from cody.base.core.secrets import mask
from cody.base.core.text import one_line, printable
from cody.base.messages import joined, msg
from cody.base.store.records import HASH_SHOWN, Attempt, ChangedFile, Commit, Question, Run, Steer
from cody.proof.verdict import standing_findings
from cody.runs import state
from cody.workspace.git.stored import listed

FILES_SHOWN = 20
BRIEF_SUMMARY = 2_000  # characters
_MARKS = {"added": "A", "modified": "M", "deleted": "D", "renamed": "R"}
_TONES: dict[str, Tone] = {
    **dict.fromkeys(("queued", "running"), "busy"),
    **dict.fromkeys(("waiting", "review_required", "flagged"), "attention"),
    **dict.fromkeys(("ready", "applied", "merged", "answered"), "good"),
    **dict.fromkeys(("failing", *state.UNFINISHED), "bad"),
}


def headline(run: Run) -> str:
    shown = state.shown_status(run)
    if shown == "flagged" and state.waits_for_acceptance(run):
        return msg("proof.headline_expectations")
    if run.terms.read_only and shown == "no_changes":
        return msg("statuses.answered")
    has_longer_form = shown in ("failing", "flagged", "waiting", "review_required")
    return msg(f"result.headline_{shown}") if has_longer_form else state.status_word(run)


def tone(run: Run) -> Tone:
    return _TONES.get(state.shown_status(run), "plain")


def rows(run: Run) -> list[Row]:
    gauntlet = run.evidence_of("gauntlet")
    texts = {
        "why": run.progress.reason,
        "summary": run.progress.summary.strip(),
        "questions": question_lines(run.progress.questions if run.status == "waiting" else []),
        "files": file_lines(run.files),
        "ignored": _listed([msg("result.ignored_file", name=name) for name in run.ignored]),
        "withheld": _withheld(run),
        "commit": commit_lines(run.delivery.commits),
        "pull": run.delivery.pull.url if run.delivery.pull else "",
        "left_out": run.delivery.left_out.message if run.delivery.left_out else "",
        "tests": _tests(run),
        "checks": _failed_checks(run),
        "gauntlet": gauntlet.text if gauntlet else "",
        "review": _review(run),
        "attempts": joined("\n", map(_attempt_line, run.progress.failed_attempts)),
        "steered": _listed([*map(_steer_line, run.progress.steers)]),
        "rules": _rules(run),
        "findings": _listed([finding.describe() for finding in standing_findings(run)]),
        "forced": run.delivery.forced or "",
        "warning": joined("\n", run.progress.warnings),
        "sandbox": _sandbox(run),
        "mcp": msg("context.servers_ran", names=", ".join(run.progress.mcp_servers))
        if run.progress.mcp_servers
        else "",
        "cost": _cost(run),
    }
    *most, cost = [Row(msg(f"labels.{label}"), text) for label, text in texts.items() if text]
    return [*verdict_rows(run), *most, *environment_rows(run), cost]


def marks(run: Run) -> list[Row]:
    """The verdicts on a patch in a few words each, for a list of runs."""
    is_judged = run.progress.finished and bool(run.files)
    failed: Tone = "bad" if run.is_refuted_by(run.evidence_of("tests")) else "attention"
    found: tuple[tuple[str, object, Tone], ...] = (
        ("tests_passed", run.tests_passed, "good"),
        ("tests_failed", run.tests_passed is False, failed),
        ("untested", is_judged and run.tests_passed is None, "attention"),
        ("gauntlet_failed", run.gauntlet_passed is False, "bad"),
        ("rejected", run.review_passed is False, "bad"),
        ("approved", run.review_passed, "good"),
        ("rules_unread", is_judged and run.unread_rules, "bad"),
        ("findings", run.proof.findings, "attention"),
    )
    count, verdict = len(run.proof.findings), verdict_mark(run)
    marks = [
        Row(name, msg(f"result.mark_{name}", n=count), it) for name, holds, it in found if holds
    ]
    return [verdict, *(it for it in marks if it.label != "tests_passed")] if verdict else marks


def brief(run: Run) -> str:
    """The result for the session's model: short, with the worker's words set off from cody's."""
    lines = [f"cody run {run.id}: {headline(run)}. Task: {run.terms.title}"]
    for label, text, _ in rows(run):
        cut = run.kind == "run" and not run.terms.read_only and len(text) > BRIEF_SUMMARY
        text = f"{text[:BRIEF_SUMMARY]}… (all: cody show {run.id})" if cut else text
        lines.append((f"{label}: " if label else "  ") + text.replace("\n", "\n  "))
    if step := state.next_step(run):
        lines.append(f"Next: {step}")
    return printable(mask("\n".join(lines)))


def question_lines(questions: list[Question]) -> str:
    lines = []
    for number, asked in enumerate(questions, 1):
        lines.append(f"{number}. {asked.question}")
        lines += (f"   - {option}" for option in asked.options)
        if asked.recommended:
            lines.append(msg("result.recommended", option=asked.recommended))
    return joined("\n", lines)


def file_lines(files: list[ChangedFile]) -> str:
    return _listed([_file_line(file) for file in files])


def commit_lines(commits: list[Commit]) -> str:
    """Name each commit, with its files."""
    return joined(
        "\n",
        [
            msg(f"patches.commit_of_{it.holds}", commit=it.id[:12], files=listed(it.files))
            for it in commits
        ],
    )


def _withheld(run: Run) -> str:
    return msg("result.withheld", files=listed(run.withheld)) if run.withheld else ""


def _listed(lines: list[str]) -> str:
    """The first few, each on one line."""
    shown = [line.replace("\n", " ") if "\n" in line else line for line in lines[:FILES_SHOWN]]
    if len(lines) > FILES_SHOWN:
        shown.append(msg("result.and_more", n=len(lines) - FILES_SHOWN))
    return joined("\n", shown)


def _file_line(file: ChangedFile) -> str:
    name = f"{file.old_path} -> {file.path}" if file.old_path else file.path
    size = msg("result.binary") if file.binary else f"+{file.added} -{file.removed}"
    return joined("", [f"{_MARKS[file.kind]} {name}  (", size, ")"])


def _tests(run: Run) -> str:
    if run.kind == "ask" or run.terms.read_only or run.status in ("queued", "running"):
        return ""
    command = one_line(run.terms.test) if run.terms.test else msg("result.gauntlets_command")
    if not (tests := run.evidence_of("tests")):
        return msg("result.tests_not_run") if run.terms.test else msg("result.no_tests")
    # A verdict names the tests itself.
    compared = comparison_lines(tests, is_brief=run.evidence_of("judge") is not None)
    if not run.is_refuted_by(tests):
        outcome = "result.tests_passed" if tests.passed else "suites.accepted"
        return joined("\n", [msg(outcome, command=command), *compared])
    last_lines = [one_line(line, 160) for line in tests.text.strip().split("\n")[-8:]]
    last_lines = [] if tests.only_old_failures else last_lines
    return joined("\n", [msg("result.tests_failed", command=command), *compared, *last_lines])


def _review(run: Run) -> str:
    if not (review := run.standing_review):
        return ""
    places = (
        f"{it.place}: {it.message}" for it in review.findings if it.message not in review.text
    )
    return joined(
        "\n", [msg("roles.do_not_apply") if review.passed is False else "", review.text, *places]
    )


def _failed_checks(run: Run) -> str:
    checks = run.evidence_of("checks")
    return _listed([one_line(line, 160) for line in checks.text.splitlines()]) if checks else ""


def _attempt_line(attempt: Attempt) -> str:
    terms = {"rung": attempt.rung, "model": attempt.model, "effort": attempt.effort}
    return msg("escalation.failed", **terms, cost=fine_usd(attempt.cost), patch=attempt.patch)


def _steer_line(steer: Steer) -> str:
    text = one_line(steer.text)
    if steer.taken_at is None:
        return msg("steer.row_missed", text=text)
    return msg("steer.row_taken", seconds=round(steer.taken_at - steer.sent_at), text=text)


def _rules(run: Run) -> str:
    if not run.terms.rule_files or run.status == "running":
        return ""
    if run.unread_rules:
        return msg("result.rules_unread", files=", ".join(run.unread_rules))
    return msg(
        "result.rules_handed" if run.progress.rules_handed else "result.rules_read",
        n=len(run.terms.rule_files),
    )


def _sandbox(run: Run) -> str:
    if run.kind == "ask" or run.status == "running" or not run.progress.conversations:
        return ""
    if run.progress.worker_sandboxed:
        return (
            msg("result.sandbox_both")
            if run.progress.tests_sandboxed
            else msg("result.sandbox_worker")
        )
    return (
        msg("result.sandbox_tests") if run.progress.tests_sandboxed else msg("result.sandbox_none")
    )


def _cost(run: Run) -> str:
    if not run.terms.unmetered:
        return _credit(run)
    tokens = msg("result.tokens", tokens=run.progress.tokens, names=", ".join(run.terms.unmetered))
    return joined("\n", [_credit(run) if run.terms.budget else "", tokens])


def _credit(run: Run) -> str:
    if run.progress.route == "subscription":
        return msg("result.on_subscription")
    estimate = msg("result.estimated", amount=fine_usd(run.estimated_cost))
    emergency = msg("result.emergency", cause=run.progress.emergency)
    terms = joined(" ", [run.terms.tier or "", run.terms.model, run.terms.effort])
    spent = msg("result.cost", cost=fine_usd(run.cost), budget=brief_usd(run.terms.budget))
    amounts = joined(", ", [spent, estimate if run.estimated_cost else ""])
    return joined(
        "",
        [amounts, "  (", joined(", ", [terms, emergency if run.progress.emergency else ""]), ")"],
    )


def environment_rows(run: Run) -> list[Row]:
    packages = _listed(run.progress.environment.new_packages)
    texts = {
        "setup.label_packages": packages,
        "setup.label": _setup(run),
        "setup.label_open": _opened(run),
    }
    return [Row(msg(label), text) for label, text in texts.items() if text]


def _setup(run: Run) -> str:
    environment = run.progress.environment
    command = one_line(environment.setup or "")
    if environment.setup_needed and run.has_patch and run.status not in ("applied", "running"):
        allow = f"cody prepare {run.id} --patch {(run.patch_hash or '')[:HASH_SHOWN]}"
        files = one_line(", ".join(environment.setup_needed))
        return joined("\n", [command, msg("setup.not_on_patch", files=files, command=allow)])
    is_on_patch = command and run.terms.setup_patch == run.patch_hash
    return msg("setup.on_patch", command=command) if is_on_patch else command


def _opened(run: Run) -> str:
    environment = run.progress.environment
    ports = [str(port) for port in environment.ports]
    kinds = {"ports": ports, "domains": environment.domains, "read": environment.read}
    named = {kind: ", ".join(names) for kind, names in kinds.items() if names}
    return joined("\n", [msg(f"setup.open_{kind}", names=it) for kind, it in named.items()])
