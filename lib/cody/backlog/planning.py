"""Having a read-only worker split a large task into a checklist that the queue can take."""

from __future__ import annotations

from cody.base.core.errors import CodyError
from cody.base.messages import msg
from cody.base.store.records import Run

INSTRUCTIONS = """\
Do not do this task. Read the project, and split the task into the fewest smaller ones that can each
be done by one worker and reviewed in a few minutes. The project's tests must pass after each. A
worker sees only its own item and the files, so each item says all that it needs: the files, the
behaviour, and the test that proves it. Give the list as your summary, in exactly this form:

- [ ] A title of one line
  The details, indented.
  cody: name=parser tier=L2
- [ ] A task that builds on the first one's patch
  The details.
  cody: name=docs tier=L1 after=parser

`after` takes several names, with commas. Use it only where a task needs the other's changes. L1 is
for mechanical work, L2 for usual work, and L3 for hard reasoning. Ask no questions: where one is
open, say in the item what you assumed."""


def checklist_of(run: Run) -> str:
    """The checklist in a planner's answer."""
    # Models like to put a list that has a given form into a code block.
    text = run.progress.summary.strip()
    if text.startswith("```") and text.endswith("```"):
        text = text.partition("\n")[2].removesuffix("```")
    if "[ ]" not in text:
        raise CodyError(msg("queue.no_plan", run=run.id), code="no_plan", run_id=run.id)
    return text.rstrip() + "\n"
