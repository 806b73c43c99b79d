"""`/cody-questions`: the open questions as AskUserQuestion takes them, and the way back.

As a hook on PostToolUse, it saves the user's answers for `cody answer --file`.
"""

from __future__ import annotations

import json

from cody.base.core.text import one_line
from cody.base.messages import localized, msg
from cody.hooks.handover import afterwards, detached
from cody.hooks.session import Session, session_client

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from cody.app.report.run_view import RunView
    from cody.base.core.paths import Folders
    from cody.base.store.records import Question

FEWEST_OPTIONS, MOST_OPTIONS = 2, 4


def main(folders: Folders) -> int:
    session = Session(folders)
    dialog = session.recall("dialog")
    if not dialog:
        return 0
    answers = {**dialog["answers"], **session.payload["tool_response"]["answers"]}
    commands, waiting = [], {}
    for run_id, asked in dialog["asked"].items():
        if not all(answers.get(shown) for shown in asked):
            waiting[run_id] = asked
            continue
        text = "\n".join(f"{question}\n-> {answers[shown]}\n" for shown, question in asked.items())
        paths = {"--file": session.save_text("answer", text)}
        commands.append(detached(session, "answer", run_id, *dialog["options"], paths=paths))
    session.remember("dialog", {**dialog, "asked": waiting, "answers": answers} if waiting else {})
    if commands:
        intro = "cody's note: the answers are saved. Run exactly each of these with Bash."
        session.tell_model("\n".join([intro, *commands, afterwards(session)]))
    return 0


def begin(session: Session, options: list[str]) -> str | None:
    """The note for the model, or None if no question is open."""
    from cody.base.core.secrets import mask

    with session_client(session) as client:
        waiting, language = client.questions(), client.language
    asked: dict[str, dict[str, str]] = {}
    forms = []
    for run in waiting:
        for number, question in enumerate(run.questions, 1):
            form = json.dumps(question_form(run, number, question, language), ensure_ascii=False)
            forms.append(mask(form))
            asked.setdefault(run.run_id, {})[json.loads(forms[-1])["question"]] = question.question
    session.remember("dialog", {"asked": asked, "answers": {}, "options": options})
    intro = "cody's note: the open questions, one to a line."
    return "\n".join([intro, *forms]) if forms else None


def question_form(run: RunView, number: int, question: Question, language: str) -> dict[str, Any]:
    """A question as the dialog takes it: two to four options, and a text that is unique."""
    words = {
        key: localized(msg(f"runs.dialog_{key}"), language)
        for key in ("recommended", "decide", "cautious", "more")
    }
    offered = (one_line(option, 300) for option in (question.recommended, *question.options))
    choices = [choice for choice in dict.fromkeys(offered) if choice]
    choices += [words["decide"], words["cautious"]][: max(0, FEWEST_OPTIONS - len(choices))]
    text = (
        f"{one_line(question.question, 1000)} ({run.run_id} #{number}: {one_line(run.title, 40)})"
    )
    if more := choices[MOST_OPTIONS:]:
        text += f" {words['more']}{'; '.join(more)}"
    options = [{"label": choice, "description": ""} for choice in choices[:MOST_OPTIONS]]
    if question.recommended.strip():
        options[0]["description"] = words["recommended"]
    header = f"{run.run_id[:8]} #{number}"
    return {"question": text, "header": header, "options": options, "multiSelect": False}
