"""A run's result: as JSON, as labelled lines, and as an exit code."""

from __future__ import annotations

import os
from collections.abc import Iterator

from cody.core.money import brief_usd, dollars, fine_usd
from cody.core.secrets import mask
from cody.core.text import count, one_line, printable
from cody.store.records import ChangedFile, Evidence, Question, Run

FILES_SHOWN = 20
BRIEF_SUMMARY = 2_000  # characters
_EXIT_CODES = {"running": 4, "waiting": 8, "expired": 9, "failed": 1, "stopped": 1, "orphan": 1}
_MARKS = {"added": "A", "modified": "M", "deleted": "D", "renamed": "R"}


def fails_checks(run: Run) -> bool:
    return bool(run.unread_rules) or False in (run.tests_passed, run.gauntlet_passed)


def exit_code(run: Run) -> int:
    if run.refused and run.status == "stopped":
        return 3
    if run.status in ("ready", "review_required", "no_changes") and fails_checks(run):
        return 7
    return _EXIT_CODES.get(run.status, 0)


def as_json(run: Run) -> dict[str, object]:
    plain = "kind status title project caller root tier model effort route emergency roles summary"
    return {
        "run_id": run.id,
        **{name: getattr(run, name) for name in plain.split()},
        "reason": run.reason or None,
        "created_at": run.created_at,
        "ended_at": run.ended_at,
        "cost_usd": dollars(run.cost),
        "estimated_usd": dollars(run.estimated_cost),
        "budget_usd": dollars(run.budget),
        "patch": run.patch if has_patch(run) else None,
        "patch_hash": run.patch_hash,
        "files": [file.path for file in run.files],
        "changes": [file.model_dump() for file in run.files],
        "ignored": run.ignored,
        "test_command": run.test_command,
        "tests_passed": run.tests_passed,
        "test_output": _text(run.current(run.tests)),
        "gauntlet_passed": run.gauntlet_passed,
        "gauntlet": _text(run.current(run.gauntlet)),
        "review": _text(run.current(run.review)),
        "rules_read": not run.unread_rules,
        "sandbox": {"worker": run.worker_sandboxed, "tests": run.tests_sandboxed},
        "questions": [each.model_dump() for each in run.questions if run.status == "waiting"],
        "answer_by": run.answer_by,
        "findings": [finding.model_dump() for finding in run.findings],
        "forced": run.forced,
        "commit": run.commit,
        "warnings": run.warnings,
        "next": next_step(run),
    }


def has_patch(run: Run) -> bool:
    return bool(run.patch and os.path.exists(run.patch))


def headline(run: Run) -> str:
    if exit_code(run) == 7:
        return "finished, but fails its checks"
    if run.kind == "ask" and run.finished:
        return "answered"
    if run.findings and run.status in ("ready", "review_required"):
        return "finished, but the check has findings"
    words = {"waiting": "waiting for answers", "review_required": "ready for your review"}
    return words.get(run.status, run.status.replace("_", " "))


def rows(run: Run) -> Iterator[tuple[str, str]]:
    """Labels and their texts, which may have several lines."""
    review, gauntlet = run.current(run.review), run.current(run.gauntlet)
    waiting = run.questions if run.status == "waiting" else []
    everything = {
        "Why": run.reason,
        "Summary": run.summary,
        "Questions": question_lines(waiting),
        "Files": _listed([_file_line(file) for file in run.files]),
        "Ignored": _listed([f"{name}  (git ignores it: not in the patch)" for name in run.ignored]),
        "Tests": _tests(run),
        "Gauntlet": gauntlet.text if gauntlet else "",
        "Review": review.text if review else "",
        "Rules": _rules(run),
        "Findings": _listed([finding.describe() for finding in run.findings]),
        "Forced": run.forced or "",
        "Warning": "\n".join(run.warnings),
        "Sandbox": _sandbox(run),
        "Cost": _cost(run),
    }
    return ((label, text.strip()) for label, text in everything.items() if text.strip())


def brief(run: Run) -> str:
    """For the session's model: short, and with the worker's words set off from cody's."""
    lines = [f"cody run {run.id}: {headline(run)}. Task: {run.title}"]
    for label, text in rows(run):
        cut = run.kind == "run" and len(text) > BRIEF_SUMMARY
        text = f"{text[:BRIEF_SUMMARY]}… (all: cody show {run.id})" if cut else text
        lines.append(f"{label}: " + text.replace("\n", "\n  "))
    if step := next_step(run):
        lines.append(f"Next: {step}")
    return printable(mask("\n".join(lines)))


def next_step(run: Run) -> str | None:
    steps = {
        "running": f"cody wait {run.id}",
        "waiting": f'cody answer {run.id} "your answer"',
    }
    if run.status in steps or not has_patch(run):
        return steps.get(run.status)
    if run.status == "applied":
        return f"cody undo {run.id} takes it back"
    if not run.finished:
        more = " --budget USD" if run.reason.startswith("The budget") else ""
        return f'cody revise {run.id} "go on"{more}, or cody discard {run.id}'
    if fails_checks(run) or not run.files:
        return f'cody revise {run.id} "what to do", or cody discard {run.id}'
    flags = " --reviewed" if run.status == "review_required" else ""
    applying = f"cody apply {run.id}{flags}"
    if run.findings:
        applying = f'cody revise {run.id} "what to change", or {applying} --force-check "reason"'
    return f"cody diff {run.id}, then {applying}"


def question_lines(questions: list[Question]) -> str:
    lines = []
    for number, asked in enumerate(questions, 1):
        lines.append(f"{number}. {asked.question}")
        lines += (f"   - {option}" for option in asked.options)
        lines += [f"   Recommended: {asked.recommended}"] if asked.recommended else []
    return "\n".join(lines)


def _text(evidence: Evidence | None) -> str | None:
    return evidence.text if evidence else None


def _listed(lines: list[str]) -> str:
    more = [f"and {len(lines) - FILES_SHOWN:,} more"] if len(lines) > FILES_SHOWN else []
    return "\n".join([*(line.replace("\n", " ") for line in lines[:FILES_SHOWN]), *more])


def _file_line(file: ChangedFile) -> str:
    name = f"{file.old_path} -> {file.path}" if file.old_path else file.path
    size = "binary" if file.binary else f"+{file.added} -{file.removed}"
    return f"{_MARKS[file.kind]} {name}  ({size})"


def _tests(run: Run) -> str:
    if run.kind == "ask" or run.status == "running":
        return ""
    command = one_line(run.test_command or "the gauntlet's")
    if not (tests := run.current(run.tests)):
        return "not run on this patch" if run.test_command else "none: no test command was given"
    if tests.passed:
        return f"passed  ({command})"
    last_lines = [one_line(line, 160) for line in tests.text.strip().split("\n")[-8:]]
    return "\n".join([f"FAILED  ({command})", *filter(None, last_lines)])


def _rules(run: Run) -> str:
    if not run.rule_files or run.status == "running":
        return ""
    unread = ", ".join(run.unread_rules)
    return f"NOT READ: {unread}" if unread else f"read {count(len(run.rule_files), 'file')}"


def _sandbox(run: Run) -> str:
    if run.kind == "ask" or run.status == "running" or not run.conversations:
        return ""
    confined = {"worker": run.worker_sandboxed, "tests": run.tests_sandboxed}
    if all(confined.values()):
        return "worker and tests"
    if not any(confined.values()):
        return "none: code that the worker wrote could use your rights"
    return f"{max(confined, key=confined.__getitem__)} only"


def _cost(run: Run) -> str:
    if run.route == "subscription":
        return "on the subscription"
    estimate = f", {fine_usd(run.estimated_cost)} of it estimated" if run.estimated_cost else ""
    terms = " ".join(filter(None, [run.tier, run.model, run.effort]))
    emergency = f", emergency: {run.emergency}" if run.emergency else ""
    return f"{fine_usd(run.cost)} of {brief_usd(run.budget)}{estimate}  ({terms}{emergency})"
